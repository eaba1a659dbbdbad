#include "translator/tokens.h"

#include <clang/Lex/Lexer.h>
#include <llvm/TargetParser/Triple.h>

namespace ascsim::translator {

void write_tokens(const compiler::Request& request) {
  using Role = compiler::Token::Role;
  clang::LangOptions language;
  std::vector<std::string> default_headers;
  clang::LangOptions::setLangDefaults(language, clang::Language::CUDA, llvm::Triple(), default_headers,
                                      clang::LangStandard::lang_gnucxx17);
  const std::string source = read_file(request.source);
  clang::Lexer lexer({}, language, source.data(), source.data(), source.data() + source.size());

  std::vector<compiler::TokenPlace> places;
  Role role = Role::code;
  bool header_follows = false;
  for (clang::Token token; true;) {
    header_follows ? lexer.LexIncludeFilename(token) : static_cast<void>(lexer.LexFromRawLexer(token));
    if (token.is(clang::tok::eof)) break;
    llvm::StringRef text(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (token.needsCleaning()) text = text.ltrim("\\ \t\r\n");  // It may start with the end of a continued line.
    header_follows = role == Role::hash && text == "include";
    if (token.isAtStartOfLine()) {
      role = token.is(clang::tok::hash) ? Role::hash : Role::code;
    } else if (role == Role::hash) {
      role = Role::directive;
    }
    if (!text.empty())
      places.push_back({static_cast<uint32_t>(text.data() - source.data()), static_cast<uint32_t>(text.size()), role});
  }
  write_file(request.output, {reinterpret_cast<const char*>(places.data()), places.size() * sizeof(places[0])});
}

}  // namespace ascsim::translator
