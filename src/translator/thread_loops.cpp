// A call for each SIMT thread, or a fiber, costs more than most threads do. So each SIMT function gets two copies that
// loop over the threads themselves. The one for when nothing listens announces nothing.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "ascsim/isa/thread_frames.h"
#include "translator/counts.h"
#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

using llvm::BasicBlock;
using llvm::CallBase;
using llvm::Function;
using llvm::Instruction;

bool is_block_barrier(const Instruction& instruction) {
  const llvm::StringRef name = callee_of(instruction);
  return name.starts_with("_ZN6ascsim10intrinsics15asc_syncthreadsE") ||
         name.starts_with("_ZN6ascsim10intrinsics13__syncthreadsE") ||
         name.starts_with("_ZN7AscendC4Simt13ThreadBarrierE");
}

// Whether the instruction may let another thread run. Only what is defined here, or is mathematics, is known not to.
bool may_pause(const Instruction& instruction, const Hooks& hooks, std::set<const Function*>& seen) {
  const auto* const call = llvm::dyn_cast<CallBase>(&instruction);
  if (call == nullptr) return false;
  const Function* const callee = call->getCalledFunction();
  if (callee == nullptr || is_volatile_access(instruction)) return true;
  if (callee->getName().starts_with("ascsim_") || !seen.insert(callee).second) return false;
  if (callee->isDeclaration()) return hooks.is_users(*callee) || callee->getName().starts_with("_ZN6ascsim3isa");
  return llvm::any_of(llvm::instructions(*callee), [&](const Instruction& one) { return may_pause(one, hooks, seen); });
}

void drop_announcements(Function& function) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const llvm::StringRef hook = callee_of(instruction);
    if (hook == "ascsim_access" && !is_volatile_access(instruction))
      llvm::cast<CallBase>(instruction).setCalledFunction(function.getParent()->getFunction("ascsim_silent_access"));
    if (hook == "ascsim_check_wrap") instruction.eraseFromParent();
  }
}

// A function whose returns all lead to `latch`, with an empty `head` between the block's work and the thread's.
struct Loop {
  explicit Loop(Function& function) : entry(function.getEntryBlock()) {
    BasicBlock::iterator first = entry.getFirstNonPHIOrDbgOrAlloca();
    while (llvm::isa<llvm::CastInst>(*first) ||
           (callee_of(*first).starts_with("ascsim_") && callee_of(*first).ends_with("_array")))
      ++first;
    head = entry.splitBasicBlock(first);
    body = head->splitBasicBlock(head->begin());
    latch = BasicBlock::Create(function.getContext(), "", &function);
    for (BasicBlock& block : function) {
      if (!llvm::isa_and_present<llvm::ReturnInst>(block.getTerminator())) continue;
      block.getTerminator()->eraseFromParent();
      ends.push_back(llvm::BranchInst::Create(latch, &block));
    }
    llvm::ReturnInst::Create(function.getContext(), latch);
  }

  void repeat_if(llvm::Value* more) const {
    BasicBlock* const exit = latch->splitBasicBlock(latch->getTerminator());
    latch->getTerminator()->eraseFromParent();
    llvm::BranchInst::Create(head, exit, more, latch);
  }

  BasicBlock& entry;
  BasicBlock *head, *body, *latch;
  std::vector<Instruction*> ends;
};

llvm::Value* count_ranks(const Loop& loop, Hooks& hooks) {
  llvm::IRBuilder<> builder(&loop.head->front());
  llvm::PHINode* const rank = builder.CreatePHI(builder.getInt32Ty(), 2);
  rank->addIncoming(hooks.call(*loop.entry.getTerminator(), "ascsim_thread_rank", {}), &loop.entry);
  builder.SetInsertPoint(loop.latch->getTerminator());
  rank->addIncoming(builder.CreateAdd(rank, builder.getInt32(1)), loop.latch);
  return rank;
}

// Gives the function's own accesses what every one of them would otherwise read from the core's state.
void hand_over_windows(const Loop& loop, Hooks& hooks, bool ranks_are_in_order) {
  llvm::Value* const windows = hooks.call(*loop.entry.getTerminator(), "ascsim_thread_windows", {});
  llvm::Value* const thread =
      ranks_are_in_order ? count_ranks(loop, hooks) : hooks.call(*loop.head->getTerminator(), "ascsim_thread_rank", {});
  for (Instruction& access : llvm::make_early_inc_range(llvm::instructions(*loop.entry.getParent()))) {
    if (callee_of(access) != "ascsim_access" || is_volatile_access(access)) continue;
    const auto given = llvm::cast<CallBase>(access).args();
    std::vector<llvm::Value*> arguments(given.begin(), given.end());
    arguments.insert(arguments.end(), {windows, thread});
    access.replaceAllUsesWith(hooks.call(access, "ascsim_thread_access", arguments));
    access.eraseFromParent();
  }
}

// Each thread runs from one barrier to the next in its turn. It has a frame with the number of that barrier, its
// variables, and the values that it computed before a barrier and uses after it.
void take_turns(const Loop& loop, Function& function, Hooks& hooks, const std::vector<Instruction*>& barriers) {
  llvm::Value* const file = hooks.file_of(*barriers.front());
  llvm::IRBuilder<> builder(loop.head->getTerminator());
  llvm::PHINode* const frame = builder.CreatePHI(builder.getPtrTy(), 2);
  llvm::SwitchInst* const resume = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), frame), loop.latch);
  loop.head->back().eraseFromParent();
  resume->addCase(builder.getInt32(0), loop.body);
  for (Instruction* end : loop.ends) llvm::IRBuilder<>(end).CreateStore(builder.getInt32(isa::kThreadEnded), frame);
  for (Instruction* barrier : barriers) {
    BasicBlock* const before = barrier->getParent();
    llvm::ConstantInt* const number = builder.getInt32(
        (barrier->getDebugLoc() ? barrier->getDebugLoc().getLine() : 0) * isa::kMostBarriers + resume->getNumCases());
    resume->addCase(number, before->splitBasicBlock(barrier->getNextNode()));
    before->getTerminator()->setSuccessor(0, loop.latch);
    llvm::IRBuilder<>(barrier).CreateStore(number, frame);
    barrier->eraseFromParent();
  }

  const llvm::DominatorTree dominators(function);
  std::vector<Instruction*> kept;
  for (Instruction& value : llvm::instructions(function)) {
    if (llvm::any_of(value.uses(), [&](const llvm::Use& use) { return !dominators.dominates(&value, use); }))
      kept.push_back(&value);
  }
  for (Instruction* value : kept) llvm::DemoteRegToStack(*value);
  uint64_t bytes = sizeof(uint32_t), alignment = bytes;
  builder.SetInsertPoint(resume);
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (instruction.isLifetimeStartOrEnd()) {
      instruction.eraseFromParent();
    } else if (auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      bytes = llvm::alignTo(bytes, variable->getAlign());
      alignment = std::max(alignment, variable->getAlign().value());
      variable->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame, bytes));
      bytes += *variable->getAllocationSize(function.getDataLayout());
      variable->eraseFromParent();
    }
  }
  llvm::Value* const size = hooks.number(llvm::alignTo(bytes, alignment));
  llvm::Value* const first = hooks.call(*loop.entry.getTerminator(), "ascsim_first_turn", {size});
  llvm::Value* const next = hooks.call(*loop.latch->getTerminator(), "ascsim_next_turn", {first, frame, size, file});
  loop.repeat_if(llvm::IRBuilder<>(loop.latch->getTerminator()).CreateIsNotNull(next));
  frame->addIncoming(first, &loop.entry);
  frame->addIncoming(next, loop.latch);
}

// Any store may change the core's state for all that the optimiser knows. So what is constant in a row of threads is
// read before the loop, and threadIdx.x is the loop's counter.
void walk_row(const Loop& loop, Function& function, Hooks& hooks) {
  Instruction& before = *loop.entry.getTerminator();
  llvm::IRBuilder<> builder(loop.head->getTerminator());
  llvm::PHINode* const x = builder.CreatePHI(builder.getInt32Ty(), 2);
  for (Instruction& read : llvm::make_early_inc_range(llvm::instructions(function))) {
    const llvm::StringRef name = callee_of(read);
    if (!name.starts_with("_ZN6ascsim10intrinsics12BuiltInShape")) continue;
    if (name.contains("6threadE") && name.ends_with("5get_xEv")) {
      read.replaceAllUsesWith(x);
      read.eraseFromParent();
    } else {
      read.moveBefore(&before);
    }
  }
  hooks.call(*loop.head->getTerminator(), "ascsim_row_reached", {hooks.call(before, "ascsim_core", {}), x});
  x->addIncoming(hooks.call(before, "ascsim_row_start", {}), &loop.entry);
  builder.SetInsertPoint(loop.latch->getTerminator());
  llvm::Value* const next = builder.CreateNUWAdd(x, builder.getInt32(1));
  loop.repeat_if(builder.CreateICmpULT(next, hooks.call(before, "ascsim_row_end", {})));
  x->addIncoming(next, loop.latch);
}

Instruction& limit_in(Function& function) {
  return *llvm::find_if(llvm::instructions(function),
                        [](const Instruction& one) { return callee_of(one) == "ascsim_limit_threads"; });
}

Function& looping_copy(Function& function, Hooks& hooks, bool silent) {
  llvm::ValueToValueMapTy copies;
  Function& copy = *llvm::CloneFunction(&function, copies);
  limit_in(copy).eraseFromParent();
  copy.setLinkage(llvm::GlobalValue::InternalLinkage);
  copy.setComdat(nullptr);
  copy.removeFnAttr(llvm::Attribute::AlwaysInline);
  copy.addFnAttr(llvm::Attribute::NoInline);
  std::vector<Instruction*> barriers;
  std::set<const Function*> seen;
  bool pauses = false;
  for (Instruction& instruction : llvm::instructions(copy)) {
    if (is_block_barrier(instruction)) barriers.push_back(&instruction);
    const auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    pauses |= (variable != nullptr && (!variable->isStaticAlloca() || variable->getAlign() > isa::kFrameAlignment)) ||
              (!is_block_barrier(instruction) && may_pause(instruction, hooks, seen));
  }
  pauses |= barriers.size() >= isa::kMostBarriers;
  silent ? drop_announcements(copy) : count_instructions_of(copy);
  const Loop loop(copy);
  if (barriers.empty() && !pauses) {
    walk_row(loop, copy, hooks);
  } else if (pauses) {
    loop.repeat_if(hooks.call(*loop.latch->getTerminator(), "ascsim_next_in_row", {}));
  } else {
    take_turns(loop, copy, hooks, barriers);
  }
  if (!silent) hand_over_windows(loop, hooks, barriers.empty() && !pauses);
  return copy;
}

// What is left of the function tests the number of threads, and chooses a copy.
void add_loops(Function& function, Hooks& hooks) {
  Function* const copies[] = {&looping_copy(function, hooks, false), &looping_copy(function, hooks, true)};
  Instruction& limit = limit_in(function);
  BasicBlock* const start = limit.getParent();
  start->splitBasicBlock(limit.getNextNode());
  llvm::Value* const silent = hooks.call(*start->getTerminator(), "ascsim_is_silent", {});
  start->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(start);
  builder.SetCurrentDebugLocation(limit.getDebugLoc());
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  builder.CreateCall(function.getFunctionType(), builder.CreateSelect(silent, copies[1], copies[0]), arguments)
      ->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  builder.CreateRetVoid();
  llvm::removeUnreachableBlocks(function);
}

}  // namespace

void loop_over_threads(Pass& pass, Hooks& hooks) {
  for (const auto& [name, thread_limit] : pass.vector_functions) {
    Function& function = *pass.module->getFunction(name);
    const auto is_users_call = [&](const llvm::User* user) {
      return llvm::isa<CallBase>(user) && hooks.is_users(*llvm::cast<CallBase>(user)->getFunction());
    };
    // A thread may change a structure that it was given, or call the function as a part of itself.
    if (thread_limit != 0 && function.getReturnType()->isVoidTy() && !function.hasOptNone() &&
        llvm::none_of(function.args(), std::mem_fn(&llvm::Argument::hasByValAttr)) &&
        llvm::none_of(function.users(), is_users_call))
      add_loops(function, hooks);
  }
}

}  // namespace ascsim::translator
