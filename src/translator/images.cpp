#include "translator/images.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "translator/counts.h"
#include "translator/hooks.h"
#include "translator/kernels.h"
#include "translator/keywords.h"
#include "translator/loading.h"

namespace ascsim::translator {
namespace {

using llvm::GlobalValue;

const char* suffix_of(Side side) { return side == Side::cube ? ".cube" : ".vector"; }
std::string entry_symbol(const Kernel& kernel, Side side) { return "ascsim.entry." + kernel.key + suffix_of(side); }

// What holds on to functions and variables that no kernel needs, and the marks that kernels.cpp has read.
void drop_leftovers(llvm::Module& module, const Hooks& hooks) {
  for (const char* const list :
       {"llvm.used", "llvm.compiler.used", "llvm.global.annotations", "llvm.global_ctors", "llvm.global_dtors"}) {
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(list)) variable->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    const bool is_users = hooks.is_users(function);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      const auto* const intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      const bool fills_our_variable = !is_users && instruction.hasMetadata(llvm::LLVMContext::MD_annotation) &&
                                      instruction.use_empty() && !instruction.isTerminator();
      if (fills_our_variable ||
          (intrinsic != nullptr && intrinsic->getIntrinsicID() == llvm::Intrinsic::var_annotation))
        instruction.eraseFromParent();
    }
  }
}

// So that a value can be followed from where it is made to where it is used.
void put_variables_in_registers(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  llvm::DominatorTree dominators(function);
  if (!variables.empty()) llvm::PromoteMemToReg(variables, dominators);
}

void instrument(Pass& pass) {
  Hooks hooks(pass);
  drop_leftovers(*pass.module, hooks);
  const clang::CodeGenOptions& options = pass.clang.getCodeGenOpts();
  const bool is_for_debugger = options.OptimizationLevel == 0 && options.hasReducedDebugInfo();
  for (llvm::Function& function : *pass.module) {
    if (function.isDeclaration() || !hooks.is_users(function)) continue;
    if (!is_for_debugger) put_variables_in_registers(function);
    count_instructions_of(function);
  }
  list_sources(pass, hooks);
  mark_vector_functions(pass, hooks);
  place_variables(pass, hooks);
  mark_calls(pass, hooks);
  check_arithmetic(pass, hooks);
  mark_lines(pass, hooks);
  announce_accesses(pass, hooks);
  mark_places(pass, hooks);
  loop_over_threads(pass, hooks);
}

// The host's side has functions and variables of the same names, and so has the other kind of core.
void keep_apart(Pass& pass, bool serves_both_kinds) {
  std::set<const GlobalValue*> kernels;
  for (const Kernel& kernel : pass.kernels) kernels.insert(kernel.function);
  for (llvm::GlobalObject& object : pass.module->global_objects()) {
    const std::string name = object.getName().str();
    const bool is_users = pass.users_functions.contains(name);
    auto* const variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
    if (object.hasAvailableExternallyLinkage() ||
        (object.isDeclaration() && !is_users && !object.getSection().starts_with(kCoreSection)))
      continue;
    object.setComdat(nullptr);
    if (variable != nullptr) variable->setExternallyInitialized(false);
    if (object.hasLocalLinkage() || name.starts_with(compiler::kLineMarks) || name.starts_with(compiler::kLineTable))
      continue;
    object.setName(name + suffix_of(pass.side));
    if (variable != nullptr || object.isDeclaration()) continue;
    // Only a device function that is not inline can be called from another source.
    if (!is_users || !object.hasExternalLinkage() || kernels.contains(&object) || !pass.job.has_host()) {
      object.setLinkage(GlobalValue::InternalLinkage);
    } else if (serves_both_kinds) {
      llvm::GlobalAlias::create(name + suffix_of(Side::cube), &object);
    }
  }
}

void add_entry(const Kernel& kernel, Side side) {
  llvm::LLVMContext& context = kernel.function->getContext();
  auto* const type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), {llvm::PointerType::get(context, 0)}, false);
  auto* const entry = llvm::Function::Create(type, GlobalValue::ExternalLinkage, entry_symbol(kernel, side),
                                             kernel.function->getParent());
  entry->addFnAttrs(llvm::AttrBuilder(context, kernel.enter->getAttributes().getFnAttrs()));
  // Inside a function with no lines of its own, the kernel would lose its lines.
  kernel.function->removeFnAttr(llvm::Attribute::AlwaysInline);
  kernel.function->addFnAttr(llvm::Attribute::NoInline);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
  builder.CreateCall(kernel.enter, {kernel.function, entry->getArg(0)});
  builder.CreateRetVoid();
}

void prepare(Pass& pass, bool serves_both_kinds) {
  instrument(pass);
  keep_apart(pass, serves_both_kinds);
  announce_global_variables(*pass.module);
  for (const Kernel& kernel : pass.kernels) add_entry(kernel, pass.side);
}

// In the order of lowering::KernelImage.
void add_image(Pass& pass, const Kernel& vector, const Kernel& cube) {
  llvm::Module& module = *pass.module;
  llvm::Function* entries[] = {module.getFunction(entry_symbol(vector, Side::vector)),
                               module.getFunction(entry_symbol(cube, Side::cube))};
  for (const int i : {0, 1}) {
    if (entries[i] == nullptr) entries[i] = entries[1 - i];
    entries[i]->setLinkage(GlobalValue::InternalLinkage);
  }
  Hooks hooks(pass);
  const isa::CoreMix mix = mix_of(vector, cube);
  const bool skips_system_workspace = vector.is_framework_workspace || vector.usage.matmul_client ||
                                      vector.usage.matmul_alone || cube.usage.matmul_alone;
  std::vector<llvm::Constant*> members = {hooks.text(vector.name), hooks.text(vector.place.file), entries[0],
                                          entries[1]};
  for (const int64_t number : std::initializer_list<int64_t>{
           vector.place.line, pass.job.soc.arch, mix.cubes, mix.vectors, mix.mixed,
           pass.job.request.no_auto_sync.empty(), pass.stores_through_pointers, vector.workspace_offset,
           skips_system_workspace, pass.job.released_ub(), pass.job.request.no_fusion.empty()}) {
    members.push_back(llvm::ConstantInt::getSigned(llvm::Type::getInt32Ty(module.getContext()), number));
  }
  llvm::Constant* const value = llvm::ConstantStruct::getAnon(members);
  const bool is_exported = vector.key == compiler::kExportedKernel;
  auto* const image = new llvm::GlobalVariable(module, value->getType(), true,
                                               is_exported ? GlobalValue::ExternalLinkage : GlobalValue::WeakAnyLinkage,
                                               value, is_exported ? vector.key : pass.job.image_symbol(vector.key));
  if (!is_exported) image->setVisibility(GlobalValue::HiddenVisibility);
}

}  // namespace

bool needs_cube_pass(const Pass& vector) {
  if (vector.job.soc.coupled) return false;
  bool imports = false, exports = false;
  for (const std::string& name : vector.users_functions) {
    const llvm::Function* const function = vector.module->getFunction(name);
    imports |= function->isDeclaration();
    exports |= !function->isDeclaration() && function->hasExternalLinkage() &&
               !llvm::is_contained(llvm::map_range(vector.kernels, std::mem_fn(&Kernel::function)), function);
  }
  const auto may_use_cube = [](const Kernel& kernel) { return !kernel.stated_mix || kernel.stated_mix->cubes != 0; };
  return (vector.depends_on_role || imports) &&
         (exports || vector.kernels.empty() || llvm::any_of(vector.kernels, may_use_cube));
}

llvm::Module& link_device_code(Pass& vector, Pass* cube) {
  prepare(vector, cube == nullptr);
  std::map<std::string, std::pair<const Kernel*, const Kernel*>> sides;
  for (const Kernel& kernel : vector.kernels) sides[kernel.key] = {&kernel, &kernel};
  if (cube != nullptr) {
    prepare(*cube, false);
    vector.stores_through_pointers |= cube->stores_through_pointers;
    for (const Kernel& kernel : cube->kernels)
      sides.try_emplace(kernel.key, &kernel, &kernel).first->second.second = &kernel;
    if (llvm::Linker::linkModules(*vector.module, std::move(cube->module)))
      throw MachineFault("cannot link the code of the two kinds of core");
  }
  for (const auto& [key, kernel] : sides) add_image(vector, *kernel.first, *kernel.second);
  return *vector.module;
}

}  // namespace ascsim::translator
