# Settings of a target, which projects use with find_package(ASC) alone too.

function(ascendc_compile_definitions)
  target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options)
  target_compile_options(${ARGV})
endfunction()

function(ascendc_include_directories)
  target_include_directories(${ARGV})
endfunction()
