// Finding an access's window takes a chain of loads, which costs more than the rest of a scalar loop. Only a call can
// close a window, so a loop that seldom calls anything keeps its windows in registers.
#include "translator/kept_windows.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "ascsim/isa/window.h"
#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

constexpr const char* kKeptWindow = "_ZN6ascsim3isa11kept_windowEv";
constexpr const char* kTensorTest = "_ZN6ascsim3isa19is_in_tensor_window";
constexpr size_t kMostCalls = 48;  // In a loop. Each empties every window.

bool may_close_windows(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call) && !call->onlyReadsMemory() &&
         !call->hasFnAttr(llvm::Attribute::NoCallback) && callee_of(instruction) != kKeptWindow;
}

// A window that is asked for in that loop must be emptied before each of these. None if it is not worth keeping.
std::vector<llvm::Instruction*> places_to_empty(const llvm::Loop* loop) {
  if (loop == nullptr || loop->getLoopPredecessor() == nullptr) return {};
  std::vector<llvm::Instruction*> places = {loop->getLoopPredecessor()->getTerminator()};
  if (llvm::isa<llvm::CallBase>(places[0])) return {};
  for (llvm::BasicBlock* block : loop->blocks()) {
    for (llvm::Instruction& call : llvm::make_filter_range(*block, may_close_windows)) {
      if (call.isTerminator() || !only_reports(callee_of(call)) || places.size() == kMostCalls) return {};
      places.push_back(call.getNextNode());
    }
  }
  return places;
}

struct KeptWindows : llvm::PassInfoMixin<KeptWindows> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    std::vector<llvm::Instruction*> requests;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (callee_of(instruction) == kKeptWindow) requests.push_back(&instruction);
    }
    if (requests.empty()) return llvm::PreservedAnalyses::all();
    const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
    std::vector<std::pair<llvm::CallBase*, bool>> tests;
    for (llvm::Instruction* request : requests) {
      llvm::IRBuilder<> builder(&*function.getEntryBlock().begin());
      llvm::Type* const type = llvm::ArrayType::get(builder.getInt64Ty(), sizeof(isa::KeptWindow) / sizeof(uint64_t));
      llvm::AllocaInst* const window = builder.CreateAlloca(type);
      builder.CreateMemSet(window, builder.getInt8(0), sizeof(isa::KeptWindow), window->getAlign());
      static_assert(offsetof(isa::KeptWindow, length) == 0);
      const std::vector<llvm::Instruction*> places = places_to_empty(loops.getLoopFor(request->getParent()));
      for (llvm::Instruction* place : places) llvm::IRBuilder<>(place).CreateStore(builder.getInt64(0), window);
      if (places.empty()) llvm::IRBuilder<>(request).CreateStore(builder.getInt64(0), window);
      for (llvm::User* user : request->users()) {
        auto* const test = llvm::dyn_cast<llvm::CallBase>(user);
        if (test != nullptr && callee_of(*test).starts_with(kTensorTest)) tests.emplace_back(test, !places.empty());
      }
      request->replaceAllUsesWith(window);
      request->eraseFromParent();
    }
    for (const auto& [test, is_kept] : tests) {
      if (llvm::InlineFunctionInfo unused; is_kept && llvm::InlineFunction(*test, unused).isSuccess()) continue;
      test->replaceAllUsesWith(llvm::Constant::getNullValue(test->getType()));
      test->eraseFromParent();
    }
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    llvm::FunctionPassManager tidying;
    tidying.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
    tidying.addPass(llvm::InstCombinePass());
    tidying.addPass(llvm::JumpThreadingPass());
    tidying.addPass(llvm::SimplifyCFGPass());
    tidying.run(function, analyses);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)
};

}  // namespace

void keep_windows(llvm::PassBuilder& builder) {
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel /*level*/) { passes.addPass(KeptWindows()); });
}

}  // namespace ascsim::translator
