// A function keeps its count in a register, and adds it to isa::CoreState::scalar_instructions where it returns and
// where a loop ends. A loop so pays one addition for each of its blocks.
#include "translator/counts.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace ascsim::translator {
namespace {

constexpr const char* kCountedScopes = "ascsim.counted";
constexpr const char* kRunningCore = "_ZN6ascsim3isa12running_coreE";

constexpr const char* kAnnouncementNumber = "_ZN6ascsim3isa19announcement_numberEv";

// The numbers start from the module's name, so that those of two sources differ.
void number_announcements(llvm::Module& module) {
  llvm::Function* const function = module.getFunction(kAnnouncementNumber);
  if (function == nullptr) return;
  auto number = static_cast<uint32_t>(llvm::xxHash64(module.getSourceFileName()) << 16);
  for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
    auto* const call = llvm::cast<llvm::CallBase>(user);
    llvm::replaceAndRecursivelySimplify(call, llvm::ConstantInt::get(call->getType(), ++number));
    call->eraseFromParent();
  }
}

// The chip has a quicker instruction for an atomic whose result is not used.
void choose_atomics(llvm::Module& module) {
  constexpr llvm::StringRef kRead = "_ZN6ascsim3isa17update_atomically",
                            kUnread = "_ZN6ascsim3isa24update_atomically_unread";
  const auto atomic =
      llvm::find_if(module, [&](const llvm::Function& one) { return one.getName().starts_with(kRead); });
  if (atomic == module.end()) return;
  const llvm::FunctionCallee unread = module.getOrInsertFunction(
      (kUnread + atomic->getName().substr(kRead.size())).str(), atomic->getFunctionType(), atomic->getAttributes());
  for (llvm::User* call : llvm::make_early_inc_range(atomic->users())) {
    if (call->use_empty()) llvm::cast<llvm::CallBase>(call)->setCalledFunction(unread);
  }
}

struct Counting : llvm::PassInfoMixin<Counting> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    number_announcements(module);
    choose_atomics(module);
    llvm::NamedMDNode* const scopes = module.getNamedMetadata(kCountedScopes);
    if (scopes == nullptr) return llvm::PreservedAnalyses::none();
    counted.insert(scopes->op_begin(), scopes->op_end());
    module.eraseNamedMetadata(scopes);
    for (llvm::Function& function : module) count(function);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  bool counts(const llvm::Instruction& instruction) const {
    if (llvm::isa<llvm::PHINode, llvm::CastInst, llvm::AllocaInst, llvm::CallBase>(instruction) ||
        !instruction.getDebugLoc())
      return false;
    return counted.contains(instruction.getDebugLoc()->getScope()->getSubprogram());
  }

  void count(llvm::Function& function) const {
    std::vector<std::pair<llvm::BasicBlock*, uint64_t>> work;
    for (llvm::BasicBlock& block : function) {
      if (const uint64_t own = llvm::count_if(block, [&](const llvm::Instruction& one) { return counts(one); }))
        work.emplace_back(&block, own);
    }
    if (work.empty()) return;
    llvm::IRBuilder<> builder(&*function.getEntryBlock().begin());
    llvm::Type* const word = builder.getInt64Ty();
    llvm::AllocaInst* const total = builder.CreateAlloca(word);
    builder.CreateStore(builder.getInt64(0), total);
    for (const auto& [block, own] : work) {
      builder.SetInsertPoint(block->getTerminator());
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, total), builder.getInt64(own)), total);
    }

    llvm::DominatorTree dominators(function);
    llvm::SmallVector<llvm::BasicBlock*> ends;
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) loop->getExitBlocks(ends);
    llvm::SetVector<llvm::Instruction*> places;
    for (llvm::BasicBlock* block : ends) places.insert(&*block->getFirstInsertionPt());
    for (llvm::BasicBlock& block : function) {
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) places.insert(block.getTerminator());
    }
    auto* const running =
        llvm::cast<llvm::GlobalVariable>(function.getParent()->getOrInsertGlobal(kRunningCore, builder.getPtrTy()));
    running->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
    for (llvm::Instruction* place : places) {
      builder.SetInsertPoint(place);
      llvm::Value* const core = builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(running));
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, core), builder.CreateLoad(word, total)), core);
      builder.CreateStore(builder.getInt64(0), total);
    }
    llvm::PromoteMemToReg({total}, dominators);
  }

  std::set<const llvm::MDNode*> counted;
};

}  // namespace

void count_instructions_of(llvm::Function& function) {
  if (function.getSubprogram() != nullptr)
    function.getParent()->getOrInsertNamedMetadata(kCountedScopes)->addOperand(function.getSubprogram());
}

void count_after_optimisation(llvm::PassBuilder& builder) {
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) { passes.addPass(Counting()); });
}

}  // namespace ascsim::translator
