# The older way to build kernels: ascendc_library, whose kernels the host launches with ACLRT_LAUNCH_KERNEL.
# SOC_VERSION names the chip.
include_guard(DIRECTORY)
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX "${CMAKE_SOURCE_DIR}/out" CACHE PATH "Where libraries and launch headers go" FORCE)
endif()

# ascendc_library(TARGET [STATIC|SHARED] SOURCE...)
function(ascendc_library target)
  cmake_parse_arguments(ARG "STATIC;SHARED" "" "" ${ARGN})
  set(type STATIC)
  if(ARG_SHARED)
    set(type SHARED)
  endif()
  add_library(${target} ${type} ${ARG_UNPARSED_ARGUMENTS})
  set_source_files_properties(${ARG_UNPARSED_ARGUMENTS} PROPERTIES LANGUAGE ASC)

  # Compiling the kernels writes the headers, so whatever links the library must wait for it.
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  target_compile_options(${target} PRIVATE "--launch-headers=${headers}")
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE "--soc=${SOC_VERSION}")
  endif()
  target_include_directories(${target} INTERFACE "${headers}")
  set(objects_first ${target}_launch_headers)
  add_custom_target(${objects_first})
  add_dependencies(${objects_first} ${target})
  add_library(${objects_first}_interface INTERFACE)
  add_dependencies(${objects_first}_interface ${objects_first})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${objects_first}_interface)

  install(TARGETS ${target} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_fatbin_library target)
  message(FATAL_ERROR "ascsim does not implement ascendc_fatbin_library: build ${target} with ascendc_library")
endfunction()

function(ascendc_compile_definitions)
  target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options)
  target_compile_options(${ARGV})
endfunction()

function(ascendc_include_directories)
  target_include_directories(${ARGV})
endfunction()
