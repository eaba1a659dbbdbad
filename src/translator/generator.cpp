#include "translator/generator.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <fmt/core.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "ascsim/isa/vector_function.h"
#include "translator/dialect.h"
#include "translator/kernels.h"
#include "translator/keywords.h"
#include "translator/syntax.h"

namespace ascsim::translator {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;

constexpr std::string_view kInstanceVariable = "ascsim_instance_", kInstanceScope = "ascsim_scope_";

std::string quoted(const std::string& text) {
  std::string result;
  llvm::raw_string_ostream(result).write_escaped(text);
  return '"' + result + '"';
}

// Stands before clang's code generator.
class Generator : public clang::MultiplexConsumer {
 public:
  Generator(Pass& pass, clang::CodeGenerator* code)
      : MultiplexConsumer(alone(code)),
        pass_(pass),
        code_(*code),
        context_(pass.clang.getASTContext()),
        sources_(context_.getSourceManager()) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declared : group) take(*declared);
    return MultiplexConsumer::HandleTopLevelDecl(group);
  }
  void HandleInterestingDecl(clang::DeclGroupRef group) override { HandleTopLevelDecl(group); }
  void HandleInlineFunctionDefinition(FunctionDecl* function) override {
    take(*function);
    MultiplexConsumer::HandleInlineFunctionDefinition(function);
  }

 protected:
  virtual void take_function(FunctionDecl& function) = 0;
  virtual void take_variable(clang::VarDecl& /*variable*/) {}

  // Overloads are told apart by their order, since the types of their parameters differ between the sides.
  template <typename Declaration>
  static std::string key_among(const std::vector<const Declaration*>& all, const Declaration& one) {
    const std::string name = one.getQualifiedNameAsString();
    const auto is_namesake = [&](const Declaration* other) { return other->getQualifiedNameAsString() == name; };
    return fmt::format("{}#{}", name, std::count_if(all.begin(), std::ranges::find(all, &one), is_namesake));
  }
  std::string key_of(const FunctionDecl& kernel) const { return key_among(kernels_, kernel); }
  llvm::Function* code_of(clang::GlobalDecl function) {
    return llvm::cast<llvm::Function>(code_.GetAddrOfGlobal(function, false));
  }
  bool failed() const { return context_.getDiagnostics().hasErrorOccurred(); }

  Pass& pass_;
  clang::CodeGenerator& code_;
  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  std::vector<const FunctionDecl*> kernels_;  // The definitions that have nothing to do with a template.
  std::vector<const clang::FunctionTemplateDecl*> templates_;

 private:
  static std::vector<std::unique_ptr<clang::ASTConsumer>> alone(clang::ASTConsumer* consumer) {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.emplace_back(consumer);
    return consumers;
  }

  void take(clang::Decl& declared) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declared)) {
      for (clang::Decl* inner : llvm::cast<clang::DeclContext>(declared).noload_decls()) take(*inner);
    }
    if (auto* variable = dyn_cast<clang::VarDecl>(&declared)) take_variable(*variable);
    FunctionDecl* const function = declared.getAsFunction();
    if (function == nullptr || function->isInvalidDecl()) return;
    if (function->hasAttr<clang::CUDAGlobalAttr>() && function->isThisDeclarationADefinition()) {
      if (const auto* pattern = function->getDescribedFunctionTemplate()) templates_.push_back(pattern);
      if (function->getTemplatedKind() == FunctionDecl::TK_NonTemplate) kernels_.push_back(function);
    }
    take_function(*function);
  }
};

class HostGenerator : public Generator {
 public:
  HostGenerator(Pass& pass, clang::CodeGenerator* code) : Generator(pass, code) {
    pass.appendix = [this] { return appendix(); };
  }

  bool shouldSkipFunctionBody(clang::Decl* declared) override {
    return is_for_device_alone(*declared->getAsFunction());
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<std::pair<const FunctionDecl*, std::string>> keyed;
    std::vector<Instance> instances;
    for (const FunctionDecl* kernel : kernels_) keyed.emplace_back(kernel, key_of(*kernel));
    for (const clang::FunctionTemplateDecl* pattern : templates_) {
      for (const FunctionDecl* instance : pattern->specializations()) {
        if (!instance->isDefined()) continue;
        const clang::SourceLocation launch = instance->getPointOfInstantiation();
        instances.push_back({key_among(templates_, *pattern), template_arguments_of(*instance),
                             place_of(sources_, launch.isValid() ? launch : instance->getLocation())});
        keyed.emplace_back(instance, instances.back().key());
      }
    }
    pass_.job.instances_found.set_value(std::move(instances));
    Generator::HandleTranslationUnit(context);
    if (failed()) return;
    for (const auto& [kernel, key] : keyed) {
      if (llvm::Function* stub = code_.GetModule()->getFunction(code_.GetMangledName(kernel))) connect(*stub, key);
    }
    for (llvm::Function& function : *code_.GetModule()) {
      if (function.getName().contains("__device_stub__")) give_own_name(function);
    }
    pass_.module.reset(code_.ReleaseModule());
  }

 private:
  // clang makes a kernel's stub only if it has a body.
  void take_function(FunctionDecl& function) override {
    if (!function.hasAttr<clang::CUDAGlobalAttr>() || !function.hasSkippedBody()) return;
    function.setHasSkippedBody(false);
    function.setBody(clang::CompoundStmt::Create(context_, {}, {}, function.getLocation(), function.getLocation()));
    function.addAttr(clang::NoDebugAttr::CreateImplicit(context_));
    if (function.isExternC() && !pass_.job.request.source.ends_with(".asc")) take_any_pointers(function);
  }

  // ascendc_library builds kernels in C++ sources, and the launch that it writes takes a void* for every pointer.
  void take_any_pointers(FunctionDecl& kernel) {
    const auto* const type = kernel.getType()->castAs<clang::FunctionProtoType>();
    std::vector<clang::QualType> parameters = type->getParamTypes();
    for (clang::QualType& parameter : parameters) {
      if (parameter->isPointerType())
        parameter = context_.getPointerType(
            context_.getQualifiedType(context_.VoidTy, parameter->getPointeeType().getQualifiers()));
    }
    kernel.setType(context_.getFunctionType(type->getReturnType(), parameters, type->getExtProtoInfo()));
  }

  std::string appendix() const {
    std::string text = fmt::format("[[maybe_unused]] static const bool ascsim_target = ::ascsim::isa::built_for({});\n",
                                   quoted(pass_.job.soc.name));
    if (pass_.clang.getPreprocessor().isMacroDefined("ASCSIM_ARRAY_LAUNCHER")) text += array_launchers(kernels_);
    if (pass_.job.request.launch_functions.empty()) return text;
    for (const FunctionDecl* kernel : kernels_) text += launch_function(*kernel, pass_.job.request.output);
    return text;
  }

  // The stub calls CUDA's runtime, whose functions have the same shape as ours.
  void connect(llvm::Function& stub, const std::string& key) const {
    llvm::Module& module = *stub.getParent();
    auto* const image =
        new llvm::GlobalVariable(module, llvm::Type::getInt8Ty(module.getContext()), true,
                                 llvm::GlobalValue::ExternalWeakLinkage, nullptr, pass_.job.image_symbol(key));
    image->setVisibility(llvm::GlobalValue::HiddenVisibility);
    for (llvm::Instruction& instruction : llvm::instructions(stub)) {
      auto* const call = dyn_cast<llvm::CallBase>(&instruction);
      const llvm::StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
      if (callee == "cudaLaunch") call->setArgOperand(0, image);
      if (callee != "cudaLaunch" && callee != "cudaSetupArgument") continue;
      call->setCalledFunction(module.getOrInsertFunction(
          callee == "cudaLaunch" ? "ascsim_launch" : "ascsim_add_argument", call->getFunctionType()));
    }
  }

  // So that sources which the host's compiler builds find it.
  void give_own_name(llvm::Function& stub) const {
    const auto* const kernel = llvm::dyn_cast_or_null<FunctionDecl>(code_.GetDeclForMangledName(stub.getName()));
    if (kernel == nullptr || !kernel->hasAttr<clang::CUDAGlobalAttr>()) return;
    stub.setName(code_.GetMangledName(clang::GlobalDecl(kernel, clang::KernelReferenceKind::Kernel)));
    if (stub.hasComdat()) stub.setComdat(stub.getParent()->getOrInsertComdat(stub.getName()));
  }
};

class DeviceGenerator : public Generator {
 public:
  DeviceGenerator(Pass& pass, clang::CodeGenerator* code) : Generator(pass, code) {
    pass.appendix = [this] { return appendix(); };
  }

  void InitializeSema(clang::Sema& sema) override { offer_intrinsics(sema); }

  // The device's code sees the host's functions, so that a call of one can be refused in our words. But where both
  // sides have a function of one name, the host's must not win by being the better match.
  void hide_host_overloads(const FunctionDecl& function) const {
    if (function.isCXXClassMember() || sources_.isInSystemHeader(function.getLocation())) return;
    std::vector<clang::NamedDecl*> of_host;
    bool device_has_one = false;
    for (clang::NamedDecl* named : function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
      const FunctionDecl* const overload = named->getAsFunction();
      if (overload == nullptr || sources_.isInSystemHeader(overload->getLocation())) continue;
      device_has_one |= overload->hasAttr<clang::CUDADeviceAttr>() && !overload->isConstexpr();
      if (!runs_on_device(*overload) && !overload->isConstexpr()) of_host.push_back(named);
    }
    if (device_has_one) llvm::for_each(of_host, std::mem_fn(&clang::Decl::clearIdentifierNamespace));
  }

  // Where host functions may be called, only those that the host's side exports can do without a body.
  bool shouldSkipFunctionBody(clang::Decl* declared) override {
    const FunctionDecl& function = *declared->getAsFunction();
    if (pass_.job.is_strict()) hide_host_overloads(function);
    if (runs_on_device(function) || is_in_our_headers(sources_, function.getLocation())) return false;
    if (plain_name(function) == "abs") return false;  // The standard library's stands in for the device's.
    return pass_.job.is_strict() ||
           (pass_.job.has_host() && function.isExternallyVisible() && !function.isInlined() && !function.isTemplated());
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    take_variable(*variable);
    Generator::HandleCXXStaticMemberVarInstantiation(variable);
  }

  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (const auto* record = dyn_cast<clang::RecordDecl>(tag);
        record != nullptr && !sources_.isInSystemHeader(tag->getLocation())) {
      for (const clang::FieldDecl* field : record->fields()) {
        const clang::RecordDecl* const type = field->getType()->getAsRecordDecl();
        if (type != nullptr && plain_name(*type) == "TPipe")
          pass_.member_pipes[record->getNameAsString()] = place_of(sources_, field->getLocation());
      }
    }
    Generator::HandleTagDeclDefinition(tag);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    check_dialect(pass_, functions_);
    if (failed()) return;
    if (!pass_.job.request.coverage.empty())
      llvm::for_each(functions_, [&](const FunctionDecl* one) { list_statements(*one); });
    if (pass_.job.has_host()) {
      for (const FunctionDecl* kernel : kernels_) named_.emplace_back(kernel, key_of(*kernel));
    }
    for (const auto& [declaration, key] : named_) {
      Kernel& kernel = pass_.kernels.emplace_back(describe_kernel(pass_, *declaration));
      kernel.key = key;
      kernel.enter = code_of(instantiate_enter(*declaration));
      kernel.function = code_of(declaration);
    }
    // Our headers count as host code too. clang would emit each variable that they use once more, for the host's sake,
    // and so free a function's static variable while code still refers to it.
    context.CUDADeviceVarODRUsedByHost.clear();
    Generator::HandleTranslationUnit(context);
    if (failed()) return;
    for (const llvm::Function& function : *code_.GetModule()) {
      const auto* const declared =
          llvm::dyn_cast_or_null<FunctionDecl>(code_.GetDeclForMangledName(function.getName()));
      if (declared == nullptr || is_in_our_headers(sources_, declared->getLocation())) continue;
      if (function.isDeclaration()
              ? is_for_device_alone(*declared) && !declared->isImplicit()
              : !sources_.isInSystemHeader(declared->getLocation()) || is_for_device_alone(*declared)) {
        pass_.users_functions.insert(function.getName().str());
      }
      if (!function.isDeclaration()) note_vector_function(*declared, function.getName().str());
    }
    for (const auto& [file, contents] : llvm::make_range(sources_.fileinfo_begin(), sources_.fileinfo_end()))
      pass_.file_names.insert(file.getName().str());
    pass_.depends_on_role = has_read_role();
    pass_.module.reset(code_.ReleaseModule());
  }

 private:
  void take_function(FunctionDecl& function) override {
    if (function.isFromASTFile() || function.isDependentContext() || !is_for_device_alone(function)) return;
    if (!is_in_our_headers(sources_, function.getLocation())) functions_.push_back(&function);
  }

  // The limits are those of guide/编程指南/语言扩展层/SIMT-BuiltIn关键字.md.
  void note_vector_function(const FunctionDecl& function, const std::string& symbol) const {
    const auto stated = [&](llvm::StringRef name) -> uint32_t {
      const clang::AnnotateAttr* const mark = annotation(function, name);
      return mark != nullptr ? (*mark->args_begin())->EvaluateKnownConstInt(context_).getZExtValue() : 0;
    };
    if (annotation(function, "ascsim.registers") != nullptr) pass_.vector_functions[symbol] = 0;
    if (annotation(function, "ascsim.threads") == nullptr &&
        !(pass_.job.is_simt() && function.hasAttr<clang::CUDAGlobalAttr>()))
      return;
    constexpr uint32_t kRegisters = 32768, kLeastEach = 16;
    const uint32_t threads = stated("ascsim.most_threads"), each = stated("ascsim.most_registers");
    pass_.vector_functions[symbol] = threads != 0 ? threads
                                     : each != 0  ? kRegisters / std::bit_ceil(std::max(each, kLeastEach))
                                                  : isa::kDefaultThreadLimit;
  }

  // clang gives the device only the variables that are marked for it.
  void take_variable(clang::VarDecl& variable) override {
    if (variable.isInvalidDecl() || variable.isTemplated() || !variable.isFileVarDecl()) return;
    const llvm::StringRef name = plain_name(variable);
    if (name.starts_with(kInstanceVariable) || name == compiler::kExportedKernel) return take_named_kernel(variable);
    const bool is_constant =
        !variable.hasInit() || is_punned_constant(variable) ||
        variable.getInit()->isConstantInitializer(context_, variable.getType()->isReferenceType()) ||
        variable.hasConstantInitialization();
    if (!is_constant && variable.hasAttr<clang::SectionAttr>()) {
      clang::DiagnosticsEngine& engine = context_.getDiagnostics();
      engine.Report(
          variable.getLocation(),
          engine.getCustomDiagID(
              clang::DiagnosticsEngine::Error,
              "ascsim does not implement a core's own variable whose first value is no constant [not-implemented]"));
    }
    const bool is_the_hosts =
        pass_.job.has_host() && variable.isExternallyVisible() && !variable.getType().isConstant(context_);
    if (is_constant && !is_the_hosts && !variable.hasAttr<clang::CUDADeviceAttr>())
      variable.addAttr(clang::CUDADeviceAttr::CreateImplicit(context_));
  }

  // `const float x = *(float*)&kBits;`, which the device compiler folds. Here it is computed as the program is loaded.
  bool is_punned_constant(const clang::VarDecl& variable) const {
    const auto* const load = dyn_cast<clang::UnaryOperator>(variable.getInit()->IgnoreParenImpCasts());
    return variable.getType().isConstQualified() && variable.getType()->isArithmeticType() && load != nullptr &&
           load->getOpcode() == clang::UO_Deref && load->getSubExpr()->IgnoreParenCasts()->isEvaluatable(context_);
  }

  void take_named_kernel(const clang::VarDecl& variable) {
    const clang::APValue* const value =
        variable.hasInit() && !variable.getInit()->isValueDependent() ? variable.evaluateValue() : nullptr;
    if (value == nullptr || !value->isLValue()) return;
    const auto* const kernel =
        llvm::dyn_cast_or_null<FunctionDecl>(value->getLValueBase().dyn_cast<const clang::ValueDecl*>());
    size_t number = 0;
    const bool is_instance = !variable.getName().substr(kInstanceVariable.size()).getAsInteger(10, number);
    if (kernel != nullptr)
      named_.emplace_back(kernel->isDefined() ? kernel->getDefinition() : kernel,
                          is_instance ? pass_.job.instances.get().at(number).key() : compiler::kExportedKernel);
  }

  void list_statements(const FunctionDecl& function) const {
    walk(function, [&](const clang::Stmt& statement) {
      const auto* const expression = dyn_cast<clang::Expr>(&statement);
      if (expression == nullptr) return !llvm::isa<clang::DeclStmt>(statement);
      const clang::Expr* const whole = expression->IgnoreImplicit();
      const auto* const binary = dyn_cast<clang::BinaryOperator>(whole);
      const bool acts = binary != nullptr ? binary->isAssignmentOp()
                                          : llvm::isa<clang::CallExpr>(whole) && !whole->isEvaluatable(context_);
      if (acts && !whole->getExprLoc().isMacroID()) pass_.statements.push_back(place_of(sources_, whole->getExprLoc()));
      return false;
    });
  }

  // The launches stand in bodies that this side skips.
  std::string appendix() const {
    if (templates_.empty() || !pass_.job.has_host()) return "";
    std::string text;
    for (const auto& [number, instance] : llvm::enumerate(pass_.job.instances.get())) {
      const auto is_wanted = [&, &key = instance.pattern](const auto* one) {
        return key_among(templates_, *one) == key;
      };
      const auto pattern = std::ranges::find_if(templates_, is_wanted);
      if (pattern == templates_.end()) continue;  // Its launch will say so.
      // In a namespace of its own, the template is apart from its overloads.
      clang::TranslationUnitDecl* const unit = context_.getTranslationUnitDecl();
      const std::string scope_name = fmt::format("{}{}", kInstanceScope, number);
      auto* const scope =
          clang::NamespaceDecl::Create(context_, unit, false, {}, {}, &context_.Idents.get(scope_name), nullptr, false);
      unit->addDecl(scope);
      scope->makeDeclVisibleInContext(const_cast<clang::FunctionTemplateDecl*>(*pattern));
      text += fmt::format("#line {} {}\nconstexpr auto {}{} = &::{}::{}{};\n", instance.launched_at.line,
                          quoted(instance.launched_at.file), kInstanceVariable, number, scope_name,
                          (*pattern)->getNameAsString(), instance.arguments);
    }
    return text;
  }

  const FunctionDecl* instantiate_enter(const FunctionDecl& kernel) const {
    clang::Sema& sema = pass_.clang.getSema();
    auto* const pattern = context_.getTranslationUnitDecl()
                              ->lookup(&context_.Idents.get("ascsim_enter"))
                              .find_first<clang::FunctionTemplateDecl>();
    const clang::TemplateArgument arguments[] = {
        clang::TemplateArgument(kernel.getType().getCanonicalType()),
        {context_, context_.MakeIntValue(kernel.getNumParams(), context_.getSizeType()), context_.getSizeType()}};
    FunctionDecl* const enter = sema.InstantiateFunctionDeclaration(
        pattern, clang::TemplateArgumentList::CreateCopy(context_, arguments), kernel.getLocation());
    sema.MarkFunctionReferenced(kernel.getLocation(), enter);
    sema.PerformPendingInstantiations();
    return enter;
  }

  // A macro of this side that was used, or one of the other side that was so much as named.
  bool has_read_role() const {
    clang::Preprocessor& preprocessor = pass_.clang.getPreprocessor();
    const uint32_t version = pass_.job.soc.features.core_version;
    const auto was_read = [&](const std::string& name) {
      const auto found = context_.Idents.find(name);
      const clang::MacroInfo* const macro =
          found == context_.Idents.end() ? nullptr : preprocessor.getMacroInfo(found->second);
      return macro != nullptr ? macro->isUsed() : found != context_.Idents.end();
    };
    return was_read("g_coreType") || was_read("__DAV_VEC__") || was_read("__DAV_CUBE__") ||
           was_read(fmt::format("__DAV_C{}_VEC__", version)) || was_read(fmt::format("__DAV_C{}_CUBE__", version));
  }

  std::vector<const FunctionDecl*> functions_;  // The user's, for the device.
  std::vector<std::pair<const FunctionDecl*, std::string>>
      named_;  // The kernels that can be launched, with their keys.
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_generator(Pass& pass, llvm::LLVMContext& context) {
  clang::CompilerInstance& clang = pass.clang;
  clang::CodeGenerator* const code = clang::CreateLLVMCodeGen(
      clang.getDiagnostics(), pass.job.request.source, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
      clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context);
  if (pass.side == Side::host) return std::make_unique<HostGenerator>(pass, code);
  return std::make_unique<DeviceGenerator>(pass, code);
}

}  // namespace ascsim::translator
