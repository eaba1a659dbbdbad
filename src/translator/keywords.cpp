#include "translator/keywords.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <fmt/core.h>
#include <llvm/Support/Regex.h>

#include "base/text.h"
#include "translator/messages.h"
#include "translator/syntax.h"

namespace ascsim::translator {
namespace {

// clang's own attributes would refuse `__global__ __aicore__`.
template <bool kKernel>
struct SideAttribute : clang::ParsedAttrInfo {
  SideAttribute() {
    static constexpr Spelling kSpellings[] = {{clang::ParsedAttr::AS_GNU, kKernel ? "ascsim_kernel" : "ascsim_device"}};
    Spellings = kSpellings;
  }
  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declared,
                                   const clang::ParsedAttr& attribute) const override {
    if (!llvm::isa<clang::FunctionDecl>(declared) || declared->hasAttr<clang::CUDAGlobalAttr>())
      return AttributeApplied;
    declared->dropAttr<clang::CUDADeviceAttr>();
    if (kKernel) declared->addAttr(clang::CUDAGlobalAttr::Create(sema.Context, attribute.getRange()));
    if (!kKernel) declared->addAttr(clang::CUDADeviceAttr::Create(sema.Context, attribute.getRange()));
    // The initialiser of a constant, outside any function, counts as host code. And a class needs a destructor wherever
    // it is first named.
    if (!kKernel && (declared->getAsFunction()->isConstexpr() || llvm::isa<clang::CXXDestructorDecl>(declared)))
      declared->addAttr(clang::CUDAHostAttr::CreateImplicit(sema.Context));
    return AttributeApplied;
  }
};

// By the numbers of language/qualifiers.h.
constexpr const char* kSpaceAttributes[] = {"ascsim_in_block",  "ascsim_in_gm",   "ascsim_in_ub",  "ascsim_in_l1",
                                            "ascsim_in_l0a",    "ascsim_in_l0b",  "ascsim_in_l0c", "ascsim_in_bias",
                                            "ascsim_in_fixbuf", "ascsim_in_ssbuf"};
constexpr int kBlockLocal = 0, kGlobalMemory = 1;

template <int kSpace>
struct SpaceAttribute : clang::ParsedAttrInfo {
  SpaceAttribute() {
    static constexpr Spelling kSpellings[] = {{clang::ParsedAttr::AS_GNU, kSpaceAttributes[kSpace]}};
    Spellings = kSpellings;
  }
  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declared,
                                   const clang::ParsedAttr& /*attribute*/) const override {
    auto* const variable = llvm::dyn_cast<clang::VarDecl>(declared);
    if (variable == nullptr) return AttributeApplied;
    clang::ASTContext& context = sema.Context;
    const clang::QualType element = context.getBaseElementType(variable->getType());
    if (kSpace == kGlobalMemory && variable->getType()->isPointerType()) accept_literals(context, *variable);
    // `__ubuf__ T* p` is a private variable, and so is an array of such pointers.
    const bool is_indirect = element->isPointerType() || element->isReferenceType();
    if (llvm::isa<clang::ParmVarDecl>(variable) || (kSpace != kBlockLocal && is_indirect)) return AttributeApplied;
    if (variable->hasLocalStorage()) variable->setStorageClass(clang::SC_Static);
    const unsigned line = context.getSourceManager().getPresumedLineNumber(variable->getLocation());
    if (kSpace != kGlobalMemory) {
      variable->addAttr(
          clang::SectionAttr::CreateImplicit(context, fmt::format("{}{}.{}", kCoreSection, kSpace, line)));
    }
    variable->addAttr(clang::CUDADeviceAttr::CreateImplicit(context));
    return AttributeApplied;
  }

  // The device compiler puts string literals in global memory, and clang gives them no space.
  static void accept_literals(clang::ASTContext& context, clang::VarDecl& variable) {
    const clang::QualType pointee = variable.getType()->getPointeeType();
    if (!pointee.isConstQualified() || !context.hasSameUnqualifiedType(pointee, context.CharTy)) return;
    variable.setType(context.getPointerType(context.CharTy.withConst()));
    variable.setTypeSourceInfo(context.getTrivialTypeSourceInfo(variable.getType(), variable.getLocation()));
  }
};

template <int... kSpaces>
void register_attributes(std::integer_sequence<int, kSpaces...> /*spaces*/) {
  using Registry = clang::ParsedAttrInfoRegistry;
  static const Registry::Add<SideAttribute<true>> kernel("ascsim_kernel", "");
  static const Registry::Add<SideAttribute<false>> device("ascsim_device", "");
  (new Registry::Add<SpaceAttribute<kSpaces>>(kSpaceAttributes[kSpaces], ""), ...);
}

// The API's templates call users' device functions, and the host calls some of the API.
class BothSidesInOurHeaders : public clang::PPCallbacks {
 public:
  explicit BothSidesInOurHeaders(clang::CompilerInstance& clang) : clang_(clang) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason /*reason*/,
                   clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/) override {
    const std::string file = clang_.getSourceManager().getFilename(location).str();
    const bool wanted = is_in_our_headers(clang_.getSourceManager(), location) && !contains(file, "/ascsim/host/");
    if (!clang_.hasSema() || wanted == std::exchange(forced_, wanted)) return;
    if (wanted) clang_.getSema().CUDA().PushForceHostDevice();
    if (!wanted) clang_.getSema().CUDA().PopForceHostDevice();
  }

 private:
  clang::CompilerInstance& clang_;
  bool forced_ = false;
};

// Turns `[aicore]` and `[host, aicore]` into attributes. `token` is the bracket.
void read_bracketed_side(clang::Preprocessor& preprocessor, clang::Token& token) {
  const char* const text = preprocessor.getSourceManager().getCharacterData(token.getLocation());
  const llvm::StringRef rest(text, strnlen(text, sizeof("[ aicore , host ]")));
  if (!rest.contains("aicore") || !llvm::Regex("^\\[ ?(host ?, ?)?aicore( ?, ?host)? ?]").match(rest)) return;
  std::vector<clang::Token> tokens;
  const auto add = [&](clang::tok::TokenKind kind, const char* name = nullptr) {
    clang::Token& added = tokens.emplace_back(token);
    added.setKind(kind);
    if (name != nullptr) added.setIdentifierInfo(preprocessor.getIdentifierInfo(name));
  };
  add(clang::tok::l_paren);
  add(clang::tok::l_paren);
  for (clang::Token next = token; !next.isOneOf(clang::tok::r_square, clang::tok::eof);) {
    preprocessor.Lex(next);
    if (next.is(clang::tok::comma)) add(clang::tok::comma);
    if (next.is(clang::tok::identifier))
      add(clang::tok::identifier, next.getIdentifierInfo()->isStr("host") ? "host" : "ascsim_device");
  }
  add(clang::tok::r_paren);
  add(clang::tok::r_paren);
  auto stream = std::make_unique<clang::Token[]>(tokens.size());
  std::ranges::copy(tokens, stream.get());
  preprocessor.EnterTokenStream(std::move(stream), tokens.size(), true, false);
  token.setKind(clang::tok::kw___attribute);
  token.setIdentifierInfo(preprocessor.getIdentifierInfo("__attribute__"));
}

class Intrinsics : public clang::ExternalSemaSource {
 public:
  explicit Intrinsics(const clang::DeclContext& scope) : scope_(scope) {}

  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* /*scope*/) override {
    const clang::Sema::LookupNameKind kind = result.getLookupKind();
    if (result.isForRedeclaration() ||
        (kind != clang::Sema::LookupOrdinaryName && kind != clang::Sema::LookupNestedNameSpecifierName))
      return false;
    for (clang::NamedDecl* const found : scope_.lookup(result.getLookupName())) result.addDecl(found);
    result.resolveKind();
    return !result.empty();
  }

 private:
  const clang::DeclContext& scope_;
};

}  // namespace

void watch_preprocessor(clang::CompilerInstance& clang) {
  static std::once_flag once;
  std::call_once(once, [] { register_attributes(std::make_integer_sequence<int, std::size(kSpaceAttributes)>()); });
  clang::Preprocessor& preprocessor = clang.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<BothSidesInOurHeaders>(clang));
  preprocessor.setTokenWatcher([&preprocessor](const clang::Token& token) {
    // The watcher is shown the very token that the parser is about to get.
    if (token.is(clang::tok::l_square)) read_bracketed_side(preprocessor, const_cast<clang::Token&>(token));
  });
}

void offer_intrinsics(clang::Sema& sema) {
  if (const auto* scope = namespace_at(sema.Context, {"ascsim", "intrinsics"}))
    sema.addExternalSource(new Intrinsics(*scope));
}

}  // namespace ascsim::translator
