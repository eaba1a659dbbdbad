# A project of its own, since libFuzzer needs clang. `make fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.21)
project(ascsim_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
find_library(ASCSIM_LIBRARY ascsim PATHS ${root}/build/lib NO_DEFAULT_PATH REQUIRED)
find_package(fmt REQUIRED)

set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitize} -fno-sanitize-coverage=trace-cmp
                    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/libraries.txt
                    -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/libraries.txt)
add_link_options(${sanitize})
include_directories(${root}/include ${root}/include/ascendc ${root}/src)
link_libraries(fmt::fmt)
add_compile_definitions(ASCSIM_TESTS_DIR="${root}/tests")
add_library(harness OBJECT harness.cpp)

# fuzzer(NAME GLOB...): the program fuzz_NAME. These sources under src/ are instrumented, and the library has the rest.
function(fuzzer name)
  list(TRANSFORM ARGN PREPEND ${root}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.sources "${sources}") # For the dictionary.
  add_executable(fuzz_${name} ${name}.cpp ${sources})
  target_link_libraries(fuzz_${name} PRIVATE harness ${ASCSIM_LIBRARY})
endfunction()

fuzzer(rewriter driver/rewriter/*.cpp)
fuzzer(sources operator/project/*_text.cpp operator/project/layout.cpp tune/sources.cpp tune/knobs.cpp
       driver/predefined.cpp check/core_order.cpp)
fuzzer(json operator/json/*.cpp operator/gen/prototype_file.cpp operator/gen/starter.cpp operator/test/case_file.cpp)
fuzzer(arguments driver/command_line.cpp operator/test/request.cpp operator/json/*.cpp operator/host/tiling_fields.cpp
       tune/space.cpp runtime/settings.cpp compat/printf.cpp cli/msprof_call.cpp)
fuzzer(records driver/messages.cpp driver/prelude.cpp report/results.cpp report/text.cpp timing/profile.cpp tune/log.cpp
       operator/package/archive.cpp)
fuzzer(batch batch/manifest.cpp batch/results.cpp batch/candidate.cpp operator/json/*.cpp)
