// What the place of a call says about it.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;

llvm::StringRef source_name(const llvm::Function* function) {
  return function != nullptr && function->getSubprogram() != nullptr ? function->getSubprogram()->getName() : "";
}

// Whether a function makes a call of some kind, itself or through the user's functions.
class Makes {
 public:
  Makes(const Hooks& hooks, std::initializer_list<const char*> prefixes) : hooks_(hooks), prefixes_(prefixes) {}

  bool operator()(const Instruction& instruction) {
    const auto* const call = dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* const callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr) return false;
    if (!hooks_.is_users(*callee))
      return llvm::any_of(prefixes_, [&](const char* prefix) { return source_name(callee).starts_with(prefix); });
    if (const auto [known, is_new] = known_.try_emplace(callee, false); !is_new) return known->second;
    return known_[callee] = llvm::any_of(llvm::instructions(*callee), std::ref(*this));
  }

 private:
  const Hooks& hooks_;
  std::vector<const char*> prefixes_;
  std::map<const llvm::Function*, bool> known_;
};

// The reads of the chip's memories that decide when the loop ends.
std::vector<Instruction*> deciding_reads(const llvm::Loop& loop, Makes& reads) {
  std::vector<Instruction*> found;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  llvm::SetVector<Instruction*> deciding;
  for (llvm::BasicBlock* block : exiting) deciding.insert(block->getTerminator());
  for (size_t i = 0; i < deciding.size(); ++i) {
    Instruction& instruction = *deciding[i];
    auto* const load = dyn_cast<llvm::LoadInst>(&instruction);
    if (reads(instruction) || (load != nullptr && load->getPointerAddressSpace() != 0)) {
      found.push_back(&instruction);
      continue;
    }
    if (!loop.contains(&instruction)) continue;
    // A variable may get its first value from a read before the loop.
    const bool is_first_value = llvm::isa<llvm::PHINode>(instruction) && instruction.getParent() == loop.getHeader();
    const auto follow = [&](llvm::Value* value) {
      if (auto* source = dyn_cast<Instruction>(value); source != nullptr && (loop.contains(source) || is_first_value))
        deciding.insert(source);
    };
    llvm::for_each(instruction.operand_values(), follow);
    // A variable in memory has what the loop stores, and a merged value what the branches before it chose.
    if (load != nullptr) llvm::for_each(load->getPointerOperand()->users(), follow);
    if (const auto* merged = dyn_cast<llvm::PHINode>(&instruction);
        merged != nullptr && merged->getParent() != loop.getHeader()) {
      for (llvm::BasicBlock* from : merged->blocks()) {
        follow(from->getTerminator());
        if (llvm::BasicBlock* before = from->getSinglePredecessor()) follow(before->getTerminator());
      }
    }
  }
  return found;
}

// A poll is a read that a loop repeats until it lets the loop end: a copy, or a scalar load that does not come from the
// data cache.
class PollMarker {
 public:
  explicit PollMarker(Hooks& hooks) : hooks_(hooks) {}

  void mark(llvm::Function& function) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    llvm::SetVector<Instruction*> polls;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      const std::vector<Instruction*> deciding = deciding_reads(*loop, reads_);
      if (deciding.empty()) continue;
      for (llvm::BasicBlock* block : loop->blocks()) {
        for (Instruction& instruction : *block) {
          if (loops.getLoopFor(block) == loop && copies_(instruction)) polls.insert(&instruction);
          if (refreshes_(instruction)) polls.insert(deciding.begin(), deciding.end());
        }
      }
    }
    for (Instruction* poll : polls) hooks_.call(*poll, "ascsim_note_poll", {});
  }

 private:
  Hooks& hooks_;
  Makes copies_{hooks_, {"DataCopy", "copy_gm_to_ubuf", "asc_copy_gm2ub"}};
  Makes reads_{hooks_, {"GetValue", "operator()", "ReadGmByPassDCache"}};
  Makes refreshes_{hooks_, {"DataCacheCleanAndInvalid", "dcci", "asc_dcci", "ReadGmByPassDCache"}};
};

void mark_member_pipe(llvm::CallBase& call, const Pass& pass, Hooks& hooks) {
  if (source_name(call.getCalledFunction()) != "TPipe" || llvm::isa<llvm::AllocaInst>(call.getArgOperand(0))) return;
  const auto member = pass.member_pipes.find(source_name(call.getFunction()).str());
  if (member == pass.member_pipes.end()) return;
  hooks.call(call, "ascsim_note_member_pipe", {hooks.text(member->second.file), hooks.number(member->second.line)});
}

// Reports name a caller only where a function has several. They read the stack's debug information, in which every
// other call gets column 0. The instances of a template count as one function.
void mark_only_calls(llvm::Module& module, const Hooks& hooks) {
  using Line = std::pair<const llvm::DIFile*, unsigned>;
  std::map<Line, std::set<Line>> callers;
  std::vector<std::pair<Instruction*, Line>> calls;
  for (llvm::Function& function : module) {
    for (Instruction& instruction : llvm::instructions(function)) {
      const auto* const call = dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !call->getDebugLoc() || !hooks.is_users(function)) continue;
      const llvm::Function* const callee = call->getCalledFunction();
      const llvm::DISubprogram* const source =
          callee != nullptr && hooks.is_users(*callee) ? callee->getSubprogram() : nullptr;
      calls.emplace_back(&instruction, source != nullptr ? Line(source->getFile(), source->getLine()) : Line());
      if (source != nullptr)
        callers[calls.back().second].emplace(call->getDebugLoc()->getFile(), call->getDebugLoc().getLine());
    }
  }
  for (const auto& [call, callee] : calls) {
    const llvm::DILocation& at = *call->getDebugLoc();
    if (callers[callee].size() < 2)
      call->setDebugLoc(llvm::DILocation::get(module.getContext(), at.getLine(), 0, at.getScope(), at.getInlinedAt()));
  }
}

}  // namespace

void mark_calls(Pass& pass, Hooks& hooks) {
  mark_only_calls(*pass.module, hooks);
  PollMarker polls(hooks);
  for (llvm::Function& function : *pass.module) {
    if (function.isDeclaration() || !hooks.is_users(function)) continue;
    polls.mark(function);
    for (Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = dyn_cast<llvm::CallBase>(&instruction)) mark_member_pipe(*call, pass, hooks);
    }
  }
}

}  // namespace ascsim::translator
