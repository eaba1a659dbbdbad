// What a kernel's code does, judged by the names in it.
#include <unordered_set>

#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {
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

// Whether the initialiser at `i` is a cast to a pointer outside global memory.
bool casts_to_private(const Tokens& t, Index i) {
  const bool named = t[i].is_any({"reinterpret_cast", "static_cast"});
  const Index end = named ? t.closing_angle(i + 1) : t[i] == "(" ? t[i].partner : kNone;
  return end != kNone && t[end - 1] == "*" && !t.mentions({i, end}, "__gm__");
}

// On the device a pointer into global memory says so in its type, unless `auto` or an alias hides that.
struct Pointers {
  Pointers(const Tokens& t, const std::vector<const Declaration*>& code) {
    for (const Declaration* declaration : code) {
      for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
        if (t[i].is_name() && t[i + 1] == "[" && ends_type(t[i - 1])) local.insert(t[i].text);
        if (t[i] == "auto") {
          const Index name = t[i + 1].is_name() ? i + 1 : i + 2;
          if (t[name + 1] == "=") (casts_to_private(t, name + 2) ? local : global).insert(t[name].text);
        } else if (t[i] == "*" && ends_type(t[i - 1]) && t[i + 1].is_name() && t[i + 2].is_any({"=", ",", ")", ";"})) {
          Index type = t[i - 1] == ">" ? t.opening_angle(i - 1) - 1 : i - 1;
          while (t[type] != "__gm__" && (t[type - 1].is_name() || t[type - 1] == "::")) --type;
          (t[type] == "__gm__" ? global : local).insert(t[i + 1].text);
        }
      }
    }
    for (const std::string_view name : global) local.erase(name);
  }

  Names local = {"this"};  // Arrays, and pointers to the stack or a local memory.
  Names global;            // Perhaps.
};

// Whether the operand that ends at `last` is reached through a pointer that may be global.
bool is_indirect(const Tokens& t, Index last, const Pointers& pointers) {
  Index i = last;
  for (;; i -= 2) {
    const bool subscripted = t[i] == "]";
    while (t[i] == "]") i = t[i].partner - 1;
    if (t[i] == ")") break;
    if (!t[i].is_name()) return false;
    // A member that the user's code does not declare is an array in a struct of ours.
    const bool local = t[i - 1] == "." ? !pointers.global.contains(t[i].text) : pointers.local.contains(t[i].text);
    if ((subscripted || t[i + 1] == "->") && !local) return true;
    if (!t[i - 1].is_any({".", "->"})) break;
  }
  if (t[i] == ")") {
    if (t[i + 1].is_any({"[", "->"}) || t[t[i].partner + 1] == "*") return true;
    i = t[i].partner;
    // A call or a named cast.
    if (t[i - 1] == ">") i = t.opening_angle(i - 1);
    if (ends_type(t[i - 1])) --i;
    while (t[i - 1] == "." && t[i - 2].is_name()) i -= 2;
  } else if (pointers.local.contains(t[i].text)) {
    return false;
  }
  while (t[i - 1] == ")" && !t[t[i - 1].partner - 1].is_any({"if", "for", "while"})) i = t[i - 1].partner;  // Casts.
  Index star = i - 1;
  while (t[star - 1] == "*") --star;
  return t[star] == "*" && !ends_type(t[star - 1]);
}

// Whether the first argument of the call that opens at `open` may point into global memory.
bool has_global_target(const Tokens& t, Index open, const Pointers& pointers) {
  if (t[open] != "(") return true;
  const TokenRange target = {open + 1, t.find({open + 1, t[open].partner}, ",")};
  if (t.find(target, "&") != target.end) return is_indirect(t, target.end - 1, pointers);
  return !pointers.local.contains(t[target.end - 1].text);
}

bool stores_through_pointers(const Tokens& t, const std::vector<const Declaration*>& code) {
  const Pointers known(t, code);
  for (const Declaration* declaration : code) {
    for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
      if (t[i].is_any({"memcpy", "memset", "__builtin_memcpy", "__builtin_memset"}) &&
          has_global_target(t, i + 1, known))
        return true;
      if (t[i] == "__gm__" && t[i - 1] != "const" && t[i + 2] == "&") return true;
      if (t[i].is_any({"++", "--"}) && !known.local.contains(t[i + 1 + (t[i + 1] == "*")].text) &&
          (t[i + 1] == "*" || t[i + 2].is_any({"[", "->"})))
        return true;
      if (is_assignment(t[i]) && is_indirect(t, i - 1, known)) return true;
      if (t[i] == "=" && t[i - 1].is_any({"++", "--"}) && is_indirect(t, i - 2, known)) return true;
    }
  }
  return false;
}

}  // namespace

Usage usage_of(const Source& unit, const std::vector<const Declaration*>& code) {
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

}  // namespace ascsim::compiler::rewriter
