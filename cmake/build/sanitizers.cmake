set(ASCSIM_SANITIZE "" CACHE STRING "A sanitizer to build with: address (which includes undefined behaviour) or thread")
if(ASCSIM_SANITIZE STREQUAL "address")
  set(sanitize -fsanitize=address,undefined,float-cast-overflow)
  set(sanitizer_runtime libasan.so)
elseif(ASCSIM_SANITIZE STREQUAL "thread")
  set(sanitize -fsanitize=thread)
  set(sanitizer_runtime libtsan.so)
elseif(ASCSIM_SANITIZE)
  message(FATAL_ERROR "ASCSIM_SANITIZE is address or thread, not ${ASCSIM_SANITIZE}")
else()
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "ASCSIM_SANITIZE needs g++")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
# Checks as calls compile much faster than checks in line.
add_compile_options(${sanitize} --param=asan-instrumentation-with-call-threshold=0)
add_link_options(${sanitize})

# A program that uses the library must load the sanitizer's runtime first. The driver sees to it for those that it links.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${sanitizer_runtime} OUTPUT_VARIABLE sanitizer_runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE)
set(sanitizer_link_flag -Wl,--push-state,--no-as-needed,${sanitizer_runtime},--pop-state)

# Every report goes to a file, and a last test looks for those: many processes' exit status is expected to be bad.
function(sanitize_tests)
  set(reports ${PROJECT_BINARY_DIR}/reports)
  # Tests crash, abort and ask for too much memory on purpose, and expect what happens without a sanitizer.
  set(options log_path=${reports}/report:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1)
  # g++ 12's leak checker crashes when it guesses where the thread-local storage of libdw lies.
  set(address_options ${options}:intercept_tls_get_addr=0)
  # A forked child may start threads of its own. Each case of a sweep is a process, which would sleep a second at its end.
  set(thread_options ${options}:die_after_fork=0:atexit_sleep_ms=0:suppressions=${PROJECT_SOURCE_DIR}/tests/support/races.txt)
  get_directory_property(tests TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT
               LDFLAGS=${sanitizer_link_flag} ASAN_OPTIONS=${address_options}
               UBSAN_OPTIONS=${options}:print_stacktrace=1:halt_on_error=1 TSAN_OPTIONS=${thread_options})
  if(TEST python)
    # The interpreter links neither library, and does not free its memory when it ends.
    set_property(TEST python APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${sanitizer_runtime}:libstdc++.so.6
                 LSAN_OPTIONS=detect_leaks=0)
  endif()
  set_property(TEST ${tests} APPEND PROPERTY FIXTURES_REQUIRED reports)
  add_test(NAME clear_reports COMMAND sh -c "rm -rf \"$0\" && mkdir \"$0\"" ${reports})
  add_test(NAME no_reports COMMAND sh -c "! grep -rE 'SUMMARY|ERROR|FATAL|runtime error' \"$0\"" ${reports})
  set_property(TEST clear_reports PROPERTY FIXTURES_SETUP reports)
  set_property(TEST no_reports PROPERTY FIXTURES_CLEANUP reports)
endfunction()
