#include "sim/soc/names.h"

#include <algorithm>

#include "base/embedded.h"

namespace ascsim::soc {
namespace {

constexpr EmbeddedFile kMissing[] = {
#include "missing.inc"
};
constexpr EmbeddedFile kUntyped[] = {
#include "untyped.inc"
};

NameList parse_names(std::string_view text) {
  NameList families;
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

const NameList& missing_names() {
  static const auto& families = *new NameList(parse_names(kMissing[0].text));
  return families;
}

const NameList& untyped_names() {
  static const auto& families = *new NameList(parse_names(kUntyped[0].text));
  return families;
}

std::string_view family_of(const NameList& list, std::string_view name) {
  for (const auto& [family, names] : list) {
    if (std::ranges::find(names, name) != names.end()) return family;
  }
  return {};
}

}  // namespace ascsim::soc
