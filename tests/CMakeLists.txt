find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
if(ASCSIM_SANITIZE)
  cmake_language(DEFER CALL sanitize_tests)
endif()

add_library(test_support STATIC support/kernel_test.cpp)
target_include_directories(test_support PUBLIC . ../include/vendor)
target_link_libraries(test_support PUBLIC ascsim_tools GTest::gmock GTest::gtest_main rapidcheck hwy)
# Tests are compiled far more often than they are hot.
target_compile_options(test_support PUBLIC -O0)

# Every folder with *_test.cpp files is one program, test_<folder>.
add_custom_target(tests)
file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER test_sources EXCLUDE REGEX "/support/")
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(NOT TARGET test_${name})
    add_executable(test_${name})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_dependencies(tests test_${name})
    add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  endif()
  target_sources(test_${name} PRIVATE ${source})
  ascsim_unite(test_${name})
endforeach()
target_sources(test_reference PRIVATE reference/generate.cpp reference/interpret.cpp)
# These are for another chip, and for the host.
set_source_files_properties(vector/map_names_test.cpp matmul/tiler_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(findings/user_line_test.cpp runtime/acl_test.cpp PROPERTIES COMPILE_OPTIONS -g)

# The command line, end to end.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/find-python pytest numpy OUTPUT_VARIABLE python
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_dependencies(tests ascsim_command)
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ e2e_ name ${name})
  add_test(NAME ${name} COMMAND ${python} -m pytest -q -p no:cacheprovider ${script})
  # pytest ends with 5 if a whole file skips itself.
  set_tests_properties(${name} PROPERTIES COST 100 SKIP_RETURN_CODE 5 ENVIRONMENT ASCSIM_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
set_source_files_properties(project/call_test.cpp timing/release_test.cpp PROPERTIES COMPILE_DEFINITIONS ASCSIM_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# The Python package.
if(ASCSIM_PYTHON_MODULE)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_dependencies(tests _native)
  add_test(NAME python COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES COST 50 ENVIRONMENT ASCSIM_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()
