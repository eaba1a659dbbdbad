// The documented names that ascsim does not implement, as data/api/missing.txt lists them.
#pragma once

#include <string_view>
#include <vector>

namespace ascsim::soc {

struct MissingNames {
  std::string_view family;
  std::vector<std::string_view> names;
};
const std::vector<MissingNames>& missing_names();

// Empty if the name is not on the list.
std::string_view missing_family_of(std::string_view name);

}  // namespace ascsim::soc
