#include "translator/pass.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <fmt/format.h>

#include "base/installation.h"
#include "translator/counts.h"
#include "translator/generator.h"
#include "translator/kept_windows.h"
#include "translator/keywords.h"
#include "translator/silent_loops.h"

namespace ascsim::translator {
namespace {

// About the language's own forms, or about what only skipping a side brings about.
constexpr const char* kQuietWarnings[] = {"c++11-narrowing",
                                          "c++20-extensions",
                                          "c++23-extensions",
                                          "duplicate-decl-specifier",
                                          "ignored-attributes",
                                          "macro-redefined",
                                          "pass-failed",
                                          "register",
                                          "undefined-inline",
                                          "undefined-internal",
                                          "unknown-pragmas",
                                          "unknown-warning-option",
                                          "vla-cxx-extension",
                                          "cuda-compat",
                                          "missing-template-arg-list-after-template-kw"};

// What our headers depend on.
std::vector<std::string> early_macros(const Job& job, Side side) {
  if (job.is_plain()) return {};
  std::vector<std::string> macros = {"ASCSIM_TRANSLATOR", "__CCE__", fmt::format("ASCSIM_ARCH={}", job.soc.arch)};
  if (job.is_simt()) macros.emplace_back("ASCSIM_SIMT");
  if (side == Side::host) return macros;
  const uint32_t version = job.soc.features.core_version;
  append(macros, {"ASCSIM_DEVICE_PASS", "__NPU_DEVICE__", fmt::format("__NPU_ARCH__={}", job.soc.arch),
                  fmt::format("__CCE_AICORE__={}", version),
                  fmt::format("__DAV_{}{}__", job.soc.features.m_series ? 'M' : 'C', version)});
  if (!job.soc.features.bfloat16_type) macros.emplace_back("ASCSIM_NO_BFLOAT16");
  if (job.is_strict()) macros.emplace_back("ASCSIM_STRICT");
  if (job.has_spaces()) macros.emplace_back("ASCSIM_SPACES");
  return macros;
}

// What only users' code depends on.
std::string late_directives(const Job& job, Side side) {
  using isa::Space;
  if (job.is_plain()) return job.request.directives;
  std::string text;
  for (const auto& [name, space] : {std::pair{"UB", Space::ub},
                                    {"L1", Space::l1},
                                    {"L0A", Space::l0a},
                                    {"L0B", Space::l0b},
                                    {"L0C", Space::l0c},
                                    {"BT", Space::bias}}) {
    text += fmt::format("#define ASC_{}_SIZE (::uint64_t{{{}}})\n", name,
                        job.soc.reported(space) + (space == Space::ub ? job.released_ub() : 0));
  }
  const bool has_role = side != Side::host && !job.soc.coupled;
  text += fmt::format("#define g_coreType (::AscendC::{})\n", !has_role ? "MIX" : side == Side::cube ? "AIC" : "AIV");
  if (has_role)
    text += fmt::format("#define __DAV_{0}__ 1\n#define __DAV_C{1}_{0}__ 1\n", side == Side::cube ? "CUBE" : "VEC",
                        job.soc.features.core_version);
  return text + job.request.directives + "#include \"ascsim/api/debug/settings.h\"\n";
}

void choose_language(clang::CompilerInvocation& invocation, const Job& job, Side side) {
  clang::LangOptions& language = invocation.getLangOpts();
  language.PCHInstantiateTemplates = true;
  if (side == Side::host && !job.request.glue.empty()) {
    invocation.getCodeGenOpts().OptimizationLevel = 0;
    invocation.getCodeGenOpts().setInlining(clang::CodeGenOptions::OnlyAlwaysInlining);
  }
  if (job.is_plain()) return;
  language.CUDA = language.CUDAAllowVariadicFunctions = true;
  // With this clang lets the device use the host's functions and variables, so that dialect.cpp can have its say.
  language.HIPStdPar = true;
  invocation.getCodeGenOpts().DiscardValueNames = side == Side::host;
  if (side == Side::host) return;
  language.DeclSpecKeyword = language.CUDAIsDevice = language.GPURelocatableDeviceCode = language.GPUAllowDeviceInit =
      true;
  // A variable that was never set holds NaN, or a number that is no plausible one.
  language.setTrivialAutoVarInit(clang::LangOptions::TrivialAutoVarInitKind::Pattern);
  invocation.getDiagnosticOpts().Warnings.insert(invocation.getDiagnosticOpts().Warnings.begin(), "uninitialized");
  // Findings need lines.
  clang::CodeGenOptions& code = invocation.getCodeGenOpts();
  if (code.getDebugInfo() < llvm::codegenoptions::DebugLineTablesOnly)
    code.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
}

template <typename Action>
class InAscendC : public Action {
 protected:
  bool BeginSourceFileAction(clang::CompilerInstance& clang) override {
    if (clang.getLangOpts().CUDA) watch_preprocessor(clang);
    return Action::BeginSourceFileAction(clang);
  }
};

// Makes its consumer with a function.
class Reading : public InAscendC<clang::ASTFrontendAction> {
 public:
  explicit Reading(std::function<std::unique_ptr<clang::ASTConsumer>()> make) : make_(std::move(make)) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*clang*/,
                                                        llvm::StringRef /*file*/) override {
    return make_();
  }

  std::function<std::unique_ptr<clang::ASTConsumer>()> make_;
};

// In CUDA's mode a precompiled header lists every function in it, for messages that clang may have put off, and each
// source would load them all. A header has no such message. Only an explicit instantiation may name the private list.
using DeferredList = llvm::SmallSetVector<clang::Decl*, 4>;
DeferredList& deferred_list(clang::Sema& sema);
template <DeferredList clang::Sema::*kMember>
struct DeferredListAccess {
  friend DeferredList& deferred_list(clang::Sema& sema) { return sema.*kMember; }
};
template struct DeferredListAccess<&clang::Sema::DeclsToCheckForDeferredDiags>;

class Precompiling : public InAscendC<clang::GeneratePCHAction> {
  struct Finishing : clang::SemaConsumer {
    void InitializeSema(clang::Sema& given) override { sema = &given; }
    // A declaration in the prelude's own file asks for the virtual functions of the classes used so far. Otherwise each
    // source would instantiate them.
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
      if (!sema->getSourceManager().isInMainFile((*group.begin())->getLocation())) return true;
      do sema->PerformPendingInstantiations();
      while (sema->DefineUsedVTables());
      return true;
    }
    void HandleTranslationUnit(clang::ASTContext& /*context*/) override { deferred_list(*sema).clear(); }
    clang::Sema* sema = nullptr;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Finishing>());
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(clang, file));
    return consumers.back() ? std::make_unique<clang::MultiplexConsumer>(std::move(consumers)) : nullptr;
  }
};

struct Listing : clang::ASTConsumer {
  explicit Listing(const compiler::Request& of_request) : request(of_request) {}
  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<std::string> forms;
    for (const clang::FunctionDecl* function : api_functions(context, &context.Idents.get(request.name))) {
      if (const std::string form = form_of(*function) + "\n"; !llvm::is_contained(forms, form)) forms.push_back(form);
    }
    write_file(request.output, fmt::to_string(fmt::join(forms, "")));
  }
  const compiler::Request& request;
};

// g++'s own flags mean nothing here.
struct FlagErrors : clang::DiagnosticConsumer {
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    const unsigned id = diagnostic.getID();
    if (level < clang::DiagnosticsEngine::Error || id == clang::diag::err_drv_unknown_argument ||
        id == clang::diag::err_drv_unknown_argument_with_suggestion)
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    text += fmt::format("ascsim: error: {}\n", message.c_str());
  }
  std::string text;
};

}  // namespace

std::shared_ptr<clang::CompilerInvocation> parse_flags(const compiler::Request& request) {
  // clang looks for the standard library beside where it believes itself to be.
  std::vector<std::string> words = {fs::path(request.host_compiler).replace_filename("clang++"),
                                    "-resource-dir",
                                    (installation() / kTranslator).parent_path(),
                                    "--no-default-config",
                                    "-std=gnu++17",
                                    "-fexcess-precision=16",
                                    "-fshow-overloads=all",
                                    "-fno-addrsig",
                                    "-gdwarf-4",
                                    "-ferror-limit=50",
                                    "-ftemplate-backtrace-limit=0"};
  for (const char* const warning : kQuietWarnings) words.push_back(fmt::format("-Wno-{}", warning));
  // The program is linked with g++'s runtimes, for which clang makes no code.
  for (const std::string& flag : request.flags) words.push_back(flag == "-fopenmp" ? "-fopenmp=libgomp" : flag);
  append(words, {"-x", "c++", request.source});
  std::vector<const char*> arguments;
  for (const std::string& word : words) arguments.push_back(word.c_str());

  FlagErrors errors;
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, &errors, false);
  options.RecoverOnError = true;
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments, options);
  if (!invocation || !errors.text.empty()) throw BuildError(errors.text);
  return invocation;
}

Pass::Pass(Job& of_job, Side for_side) : job(of_job), side(for_side) {
  clang.setInvocation(std::make_shared<clang::CompilerInvocation>(*job.invocation));
  choose_language(clang.getInvocation(), job, side);
  clang.getDiagnosticOpts().ShowCarets = false;  // And so no count of errors.
  clang.createDiagnostics(&messages, false);
  for (const unsigned ours_to_judge :
       {clang::diag::err_cuda_device_exceptions, clang::diag::err_cuda_vla, clang::diag::err_dynamic_var_init}) {
    clang.getDiagnostics().setSeverity(ours_to_judge, clang::diag::Severity::Ignored, {});
  }
  clang.createFileManager(watched_files(
      job.consulted, [this] { return late_directives(job, side); }, [this] { return appendix(); }));

  clang::PreprocessorOptions& preprocessor = clang.getPreprocessorOpts();
  for (const std::string& macro : early_macros(job, side)) preprocessor.addMacroDef(macro);
  for (const char* const macro : {"__CUDA__", "__CUDA_ARCH__", "__CLANG_RDC__"}) preprocessor.addMacroUndef(macro);
  if (job.request.action == "precompile") return;
  preprocessor.ImplicitPCHInclude = side == Side::host ? job.request.host_prelude : job.request.device_prelude;
  preprocessor.DisablePCHOrModuleValidation =
      clang::DisableValidationForModuleKind::All;  // The cache has seen to that.
  preprocessor.Includes.insert(preprocessor.Includes.begin(), kDirectivesFile);
}

bool Pass::precompile() {
  clang.getFrontendOpts().OutputFile = job.request.output;
  Precompiling action;
  return clang.ExecuteAction(action);
}

bool Pass::preprocess() {
  clang.getFrontendOpts().OutputFile = job.request.output;
  clang.getPreprocessorOutputOpts().ShowCPP = true;
  // The preprocessor alone cannot load the prelude, so it reads that for its macros.
  clang::PreprocessorOptions& preprocessor = clang.getPreprocessorOpts();
  preprocessor.MacroIncludes.push_back(
      fs::path(std::exchange(preprocessor.ImplicitPCHInclude, "")).replace_extension(".h"));
  clang::PrintPreprocessedAction action;
  return clang.ExecuteAction(action);
}

bool Pass::list_declarations() {
  Reading action([&] { return std::make_unique<Listing>(job.request); });
  return clang.ExecuteAction(action);
}

bool Pass::compile_plain(const std::string& path) {
  clang.getFrontendOpts().OutputFile = path;
  clang::EmitObjAction action;
  return clang.ExecuteAction(action);
}

bool Pass::generate(llvm::LLVMContext& context) {
  const std::string& source = job.request.source;
  // The parser looks one token ahead, so the last declaration needs another after it.
  const std::string text =
      fmt::format("{}\n\nstatic_assert(true);\n#include \"{}\"\n", read_file(source), kAppendixFile);
  clang.getPreprocessorOpts().addRemappedFile(source, llvm::MemoryBuffer::getMemBufferCopy(text, source).release());
  clang.getFrontendOpts().SkipFunctionBodies = true;
  Reading action([&] {
    messages.context = &clang.getASTContext();
    return make_generator(*this, context);
  });
  return clang.ExecuteAction(action) && module != nullptr;
}

bool Pass::write_object(llvm::Module& code, const std::string& path) {
  // Such as a loop that could not be unrolled as its pragma asks.
  struct OnlyErrors : llvm::DiagnosticHandler {
    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      return diagnostic.getSeverity() != llvm::DS_Error;
    }
  };
  code.getContext().setDiagnosticHandler(std::make_unique<OnlyErrors>());
  if (side != Side::host)
    clang.getCodeGenOpts().PassBuilderCallbacks = {count_after_optimisation, keep_windows, add_silent_loops};
  llvm::SmallString<0> bytes;
  clang::EmitBackendOutput(clang.getDiagnostics(), clang.getHeaderSearchOpts(), clang.getCodeGenOpts(),
                           clang.getTargetOpts(), clang.getLangOpts(), clang.getTarget().getDataLayoutString(), &code,
                           clang::Backend_EmitObj, &clang.getVirtualFileSystem(),
                           std::make_unique<llvm::raw_svector_ostream>(bytes));
  write_file(path, bytes.str());
  return !clang.getDiagnostics().hasErrorOccurred() && !code.getContext().getDiagHandlerPtr()->HasErrors;
}

}  // namespace ascsim::translator
