# Writes ascsim_features.h from data/socs, since kernels need a chip's features while they are compiled.

set(table ${PROJECT_SOURCE_DIR}/data/socs/features.csv)
file(STRINGS ${table} rows ENCODING UTF-8)
list(POP_FRONT rows heading)
string(REGEX MATCHALL "[0-9]+" architectures "${heading}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})

foreach(memory IN ITEMS ub l1 l0a l0b l0c)
  set(row ${memory}_bytes)
  foreach(architecture IN LISTS architectures)
    file(READ ${PROJECT_SOURCE_DIR}/data/socs/${architecture}.json chip)
    string(JSON bytes GET "${chip}" capacity ${memory})
    string(APPEND row ,${bytes})
  endforeach()
  list(APPEND rows "${row},Its capacity in the architecture's own file.")
endforeach()

foreach(row IN LISTS rows)
  string(REPLACE , ";" cells "${row}")
  list(POP_FRONT cells name)
  set(choice "")
  foreach(architecture IN LISTS architectures)
    list(POP_FRONT cells value)
    set(type unsigned)
    if(value MATCHES "^(yes|no)$")
      set(type bool)
      string(COMPARE EQUAL ${value} yes value)
    elseif(NOT value MATCHES "^[0-9]+$")
      message(FATAL_ERROR "data/socs/features.csv: ${name} of ${architecture} is '${value}', not yes, no or a number")
    endif()
    if(choice STREQUAL "")
      set(choice ${value})
    else()
      set(choice "(arch) >= ${architecture} ? ${value} : ${choice}")
    endif()
  endforeach()
  list(JOIN cells , meaning)
  string(APPEND macros "#define ASCSIM_FEATURE_${name}(arch) (${choice})\n")
  string(APPEND members "  ${type} ${name};  // ${meaning}\n")
  string(APPEND values "      static_cast<${type}>(ASCSIM_FEATURE_${name}(arch)),\n")
endforeach()

set(features_header ${PROJECT_BINARY_DIR}/generated/include/ascsim_features.h)
file(CONFIGURE OUTPUT ${features_header} @ONLY CONTENT [[
// Generated from data/socs/features.csv.
#pragma once

// Of the architecture that is being compiled for. It works in #if too.
#define ASCSIM_FEATURE(name) ASCSIM_FEATURE_##name(ASCSIM_ARCH)

@macros@
namespace ascsim::isa {

struct Features {
@members@};

constexpr Features features_of(unsigned arch) {
  return {
@values@  };
}

}  // namespace ascsim::isa
]])
