// A source's tokens as clang reads them before it preprocesses, so those of every branch of a condition.
#pragma once

#include <string_view>
#include <vector>

namespace ascsim::compiler {

struct Token {
  std::string_view text;  // Within the source. The header that an #include names is one token, with its quotes.
  enum class Role : uint32_t {
    code,
    hash,      // It starts a directive,
    directive  // and these follow.
  } role;

  bool is_word() const { return std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_'; }
};

// Comments are left out. Throws MachineFault if the translator cannot run.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace ascsim::compiler
