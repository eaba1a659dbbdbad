// The kernel's variables, and its loads and stores.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "ascsim/isa/compiled.h"
#include "translator/hooks.h"
#include "translator/keywords.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;

using isa::PointerUse;

void place(llvm::GlobalVariable& variable, Hooks& hooks) {
  const auto [space_text, line_text] = variable.getSection().substr(kCoreSection.size()).split('.');
  const uint64_t space = std::stoul(space_text.str()), line = std::stoul(line_text.str());
  const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  variable.setSection("");
  variable.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);  // Its address is its key.
  llvm::convertUsersOfConstantsToInstructions({&variable});

  std::map<llvm::Function*, std::vector<llvm::Use*>> uses;
  for (llvm::Use& use : variable.uses()) {
    if (auto* user = dyn_cast<Instruction>(use.getUser())) uses[user->getFunction()].push_back(&use);
  }
  for (const auto& [function, in_function] : uses) {
    Instruction& start = *function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    llvm::Value* const file = hooks.file_of(start);
    llvm::Value* const own =
        space == 0   ? hooks.call(start, "ascsim_block_variable", {&variable, hooks.number(bytes)})
        : bytes == 0 ? hooks.call(start, "ascsim_dynamic_array", {file, hooks.number(line)})
                     : hooks.call(start, "ascsim_local_array",
                                  {&variable, hooks.number(bytes), hooks.number(space), file, hooks.number(line)});
    for (llvm::Use* use : in_function)
      use->set(llvm::CastInst::CreatePointerBitCastOrAddrSpaceCast(own, variable.getType(), "", &start));
  }
}

class Announcer {
 public:
  Announcer(Pass& pass, Hooks& hooks) : pass_(pass), hooks_(hooks) {}

  void visit(Instruction& instruction) {
    const llvm::DataLayout& layout = instruction.getDataLayout();
    const auto size_of = [&](llvm::Type* type) { return hooks_.number(layout.getTypeStoreSize(type)); };
    if (auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
      announce(load->getOperandUse(0), size_of(load->getType()),
               load->isVolatile() ? PointerUse::volatile_load : PointerUse::load);
    } else if (auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
      announce(store->getOperandUse(1), size_of(store->getValueOperand()->getType()),
               store->isVolatile() ? PointerUse::volatile_store : PointerUse::store);
    } else if (auto* bulk = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      if (llvm::isa<llvm::MemTransferInst>(bulk))
        announce(bulk->getArgOperandUse(1), bulk->getLength(), PointerUse::load);
      announce(bulk->getArgOperandUse(0), bulk->getLength(), PointerUse::store);
    }
  }

 private:
  void announce(llvm::Use& pointer, llvm::Value* bytes, PointerUse use) {
    auto& access = *llvm::cast<Instruction>(pointer.getUser());
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    if (space == 0 && (!pass_.hides_spaces || !hooks_.is_users(*access.getFunction()))) return;
    const llvm::Value* const object = llvm::getUnderlyingObject(pointer.get());
    const auto* const parameter = dyn_cast<llvm::Argument>(object);
    if (llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(object) ||
        (space == 0 && parameter != nullptr && (parameter->getName() == "this" || parameter->hasByValAttr())))
      return;
    pass_.stores_through_pointers |= isa::stores(use) && space <= 1;
    // An API may read an argument where it lies. The user's line is then found from the stack.
    llvm::Value* const file = hooks_.is_users(*access.getFunction())
                                  ? hooks_.file_of(access)
                                  : llvm::ConstantPointerNull::get(llvm::PointerType::get(access.getContext(), 0));
    llvm::Value* const address = hooks_.call(access, "ascsim_access",
                                             {pointer.get(), bytes, hooks_.number(space),
                                              hooks_.number(static_cast<uint64_t>(use)), file, hooks_.line_of(access)});
    pointer.set(llvm::IRBuilder<>(&access).CreatePointerBitCastOrAddrSpaceCast(address, pointer->getType()));
  }

  Pass& pass_;
  Hooks& hooks_;
};

}  // namespace

void place_variables(Pass& pass, Hooks& hooks) {
  // Each call goes before the earlier ones, and dynamic memory must come after all that is static.
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : llvm::reverse(pass.module->globals())) {
    if (variable.getSection().starts_with(kCoreSection)) variables.push_back(&variable);
  }
  std::ranges::stable_partition(variables,
                                [](const llvm::GlobalVariable* variable) { return variable->isDeclaration(); });
  for (llvm::GlobalVariable* variable : variables) place(*variable, hooks);
}

void announce_accesses(Pass& pass, Hooks& hooks) {
  Announcer announcer(pass, hooks);
  for (llvm::Function& function : *pass.module) {
    for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      announcer.visit(instruction);
  }
}

}  // namespace ascsim::translator
