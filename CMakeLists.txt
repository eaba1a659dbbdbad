cmake_minimum_required(VERSION 3.21)
project(ascsim VERSION 0.3.0 LANGUAGES CXX)

option(ASCSIM_WERROR "Treat warnings as errors" OFF)
option(ASCSIM_TESTS "Offer the target `tests`" OFF)
option(ASCSIM_PYTHON_MODULE "Build the Python package's native module, which needs nanobind" OFF)
option(ASCSIM_UNITY "Compile most folders as one unit: a faster first build, and slower rebuilds" ON)
option(ASCSIM_ENGINE_ONLY "Do without clang. Then only the target `engine_tests` builds" OFF)
option(ASCSIM_BUNDLE "Install copies of the shared libraries that ascsim needs" ON)

# Whoever runs the tests builds often. -DCMAKE_CXX_COMPILER_LAUNCHER= turns it off.
find_program(CCACHE ccache)
if(CCACHE AND ASCSIM_TESTS AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The build tree has the layout of an installation, so ascsim finds its files the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

# Contraction would make results depend on the CPU.
add_compile_options(-Wall -Wextra -Werror=switch -ffp-contract=off -fno-plt $<$<BOOL:${ASCSIM_WERROR}>:-Werror>
                    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

include(cmake/build/sanitizers.cmake)
include(cmake/build/layers.cmake)
include(cmake/build/features.cmake)
include(cmake/build/dependencies.cmake)
include(cmake/build/clang.cmake)
add_subdirectory(src)
include(cmake/toolkit.cmake)
if(NOT ASCSIM_ENGINE_ONLY)
  include(cmake/build/install.cmake)
endif()
if(ASCSIM_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
