add_library(ascsim_headers INTERFACE)
target_include_directories(ascsim_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                           ${PROJECT_BINARY_DIR}/generated/include)
target_link_libraries(ascsim_headers INTERFACE fmt::fmt)

add_library(ascsim SHARED)           # What users' programs link: the emulator and the vendor's API.
add_library(ascsim_projects SHARED)  # The compiler and operator projects. A package's first call loads it.
add_library(ascsim_tools STATIC)     # For the command and the Python module.
add_executable(ascsim_command)
add_executable(ascsim_clang)         # The translator. libascsim_projects.so runs it.
target_link_libraries(ascsim PUBLIC ascsim_headers)
target_link_libraries(ascsim_projects PUBLIC ascsim)
target_link_libraries(ascsim_tools PUBLIC ascsim_projects)
target_link_libraries(ascsim_command PRIVATE ascsim_tools)
foreach(library IN ITEMS ascsim ascsim_projects)
  target_link_options(${library} PRIVATE -Wl,-Bsymbolic-functions -Wl,-z,defs -Wl,-z,nodelete)
endforeach()
set_target_properties(ascsim PROPERTIES INSTALL_RPATH $ORIGIN/ascsim)
set_target_properties(ascsim_projects PROPERTIES BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN;$ORIGIN/ascsim")
set_target_properties(ascsim_command PROPERTIES OUTPUT_NAME ascsim BUILD_RPATH_USE_ORIGIN ON
                      INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/ascsim")

target_link_libraries(ascsim_clang PRIVATE ascsim)
set_target_properties(ascsim_clang PROPERTIES OUTPUT_NAME translator BUILD_RPATH_USE_ORIGIN ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/ascsim
                      INSTALL_RPATH "$ORIGIN/../../lib;$ORIGIN/../../lib/ascsim")

set(json nlohmann_json::nlohmann_json)
set(system Threads::Threads ${CMAKE_DL_LIBS})

ascsim_layer(ascsim/base)
ascsim_layer(ascsim/tiling)
ascsim_layer(ascsim/isa      USES ascsim/base)
ascsim_layer(ascsim/api      USES ascsim/isa)
ascsim_layer(ascsim/host     USES ascsim/api)
ascsim_layer(ascsim/prelude  USES ascsim/host)
ascsim_layer(ascsim/torch    USES ascsim/host)

ascsim_layer(base             INTO ascsim                                                 LINK ${json} ${system})
ascsim_layer(sim/isa          INTO ascsim HOT USES base ascsim/isa)
ascsim_layer(sim/soc          INTO ascsim     USES sim/isa                                LINK ${json})
ascsim_layer(sim/findings     INTO ascsim     USES sim/isa                                LINK ${json})
ascsim_layer(sim/numeric      INTO ascsim HOT USES sim/isa                                LINK hwy::hwy)
ascsim_layer(sim/machine      INTO ascsim HOT USES sim/soc sim/findings sim/numeric       LINK Boost::context)
ascsim_layer(sim/check        INTO ascsim HOT USES sim/soc sim/findings sim/numeric)
ascsim_layer(sim/timing       INTO ascsim     USES sim/soc sim/findings                   LINK ${json})
ascsim_layer(sim/runtime      INTO ascsim     USES sim/machine sim/check sim/timing)
ascsim_layer(vendor/lowering  INTO ascsim HOT USES sim/findings ascsim/api)
ascsim_layer(vendor/highlevel INTO ascsim     USES vendor/lowering ascsim/host)
ascsim_layer(vendor/matmul    INTO ascsim     USES vendor/lowering ascsim/host)
ascsim_layer(vendor/acl       INTO ascsim     USES sim/runtime ascsim/host)
ascsim_layer(vendor/op_host   INTO ascsim     USES sim/soc sim/findings ascsim/host)
ascsim_layer(vendor/aclnn     INTO ascsim     USES vendor/op_host vendor/acl)
ascsim_layer(vendor/torch     INTO ascsim     USES vendor/aclnn)

ascsim_layer(compiler INTO ascsim_projects USES sim/soc                           LINK ${system})
ascsim_layer(project  INTO ascsim_projects USES compiler sim/runtime vendor/aclnn LINK ${json})

ascsim_layer(translator INTO ascsim_clang USES compiler ascsim/api LINK clang_libraries ${system})

ascsim_layer(tools/report INTO ascsim_tools   USES project                           LINK ${json})
ascsim_layer(tools/gen    INTO ascsim_tools   USES project                           LINK ${json})
ascsim_layer(tools/test   INTO ascsim_tools   USES project                           LINK ${json})
ascsim_layer(tools/jobs   INTO ascsim_tools   USES project                           LINK ${json})
ascsim_layer(tools/tune   INTO ascsim_tools   USES tools/test tools/jobs tools/report LINK ${json})
ascsim_layer(tools/batch  INTO ascsim_tools   USES tools/tune                        LINK ${json})
ascsim_layer(tools/calibrate INTO ascsim_tools USES sim/timing                       LINK ${json})
ascsim_layer(tools/cli    INTO ascsim_command USES tools/batch tools/gen tools/calibrate LINK ${json} CLI11::CLI11)
ascsim_layer(tools/python                     USES tools/test tools/report)
ascsim_check_layers()

if(ASCSIM_PYTHON_MODULE)
  add_subdirectory(tools/python)
endif()

ascsim_embed(ascsim_soc socs ${PROJECT_SOURCE_DIR}/data/socs/*.json)
ascsim_embed(ascsim_soc api ${PROJECT_SOURCE_DIR}/data/api/*.csv)
ascsim_embed(ascsim_soc missing ${PROJECT_SOURCE_DIR}/data/api/missing.txt)
ascsim_embed(ascsim_soc untyped ${PROJECT_SOURCE_DIR}/data/api/untyped.txt)
ascsim_embed(ascsim_timing costs ${PROJECT_SOURCE_DIR}/data/socs/costs/*.json)
ascsim_embed(ascsim_report report_assets ${PROJECT_SOURCE_DIR}/data/report/*)
ascsim_embed(ascsim_cli rules ${PROJECT_SOURCE_DIR}/data/rules.json)
configure_file(${PROJECT_SOURCE_DIR}/data/gdb/printers.py ${PROJECT_BINARY_DIR}/lib/libascsim.so-gdb.py COPYONLY)
ascsim_embed(ascsim_gen templates ${PROJECT_SOURCE_DIR}/data/templates/*.in)
ascsim_embed(ascsim_gen tiling_library ${PROJECT_SOURCE_DIR}/include/ascsim/tiling/*.h)

foreach(layer IN ITEMS findings project)
  target_include_directories(ascsim_${layer} SYSTEM PRIVATE ${DW_INCLUDE_DIR})
endforeach()

if(ASCSIM_SANITIZE)
  set_source_files_properties(compiler/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS ASCSIM_SANITIZER="${sanitizer_link_flag}")
endif()

# CLI11 is slow to compile, and parses a few words once.
set_source_files_properties(tools/cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS ASCSIM_VERSION="${PROJECT_VERSION}")

# The thread sanitizer would hold back the signals that stop an endless loop, and expects a handler to return. So these
# install theirs through a name of the C library that it does not intercept, and never call into it from them.
if(ASCSIM_SANITIZE STREQUAL "thread")
  set_source_files_properties(sim/machine/faults.cpp base/process/guarded.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS sigaction=__sigaction)
endif()

# These pass small records through memory, field by field. Merging such loads would defeat store forwarding.
set_source_files_properties(vendor/lowering/map.cpp vendor/lowering/compare.cpp vendor/lowering/data_copy.cpp sim/machine/units/map.cpp sim/isa/map.cpp
                            sim/machine/postponed.cpp sim/numeric/map_stream.cpp sim/machine/global_access.cpp sim/check/quick_checker.cpp sim/timing/recorder.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

# These clear many small structs for each block, and g++'s `rep stos` is slow to start.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(layer IN ITEMS machine check)
    target_compile_options(ascsim_${layer} PRIVATE -mstringop-strategy=libcall)
  endforeach()
endif()

# These layers wait for compilers and kernels, and build a third faster so. Only the loops over elements are hot.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT ASCSIM_SANITIZE)
  foreach(layer IN ITEMS op_host aclnn translator project gen test jobs tune batch cli)
    target_compile_options(ascsim_${layer} PRIVATE -O1)
  endforeach()
  set_source_files_properties(tools/test/compare.cpp tools/test/elements.cpp tools/test/inputs.cpp
                              PROPERTIES COMPILE_OPTIONS -O2)
endif()

# g++ would take every returned Address apart and put it together again, which also spoils the tail calls.
set_source_files_properties(sim/machine/queues.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-sra>)
