# ascsim._native. In a build tree it joins the package in share/ascsim/python.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not ours to mend.
get_directory_property(options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN ascsim caller.cpp module.cpp staging.cpp)
set_target_properties(_native PROPERTIES UNITY_BUILD ${ASCSIM_UNITY})
add_dependencies(_native layers)
target_compile_options(_native PRIVATE ${options})
target_link_libraries(_native PRIVATE ascsim_tools nlohmann_json::nlohmann_json)
target_compile_definitions(_native PRIVATE ASCSIM_VERSION="${PROJECT_VERSION}")
# As for the machine's handlers: the thread sanitizer would hold back Ctrl-C while a kernel loops.
if(ASCSIM_SANITIZE STREQUAL "thread")
  target_compile_options(_native PRIVATE -fno-sanitize=thread -Dsigaction=__sigaction)
endif()
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/ascsim/python/ascsim
                      BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/lib/ascsim")
if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION .)
endif()
