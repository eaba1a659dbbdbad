# clang 19's static libraries, as the target `clang_libraries`. Linked so, the translator takes only the host's code
# generator, and starts in a few milliseconds. clang's own CMake package would ask for libraries that it never calls.
add_library(clang_libraries INTERFACE)
if(ASCSIM_ENGINE_ONLY)
  return()
endif()
find_path(CLANG_ROOT lib/clang/19/include/stddef.h PATH_SUFFIXES lib/llvm-19 DOC "The folder of clang 19's include and lib")
if(NOT CLANG_ROOT OR NOT EXISTS ${CLANG_ROOT}/lib/libclangSema.a OR NOT EXISTS ${CLANG_ROOT}/lib/libLLVMCore.a)
  message(FATAL_ERROR "clang 19's libraries are missing. On Debian or Ubuntu, `tools/install-dependencies build` installs "
                      "them. Elsewhere, take clangdev 19 and llvmdev 19 from conda-forge, and set CMAKE_PREFIX_PATH.")
endif()
find_library(ZLIB_LIBRARY z REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

file(GLOB archives ${CLANG_ROOT}/lib/libclang[A-Z]*.a ${CLANG_ROOT}/lib/libLLVM[A-Za-z]*.a)
target_include_directories(clang_libraries SYSTEM INTERFACE ${CLANG_ROOT}/include)
target_link_libraries(clang_libraries INTERFACE -Wl,--start-group ${archives} -Wl,--end-group ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})
target_link_options(clang_libraries INTERFACE -no-pie -Wl,--gc-sections $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${ASCSIM_SANITIZE}>>>:-s>)
# The default linker takes half a minute over these.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold HAS_GOLD)
target_link_options(clang_libraries INTERFACE $<$<BOOL:${HAS_GOLD}>:-fuse-ld=gold>)

# clang's own headers, such as stddef.h.
set(clang_resources ${CLANG_ROOT}/lib/clang/19)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/ascsim)
file(CREATE_LINK ${clang_resources}/include ${PROJECT_BINARY_DIR}/libexec/ascsim/include SYMBOLIC)
