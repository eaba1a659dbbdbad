add_library(ascsim_headers INTERFACE)
target_include_directories(ascsim_headers INTERFACE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/include/ascendc ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ascsim_headers INTERFACE fmt::fmt)

# What users' programs link.
add_library(ascsim SHARED)
target_link_libraries(ascsim PUBLIC ascsim_headers)
target_link_options(ascsim PRIVATE -Wl,-Bsymbolic-functions -Wl,-z,defs -Wl,-z,nodelete)
set_target_properties(ascsim PROPERTIES INSTALL_RPATH $ORIGIN/ascsim)

ascsim_layer(isa HOT)

ascsim_layer(soc LINK nlohmann_json::nlohmann_json)
ascsim_embed(ascsim_soc socs ${PROJECT_SOURCE_DIR}/data/socs/*.json)
ascsim_embed(ascsim_soc api ${PROJECT_SOURCE_DIR}/data/api/*.csv)
ascsim_embed(ascsim_soc missing ${PROJECT_SOURCE_DIR}/data/api/missing.txt)
ascsim_embed(ascsim_soc untyped ${PROJECT_SOURCE_DIR}/data/api/untyped.txt)

ascsim_layer(report LINK nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(ascsim_report SYSTEM PRIVATE ${DW_INCLUDE_DIR})

ascsim_layer(numeric HOT LINK hwy::hwy)

ascsim_layer(machine HOT LINK Boost::context Threads::Threads ${CMAKE_DL_LIBS})

ascsim_layer(check HOT)

ascsim_layer(timing LINK nlohmann_json::nlohmann_json)
ascsim_embed(ascsim_timing costs ${PROJECT_SOURCE_DIR}/data/socs/costs/*.json)
ascsim_embed(ascsim_timing report_assets ${PROJECT_SOURCE_DIR}/data/report/*)

ascsim_layer(compat HOT)

ascsim_layer(highlevel)

ascsim_layer(runtime)

ascsim_layer(driver LINK Threads::Threads ${CMAKE_DL_LIBS})
if(ASCSIM_SANITIZE)
  set_source_files_properties(driver/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS ASCSIM_SANITIZER="${sanitizer_link_flag}")
endif()

ascsim_layer(operator LINK nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(ascsim_operator SYSTEM PRIVATE ${DW_INCLUDE_DIR})
ascsim_embed(ascsim_operator templates ${PROJECT_SOURCE_DIR}/data/templates/*.in)
ascsim_embed(ascsim_operator tiling_library ${PROJECT_SOURCE_DIR}/include/ascsim/tiling/*.h)

ascsim_layer(jobs LINK nlohmann_json::nlohmann_json)

ascsim_layer(tune LINK nlohmann_json::nlohmann_json)

ascsim_layer(batch LINK nlohmann_json::nlohmann_json)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ascsim_cli ${cli_sources})
ascsim_unite(ascsim_cli)
set_target_properties(ascsim_cli PROPERTIES OUTPUT_NAME ascsim BUILD_RPATH_USE_ORIGIN ON
                      INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/ascsim")
target_link_libraries(ascsim_cli PRIVATE ascsim CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 is slow to compile, and parses a few words once.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS ASCSIM_VERSION="${PROJECT_VERSION}")

if(ASCSIM_PYTHON_MODULE)
  add_subdirectory(python)
endif()

# The thread sanitizer would hold back the signals that stop an endless loop, and expects a handler to return. So these
# install theirs through a name of the C library that it does not intercept, and never call into it from them.
if(ASCSIM_SANITIZE STREQUAL "thread")
  set_source_files_properties(machine/faults.cpp operator/test/isolate.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS sigaction=__sigaction)
endif()

# These pass small records through memory, field by field. Merging such loads would defeat store forwarding.
set_source_files_properties(compat/map.cpp compat/compare.cpp compat/data_copy.cpp machine/units/map.cpp isa/map.cpp
                            machine/postponed.cpp numeric/map_stream.cpp check/block_checker.cpp timing/recorder.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

# These clear many small structs for each block, and g++'s `rep stos` is slow to start.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(layer IN ITEMS machine check)
    target_compile_options(ascsim_${layer} PRIVATE -mstringop-strategy=libcall)
  endforeach()
endif()

# These layers wait for compilers and kernels, and build a third faster so. Only the loops over elements are hot.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT ASCSIM_SANITIZE)
  foreach(layer IN ITEMS operator jobs tune batch cli)
    target_compile_options(ascsim_${layer} PRIVATE -O1)
  endforeach()
  set_source_files_properties(operator/test/compare.cpp operator/test/elements.cpp operator/test/inputs.cpp
                              PROPERTIES COMPILE_OPTIONS -O2)
endif()
