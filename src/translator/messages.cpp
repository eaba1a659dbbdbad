#include "translator/messages.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include "base/installation.h"
#include "translator/files.h"
#include "translator/syntax.h"

namespace ascsim::translator {
namespace {

constexpr size_t kMostForms = 3, kMostNotes = 4, kLongestExcerpt = 200;

std::string replaced(const char* pattern, const char* replacement, std::string text) {
  const llvm::Regex regex(pattern);
  while (regex.match(text)) text = regex.sub(replacement, text);
  return text;
}

std::string in_own_names(std::string text) {
  constexpr std::pair<const char*, const char*> kNames[] = {
      {R"( \(aka '[^']*'\))", ""},
      {R"(__attribute__\(\(address_space\(1\)\)\))", "__gm__"},
      {R"(__attribute__\(\(address_space\(2\)\)\))", "__ubuf__"},
      {R"(__attribute__\(\(address_space\(3\)\)\))", "__cbuf__"},
      {R"(__attribute__\(\(address_space\(4\)\)\))", "__ca__"},
      {R"(__attribute__\(\(address_space\(5\)\)\))", "__cb__"},
      {R"(__attribute__\(\(address_space\(6\)\)\))", "__cc__"},
      {R"(__attribute__\(\(address_space\(7\)\)\))", "__biasbuf__"},
      {R"(__attribute__\(\(address_space\(8\)\)\))", "__fbuf__"},
      {R"(__attribute__\(\(address_space\(9\)\)\))", "__ssbuf__"},
      {"_Float16|(ascsim::)?Float16<(ascsim::)?Binary16>", "half"},
      {"__bf16|(ascsim::)?Float16<(ascsim::)?Brain16>", "bfloat16_t"},
      {"__device__", "__aicore__"},
      {"(::)?(ascsim::[a-z_]+|lower_|isa_)::", ""},
      {"(PrimT|Exactly)<([A-Z]+)>", "\\2"},
      {"ascsim_printf", "printf"},
  };
  for (const auto& [pattern, name] : kNames) text = replaced(pattern, name, std::move(text));
  // The namespace only lengthens a message, unless it is what the source lacks.
  return contains(text, "did you mean") ? text : replaced("AscendC::", "", std::move(text));
}

bool is_hidden(const clang::ParmVarDecl& parameter) {
  const clang::CXXRecordDecl* const record = parameter.getType()->getAsCXXRecordDecl();
  return record != nullptr && record->getQualifiedNameAsString() == "ascsim::isa::Site";
}

void add_functions(clang::DeclContext::lookup_result found, std::vector<const clang::FunctionDecl*>& functions) {
  for (clang::NamedDecl* const named : found) {
    const clang::FunctionDecl* const function = named->getUnderlyingDecl()->getAsFunction();
    if (function == nullptr || llvm::is_contained(functions, function)) continue;
    if (is_in_our_headers(function->getASTContext().getSourceManager(), function->getLocation()))
      functions.push_back(function);
  }
}

// In the namespace, and in its classes.
void search(const clang::DeclContext& scope, clang::DeclarationName name,
            std::vector<const clang::FunctionDecl*>& functions) {
  add_functions(scope.lookup(name), functions);
  llvm::SmallVector<clang::DeclContext*> parts;
  const_cast<clang::DeclContext&>(scope).collectAllContexts(parts);
  for (const clang::DeclContext* part : parts) {
    for (const clang::Decl* inner : part->decls()) {
      if (const auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(inner)) inner = pattern->getTemplatedDecl();
      const auto* const record = llvm::dyn_cast<clang::CXXRecordDecl>(inner);
      if (record != nullptr && record->hasDefinition()) add_functions(record->getDefinition()->lookup(name), functions);
    }
  }
}

std::string excerpt_at(const clang::SourceManager& sources, clang::SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const llvm::StringRef text = sources.getBufferDataOrNone(file).value_or("");
  const llvm::StringRef line = text.substr(text.rfind('\n', offset) + 1).split('\n').first;
  return printable(decoded(line.trim().take_front(kLongestExcerpt)));
}

}  // namespace

Place place_of(const clang::SourceManager& sources, clang::SourceLocation location) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(location));
  if (presumed.isInvalid()) return {};
  std::string_view file = presumed.getFilename();
  return {std::string(file.starts_with("./") ? file.substr(2) : file), presumed.getLine(), presumed.getColumn()};
}

bool is_in_our_headers(const clang::SourceManager& sources, clang::SourceLocation location) {
  if (location.isInvalid() || !sources.isInSystemHeader(location)) return false;
  return is_ours(sources.getFilename(sources.getExpansionLoc(location)).str());
}

std::vector<const clang::FunctionDecl*> api_functions(clang::ASTContext& context, clang::DeclarationName name) {
  std::vector<const clang::FunctionDecl*> functions;
  add_functions(context.getTranslationUnitDecl()->lookup(name), functions);
  if (const auto* scope = namespace_at(context, {"ascsim", "intrinsics"}))
    add_functions(scope->lookup(name), functions);
  if (const auto* scope = namespace_at(context, {"AscendC"})) {
    add_functions(scope->lookup(name), functions);
    if (functions.empty()) search(*scope, name, functions);
  }
  return functions;
}

std::string form_of(const clang::FunctionDecl& function) {
  const clang::PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  std::vector<std::string> parameters;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (is_hidden(*parameter)) continue;
    const std::string text = fmt::format("{} {}", parameter->getType().getAsString(policy), parameter->getName().str());
    parameters.push_back(parameter->hasDefaultArg() ? "[" + text + "]" : text);
  }
  const auto* const method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  std::string form = fmt::format("{}{}({}){}", method != nullptr ? method->getParent()->getNameAsString() + "::" : "",
                                 function.getNameAsString(), fmt::join(parameters, ", "),
                                 method != nullptr && method->isConst() ? " const" : "");
  form = replaced(" ([&*]) ", "\\1 ", in_own_names(std::move(form)));
  // These take what the documented types do, and check its range.
  return replaced("Repeats ", "uint8_t ", replaced("([( ])Mask ", "\\1uint64_t ", std::move(form)));
}

void Messages::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
  namespace diag = clang::diag;
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  llvm::SmallString<256> text;
  diagnostic.FormatDiagnostic(text);
  Line line = {{}, in_own_names(text.str().str())};
  if (const clang::SourceLocation location = diagnostic.getLocation(); location.isValid()) {
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    line.place = place_of(sources, location);
    const bool is_made_up = line.place.file == kDirectivesFile || line.place.file == kAppendixFile;
    if (is_in_our_headers(sources, location) || is_made_up ||
        (is_ours(line.place.file) && !sources.isInSystemHeader(location))) {
      line.owner = Line::Owner::ascsim;
    } else if (sources.isInSystemHeader(location) || (location.isMacroID() && sources.isInSystemMacro(location) &&
                                                      !is_in_our_headers(sources, sources.getSpellingLoc(location)))) {
      line.owner = Line::Owner::system;
    }
    if (!sources.getSLocEntry(sources.getFileID(sources.getExpansionLoc(location))).getFile().hasLineDirectives()) {
      line.excerpt = excerpt_at(sources, location);
    }
  }
  if (level == clang::DiagnosticsEngine::Note) {
    if (messages_.empty()) return;
    line.is_backtrace = line.text.starts_with("in instantiation of") || line.text.starts_with("while substituting");
    explain_overload(diagnostic, line);
    return messages_.back().notes.push_back(std::move(line));
  }
  const unsigned id = diagnostic.getID();
  if (id == diag::err_static_assert_requirement_failed || id == diag::err_static_assert_failed) {
    line.text = replaced("^static assertion failed( due to requirement '.*')?: ", "", line.text);
  } else if (id == diag::err_pp_hash_error) {
    line.text = "#error " + line.text;
  } else if (id == diag::err_global_call_not_config) {
    line.text =
        replaced("^call to global function '(.*)' not configured",
                 "the kernel \\1 is called like a function: launch it with <<<blocks, nullptr, stream>>>", line.text);
  } else if (id == diag::err_bad_cxx_cast_addr_space_mismatch ||
             (id == diag::err_bad_cxx_cast_generic && contains(line.text, "__"))) {
    line.text += ": a cast must keep the pointer's address space [device-dialect]";
  }
  Message& message = messages_.emplace_back(Message{level >= clang::DiagnosticsEngine::Error, std::move(line)});
  const bool is_failed_call =
      id == diag::err_ovl_no_viable_function_in_call || id == diag::err_ovl_no_viable_member_function_in_call;
  if (is_failed_call && context != nullptr &&
      diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_declarationname) {
    const auto name = clang::DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(0));
    message.overloads = api_functions(*context, name);
    if (const auto* scope = namespace_at(*context, {"AscendC"})) search(*scope, name, message.overloads);
  }
}

void Messages::explain_overload(const clang::Diagnostic& diagnostic, Line& note) const {
  const std::vector<const clang::FunctionDecl*>& overloads = messages_.back().overloads;
  const auto found = std::ranges::find(overloads, diagnostic.getLocation(), &clang::Decl::getLocation);
  if (found == overloads.end()) return;
  note.form = form_of(**found);
  llvm::SmallVector<llvm::StringRef> parts;
  const auto matches = [&](const char* pattern) { return llvm::Regex(pattern).match(note.text, &parts); };
  if (matches("conflicting types for parameter '[^']*' \\('(.*)' vs. '(.*)'\\)")) {
    note.text = fmt::format("its operands must have one type, and these have {} and {}; convert a tensor with Cast",
                            parts[1].str(), parts[2].str());
  } else if (matches("but method is not marked const")) {
    note.text = "it is not a const member, and the object is const here";
    note.distance = 1;
  } else if (matches("from ('.*') to ('.*') for ([0-9]+)(..) argument")) {
    note.distance = 100 - std::stoi(parts[3].str());
    note.text = fmt::format("the {}{} argument is {}, and must be {}", parts[3].str(), parts[4].str(), parts[1].str(),
                            parts[2].str());
    if (contains(note.text, "be 'Site'")) {
      note.text = "it takes fewer arguments";
      note.distance = 250;
    }
  } else if (matches("but ([0-9]+) (was|were) provided")) {
    const int required = static_cast<int>((*found)->getMinRequiredArguments()), given = std::stoi(parts[1].str());
    note.distance = 200 + std::abs(required - given);
    note.text = fmt::format("it takes {} arguments, and the call has {}", required, given);
  } else {
    note.distance = 300;
    note.text = replaced("^candidate [a-z ]*: ", "", note.text);
  }
}

std::string Messages::text_of(Message message) {
  using Owner = Line::Owner;
  // An error inside a template of ours, or of the standard library, belongs to the call.
  const auto call = std::ranges::find_if(
      message.notes, [](const Line& note) { return note.is_backtrace && note.owner == Owner::user; });
  if (message.first.owner != Owner::user && call != message.notes.end()) {
    message.first.place = call->place;
    message.first.excerpt = call->excerpt;
    message.notes.erase(call);
  }
  const auto start = [](const Place& place) {
    return place.line == 0 ? "ascsim" : fmt::format("{}:{}:{}", place.file, place.line, place.column);
  };
  std::string text = fmt::format("{}: {}: {}\n", start(message.first.place), message.is_error ? "error" : "warning",
                                 message.first.text);
  if (!message.first.excerpt.empty())
    text += fmt::format("{:5} | {}\n", message.first.place.line, message.first.excerpt);

  std::ranges::stable_sort(message.notes, {}, &Line::distance);
  std::vector<std::string> forms;
  size_t notes = 0;
  int nearest = -1;
  for (const Line& note : message.notes) {
    if (!note.form.empty() && nearest < 0) nearest = note.distance;
    // A form that fits but for one thing was surely the one meant.
    const bool is_rival = nearest < 50 ? forms.empty() : forms.size() < kMostForms;
    if (!note.form.empty() && is_rival && !llvm::is_contained(forms, note.form)) {
      text += fmt::format("  note: for {}, {}\n", forms.emplace_back(note.form), note.text);
    } else if (note.owner == Owner::user && notes++ < kMostNotes) {
      text += fmt::format("{}: note: {}\n", start(note.place), note.text);
    }
  }
  return text;
}

std::vector<std::string> Messages::texts() const {
  std::vector<std::string> texts;
  for (const Message& message : messages_) texts.push_back(text_of(message));
  return texts;
}

bool Messages::needs_generic_pointers() const {
  const auto blames_a_class = [](const Line& line) {
    return line.owner == Line::Owner::ascsim && contains(line.text, "address space") &&
           (line.place.file.ends_with("/small_floats.h") || line.place.file.ends_with("/simt/vectors.h"));
  };
  return std::ranges::any_of(messages_, [&](const Message& message) {
    return message.is_error && std::ranges::any_of(message.notes, blames_a_class);
  });
}

bool Messages::suspects_name_clash() const {
  const auto error = std::ranges::find_if(messages_, &Message::is_error);
  if (error == messages_.end() || contains(error->first.text, "[device-dialect]")) return false;
  const auto is_system = [](const Line& line) {
    return line.owner == Line::Owner::system && !contains(line.text, "not viable");
  };
  return is_system(error->first) || std::ranges::any_of(error->notes, is_system);
}

}  // namespace ascsim::translator
