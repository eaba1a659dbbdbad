// The two lists of plain names in data/api/.
#pragma once

#include <string_view>
#include <vector>

namespace ascsim::soc {

struct NameFamily {
  std::string_view family;
  std::vector<std::string_view> names;
};
using NameList = std::vector<NameFamily>;

// What is documented and not implemented.
const NameList& missing_names();
// What is implemented and has no row of types.
const NameList& untyped_names();

// Empty if the name is not on the list.
std::string_view family_of(const NameList& list, std::string_view name);

}  // namespace ascsim::soc
