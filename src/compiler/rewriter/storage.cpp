#include <fmt/core.h>

#include <set>

#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {
namespace {

constexpr Index kMaxSpecifiers = 16;

const char* local_space(const Token& token) {
  constexpr std::pair<std::string_view, const char*> kSpaces[] = {
      {"__ubuf__", "ub"}, {"__cbuf__", "l1"},     {"__ca__", "l0a"},      {"__cb__", "l0b"},
      {"__cc__", "l0c"},  {"__fbuf__", "fixbuf"}, {"__biasbuf__", "bias"}};
  for (const auto& [keyword, space] : kSpaces) {
    if (token == keyword) return space;
  }
  return nullptr;
}

// A statement that declares variables which every core has for itself.
struct Variables {
  TokenRange statement;         // Without its semicolon.
  const char* space = nullptr;  // Null: __BLOCK_LOCAL__.
  bool is_extern = false;
  std::vector<TokenRange> declarators;
  std::vector<Index> names;  // Empty if it is no such statement.
};

Variables read_variables(const Tokens& t, TokenRange rest) {
  Variables v;
  bool block_local = false;
  // The keyword is among the leading specifiers.
  for (Index i = rest.begin; i < rest.begin + kMaxSpecifiers && (t[i].is_name() || t[i] == "::"); ++i) {
    if (t[i].is_any({"typedef", "using", "return", "template"})) return {};
    if (v.space == nullptr) v.space = local_space(t[i]);
    block_local = block_local || t[i] == "__BLOCK_LOCAL__";
    v.is_extern = v.is_extern || t[i] == "extern";
    if (t[i].is_any({"alignas", "__attribute__"})) i = t.next(i + 1) - 1;
  }
  if (block_local) v.space = nullptr;
  if (!block_local && v.space == nullptr) return {};
  v.statement = {rest.begin, t.find(rest, ";")};
  if (v.statement.end == rest.end) return {};
  v.declarators = t.items(v.statement);
  for (const TokenRange declarator : v.declarators) {
    Index name = declarator.begin;
    if (v.names.empty()) name = declared_name(t, declarator);
    while (t[name] == "*") ++name;
    if (!t[name].is_name() || t[name + 1] == "(") return {};
    // `__ubuf__ T* p` is a private variable, and so is an array of such pointers.
    const bool indirect = t.mentions({declarator.begin, name}, "*") || t.mentions({declarator.begin, name}, "&");
    if (!block_local && (indirect || t.find(declarator, "=") != declarator.end)) return {};
    v.names.push_back(name);
  }
  return v;
}

// Makes the statement a typedef, and adds a reference to each variable or a function that returns one.
void redirect(Tokens& t, const Variables& v, bool in_function, bool repeated) {
  if (repeated) return t.erase(v.statement);
  for (Index i = v.statement.begin; i < v.statement.end; i = t.next(i)) {
    if (t[i].is_any({"static", "extern", "inline", "__inline__"})) t.erase(i);
    // Local memory is aligned to 32 bytes anyway.
    if (t[i] == "alignas") t.erase({i, t.next(i + 1)});
  }
  t.insert_before(v.statement.begin, "typedef ");
  std::string added;
  for (size_t k = 0; k < v.names.size(); ++k) {
    const std::string_view name = t[v.names[k]].text;
    const std::string type = fmt::format("ascsim_type_{}", name);
    t.replace(v.names[k], type);
    const TokenRange declarator = v.declarators[k];
    const Index start = std::min(t.find(declarator, "="), t.find(declarator, "{"));
    const std::string initialiser = t.spelling({start, declarator.end});
    t.erase({start, declarator.end});

    std::string storage;
    const std::string key = "[] { static char key; return &key; }()", site = t.site(v.names[k]);
    if (v.space == nullptr) {
      storage =
          fmt::format("::ascsim::lowering::block_variable<{0}>({1}, [](auto set) {{ {0} value {2}; set(value); }})",
                      type, key, initialiser.empty() ? "{}" : initialiser);
    } else if (v.is_extern && t[v.names[k] + 2] == "]") {
      storage = fmt::format("::ascsim::lowering::dynamic_ub({})", site);
    } else {
      storage = fmt::format("::ascsim::isa::static_array(::ascsim::isa::Space::{}, {}, sizeof({}), {})", v.space, key,
                            type, site);
    }
    added += in_function
                 ? fmt::format("; [[maybe_unused]] {0}& {1} = *({0}*){2}", type, name, storage)
                 : fmt::format("; inline {0}& ascsim_variable_{1}() {{ return *({0}*){2}; }}", type, name, storage);
  }
  t.insert_before(v.statement.end, added);
}

// In a function that uses a variable of namespace scope, a reference of the same name stands in for it. So the
// function's own variables can still hide it.
void bind_globals(Tokens& t, const Declaration& function, const std::set<std::string_view>& globals) {
  std::set<std::string_view> used;
  for (Index i = function.body; i < function.all.end; ++i) {
    if (!t[i].is_name() || !globals.contains(t[i].text) || t[i - 1].is_any({".", "->"})) continue;
    if (t[i - 1] == "::") {
      t.replace(i, fmt::format("ascsim_variable_{}()", t[i].text));
    } else if (!t.mentions(function.parameters, t[i].text)) {
      used.insert(t[i].text);
    }
  }
  if (used.empty()) return;
  std::string references;
  for (const std::string_view name : used) references += fmt::format("auto& {0} = ascsim_variable_{0}(); ", name);
  t.insert_before(function.body + 1, references + "{ ");
  t.insert_after(function.all.end - 2, " }");
}

// `TPipe pipe;` in a class costs scalar time on the chip, which only its declaration shows.
void mark_member_pipe(Tokens& t, TokenRange declaration) {
  const Index end = t.find(declaration, ";"), name = end - 1, type = end - 2;
  const bool qualified = t[type - 1] == "::" && t[type - 2] == "AscendC";
  const Index first = qualified ? type - 2 : type;
  if (t[end] != ";" || t[type] != "TPipe" || !t[name].is_name() || !t[first - 1].is_any({";", ":", "{", "}"})) return;
  t.insert_after(name, fmt::format("{{::ascsim::lowering::as_member({})}}", t.site(name)));
}

}  // namespace

void rewrite_storage(Source& unit) {
  Tokens& t = unit.tokens;
  std::set<std::string_view> globals;
  for (const Declaration& declaration : unit.declarations) {
    if (!declaration.users) continue;
    if (declaration.kind == Declaration::Kind::other && declaration.member) mark_member_pipe(t, declaration.all);
    if (declaration.kind == Declaration::Kind::other && !declaration.member) {
      const Variables v = read_variables(t, declaration.all);
      if (v.names.empty()) continue;
      redirect(t, v, false, v.names.size() == 1 && globals.contains(t[v.names[0]].text));
      for (const Index name : v.names) globals.insert(t[name].text);
    }
    if (declaration.kind != Declaration::Kind::function || declaration.body == kNone) continue;
    if (!globals.empty() && declaration.device) bind_globals(t, declaration, globals);
    const TokenRange body = declaration.inside();
    std::vector<Index> ends = {body.end};
    for (Index i = body.begin; i < body.end; ++i) {
      if (t[i - 1].is_any({";", "{", "}", ":"})) {
        const Variables v = read_variables(t, {i, ends.back()});
        if (!v.names.empty()) {
          redirect(t, v, true, false);
          i = v.statement.end;
        }
      }
      if (t[i].opens()) ends.push_back(t[i].partner);
      if (t[i].closes()) ends.pop_back();
    }
  }
}

}  // namespace ascsim::compiler::rewriter
