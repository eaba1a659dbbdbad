#include "compiler/rewriter/rewriter.h"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {

namespace {

// Whether a type parameter is used as a class: `Op op;`, `Op::Run` or `Op<T>`, rather than as the type of elements.
bool calls_template_parameter(const Tokens& t, const Declaration& function) {
  std::unordered_set<std::string_view> parameters;
  for (Index i = function.all.begin; i < function.name; ++i) {
    if (t[i].is_any({"typename", "class"})) parameters.insert(t[i + 1].text);
  }
  for (Index i = function.body; i < function.all.end; ++i) {
    if (!t[i].is_name() || !parameters.contains(t[i].text)) continue;
    if (t[i + 1].is_any({"::", "<", "{"}) || (t[i + 1].is_name() && t[i + 2].is_any({";", "("}))) return true;
  }
  return false;
}

}  // namespace

Source::Source(Tokens& of_tokens, const RewriteOptions& with_options) : tokens(of_tokens), options(with_options) {
  for (std::string_view line : tokens.definitions()) {
    if (!line.starts_with("#define ")) continue;
    line.remove_prefix(line.find(' ') + 1);
    macros.insert(line.substr(0, line.find_first_of(" (")));
  }
  declarations = outline(tokens, [&](const std::string& file) {
    const bool system = file.starts_with("/usr/include/") || file.find("/include/c++/") != std::string::npos ||
                        file.starts_with("/usr/lib/");
    return system || (options.is_ours && options.is_ours(file));
  });
  for (const Declaration& declaration : declarations) {
    // A function that is not marked for the device runs on the host.
    const bool host = declaration.kind == Declaration::Kind::function && !declaration.device;
    if (!declaration.users || host || declaration.member || declaration.name == kNone) continue;
    by_name[tokens[declaration.name].text].push_back(&declaration);
    // A member that is defined outside its class comes with the class, so that another class's Process does not.
    Index owner = declaration.name - (tokens[declaration.name - 1] == "~" ? 3 : 2);
    if (tokens[owner + 1] != "::") continue;
    if (tokens[owner] == ">") owner = tokens.opening_angle(owner) - 1;
    const auto known = by_name.find(tokens[owner].text);
    if (known == by_name.end()) continue;
    known->second.push_back(&declaration);
    by_name[tokens[declaration.name].text].pop_back();
  }
}

std::vector<const Declaration*> Source::reachable_from(const Declaration& function) const {
  std::vector<const Declaration*> found = {&function};
  // A type that the host supplies could be any.
  if (calls_template_parameter(tokens, function)) {
    for (const Declaration& other : declarations) {
      const bool type = other.users && other.kind == Declaration::Kind::type && !other.member;
      if (type && tokens.mentions(other.all, "__aicore__")) found.push_back(&other);
    }
  }
  std::unordered_set<std::string_view> seen;
  for (size_t next = 0; next < found.size(); ++next) {
    const TokenRange range = found[next]->all;
    for (Index i = range.begin; i < range.end; ++i) {
      if (!tokens[i].is_name()) continue;
      const auto named = by_name.find(tokens[i].text);
      if (named == by_name.end() || !seen.insert(tokens[i].text).second) continue;
      for (const Declaration* declaration : named->second) {
        if (!declaration->kernel) found.push_back(declaration);
      }
    }
  }
  return found;
}

void erase_keywords(Tokens& t) {
  bool inlined = false;
  for (Index i = 0; i < t.size(); ++i) {
    const Token& token = t[i];
    if (is_attribute_for_device(t, i)) {
      t.erase({i, t.next(i)});
    } else if (!token.is_name()) {
      inlined = inlined && !token.is_any({";", "{", "}"});
    } else if (token.is_any({"inline", "__inline__", "__inline"})) {
      // clang takes `__inline__ inline`, and g++ does not.
      if (std::exchange(inlined, true)) t.erase(i);
    } else if (!token.text.starts_with("__")) {
      continue;
    } else if (token.is_any({"__mix__", "__ascsim_task_type"}) && t[i + 1] == "(" && t[i + 1].partner != kNone) {
      t.erase({i, t.next(i + 1)});
      i = t[i + 1].partner;
    } else if (is_address_space(token) || token.is_any({"__global__", "__aicore__", "__vector__", "__cube__",
                                                        "__kfc_workspace__", "__BLOCK_LOCAL__"})) {
      t.erase(i);
    }
  }
}

Rewritten rewrite(std::string_view text, const RewriteOptions& options) {
  Rewritten result;
  Tokens tokens(text);
  erase_keywords(tokens);
  rewrite_launches(tokens);
  if (!tokens.balanced()) {
    result.text = tokens.edited_text();
    return result;
  }
  Source unit(tokens, options);
  const std::string appendix = rewrite_kernels(unit, result);
  rewrite_storage(unit);
  mark_dialect(unit);
  open_device_math(unit);
  result.text = tokens.edited_text() + "\n# 1 \"<ascsim>\" 3\n" + appendix;
  result.text +=
      fmt::format("static const bool ascsim_target __attribute__((unused)) = ::ascsim::isa::built_for({});\n",
                  string_literal(options.soc));
  return result;
}

}  // namespace ascsim::compiler::rewriter
