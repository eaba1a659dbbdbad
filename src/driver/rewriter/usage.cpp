// What a kernel's code does, judged by the names in it.
#include <unordered_set>

#include "driver/rewriter/passes.h"

namespace ascsim::driver::rewriter {
namespace {

using Names = std::unordered_set<std::string_view>;

const Names kCubeNames = {"Mmad",    "MmadWithSparse", "LoadData",     "LoadDataWithTranspose",
                          "Fixpipe", "MatmulImpl",     "__ca__",       "__cb__",
                          "__cc__",  "__cbuf__",       "on_cube_core", "CreateCubeResGroup"};
const Names kCubePositions = {"A1", "A2", "B1", "B2", "C1", "C2", "CO1", "L1", "L0A", "L0B", "L0C"};
const Names kVectorNames = {"VECIN", "VECOUT", "VECCALC", "__ubuf__", "on_vector_core", "CreateCubeResGroup"};
const Names kCrossCoreNames = {"SyncAll",     "CrossCoreSetFlag", "CrossCoreWaitFlag", "ffts_cross_core_sync",
                               "NotifyEvent", "WaitEvent",        "wait_flag_dev",     "asc_sync_inter_wait"};

bool is_assignment(const Token& token) {
  return token.is_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
}

bool ends_type(const Token& token) { return token.is_name() ? !token.is_any({"return", "else", "do"}) : token == ">"; }

// Names that lead to no global memory when subscripted: arrays, and pointers into local memories.
Names private_names(const Tokens& t, const std::vector<const Declaration*>& code) {
  Names names = {"this"}, global;
  for (const Declaration* declaration : code) {
    for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
      if (t[i].is_name() && t[i + 1] == "[" && ends_type(t[i - 1])) names.insert(t[i].text);
      if (!is_address_space(t[i])) continue;
      Index name = i + 1;
      while (name < i + 8 && (t[name].is_name() || t[name] == "::")) ++name;
      if (t[name] == "*" && t[name + 1].is_name()) (t[i] == "__gm__" ? global : names).insert(t[name + 1].text);
    }
  }
  for (const std::string_view name : global) names.erase(name);
  return names;
}

// Whether the operand that ends at `last` is reached through a pointer that may be global.
bool is_indirect(const Tokens& t, Index last, const Names& known) {
  Index i = last;
  for (;; i -= 2) {
    const bool subscripted = t[i] == "]";
    while (t[i] == "]") i = t[i].partner - 1;
    if (t[i] == ")") break;
    if (!t[i].is_name()) return false;
    if ((subscripted || t[i + 1] == "->") && !known.contains(t[i].text)) return true;
    if (!t[i - 1].is_any({".", "->"})) break;
  }
  if (t[i] == ")") {
    if (t[i + 1].is_any({"[", "->"}) || t[t[i].partner + 1] == "*") return true;
    i = t[i].partner;
    // A call or a named cast.
    if (t[i - 1] == ">") i = t.opening_angle(i - 1);
    if (ends_type(t[i - 1])) --i;
    while (t[i - 1] == "." && t[i - 2].is_name()) i -= 2;
  } else if (known.contains(t[i].text)) {
    return false;
  }
  while (t[i - 1] == ")" && !t[t[i - 1].partner - 1].is_any({"if", "for", "while"})) i = t[i - 1].partner;  // Casts.
  Index star = i - 1;
  while (t[star - 1] == "*") --star;
  return t[star] == "*" && !ends_type(t[star - 1]);
}

bool stores_through_pointers(const Tokens& t, const std::vector<const Declaration*>& code) {
  const Names known = private_names(t, code);
  for (const Declaration* declaration : code) {
    for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
      if (t[i].is_any({"memcpy", "memset", "__builtin_memcpy", "__builtin_memset"})) return true;
      if (t[i] == "__gm__" && t[i - 1] != "const" && t[i + 2] == "&") return true;
      if (t[i].is_any({"++", "--"}) && (t[i + 1] == "*" || t[i + 2].is_any({"[", "->"}))) return true;
      if (is_assignment(t[i]) && is_indirect(t, i - 1, known)) return true;
      if (t[i] == "=" && t[i - 1].is_any({"++", "--"}) && is_indirect(t, i - 2, known)) return true;
    }
  }
  return false;
}

}  // namespace

Usage usage_of(const Unit& unit, const std::vector<const Declaration*>& code) {
  const Tokens& t = unit.tokens;
  Usage usage;
  for (const Declaration* declaration : code) {
    for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
      const std::string_view name = t[i].text;
      if (!t[i].is_name()) continue;
      const bool position = t[i - 1] == "::" && t[i - 2].is_any({"TPosition", "QuePosition", "Hardware"});
      const bool users_own = unit.by_name.contains(name) || t[i - 1].is_any({".", "->", "void"});
      usage.cube |= position ? kCubePositions.contains(name) : !users_own && kCubeNames.contains(name);
      usage.vector |= kVectorNames.contains(name) || (position && name == "UB");
      usage.matmul_client |= name == "Matmul" && t[i + 1] == "<" && !users_own;
      usage.cross_core |= kCrossCoreNames.contains(name);
    }
  }
  usage.raw_global_stores = stores_through_pointers(t, code);
  // Code in another source may do anything.
  for (const Declaration* declaration : code) {
    if (declaration->kind != Declaration::Kind::function || declaration->body != kNone) continue;
    const auto named = unit.by_name.find(t[declaration->name].text);
    usage.raw_global_stores |= named != unit.by_name.end() && named->second.size() == 1;
  }
  return usage;
}

}  // namespace ascsim::driver::rewriter
