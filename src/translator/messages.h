// clang's messages as a newcomer needs them: at the user's line, in Ascend C's names, and without our headers' insides.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>

#include <string>
#include <vector>

namespace ascsim::translator {

struct Place {
  std::string file;
  unsigned line = 0, column = 0;
};

// Where the text that expands to it stands.
Place place_of(const clang::SourceManager& sources, clang::SourceLocation location);
bool is_in_our_headers(const clang::SourceManager& sources, clang::SourceLocation location);

// The functions of ours that go by this name, outside classes.
std::vector<const clang::FunctionDecl*> api_functions(clang::ASTContext& context, clang::DeclarationName name);
// As the documentation would show it.
std::string form_of(const clang::FunctionDecl& function);

class Messages : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;
  // Once the source has been read. Returns each message with its notes, in whole lines.
  std::vector<std::string> texts() const;
  bool suspects_name_clash() const;
  bool needs_generic_pointers() const;

  clang::ASTContext* context = nullptr;  // While there is one.

 private:
  struct Line {
    Place place;
    std::string text;
    std::string excerpt = {};
    enum class Owner : uint8_t { user, ascsim, system } owner = Owner::user;
    bool is_backtrace = false;
    // Of an overload of ours that does not fit.
    std::string form = {};
    int distance = 0;  // The lower, the likelier it was meant.
  };
  struct Message {
    bool is_error;
    Line first;
    std::vector<Line> notes = {};
    std::vector<const clang::FunctionDecl*> overloads = {};
  };

  void explain_overload(const clang::Diagnostic& diagnostic, Line& note) const;
  static std::string text_of(Message message);

  std::vector<Message> messages_;
};

}  // namespace ascsim::translator
