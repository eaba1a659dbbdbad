# Lays out share/ascsim/toolkit, the stand-in for the vendor's toolkit that `ascsim env` points at.
# Its links are relative, so an installation can be moved. toolkit.links lists them, for src/base/toolkit.cpp.

set(toolkit ${PROJECT_BINARY_DIR}/share/ascsim/toolkit)

# toolkit_link(PATH TARGET): PATH is inside the toolkit, and TARGET is relative to the installation.
function(toolkit_link path target)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${toolkit}/${folder})
  file(RELATIVE_PATH relative ${toolkit}/${folder} ${PROJECT_BINARY_DIR}/${target})
  file(CREATE_LINK ${relative} ${toolkit}/${path} SYMBOLIC)
  set_property(GLOBAL APPEND_STRING PROPERTY toolkit_links "${path}\t${target}\n")
endfunction()

# toolkit_alias(TARGET PATH...): further names for TARGET, all inside the toolkit.
function(toolkit_alias target)
  foreach(path IN LISTS ARGN)
    toolkit_link(${path} share/ascsim/toolkit/${target})
  endforeach()
endfunction()

file(REMOVE_RECURSE ${toolkit}/include ${toolkit}/lib64/cmake ${toolkit}/python)

# Programs. ascsim looks at the name that it was started by.
foreach(program IN ITEMS asc_opc ascsim bisheng ccec msopgen msopprof msopst msprof mssanitizer npu-smi opc)
  toolkit_link(bin/${program} bin/ascsim)
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/toolkit/set_env.sh ${toolkit}/set_env.sh COPYONLY)
toolkit_alias(set_env.sh bin/setenv.bash)
toolkit_link(tools/opbuild/op_build bin/ascsim)
toolkit_alias(tools toolkit/tools)
toolkit_alias(bin python/site-packages/bin)
foreach(file IN ITEMS version.info compiler/version.info)
  file(CONFIGURE OUTPUT ${toolkit}/${file} CONTENT "Version=ascsim-${PROJECT_VERSION}\n")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/toolkit/toolchain.cmake ${toolkit}/toolchain.cmake COPYONLY)

# Headers.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/vendor ${PROJECT_SOURCE_DIR}/include/vendor/*)
foreach(header IN LISTS headers)
  toolkit_link(include/${header} include/vendor/${header})
endforeach()
toolkit_link(include/ascsim include/ascsim)
file(COPY ${features_header} DESTINATION ${toolkit}/include)
include(${CMAKE_CURRENT_LIST_DIR}/forwarding_headers.cmake)

# Every library that projects link by name is libascsim.
foreach(library IN ITEMS
        ascsim acl_op_compiler acl_rt acl_rtc ascend_dump ascend_hal ascendalog ascendc_runtime ascendcl
        c_sec error_manager exe_graph ge_common_base graph graph_base metadef mmpa msprofiler nnopbase npu_drv_camodel opapi
        opp_registry pem_davinci platform
        profapi register rt2_registry runtime runtime_camodel tiling_api unified_dlog)
  toolkit_link(lib64/lib${library}.so lib/libascsim.so)
endforeach()
# What libascsim itself needs is looked for beside the name that it was loaded by.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ascsim)
toolkit_link(lib64/ascsim lib/ascsim)
foreach(library IN ITEMS ascendc_runtime tiling_api)
  file(WRITE ${toolkit}/lib64/lib${library}.a "/* A linker script in the place of an archive. */\nINPUT(-lascsim)\n")
endforeach()

# CMake packages: every file under cmake/packages.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}/packages ${CMAKE_CURRENT_LIST_DIR}/packages/*)
foreach(file IN LISTS files)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/packages/${file} ${toolkit}/lib64/cmake/${file} COPYONLY)
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/torch_npu.cmake)

# The other paths at which projects look for all these.
set(host ${CMAKE_SYSTEM_PROCESSOR}-linux)
toolkit_alias(bin ${host}/bin ${host}/ccec_compiler/bin compiler/bin compiler/ccec_compiler/bin tools/ccec_compiler/bin
              tools/bisheng_compiler/bin)
toolkit_alias(include ${host}/include ${host}/asc/include asc/include acllib/include compiler/include
              compiler/tikcpp/tikcfw runtime/include)
toolkit_alias(lib64 ${host}/lib64 ${host}/devlib acllib/lib64 compiler/lib64 devlib lib runtime/lib64)
toolkit_alias(lib64/cmake/ASC ${host}/tikcpp/ascendc_kernel_cmake compiler/tikcpp/ascendc_kernel_cmake
              tools/tikcpp/ascendc_kernel_cmake)
toolkit_alias(lib64/cmake/tikicpulib tools/tikicpulib/lib/cmake)
file(GLOB chip_files ${PROJECT_SOURCE_DIR}/data/socs/*.json)
foreach(chip_file IN LISTS chip_files)
  file(READ ${chip_file} text)
  string(REGEX MATCHALL "Ascend[0-9][0-9A-Za-z_]+" chips "${text}")
  list(REMOVE_DUPLICATES chips)
  cmake_path(GET chip_file STEM architecture)
  foreach(chip IN LISTS chips ITEMS dav_${architecture})
    toolkit_alias(lib64 tools/simulator/${chip}/lib)
  endforeach()
endforeach()
file(MAKE_DIRECTORY ${toolkit}/opp/vendors)

get_property(links GLOBAL PROPERTY toolkit_links)
file(CONFIGURE OUTPUT ${toolkit}.links CONTENT "${links}" @ONLY)
