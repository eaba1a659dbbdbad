# find_package(tikicpulib): the targets tikicpulib::CHIP, for kernels that the plain host compiler builds.

get_filename_component(_ascsim_modules "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ASCSIM_TOOLKIT "${_ascsim_modules}/../../.." ABSOLUTE)

function(_ascsim_cpu_target name architecture)
  if(TARGET tikicpulib::${name})
    return()
  endif()
  math(EXPR core_version "${architecture} / 10")
  if(architecture EQUAL 3510)
    set(core_version 310)
  endif()
  add_library(tikicpulib::${name} INTERFACE IMPORTED)
  set_target_properties(tikicpulib::${name} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${ASCSIM_TOOLKIT}/include"
    INTERFACE_COMPILE_DEFINITIONS
      "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1;__NPU_ARCH__=${architecture};__CCE_AICORE__=${core_version}"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_COMPILE_OPTIONS
      "-fno-strict-aliasing;-ffp-contract=off;$<$<COMPILE_LANGUAGE:CXX>:-Wno-narrowing>"
    INTERFACE_LINK_DIRECTORIES "${ASCSIM_TOOLKIT}/lib64"
    INTERFACE_LINK_LIBRARIES ascsim)
endfunction()

# Reads the rows of `ascsim socs [NAME]`. Each chip and family becomes a target, and so does NAME.
function(_ascsim_cpu_targets)
  execute_process(COMMAND "${ASCSIM_TOOLKIT}/bin/ascsim" socs ${ARGN} OUTPUT_VARIABLE table)
  string(REGEX MATCHALL "[^ \n]+ +[^ \n]+ +dav-[0-9]+" rows "${table}")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "([^ ]+) +([^ ]+) +dav-([0-9]+)" row "${row}")
    foreach(name IN ITEMS ${CMAKE_MATCH_1} ${CMAKE_MATCH_2} ${ARGN})
      _ascsim_cpu_target(${name} ${CMAKE_MATCH_3})
    endforeach()
  endforeach()
endfunction()

_ascsim_cpu_targets()
foreach(_ascsim_name IN ITEMS ascend910B1 ascend310B1 ${SOC_VERSION} ${ASCEND_PRODUCT_TYPE})
  _ascsim_cpu_targets(${_ascsim_name})
endforeach()
