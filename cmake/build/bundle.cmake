# At install time: copies the shared libraries that `built` and `libdw` need into lib/ascsim, under the names that
# they are loaded by. The C and C++ libraries come with the compiler, and the compression libraries with any system.
cmake_policy(VERSION 3.21)
cmake_path(GET libdw PARENT_PATH folder)
file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${built}" "${libdw}" DIRECTORIES "${folder}" RESOLVED_DEPENDENCIES_VAR needed
     PRE_INCLUDE_REGEXES "^lib(boost_context|elf|fmt|hwy)\\." PRE_EXCLUDE_REGEXES ".")
foreach(library IN LISTS needed ITEMS "${folder}/libdw.so.1")
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" file)
  file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/ascsim" TYPE FILE RENAME "${name}" FILES "${file}")
endforeach()
