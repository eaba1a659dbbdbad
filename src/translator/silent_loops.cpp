// Each GetValue tests isa::running_path, and the call behind that test keeps values out of registers. If those are a
// loop's only calls, then a path that is direct before the loop stays so, and a copy of the loop needs no tests.
#include "translator/silent_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "ascsim/isa/core.h"
#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

constexpr const char* kRunningPath = "_ZN6ascsim3isa12running_pathE";
constexpr size_t kMostLoopBlocks = 400;

bool loads_running_path(const llvm::Instruction& instruction) {
  const auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  const auto* const address =
      load != nullptr ? llvm::dyn_cast<llvm::IntrinsicInst>(load->getPointerOperand()) : nullptr;
  return address != nullptr && address->getIntrinsicID() == llvm::Intrinsic::threadlocal_address &&
         address->getArgOperand(0)->getName() == kRunningPath;
}

// A volatile access is announced on every path.
bool keeps_direct_path(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return !instruction.isVolatile();
  if (llvm::isa<llvm::IntrinsicInst>(call) || call->doesNotAccessMemory() ||
      call->hasFnAttr(llvm::Attribute::NoCallback))
    return true;
  return only_reports(call->getCalledOperand()->getName());
}

bool deserves_silent_copy(const llvm::Loop& loop) {
  const auto tests = [](const llvm::BasicBlock* block) { return llvm::any_of(*block, loads_running_path); };
  const auto keeps = [](const llvm::BasicBlock* block) { return llvm::all_of(*block, keeps_direct_path); };
  // The path may become direct at any time, so it is the innermost loop with tests that chooses.
  const auto has_tests = [&](const llvm::Loop* one) { return llvm::any_of(one->blocks(), tests); };
  return llvm::none_of(loop.getSubLoops(), has_tests) && loop.getNumBlocks() <= kMostLoopBlocks &&
         loop.isSafeToClone() && has_tests(&loop) && llvm::all_of(loop.blocks(), keeps);
}

void add_silent_copy(llvm::Loop& loop, llvm::LoopInfo& loops, llvm::DominatorTree& dominators) {
  llvm::simplifyLoop(&loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  llvm::BasicBlock* const choice = loop.getLoopPreheader();
  if (choice == nullptr) return;
  llvm::formLCSSARecursively(loop, dominators, &loops, nullptr);
  llvm::BasicBlock* const entry = llvm::SplitBlock(choice, choice->getTerminator(), &dominators, &loops);
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks, exits;
  llvm::cloneLoopWithPreheader(entry, choice, &loop, copies, ".silent", &loops, &dominators, blocks);
  llvm::remapInstructionsInBlocks(blocks, copies);
  const auto copy_of = [&](llvm::Value* value) -> llvm::Value* {
    return copies.count(value) != 0 ? &*copies[value] : value;
  };

  loop.getUniqueExitBlocks(exits);
  for (llvm::BasicBlock* exit : exits) {
    for (llvm::PHINode& phi : exit->phis()) {
      for (unsigned i = 0, count = phi.getNumIncomingValues(); i < count; ++i) {
        if (loop.contains(phi.getIncomingBlock(i)))
          phi.addIncoming(copy_of(phi.getIncomingValue(i)),
                          llvm::cast<llvm::BasicBlock>(copy_of(phi.getIncomingBlock(i))));
      }
    }
  }

  llvm::IRBuilder<> builder(choice->getTerminator());
  llvm::Constant* const direct = builder.getInt8(static_cast<uint8_t>(isa::Path::direct));
  llvm::Value* const path = builder.CreateLoad(
      direct->getType(), builder.CreateThreadLocalAddress(choice->getModule()->getNamedGlobal(kRunningPath)));
  builder.CreateCondBr(builder.CreateICmpEQ(path, direct), llvm::cast<llvm::BasicBlock>(copy_of(entry)), entry);
  choice->back().eraseFromParent();
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& instruction : *block) {
      if (loads_running_path(instruction) && instruction.getType() == direct->getType())
        instruction.replaceAllUsesWith(direct);
    }
  }
  dominators.recalculate(*choice->getParent());
}

struct SilentLoops : llvm::PassInfoMixin<SilentLoops> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
    llvm::SmallVector<llvm::Loop*, 4> chosen = loops.getLoopsInPreorder();
    llvm::erase_if(chosen, [](const llvm::Loop* loop) { return !deserves_silent_copy(*loop); });
    if (chosen.empty()) return llvm::PreservedAnalyses::all();
    for (llvm::Loop* loop : chosen)
      add_silent_copy(*loop, loops, analyses.getResult<llvm::DominatorTreeAnalysis>(function));
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    llvm::FunctionPassManager tidying;
    tidying.addPass(llvm::InstCombinePass());
    tidying.addPass(llvm::SimplifyCFGPass());
    tidying.run(function, analyses);
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void add_silent_loops(llvm::PassBuilder& builder) {
  builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& passes, llvm::OptimizationLevel level) {
    if (level != llvm::OptimizationLevel::O0) passes.addPass(SilentLoops());
  });
}

}  // namespace ascsim::translator
