# find_package(ASC): makes the language ASC available to project() and enable_language().

get_filename_component(_ascsim_modules "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ASCSIM_TOOLKIT "${_ascsim_modules}/../../.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${_ascsim_modules}")
if(NOT ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${ASCSIM_TOOLKIT}")
endif()

# Host code includes ACL's headers and links the toolkit's libraries by name alone.
include_directories(SYSTEM "${ASCSIM_TOOLKIT}/include")
link_directories("${ASCSIM_TOOLKIT}/lib64")
link_libraries(-lascsim)

# Each file there adds a family of the toolkit's functions.
file(GLOB _ascsim_functions "${_ascsim_modules}/functions/*.cmake")
foreach(_ascsim_file IN LISTS _ascsim_functions)
  include("${_ascsim_file}")
endforeach()
