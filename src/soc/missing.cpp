#include "soc/missing.h"

#include <algorithm>

#include "soc/embedded.h"

namespace ascsim::soc {
namespace {

constexpr EmbeddedFile kFiles[] = {
#include "missing.inc"
};

std::vector<MissingNames> parse(std::string_view text) {
  std::vector<MissingNames> families;
  for (size_t at = 0; (at = text.find_first_not_of(" \n", at)) != std::string_view::npos;) {
    const bool heading = text[at] == '[';
    const size_t end = std::min(text.size(), text.find_first_of(heading ? "]" : " \n", at));
    if (heading) {
      families.push_back({text.substr(at + 1, end - at - 1), {}});
    } else {
      families.back().names.push_back(text.substr(at, end - at));
    }
    at = end + 1;
  }
  return families;
}

}  // namespace

const std::vector<MissingNames>& missing_names() {
  static const std::vector<MissingNames> families = parse(kFiles[0].text);
  return families;
}

std::string_view missing_family_of(std::string_view name) {
  for (const auto& [family, names] : missing_names()) {
    if (std::ranges::find(names, name) != names.end()) return family;
  }
  return {};
}

}  // namespace ascsim::soc
