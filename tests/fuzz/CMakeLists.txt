# A project of its own, since libFuzzer needs clang. `make fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.21)
project(ascsim_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(libraries src/libascsim_tools.a lib/libascsim_projects.so lib/libascsim.so)
list(TRANSFORM libraries PREPEND ${root}/build/)
find_package(fmt REQUIRED)

set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitize} -fno-sanitize-coverage=trace-cmp
                    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/libraries.txt
                    -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/libraries.txt)
# The libraries hold a whole folder in one object, so they define the instrumented functions again. The first wins.
add_link_options(${sanitize} LINKER:--allow-multiple-definition)
include_directories(${root}/include ${root}/include/vendor ${root}/src ${root}/build/generated/include
                    ${root}/build/generated)
link_libraries(fmt::fmt)
add_compile_definitions(ASCSIM_TESTS_DIR="${root}/tests")
add_library(harness OBJECT harness.cpp)

# fuzzer(NAME GLOB...): the program fuzz_NAME. These sources under src/ are instrumented, and the libraries have the rest.
function(fuzzer name)
  list(TRANSFORM ARGN PREPEND ${root}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.sources "${sources}") # For the dictionary.
  add_executable(fuzz_${name} ${name}.cpp ${sources})
  target_link_libraries(fuzz_${name} PRIVATE harness ${libraries})
endfunction()

fuzzer(sources project/sources/*_text.cpp project/sources/layout.cpp tools/tune/sources.cpp tools/tune/knobs.cpp)
fuzzer(json base/text.cpp base/json/*.cpp project/json_values.cpp tools/gen/prototype_file.cpp tools/gen/starter.cpp
       tools/test/case_file.cpp)
fuzzer(arguments compiler/command_line.cpp tools/test/request.cpp base/json/*.cpp project/tiling_fields.cpp
       tools/tune/space.cpp sim/runtime/settings.cpp vendor/lowering/printf.cpp tools/cli/msprof_call.cpp)
fuzzer(records compiler/messages.cpp compiler/prelude.cpp sim/findings/results.cpp sim/findings/text.cpp
       sim/timing/profile.cpp tools/tune/log.cpp project/package/contents.cpp)
fuzzer(batch tools/batch/manifest.cpp tools/batch/results.cpp tools/batch/candidate.cpp base/json/*.cpp)
fuzzer(calibration tools/calibrate/tables.cpp sim/timing/costs.cpp)
