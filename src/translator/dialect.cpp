// guide/技术附录/CPP标准支持/语法限制/特性.md lists the features that no architecture has, and SIMD-BuiltIn关键字.md
// the rules of sides and address spaces. No page states the limits on scalars: they are the device compiler's own
// errors ("... is not allowed in aicore function"), as users of the architectures before 3510 report them.
#include "translator/dialect.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <fmt/core.h>

#include "ascsim_features.h"
#include "translator/syntax.h"

namespace ascsim::translator {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

constexpr const char* kHostSide = "compute the value on the host, or mark the function __aicore__";

bool is_double(QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Double) ||
         type->isSpecificBuiltinType(clang::BuiltinType::LongDouble);
}
bool is_float(QualType type) { return type->isSpecificBuiltinType(clang::BuiltinType::Float); }

// Those of the C maths library's functions that are no instruction of the scalar unit.
bool needs_maths_library(const FunctionDecl& function) {
  if (function.getBuiltinID() == 0) return false;
  llvm::StringRef name = plain_name(function);
  name.consume_front("__builtin_");
  constexpr llvm::StringLiteral kFunctions[] = {
      "acos",  "acosh", "asin", "asinh",     "atan",  "atan2", "atanh", "cbrt",   "cos",   "cosh",
      "erf",   "erfc",  "exp",  "exp2",      "expm1", "fmod",  "hypot", "lgamma", "log",   "log10",
      "log1p", "log2",  "pow",  "remainder", "sin",   "sinh",  "tan",   "tanh",   "tgamma"};
  return llvm::is_contained(kFunctions, name) ||
         ((name.ends_with("f") || name.ends_with("l")) && llvm::is_contained(kFunctions, name.drop_back()));
}

class DialectChecker {
 public:
  explicit DialectChecker(Pass& pass)
      : pass_(pass),
        context_(pass.clang.getASTContext()),
        sources_(context_.getSourceManager()),
        limits_scalars_(!isa::features_of(pass.job.soc.arch).scalar_half_arithmetic) {}

  void check(const FunctionDecl& function) {
    if (!function.hasBody() || !checked_.insert(function.getCanonicalDecl()).second) return;
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&function); method != nullptr && method->isVirtual()) {
      refuse(function.getLocation(), "virtual functions", "choose the class by a template");
    }
    if (function.hasAttr<clang::CUDAGlobalAttr>()) {
      for (const clang::ParmVarDecl* parameter : function.parameters())
        pass_.hides_spaces |= is_plain_pointer(parameter->getType());
    }
    check_vector_function(function);
    callers_.push_back(function.getCanonicalDecl());
    walk(function, [&](const clang::Stmt& statement) { return visit(statement); });
    callers_.pop_back();
  }

 private:
  // Returns false, since the parts of what is refused need no more words.
  bool refuse(clang::SourceLocation location, const std::string& what, const std::string& advice) {
    const Place place = place_of(sources_, location);
    if (!refused_lines_.emplace(place.file, place.line).second) return false;
    clang::DiagnosticsEngine& engine = context_.getDiagnostics();
    const auto level = pass_.job.is_strict() ? clang::DiagnosticsEngine::Error : clang::DiagnosticsEngine::Warning;
    engine.Report(location, engine.getCustomDiagID(level, "the device compiler refuses %0 [device-dialect]")) << what;
    engine.Report(location, engine.getCustomDiagID(clang::DiagnosticsEngine::Note, "%0")) << advice;
    return false;
  }

  bool is_constant(const Expr& expression) const {
    return expression.isValueDependent() || expression.isEvaluatable(context_);
  }
  static bool is_plain_pointer(QualType type) { return type->isPointerType() && space_of(type->getPointeeType()) == 0; }
  bool is_wide_unsigned(QualType type) const {
    return type->isUnsignedIntegerType() && context_.getTypeSize(type) >= 32;
  }

  // SIMD与SIMT混合编程/核函数与VF函数.md, and SIMT-BuiltIn关键字.md.
  void check_vector_function(const FunctionDecl& function) {
    const auto* const method = dyn_cast<clang::CXXMethodDecl>(&function);
    if (method != nullptr && method->isInstance() && annotation(function, "ascsim.threads") != nullptr)
      refuse(function.getLocation(), "a SIMT function that is a member of an object",
             "make it static, or a free function");
    if (annotation(function, "ascsim.most_threads") != nullptr &&
        annotation(function, "ascsim.most_registers") != nullptr)
      refuse(function.getLocation(), "both __launch_bounds__ and __maxnreg__", "keep one of them");
    pass_.hides_spaces |= runs_as_threads(function);
  }

  const FunctionDecl& caller() const { return *callers_.back()->getMostRecentDecl(); }

  // SIMT code has the C library's functions of float.
  bool is_thread_mathematics(const FunctionDecl& callee) const {
    if (!pass_.job.is_simt() && !runs_as_threads(caller())) return false;
    const bool is_declared_there =
        sources_.getFilename(sources_.getExpansionLoc(callee.getLocation())).contains("/mathcalls");
    const auto is_wide = [](const clang::ParmVarDecl* parameter) { return is_double(parameter->getType()); };
    return (is_declared_there || calls_maths_library(callee)) && llvm::none_of(callee.parameters(), is_wide);
  }

  bool visit(const clang::Stmt& statement) {
    const clang::SourceLocation begin = statement.getBeginLoc();
    if (isa<clang::CXXThrowExpr, clang::CXXTryStmt>(statement))
      return refuse(begin, "exceptions", "return early, or use assert");
    if (isa<clang::CXXTypeidExpr>(statement)) return refuse(begin, "typeid", "compare types with IsSameType");
    if (isa<clang::CUDAKernelCallExpr>(statement))
      return refuse(begin, "a launch from a kernel", "launch it from the host");
    if (const auto* made = dyn_cast<clang::CXXNewExpr>(&statement);
        made != nullptr && made->getNumPlacementArgs() == 0) {
      return refuse(begin, "dynamic allocation", "take a TBuf from the TPipe, or use an array of fixed size");
    }
    const auto* const expression = dyn_cast<Expr>(&statement);
    if (expression == nullptr) return true;
    if (isa<clang::ConstantExpr>(expression) || expression->containsErrors()) return false;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) return check_variable(*name);
    if (const FunctionDecl* callee = function_in(statement)) return check_call(*expression, *callee);
    if (const auto* cast = dyn_cast<clang::CastExpr>(expression)) return check_cast(*cast);
    const auto* const binary = dyn_cast<clang::BinaryOperator>(expression);
    return binary == nullptr || check_arithmetic(*binary);
  }

  bool check_variable(const clang::DeclRefExpr& name) {
    const auto* const variable = dyn_cast<clang::VarDecl>(name.getDecl());
    if (variable == nullptr || !variable->isFileVarDecl() || name.isNonOdrUse() != clang::NOUR_None) return true;
    const bool is_placed =
        variable->hasAttr<clang::SectionAttr>() || space_of(context_.getBaseElementType(variable->getType())) != 0;
    if (is_placed || variable->getType().isConstant(context_) || variable->isConstexpr() ||
        is_in_our_headers(sources_, variable->getLocation()))
      return true;
    return refuse(name.getLocation(), fmt::format("the host's variable {}", variable->getNameAsString()),
                  "pass it as an argument, or make it constexpr or __BLOCK_LOCAL__");
  }

  bool check_call(const Expr& call, const FunctionDecl& callee) {
    const std::string name = callee.getNameAsString();
    const clang::SourceLocation location = call.getExprLoc();
    if (is_in_our_headers(sources_, callee.getLocation())) {
      if (const auto* arguments = dyn_cast<clang::CallExpr>(&call))
        passed_on_.insert(arguments->arg_begin(), arguments->arg_end());
      return true;
    }
    if (is_thread_mathematics(callee)) return true;
    // Each kind of vector function calls only its own kind.
    for (const auto is_of_kind : {works_on_registers, runs_as_threads}) {
      const bool is_plain = !works_on_registers(callee) && !runs_as_threads(callee);
      if (is_of_kind(caller()) && !is_of_kind(callee) && !is_plain)
        return refuse(location, "a call between a function on registers and a SIMT function",
                      "start each from the kernel");
    }
    if (calls_maths_library(callee)) {
      return is_constant(call) ? false
                               : refuse(location, fmt::format("{}, since the device has no C maths library", name),
                                        "use the vector API, such as Exp or Ln; of the scalar functions only sqrt, "
                                        "abs, min and max exist");
    }
    // The device has its own abs, sqrt and clock, and the C library's are the better match for an int or a double.
    const bool has_twin = llvm::is_contained<std::initializer_list<llvm::StringRef>>(
        {"abs", "labs", "llabs", "sqrt", "clock", "__assert_fail"}, name);
    const bool is_standard = callee.getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace();
    const bool is_made_by_compiler =
        (callee.isImplicit() || callee.isDefaulted()) && (!is_standard || callee.isTrivial());
    if (!runs_on_device(callee) && !is_made_by_compiler && !has_twin && !name.starts_with("__builtin_")) {
      if (is_standard) {
        return refuse(location, fmt::format("the standard library's {}", name),
                      "use tensors, arrays of fixed size and AscendC::printf");
      }
      return refuse(location, fmt::format("a call of the host function {}", name), kHostSide);
    }
    if (callee.isConstexpr() && is_constant(call)) return false;
    if (llvm::is_contained(callers_, callee.getCanonicalDecl()))
      // The kit's stack_overflow example builds it for threads, whose stack is then too small for much depth.
      return pass_.job.is_simt() ? false : refuse(location, "recursion", "write it as a loop");
    if (!sources_.isInSystemHeader(callee.getLocation()) || is_for_device_alone(callee)) check(callee);
    return true;
  }

  // The standard library's overloads for float are constexpr, so clang lets them through.
  bool calls_maths_library(const FunctionDecl& function) const {
    bool found = needs_maths_library(function) && !function.hasBody();
    if (function.isInStdNamespace()) {
      walk(function, [&](const clang::Stmt& statement) {
        const FunctionDecl* const callee = function_in(statement);
        found |= callee != nullptr && needs_maths_library(*callee);
        return true;
      });
    }
    return found;
  }

  bool check_cast(const clang::CastExpr& cast) {
    const Expr& operand = *cast.getSubExprAsWritten();
    const QualType to = cast.getType(), from = operand.getType();
    const bool is_explicit = isa<clang::ExplicitCastExpr>(cast);
    if (is_plain_pointer(to) &&
        (cast.getCastKind() == clang::CK_AddressSpaceConversion || cast.getCastKind() == clang::CK_IntegralToPointer)) {
      pass_.hides_spaces = true;
    }
    if (!limits_scalars_) return true;
    if (is_explicit && ((is_float(to) && is_wide_unsigned(from)) || (is_wide_unsigned(to) && is_float(from))) &&
        !is_constant(operand)) {
      return refuse(cast.getExprLoc(), "a cast between float and an unsigned integer",
                    "go through a signed integer, as in static_cast<float>(static_cast<int32_t>(count))");
    }
    if (is_double(to) && from->isArithmeticType() && !is_double(from) && !passed_on_.contains(&cast) &&
        !is_constant(operand))
      return refuse_double(cast);
    return true;
  }

  bool check_arithmetic(const clang::BinaryOperator& binary) {
    const auto* const compound = dyn_cast<clang::CompoundAssignOperator>(&binary);
    if (!limits_scalars_ || !(binary.isAdditiveOp() || binary.isMultiplicativeOp() || compound != nullptr)) return true;
    const QualType type = compound != nullptr ? compound->getComputationResultType() : binary.getType();
    const bool is_narrow = type->isFloat16Type() || type->isBFloat16Type();
    if (!is_narrow && !is_double(type)) return true;
    if (is_constant(binary)) return false;
    if (!is_narrow) return refuse_double(binary);
    return refuse(binary.getExprLoc(),
                  fmt::format("scalar arithmetic on {}", type->isFloat16Type() ? "half" : "bfloat16_t"),
                  "convert both operands to float, and the result back");
  }

  bool refuse_double(const Expr& expression) {
    return refuse(expression.getExprLoc(), "to compute in double",
                  "use float, with literals such as 0.1f, or compute the value on the host");
  }

  Pass& pass_;
  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const bool limits_scalars_;
  std::set<const FunctionDecl*> checked_;
  std::vector<const FunctionDecl*> callers_;  // Of the code at hand, which is the last.
  std::set<const Expr*> passed_on_;           // Arguments of our API, whose own types are not the user's doing.
  std::set<std::pair<std::string, unsigned>> refused_lines_;
};

}  // namespace

void check_dialect(Pass& pass, const std::vector<const FunctionDecl*>& functions) {
  pass.hides_spaces = !pass.job.has_spaces();
  DialectChecker checker(pass);
  for (const FunctionDecl* function : functions) checker.check(*function);
}

}  // namespace ascsim::translator
