#include "translator/kernels.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

#include "ascsim/api/language/launch.h"
#include "translator/syntax.h"

namespace ascsim::translator {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;
using Names = std::initializer_list<llvm::StringRef>;

bool is_one_of(llvm::StringRef name, Names names) { return llvm::is_contained(names, name); }

// Follows a kernel through the user's functions (guide/编程指南/编译与运行/算子编译/约束说明.md).
class Reach {
 public:
  explicit Reach(const FunctionDecl& kernel) : context_(kernel.getASTContext()) { enter(kernel); }

  Usage usage;
  std::optional<int64_t> chosen_type, default_type;

 private:
  void enter(const FunctionDecl& function) {
    if (!entered_.insert(function.getCanonicalDecl()).second) return;
    walk(function, [&](const clang::Stmt& statement) {
      visit(statement);
      return true;
    });
  }

  void visit(const clang::Stmt& statement) {
    if (const auto* expression = dyn_cast<clang::Expr>(&statement);
        expression != nullptr && !expression->getType().isNull()) {
      const clang::QualType type = expression->getType();
      // Any tensor's operator() gives a __ubuf__ reference, so only pointers tell.
      const unsigned space = type->isPointerType() ? space_of(type->getPointeeType()) : 0;
      const auto memory = static_cast<isa::Space>(space - 1);
      (memory == isa::Space::ub ? usage.vector : usage.cube) |= space > 1 && memory != isa::Space::ssbuf;
    }
    const FunctionDecl* const callee = function_in(statement);
    if (callee == nullptr) return;
    usage.vector |= works_on_registers(*callee) || runs_as_threads(*callee);
    if (!is_in_our_headers(context_.getSourceManager(), callee->getLocation())) return enter(*callee);
    note_api(*callee);
    llvm::ArrayRef<const clang::Expr*> arguments;
    if (const auto* call = dyn_cast<clang::CallExpr>(&statement)) arguments = {call->getArgs(), call->getNumArgs()};
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&statement))
      arguments = {made->getArgs(), made->getNumArgs()};
    if (arguments.empty()) return;
    if (arguments[0]->getType()->isEnumeralType()) note_position(arguments[0]->getType(), value_of(*arguments[0]));
    if (plain_name(*callee) == "default_task_type" && !default_type) default_type = value_of(*arguments[0]);
    if (plain_name(*callee) == "task_type_if" && !chosen_type && value_of(*arguments[0]) == 1)
      chosen_type = value_of(*arguments[1]);
  }

  std::optional<int64_t> value_of(const clang::Expr& expression) const {
    clang::Expr::EvalResult result;
    if (expression.isValueDependent() || !expression.EvaluateAsInt(result, context_)) return std::nullopt;
    return result.Val.getInt().getExtValue();
  }

  void note_api(const FunctionDecl& api) {
    const llvm::StringRef name = plain_name(api);
    const auto* const owner = dyn_cast<clang::CXXRecordDecl>(api.getDeclContext());
    const llvm::StringRef owner_name = owner != nullptr ? plain_name(*owner) : "";
    usage.cube |= owner_name == "MatmulImpl" ||
                  is_one_of(name, {"Mmad", "MmadMx", "MmadWithSparse", "LoadData", "LoadDataWithTranspose", "Fixpipe",
                                   "on_cube_core", "CreateCubeResGroup"});
    usage.vector |= is_one_of(name, {"on_vector_core", "CreateCubeResGroup", "asc_vf_call", "VF_CALL"});
    usage.cross_core |= is_one_of(name, {"SyncAll", "CrossCoreSetFlag", "CrossCoreWaitFlag", "ffts_cross_core_sync",
                                         "NotifyEvent", "WaitEvent", "wait_flag_dev", "asc_sync_inter_wait"});
    usage.matmul_client |= owner_name == "Session" && llvm::isa<clang::CXXConstructorDecl>(api);
    usage.matmul_alone |= name == "for_each_object";
    if (const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(owner))
      note_positions(instance->getTemplateArgs());
    if (const auto* arguments = api.getTemplateSpecializationArgs()) note_positions(*arguments);
  }

  void note_positions(const clang::TemplateArgumentList& arguments) {
    for (const clang::TemplateArgument& argument : arguments.asArray()) {
      if (argument.getKind() == clang::TemplateArgument::Integral)
        note_position(argument.getIntegralType(), argument.getAsIntegral().getExtValue());
      if (argument.getKind() != clang::TemplateArgument::Type) continue;
      // As of a TensorTrait, or of the tensor API's Location.
      const auto* const inner =
          llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(argument.getAsType()->getAsCXXRecordDecl());
      if (inner != nullptr && is_one_of(plain_name(*inner), {"TensorTrait", "Location"}))
        note_positions(inner->getTemplateArgs());
    }
  }

  void note_position(clang::QualType type, std::optional<int64_t> value) {
    const auto* const enumeration = type->getAs<clang::EnumType>();
    if (!value || enumeration == nullptr ||
        !is_one_of(plain_name(*enumeration->getDecl()), {"TPosition", "Hardware", "Space"}))
      return;
    for (const clang::EnumConstantDecl* constant : enumeration->getDecl()->enumerators()) {
      if (constant->getInitVal() != *value) continue;
      const std::string name = constant->getName().upper();
      usage.cube |= is_one_of(name, {"A1", "A2", "B1", "B2", "C1", "C2", "CO1", "L1", "L0A", "L0B", "L0C"});
      usage.vector |= is_one_of(name, {"VECIN", "VECOUT", "VECCALC", "UB"});
    }
  }

  const clang::ASTContext& context_;
  std::set<const FunctionDecl*> entered_;
};

// With ascendc_library, HAVE_WORKSPACE makes the last parameter, or the one before the tiling, a workspace as operator
// projects have it (guide/编程指南/附录/基于样例工程完成Kernel直调.md).
const clang::ParmVarDecl* framework_workspace(const Pass& pass, const FunctionDecl& kernel) {
  clang::Preprocessor& preprocessor = pass.clang.getPreprocessor();
  if (pass.job.request.launch_functions.empty() || !preprocessor.isMacroDefined("HAVE_WORKSPACE")) return nullptr;
  const unsigned from_end = preprocessor.isMacroDefined("HAVE_TILING") ? 2 : 1;
  return kernel.getNumParams() < from_end ? nullptr : kernel.getParamDecl(kernel.getNumParams() - from_end);
}

clang::PrintingPolicy from_outside(const clang::ASTContext& context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.FullyQualifiedName = policy.SuppressUnwrittenScope = policy.PrintCanonicalTypes = true;
  policy.AlwaysIncludeTypeForTemplateArgument = true;
  return policy;
}

}  // namespace

Kernel describe_kernel(const Pass& pass, const FunctionDecl& kernel) {
  const clang::ASTContext& context = kernel.getASTContext();
  const Reach reach(kernel);
  Kernel described = {"", kernel.getNameAsString(), place_of(context.getSourceManager(), kernel.getLocation()),
                      std::nullopt, reach.usage};
  if (const auto type = reach.chosen_type ? reach.chosen_type : reach.default_type)
    described.stated_mix = lowering::cores_of(static_cast<int>(*type));
  // The qualifier may be on an earlier declaration alone.
  for (const FunctionDecl* declaration : kernel.redecls()) {
    const clang::AnnotateAttr* const cores = annotation(*declaration, "ascsim.cores");
    if (cores == nullptr) continue;
    const auto number = [&](int i) {
      return static_cast<uint8_t>(cores->args_begin()[i]->EvaluateKnownConstInt(context).getZExtValue());
    };
    described.stated_mix = {number(0), number(1), number(2) != 0};
  }

  const clang::ParmVarDecl* const of_framework = framework_workspace(pass, kernel);
  clang::CharUnits offset;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType type = parameter->getType()->isReferenceType() ? context.VoidPtrTy : parameter->getType();
    offset = offset.alignTo(context.getTypeAlignInChars(type));
    if (type->isPointerType() && (parameter == of_framework || annotation(*parameter, "ascsim.workspace") != nullptr)) {
      described.workspace_offset = offset.getQuantity();
      described.is_framework_workspace = parameter == of_framework;
    }
    offset += context.getTypeSizeInChars(type);
  }
  return described;
}

isa::CoreMix mix_of(const Kernel& vector, const Kernel& cube) {
  if (vector.stated_mix || cube.stated_mix) return vector.stated_mix ? *vector.stated_mix : *cube.stated_mix;
  const auto either = [&](bool Usage::*use) { return vector.usage.*use || cube.usage.*use; };
  const bool alone = either(&Usage::matmul_alone), uses_cube = either(&Usage::cube);
  if (either(&Usage::matmul_client) || (uses_cube && either(&Usage::vector) && !alone)) return {1, 2, true};
  return {uses_cube || alone, !(uses_cube || alone), either(&Usage::cross_core)};
}

namespace {

std::string name_from_outside(const FunctionDecl& kernel) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  kernel.printQualifiedName(stream, from_outside(kernel.getASTContext()));
  return name;
}

}  // namespace

std::string template_arguments_of(const FunctionDecl& kernel) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  clang::printTemplateArgumentList(stream, kernel.getTemplateSpecializationArgs()->asArray(),
                                   from_outside(kernel.getASTContext()));
  return text;
}

std::string array_launchers(llvm::ArrayRef<const FunctionDecl*> kernels) {
  std::string text;
  for (const FunctionDecl* kernel : kernels) {
    const auto has_its_name = [&](const FunctionDecl* other) { return other->getDeclName() == kernel->getDeclName(); };
    if (llvm::count_if(kernels, has_its_name) == 1)
      text += fmt::format("ASCSIM_ARRAY_LAUNCHER({}, ::{})\n", kernel->getNameAsString(), name_from_outside(*kernel));
  }
  return text;
}

std::string launch_function(const FunctionDecl& kernel, const fs::path& folder) {
  const clang::PrintingPolicy policy = kernel.getASTContext().getPrintingPolicy();
  const std::string name = kernel.getNameAsString();
  std::string parameters, arguments, declarations;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType type = parameter->getType().getNonReferenceType().getUnqualifiedType();
    const std::string spelled = type.getAsString(policy),
                      argument = fmt::format("argument{}", parameter->getFunctionScopeIndex());
    // The host passes a struct by its address.
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (record != nullptr && plain_name(*record) == "Float16") record = nullptr;
    if (record != nullptr && !contains(spelled, "::")) declarations += fmt::format("struct {};\n", spelled);
    parameters += fmt::format(", {} {}",
                              type->isPointerType() ? "void*"
                              : record != nullptr   ? spelled + "*"
                                                    : spelled,
                              argument);
    arguments += fmt::format("{}{}{}", arguments.empty() ? "" : ", ",
                             type->isPointerType() ? "(" + spelled + ")"
                             : record != nullptr   ? "*"
                                                   : "",
                             argument);
  }
  const std::string head =
      fmt::format("extern \"C\" uint32_t aclrtlaunch_{}(uint32_t blocks, void* stream{})", name, parameters);
  write_file(
      folder / fmt::format("aclrtlaunch_{}.h", name),
      fmt::format(
          "// Written by ascsim.\n#pragma once\n\n#include <cstdint>\n\n#include \"ascsim/host/acl/acl.h\"\n\n#ifndef "
          "ACLRT_LAUNCH_KERNEL\n#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel\n#endif\n\n{}{};\n",
          declarations, head));
  return fmt::format("{} {{ ::{}<<<blocks, 0, stream>>>({}); return 0; }}\n", head, name_from_outside(kernel),
                     arguments);
}

}  // namespace ascsim::translator
