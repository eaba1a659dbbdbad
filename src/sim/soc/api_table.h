// Which APIs exist on which architecture and for which types, as data/api lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ascsim/isa/record.h"

namespace ascsim::soc {

struct TypePair {
  isa::DType type, source_type;  // A source of `none` matches any.
};

struct ApiRow {
  std::string name, family;
  uint32_t arch;
  std::vector<TypePair> types;  // Empty: any type, or none at all.
};

// One row for each API and architecture.
const std::vector<ApiRow>& api_table();

// The rows of one file, whose name gives the family. Throws Error, naming the line, if it is malformed.
std::vector<ApiRow> parse_api_file(std::string_view file, std::string_view text);

// Null if the architecture lacks the API.
const ApiRow* find_api(std::string_view name, uint32_t arch);
bool is_listed(std::string_view name);
bool accepts(const ApiRow& row, TypePair types);

}  // namespace ascsim::soc
