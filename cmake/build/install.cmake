# The files that are only copied, and the install rules. Under pip the installation is the Python package's folder.

# share_files(GLOB FOLDER): into the build tree's share/FOLDER.
function(share_files glob folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${glob})
  foreach(file IN LISTS files)
    if(NOT IS_DIRECTORY ${file})
      cmake_path(GET file FILENAME name)
      configure_file(${file} ${PROJECT_BINARY_DIR}/share/${folder}/${name} COPYONLY)
    endif()
  endforeach()
endfunction()

share_files(python/ascsim/* ascsim/python/ascsim)
share_files(data/bare_main.asc ascsim)
share_files(data/completion/ascsim bash-completion/completions)
share_files(data/completion/_ascsim zsh/site-functions)
share_files(data/completion/ascsim.fish fish/vendor_completions.d)

install(TARGETS ascsim ascsim_projects ascsim_command RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS ascsim_clang RUNTIME DESTINATION libexec/ascsim)
install(FILES ${PROJECT_BINARY_DIR}/lib/libascsim.so-gdb.py DESTINATION lib)
install(DIRECTORY ${clang_resources}/include/ DESTINATION libexec/ascsim/include)
install(DIRECTORY include/ DESTINATION include)
# Whatever was installed into the build tree's toolkit stays there.
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share USE_SOURCE_PERMISSIONS
        REGEX "/opp/vendors/.|/__pycache__$|/_native[^/]*\\.so$" EXCLUDE)

if(SKBUILD)
  install(PROGRAMS python/launcher.sh DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ascsim)
  # A wheel would hold a copy in the place of each link.
  install(CODE [[
    cmake_policy(VERSION 3.21)
    file(GLOB_RECURSE files "${CMAKE_INSTALL_PREFIX}/share/ascsim/toolkit/*")
    foreach(file IN LISTS files)
      if(IS_SYMLINK "${file}")
        file(REMOVE "${file}")
      endif()
    endforeach()
  ]])
endif()

if(ASCSIM_BUNDLE)
  install(CODE "set(built \"$<TARGET_FILE:ascsim>\")\nset(libdw \"${DW_LIBRARY}\")")
  install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
  foreach(package IN ITEMS libboost-context-dev libclang-19-dev libcli11-dev libdw-dev libfmt-dev libhwy-dev nlohmann-json3-dev)
    foreach(root IN ITEMS "" ${unpacked})
      install(FILES ${root}/usr/share/doc/${package}/copyright DESTINATION share/ascsim/licences RENAME ${package}
              OPTIONAL)
    endforeach()
  endforeach()
endif()
