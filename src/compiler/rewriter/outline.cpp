#include "compiler/rewriter/outline.h"

namespace ascsim::compiler::rewriter {
namespace {

constexpr int kMaxDepth = 256;

// Parentheses after these hold no parameters.
bool takes_operand(const Token& token) {
  return token.is_any({"__attribute__", "__mix__", "__launch_bounds__", "__declspec", "alignas", "decltype", "noexcept",
                       "throw", "requires", "__typeof__", "typeof", "asm", "__asm__", "static_assert"});
}

bool is_builtin_type(const Token& token) {
  return token.is_any(
      {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "auto"});
}

bool is_specifier(const Token& token) {
  return is_address_space(token) ||
         token.is_any({"const", "volatile", "struct", "class", "enum", "typename", "static", "extern", "inline",
                       "constexpr", "__restrict", "__restrict__", "__kfc_workspace__", "__BLOCK_LOCAL__"});
}

class Outliner {
 public:
  Outliner(const Tokens& tokens, const std::function<bool(const std::string&)>& is_foreign) : t_(tokens) {
    for (const std::string& file : tokens.files()) foreign_.push_back(is_foreign(file));
  }

  void read_scope(TokenRange scope, bool in_class, int depth) {
    if (depth > kMaxDepth) return;
    for (Index i = scope.begin; i < scope.end;) {
      if (t_[i + 1] == ":" && t_[i].is_any({"public", "protected", "private"})) {
        i += 2;
      } else if (const Index brace = namespace_brace({i, scope.end}); brace != kNone) {
        read_scope({brace + 1, t_[brace].partner}, false, depth + 1);
        i = t_.next(brace);
      } else {
        Declaration declaration = read_declaration({i, scope.end});
        declaration.member = in_class;
        declaration.users = !foreign_[t_[declaration.all.end - 1].file];
        found.push_back(declaration);
        if (declaration.kind == Declaration::Kind::type) read_scope(declaration.inside(), true, depth + 1);
        i = declaration.all.end;
      }
    }
  }

  std::vector<Declaration> found;

 private:
  Index namespace_brace(TokenRange rest) const {
    Index i = rest.begin + (t_[rest.begin] == "inline" ? 1 : 0);
    if (t_[i] == "extern" && t_[i + 1].kind == Token::Kind::literal && t_[i + 2] == "{") return i + 2;
    if (t_[i] != "namespace") return kNone;
    while (i < rest.end && !t_[i].is_any({"{", ";"})) i = t_.next(i);
    return t_[i] == "{" ? i : kNone;
  }

  Declaration read_declaration(TokenRange rest) const {
    using Kind = Declaration::Kind;
    Declaration d;
    d.all = rest;
    Index last_name = kNone, class_name = kNone;
    bool class_key = false, initialised = false, after_colon = false;
    for (Index i = rest.begin; i < rest.end; i = t_.next(i)) {
      const Token& token = t_[i];
      const bool in_head = d.kind != Kind::function && !initialised && !after_colon;
      if (token == ";") {
        d.all.end = i + 1;
        break;
      }
      if (token == "{") {
        const bool member_initialiser = after_colon && (t_[i - 1].is_name() || t_[i - 1] == ">");
        if (initialised || (d.kind == Kind::function ? member_initialiser : !class_key)) continue;
        if (d.kind != Kind::function) d.kind = Kind::type;
        d.body = i;
        d.all.end = t_.next(i);
        break;
      }
      if (token == "operator" && in_head) {
        last_name = i;
        i += t_[i + 1] == "(" ? 2 : 0;
        while (i + 1 < rest.end && !t_[i + 1].is_any({"(", ";", "{"})) i = std::max(i + 1, t_[i + 1].partner);
      } else if (token == "<" && t_[i - 1].is_name() && !initialised) {
        i = std::max(i, t_.closing_angle(i));
      } else if (token == "(" && in_head && !takes_operand(t_[i - 1]) && last_name != kNone) {
        d.kind = Kind::function;
        d.parameters = {i + 1, token.partner};
      } else if (token.is_name() && in_head && !takes_operand(token) && token != "final") {
        last_name = i;
        if (class_key) class_name = i;
        class_key = class_key || (token.is_any({"struct", "class", "union"}) && t_[i - 1] != "enum");
      }
      initialised = initialised || token == "=";
      after_colon = after_colon || token == ":";
      d.is_template = d.is_template || token == "template";
      d.kernel = d.kernel || token == "__global__";
      d.device = d.device || token.is_any({"__global__", "__aicore__"}) || is_attribute_for_device(t_, i);
    }
    d.name = d.kind == Kind::type ? class_name : last_name;
    return d;
  }

  const Tokens& t_;
  std::vector<bool> foreign_;
};

}  // namespace

std::vector<Declaration> outline(const Tokens& tokens, const std::function<bool(const std::string&)>& is_foreign) {
  Outliner outliner(tokens, is_foreign);
  outliner.read_scope({0, tokens.size()}, false, 0);
  return std::move(outliner.found);
}

Index declared_name(const Tokens& t, TokenRange declaration) {
  Index name = kNone;
  bool typed = false;
  for (Index i = declaration.begin; i < declaration.end && !t[i].is_any({"=", "{", ";"}); i = t.next(i)) {
    if (t[i] == "<") i = std::max(i, t.closing_angle(i));
    if (!t[i].is_name() || is_specifier(t[i]) || (takes_operand(t[i]) && t[i] != "decltype")) continue;
    if (typed && !is_builtin_type(t[i]) && t[i - 1] != "::" && t[i + 1] != "::") name = i;
    typed = true;
  }
  return name;
}

bool is_attribute_for_device(const Tokens& t, Index bracket) {
  const Index last = t[bracket].partner - 1;
  const bool listed = last == bracket + 1 || (last == bracket + 3 && t[bracket + 1] == "host");
  // A declaration follows, which a subscript does not allow.
  return t[bracket] == "[" && listed && t[last] == "aicore" && t[last + 2].is_name();
}

bool is_address_space(const Token& token) {
  return token.text.starts_with("__") && token.is_any({"__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__",
                                                       "__fbuf__", "__biasbuf__", "__ssbuf__", "__local_mem__"});
}

}  // namespace ascsim::compiler::rewriter
