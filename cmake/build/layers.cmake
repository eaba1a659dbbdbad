# Layers: folders that may include only what they are said to use. docs/architecture.md describes each.

# ascsim_unite(TARGET): compiles each folder of TARGET as one unit, apart from files with flags of their own.
# Most of the time of a small file goes into the templates of its libraries.
function(ascsim_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASCSIM_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# ascsim_layer(FOLDER [USES layers...] [INTO library] [HOT] [LINK libraries...])
# FOLDER is as an #include spells it. It may include the layers that it uses, and whatever those may.
# With INTO, its sources are the target ascsim_NAME, after the folder's last name, and a part of that library.
# The files of a hot layer are always compiled apart, since a large unit would use up the compiler's budget for inlining.
function(ascsim_layer folder)
  cmake_parse_arguments(ARG HOT INTO "USES;LINK" ${ARGN})
  set(allowed ${folder})
  foreach(layer IN LISTS ARG_USES)
    get_property(indirect GLOBAL PROPERTY allowed_in_${layer})
    if(NOT indirect)
      message(FATAL_ERROR "${folder} uses ${layer}, which is no layer below it")
    endif()
    list(APPEND allowed ${indirect})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(GLOBAL PROPERTY allowed_in_${folder} ${allowed})
  set_property(GLOBAL APPEND_STRING PROPERTY layer_rules "set(allowed_in_${folder} ${allowed})\n")
  if(NOT ARG_INTO)
    return()
  endif()

  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  add_library(ascsim_${name} OBJECT ${sources})
  target_link_libraries(ascsim_${name} PRIVATE ascsim_headers ${ARG_LINK})
  target_link_libraries(${ARG_INTO} PRIVATE ${ARG_LINK})
  target_sources(${ARG_INTO} PRIVATE $<TARGET_OBJECTS:ascsim_${name}>)
  add_dependencies(ascsim_${name} layers)
  if(NOT ARG_HOT)
    ascsim_unite(ascsim_${name})
  endif()
endfunction()

# Makes the target `layers`, which fails on an include against them. Call it after the last ascsim_layer().
function(ascsim_check_layers)
  get_property(rules GLOBAL PROPERTY layer_rules)
  set(rules_file ${PROJECT_BINARY_DIR}/generated/layers.cmake)
  file(CONFIGURE OUTPUT ${rules_file} CONTENT "${rules}")
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_layers.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h ${PROJECT_SOURCE_DIR}/src/*.cpp
       ${PROJECT_SOURCE_DIR}/include/ascsim/*.h)
  add_custom_command(OUTPUT layers.checked DEPENDS ${files} ${rules_file} ${script} COMMENT "Checking the layers"
                     COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DRULES=${rules_file} -P ${script}
                     COMMAND ${CMAKE_COMMAND} -E touch layers.checked VERBATIM)
  add_custom_target(layers DEPENDS layers.checked)
endfunction()

# ascsim_embed(TARGET NAME GLOB): generates NAME.inc, a list of `{"file name", R"(text)"},` rows, for TARGET.
function(ascsim_embed target name glob)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  set(rows "")
  foreach(path IN LISTS files)
    file(READ ${path} text)
    cmake_path(GET path FILENAME file)
    string(APPEND rows "{\"${file}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(out ${PROJECT_BINARY_DIR}/generated/${name}.inc)
  file(WRITE ${out}.new "${rows}")
  file(COPY_FILE ${out}.new ${out} ONLY_IF_DIFFERENT)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
