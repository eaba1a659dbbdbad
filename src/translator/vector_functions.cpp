// Functions on registers, and SIMT threads.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;

constexpr const char* kMeeting = "_ZN6ascsim3isa9meet_warpEmPKcNS0_4SiteE";

// The passes that each loop of a function has completed.
class LoopCounters {
 public:
  explicit LoopCounters(llvm::Function& function) : dominators_(function), loops_(dominators_) {}

  const llvm::Loop* loop_around(const Instruction& instruction) const {
    return loops_.getLoopFor(instruction.getParent());
  }

  llvm::Value* of(const llvm::Loop& loop) {
    llvm::PHINode*& counter = counters_[&loop];
    if (counter != nullptr) return counter;
    llvm::BasicBlock* const header = loop.getHeader();
    llvm::IRBuilder<> builder(header, header->begin());
    counter = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.SetInsertPoint(header->getFirstInsertionPt());
    llvm::Value* const next = builder.CreateAdd(counter, builder.getInt32(1));
    for (llvm::BasicBlock* from : llvm::predecessors(header))
      counter->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
    return counter;
  }

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::map<const llvm::Loop*, llvm::PHINode*> counters_;
};

std::vector<llvm::CallBase*> calls_of(llvm::Function* function) {
  std::vector<llvm::CallBase*> calls;
  if (function == nullptr) return calls;
  for (llvm::User* user : function->users()) {
    if (auto* call = dyn_cast<llvm::CallBase>(user); call != nullptr && call->getCalledFunction() == function)
      calls.push_back(call);
  }
  return calls;
}

// The C interface's address registers count the passes of the loops around them, the innermost first.
void supply_loop_indices(llvm::Module& module) {
  for (llvm::CallBase* call : calls_of(module.getFunction("ascsim_loop_index"))) {
    LoopCounters counters(*call->getFunction());
    const llvm::Loop* loop = counters.loop_around(*call);
    for (uint64_t out = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
         out != 0 && loop != nullptr; --out)
      loop = loop->getParentLoop();
    call->replaceAllUsesWith(loop != nullptr ? counters.of(*loop) : llvm::ConstantInt::get(call->getType(), 0));
    call->eraseFromParent();
  }
}

}  // namespace

// Before each call that leads to a warp's collective or to a volatile access, sets isa::ThreadPlace. clang has laid the
// blocks out in the order of the source, so an instruction's number says what comes before it.
void mark_places(Pass& pass, Hooks& hooks) {
  llvm::Function* const access = pass.module->getFunction("ascsim_access");
  llvm::SetVector<llvm::Function*> meeting;
  meeting.insert(pass.module->getFunction(kMeeting));
  if (llvm::any_of(pass.vector_functions, [](const auto& function) { return function.second != 0; }))
    meeting.insert(access);
  std::map<llvm::Function*, std::vector<llvm::CallBase*>> marked;
  for (size_t i = 0; i < meeting.size(); ++i) {
    for (llvm::CallBase* call : calls_of(meeting[i])) {
      if (meeting[i] == access && !is_volatile_access(*call)) continue;
      meeting.insert(call->getFunction());
      if (hooks.is_users(*call->getFunction())) marked[call->getFunction()].push_back(call);
    }
  }
  for (const auto& [function, calls] : marked) {
    std::map<const Instruction*, uint64_t> numbers;
    for (const Instruction& instruction : llvm::instructions(*function)) numbers.emplace(&instruction, numbers.size());
    LoopCounters counters(*function);
    llvm::Value* const base =
        hooks.call(*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), "ascsim_place_depth", {});
    for (llvm::CallBase* call : calls) {
      std::vector<llvm::Value*> steps = {hooks.number(numbers[call])};
      for (const llvm::Loop* loop = counters.loop_around(*call); loop != nullptr; loop = loop->getParentLoop())
        steps.insert(steps.begin(), {hooks.number(numbers[loop->getHeader()->getTerminator()]), counters.of(*loop)});
      for (const auto& [index, step] : llvm::enumerate(steps))
        hooks.call(*call, "ascsim_mark_place", {base, hooks.number(index), step});
    }
  }
}

void mark_vector_functions(Pass& pass, Hooks& hooks) {
  for (const auto& [name, thread_limit] : pass.vector_functions) {
    llvm::Function& function = *pass.module->getFunction(name);
    Instruction& start = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    llvm::Value* const line =
        hooks.number(function.getSubprogram() != nullptr ? function.getSubprogram()->getLine() : 0);
    if (thread_limit != 0) {
      hooks.call(start, "ascsim_limit_threads", {hooks.number(thread_limit), hooks.file_of(start), line});
      continue;
    }
    hooks.call(start, "ascsim_begin_registers", {hooks.file_of(start), line});
    for (llvm::BasicBlock& block : function) {
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
        hooks.call(*block.getTerminator(), "ascsim_end_registers", {});
    }
  }
  if (llvm::Function* const clock = pass.module->getFunction("clock"); clock != nullptr && clock->isDeclaration())
    clock->setName("ascsim_clock");
  supply_loop_indices(*pass.module);
}

}  // namespace ascsim::translator
