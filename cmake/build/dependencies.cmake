# Finds what ascsim is built from. pip may not change the system, so for it Debian's packages are unpacked here instead.
if(SKBUILD)
  set(unpacked ${PROJECT_BINARY_DIR}/dependencies)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/install-dependencies --into ${unpacked} libraries)
  list(APPEND CMAKE_PREFIX_PATH ${unpacked}/usr)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.74 QUIET CONFIG COMPONENTS context)
foreach(package IN ITEMS CLI11 fmt hwy nlohmann_json)
  find_package(${package} QUIET)
endforeach()
find_path(DW_INCLUDE_DIR elfutils/libdwfl.h) # libdw is loaded only to report.
find_library(DW_LIBRARY dw)
if(DW_INCLUDE_DIR AND DW_LIBRARY)
  set(libdw_FOUND ON)
endif()

set(missing "")
foreach(package IN ITEMS Boost CLI11 fmt hwy libdw nlohmann_json)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()
if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "These libraries are missing: ${missing}. On Debian or Ubuntu, `tools/install-dependencies build` "
                      "installs them. Elsewhere, install the development packages of Boost.Context, CLI11, fmt, Highway, "
                      "elfutils and nlohmann/json, and set CMAKE_PREFIX_PATH if they are not in a usual place.")
endif()
