// Walks over the code that a function runs.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace ascsim::translator {

// Calls `visit` on the statement and, wherever it returns true, on its parts. It leaves out what never runs: the
// operands of sizeof, the discarded branch of an `if constexpr`, and the body of a lambda, which is a function.
inline void walk(const clang::ASTContext& context, const clang::Stmt* statement,
                 llvm::function_ref<bool(const clang::Stmt&)> visit) {
  if (statement == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(statement) ||
      !visit(*statement))
    return;
  const clang::Stmt* skipped = nullptr;
  if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(statement)) skipped = lambda->getBody();
  if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(statement)) {
    if (const auto kept = choice->getNondiscardedCase(context))
      skipped = *kept == choice->getThen() ? choice->getElse() : choice->getThen();
  }
  if (const auto* member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(statement))
    walk(context, member->getExpr(), visit);
  for (const clang::Stmt* part : statement->children()) {
    if (part != skipped) walk(context, part, visit);
  }
}

inline void walk(const clang::FunctionDecl& function, llvm::function_ref<bool(const clang::Stmt&)> visit) {
  const clang::FunctionDecl* defined = nullptr;
  const clang::Stmt* const body = function.getBody(defined);
  if (const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(defined)) {
    for (const clang::CXXCtorInitializer* one : constructor->inits())
      walk(function.getASTContext(), one->getInit(), visit);
  }
  walk(function.getASTContext(), body, visit);
}

// The function that the statement itself calls, constructs with, or names.
inline const clang::FunctionDecl* function_in(const clang::Stmt& statement) {
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) return call->getDirectCallee();
  if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&statement))
    return construction->getConstructor();
  const auto* const name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
  return name != nullptr ? llvm::dyn_cast<clang::FunctionDecl>(name->getDecl()) : nullptr;
}

// Null if there is none.
inline const clang::DeclContext* namespace_at(clang::ASTContext& context, std::initializer_list<const char*> path) {
  const clang::DeclContext* scope = context.getTranslationUnitDecl();
  for (const char* const name : path) {
    if (scope != nullptr) scope = scope->lookup(&context.Idents.get(name)).find_first<clang::NamespaceDecl>();
  }
  return scope;
}

inline bool runs_on_device(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDADeviceAttr>() || function.hasAttr<clang::CUDAGlobalAttr>();
}

// By its own qualifier. A constexpr function or a lambda serves both sides without one.
inline bool is_for_device_alone(const clang::FunctionDecl& function) {
  return runs_on_device(function) && !function.hasAttr<clang::CUDAHostAttr>();
}

inline llvm::StringRef plain_name(const clang::NamedDecl& named) {
  return named.getIdentifier() != nullptr ? named.getName() : "";
}

inline const clang::AnnotateAttr* annotation(const clang::Decl& declared, llvm::StringRef name) {
  for (const auto* one : declared.specific_attrs<clang::AnnotateAttr>()) {
    if (one->getAnnotation() == name) return one;
  }
  return nullptr;
}

// By the keywords of language/qualifiers.h.
inline bool works_on_registers(const clang::FunctionDecl& function) {
  return annotation(function, "ascsim.registers") != nullptr ||
         annotation(function, "ascsim.register_callee") != nullptr;
}
inline bool runs_as_threads(const clang::FunctionDecl& function) {
  return annotation(function, "ascsim.threads") != nullptr || annotation(function, "ascsim.thread_callee") != nullptr;
}

// As language/qualifiers.h numbers them; 0 for none.
inline unsigned space_of(clang::QualType type) {
  return clang::isTargetAddressSpace(type.getAddressSpace()) ? clang::toTargetAddressSpace(type.getAddressSpace()) : 0;
}

}  // namespace ascsim::translator
