#include "translator/loading.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

#include <llvm/Support/Path.h>
#include "translator/keywords.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;

constexpr unsigned kGlobalSpace = 1;

void call_when_loaded(llvm::Module& module, llvm::StringRef name, llvm::Constant* first, llvm::Constant* second) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* const caller = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                              llvm::GlobalValue::InternalLinkage, "ascsim.loaded", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", caller));
  builder.CreateCall(module.getOrInsertFunction(name, builder.getVoidTy(), builder.getPtrTy(), second->getType()),
                     {builder.CreatePointerBitCastOrAddrSpaceCast(first, builder.getPtrTy()), second});
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, caller, 0);
}

bool is_reached_as_global_memory(const llvm::Value& pointer) {
  if (pointer.getType()->getPointerAddressSpace() == kGlobalSpace) return !pointer.use_empty();
  return llvm::any_of(pointer.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user) && is_reached_as_global_memory(*user);
  });
}

// The only store to the variable that the pointer was read from, unless that holds a parameter.
const llvm::StoreInst* origin_of(const llvm::Value& pointer) {
  const auto* const load = dyn_cast<llvm::LoadInst>(llvm::getUnderlyingObject(&pointer));
  if (load == nullptr || !llvm::isa<llvm::AllocaInst>(load->getPointerOperand())) return nullptr;
  const llvm::StoreInst* origin = nullptr;
  for (const llvm::User* user : load->getPointerOperand()->users()) {
    const auto* const store = dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && std::exchange(origin, store) != nullptr) return nullptr;
  }
  return origin != nullptr && origin->getDebugLoc() ? origin : nullptr;
}

}  // namespace

void announce_global_variables(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || variable.getSection().starts_with(kCoreSection) ||
        !is_reached_as_global_memory(variable))
      continue;
    variable.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);  // Or the linker may lay one string over another.
    // As an allocation is, so that whole blocks and lines hold no other.
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(64)));
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    call_when_loaded(module, "ascsim_add_global_variable", &variable,
                     llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), bytes));
  }
}

void announce_pointer_origins(llvm::Module& module) {
  if (module.debug_compile_units().empty()) return;
  const llvm::StringRef source = (*module.debug_compile_units_begin())->getFilename();
  std::set<std::pair<uint32_t, uint32_t>> origins;
  for (const llvm::Function& function : module) {
    const llvm::DISubprogram* const scope = function.getSubprogram();
    if (scope == nullptr || llvm::sys::path::filename(scope->getFilename()) != llvm::sys::path::filename(source))
      continue;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::Value* const pointer = llvm::getLoadStorePointerOperand(&instruction);
      const llvm::StoreInst* const origin =
          pointer != nullptr && instruction.getDebugLoc() ? origin_of(*pointer) : nullptr;
      if (origin == nullptr) continue;
      const uint32_t line = instruction.getDebugLoc().getLine(), first = origin->getDebugLoc().getLine();
      if (line != 0 && line != first) origins.emplace(line, first);
    }
  }
  if (origins.empty()) return;
  std::vector<uint32_t> numbers;
  for (const auto& [line, first] : origins) numbers.insert(numbers.end(), {line, first});
  numbers.resize(numbers.size() + 2);
  llvm::Constant* const table = llvm::ConstantDataArray::get(module.getContext(), numbers);
  call_when_loaded(module, "ascsim_add_pointer_origins",
                   llvm::IRBuilder<>(module.getContext()).CreateGlobalString(source, "", 0, &module),
                   new llvm::GlobalVariable(module, table->getType(), true, llvm::GlobalValue::PrivateLinkage, table));
}

}  // namespace ascsim::translator
