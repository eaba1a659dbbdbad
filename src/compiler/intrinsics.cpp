#include "compiler/intrinsics.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "compiler/rewriter/tokens.h"
#include "sim/soc/names.h"

namespace ascsim::compiler {
namespace {

using Names = std::unordered_set<std::string_view>;

const Names& intrinsics() {
  static const Names& names = *[] {
    const auto family = std::ranges::find(soc::untyped_names(), "compiler intrinsics", &soc::NameFamily::family);
    return new Names(family->names.begin(), family->names.end());
  }();
  return names;
}

// Most sources are settled by this, which costs far less than their tokens.
bool may_call_intrinsic(std::string_view text) {
  const auto in_word = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  for (size_t bracket = 0; (bracket = text.find('(', bracket + 1)) != std::string_view::npos;) {
    size_t end = bracket;
    while (end > 0 && text[end - 1] <= ' ') --end;
    size_t begin = end;
    while (begin > 0 && in_word(text[begin - 1])) --begin;
    if (end > begin && intrinsics().contains(text.substr(begin, end - begin))) return true;
  }
  return false;
}

bool ends_type(const rewriter::Token& token) { return token.is_name() && !token.is_any({"return", "else", "do"}); }

}  // namespace

bool calls_intrinsic(std::string_view text) {
  if (!may_call_intrinsic(text)) return false;
  const rewriter::Tokens t(text);
  std::set<std::string_view> called, declared;
  for (rewriter::Index i = 0; i < t.size(); ++i) {
    if (!t[i].is_name() || !intrinsics().contains(t[i].text)) continue;
    const rewriter::Token& before = t[i - 1];
    const bool member = before.is_any({".", "->"}) || (before == "::" && (ends_type(t[i - 2]) || t[i - 2] == ">"));
    // After `T*`, `T&` or `T<U>`, only a body tells a function of the user's from a product or a comparison.
    const bool has_body = t[i + 1] == "(" && t[t.next(i + 1)].is_any({"{", "const", "noexcept"});
    if (ends_type(before) || has_body) {
      declared.insert(t[i].text);
    } else if (!member && t[i + 1] == "(") {
      called.insert(t[i].text);
    }
  }
  return !std::ranges::includes(declared, called);
}

}  // namespace ascsim::compiler
