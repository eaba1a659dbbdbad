# A trial compilation would only slow the configuration down.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
