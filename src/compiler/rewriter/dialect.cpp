// Plants the calls of language/dialect.h in device functions.
//
// guide/技术附录/CPP标准支持/语法限制/特性.md lists the features that no architecture has. No page states the limits on
// scalars: they are the device compiler's own errors ("... is not allowed in aicore function"), as users of the
// architectures before 3510 report them.
#include <fmt/core.h>

#include <unordered_set>

#include "ascsim_features.h"
#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {
namespace {

// A checked operand is quoted, so longer ones go unchecked.
constexpr Index kMaxOperandTokens = 64;

bool is_checked_type(const Token& token) {
  return token.is_any({"float", "double", "uint32_t", "uint64_t", "size_t", "unsigned"});
}

bool is_plain_type(const Token& token) {
  return is_checked_type(token) || token.is_any({"int", "long", "short", "char", "bool"}) ||
         token.text.starts_with("int") || token.text.starts_with("uint");
}

bool precedes_expression(const Token& token) {
  return token.is_any({"(", ",", "=", "return", "?", ":", "{", "[", ";", "}"});
}

class DialectMarker {
 public:
  DialectMarker(Source& unit, const Declaration& function) : unit_(unit), t_(unit.tokens), function_(function) {}

  void mark_features() {
    std::string calls;
    for (Index i = function_.all.begin; i < function_.all.end; ++i) {
      if (const char* message = refusal(i)) {
        calls += fmt::format("::ascsim::lowering::refuse({}, {}); ", string_literal(message), t_.site(i));
      }
    }
    if (!calls.empty()) t_.insert_before(function_.body + 1, calls);
  }

  void mark_scalars(const std::unordered_set<std::string_view>& maybe_half) {
    for (Index i = function_.body + 1; i < function_.all.end - 1; ++i) {
      // Types, and operands that are never evaluated.
      if (t_[i].is_any({"decltype", "sizeof", "alignof", "static_assert", "asm", "__asm__"}) && t_[i + 1] == "(") {
        i = t_[i + 1].partner;
      } else if (t_[i].is_any({"+", "-", "*", "/", "+=", "-=", "*=", "/="})) {
        mark_arithmetic(i, maybe_half);
      } else {
        mark_cast(i);
      }
    }
  }

 private:
  const char* refusal(Index i) const {
    const Token& token = t_[i];
    if (!token.is_name() || t_[i - 1].is_any({".", "->", "operator"})) return nullptr;
    if (token == "virtual") return "the device compiler refuses virtual functions\nchoose the class by a template";
    if (i < function_.body) return nullptr;
    if (token.is_any({"throw", "try"})) return "the device compiler refuses exceptions\nreturn early, or use assert";
    if (token == "typeid") return "the device compiler refuses typeid\ncompare types with IsSameType";
    const bool global = t_[i - 1] != "::" || t_[i - 2] == "std" || !t_[i - 2].is_name();
    const bool allocates = token.is_any({"malloc", "calloc", "realloc"}) && t_[i + 1] == "(" && global &&
                           !unit_.by_name.contains(token.text);
    if (allocates || (token == "new" && t_[i + 1] != "(")) {
      return "the device compiler refuses dynamic allocation\ntake a TBuf from the TPipe, or use an array of fixed "
             "size";
    }
    if (t_[i - 1] == "::" && t_[i - 2] == "std" &&
        token.is_any({"vector", "string", "map", "set", "unordered_map", "unordered_set", "list", "deque", "cout",
                      "cerr", "ifstream", "ofstream", "fstream", "make_unique", "make_shared"})) {
      return "the device compiler refuses the standard library's containers and streams\n"
             "use tensors, arrays of fixed size and AscendC::printf";
    }
    return nullptr;
  }

  // The end of the unary expression that starts at `begin`, or kNone if only types could tell.
  Index operand_end(Index begin) const {
    Index i = begin;
    if (t_[i].is_any({"-", "*"})) ++i;
    while (t_[i] == "(" && (t_[t_.next(i)].kind != Token::Kind::punctuation || t_[t_.next(i)] == "(")) i = t_.next(i);
    if (t_[i] == "(") {
      const bool maybe_type = t_.next(i) - i <= 4 || t_[t_[i].partner - 1].is_any({"*", ">"});
      if (maybe_type && t_[t_.next(i)].is_any({"+", "-", "*", "&", "~", "!", "++", "--", "::"})) return kNone;
    } else if (t_[i].kind == Token::Kind::punctuation) {
      return kNone;
    }
    for (i = t_.next(i); i - begin < kMaxOperandTokens;) {
      if (t_[i].is_any({"(", "[", "++", "--"})) {
        i = t_.next(i);
      } else if (t_[i].is_any({".", "->", "::"})) {
        i += t_[i + 1] == "template" ? 3 : 2;
      } else if (const Index close = t_[i] == "<" ? t_.closing_angle(i) : kNone; close != kNone) {
        if (!t_[close + 1].is_any({"(", "::"})) return kNone;
        i = close + 1;
      } else {
        return t_[i].kind == Token::Kind::punctuation && t_[i] != "{" ? i : kNone;
      }
    }
    return kNone;
  }

  // The start of a chain such as this->x.GetValue(i) that ends at `last`, or kNone.
  Index chain_begin(Index last) const {
    for (Index i = last; last - i < kMaxOperandTokens; i -= 2) {
      while (t_[i].is_any({")", "]"})) i = t_[i].partner - 1;
      if (!t_[i].is_name() || t_[i].is_any({"return", "if", "for", "while", "else"})) break;
      if (!t_[i - 1].is_any({".", "->"})) return i;
    }
    return kNone;
  }

  bool can_quote(TokenRange operand) const {
    if (operand.begin == kNone || operand.empty() || operand.end - operand.begin > kMaxOperandTokens) return false;
    for (Index i = operand.begin; i < operand.end; ++i) {
      if (t_[i].is_any({"{", "...", "__null", "nullptr", ";"})) return false;
    }
    return t_.find(operand, ",") == operand.end;
  }

  void wrap(TokenRange operand, const std::string& check) {
    t_.insert_before(operand.begin, fmt::format("(::ascsim::lowering::{}, ", check));
    t_.insert_after(operand.end - 1, ")");
  }

  void mark_cast(Index i) {
    Index type = i;
    TokenRange operand;
    if (t_[i] == "static_cast" && t_[i + 2].is_name() && t_[i + 3] == ">" && t_[i + 4] == "(") {
      type = i + 2;
      operand = {i + 5, t_[i + 4].partner};
      if (is_plain_type(t_[type]) && !is_checked_type(t_[type])) return;
    } else if (!is_checked_type(t_[i])) {
      return;
    } else if (t_[i - 1] == "(" && t_[i + 1] == ")" && (!t_[i - 2].is_name() || t_[i - 2] == "return")) {
      operand = {i + 2, operand_end(i + 2)};
    } else if (t_[i + 1] == "(" && (t_[i - 1].is_any({"=", "return", "+", "-", "*", "/"}) && t_[i - 3] != "using")) {
      operand = {i + 2, t_[i + 1].partner};
    } else if (t_[i] == "double" && t_[i + 1].is_name() && t_[i + 2] == "=") {
      const TokenRange rest = {i + 3, std::min(i + 4 + kMaxOperandTokens, function_.all.end)};
      operand = {rest.begin, t_.find(rest, ";")};
      if (t_[operand.end] != ";") return;
    }
    if (!can_quote(operand) || (operand.end == operand.begin + 1 && !t_[operand.begin].is_name())) return;
    wrap(operand, fmt::format("check_cast<{0}, decltype(({1}))>(__builtin_constant_p(({1})))", t_[type].text,
                              t_.spelling(operand)));
  }

  void mark_arithmetic(Index sign, const std::unordered_set<std::string_view>& maybe_half) {
    const TokenRange left = {chain_begin(sign - 1), sign}, right = {sign + 1, operand_end(sign + 1)};
    if (!can_quote(left) || !can_quote(right)) return;
    const auto suspect = [&](TokenRange operand) {
      return maybe_half.contains(t_[operand.end - 1].text) || t_.mentions(operand, "GetValue");
    };
    // A type on the left makes it a declaration of a pointer.
    if (!suspect(left) || t_[right.begin].kind == Token::Kind::literal) return;
    // The two must be the whole operands: a neighbour that binds more tightly could be a float.
    const bool product = t_[sign].is_any({"*", "/"});
    const Token &before = t_[left.begin - 1], &after = t_[right.end];
    if (!precedes_expression(before) && !(product && before.is_any({"+", "-", "+=", "-="}))) return;
    if (t_[sign].text.size() == 2 ? after != ";" : !product && after.is_any({"*", "/", "%"})) return;
    wrap(right,
         fmt::format("check_arithmetic<decltype(({})), decltype(({}))>()", t_.spelling(left), t_.spelling(right)));
  }

  Source& unit_;
  Tokens& t_;
  const Declaration& function_;
};

// The variables whose declared type is half, or a name that could stand for it. Constants are folded, so not those.
std::unordered_set<std::string_view> maybe_half_variables(const Source& unit) {
  const Tokens& t = unit.tokens;
  std::unordered_set<std::string_view> names, types;
  for (const Declaration& declaration : unit.declarations) {
    if (!declaration.users || declaration.kind == Declaration::Kind::type) continue;
    for (Index i = declaration.all.begin + 1; i < declaration.all.end; ++i) {
      const Token& type = t[i - 1];
      if (!t[i].is_name() || !type.is_name() || !t[i + 1].is_any({"=", ";", ",", ")", "{", ">"})) continue;
      if (type.is_any({"typename", "class", "struct", "using"})) {
        types.insert(t[i].text);
      } else if (!is_plain_type(type) && !type.is_any({"return", "else"}) && t[i - 2] != "constexpr") {
        names.insert(t[i].text);
      }
    }
  }
  for (const std::string_view type : types) names.erase(type);
  return names;
}

bool defines_device_function(const Declaration& declaration) {
  return declaration.users && declaration.device && declaration.kind == Declaration::Kind::function &&
         declaration.body != kNone;
}

}  // namespace

void mark_dialect(Source& unit) {
  const std::unordered_set<std::string_view> maybe_half = maybe_half_variables(unit);
  for (const Declaration& function : unit.declarations) {
    if (!defines_device_function(function)) continue;
    DialectMarker marker(unit, function);
    marker.mark_features();
    if (!isa::features_of(unit.options.arch).scalar_half_arithmetic) marker.mark_scalars(maybe_half);
  }
}

// Unlike a using-declaration, a directive hides no function of the user's.
void open_device_math(Source& unit) {
  for (const Declaration& function : unit.declarations) {
    if (!defines_device_function(function)) continue;
    unit.tokens.insert_after(function.body, " using namespace ::ascsim::device_math;");
  }
}

}  // namespace ascsim::compiler::rewriter
