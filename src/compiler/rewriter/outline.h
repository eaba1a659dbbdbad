// The declarations at namespace and class scope, as far as brackets and keywords tell them without any types.
#pragma once

#include <functional>

#include "compiler/rewriter/tokens.h"

namespace ascsim::compiler::rewriter {

struct Declaration {
  enum class Kind : uint8_t { function, type, other };

  Kind kind = Kind::other;
  TokenRange all;
  Index name = kNone;
  TokenRange parameters;  // Inside the parentheses.
  Index body = kNone;     // The opening brace.
  bool is_template = false;
  bool kernel = false;  // __global__
  bool device = false;  // __global__ or __aicore__
  bool member = false;  // It lies in a class.
  bool users = false;   // It is not from a system header or one of ours.

  TokenRange head() const { return {all.begin, body == kNone ? all.end : body}; }
  TokenRange inside() const { return body == kNone ? TokenRange() : TokenRange{body + 1, all.end - 1}; }
};

// In the order of their first tokens. The brackets must be balanced. Nesting beyond 256 scopes is not looked into.
std::vector<Declaration> outline(const Tokens& tokens, const std::function<bool(const std::string&)>& is_foreign);

// The name that a parameter or a simple variable declaration declares, or kNone.
Index declared_name(const Tokens& tokens, TokenRange declaration);

// [aicore] or [host, aicore], as older sources define __aicore__.
bool is_attribute_for_device(const Tokens& tokens, Index bracket);

bool is_address_space(const Token& token);

}  // namespace ascsim::compiler::rewriter
