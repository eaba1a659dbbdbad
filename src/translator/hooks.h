// Calls of the functions of ascsim/prelude/hooks.h, from a device module that has not been optimised.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include "ascsim/isa/compiled.h"
#include "translator/pass.h"

namespace ascsim::translator {

class Hooks {
 public:
  explicit Hooks(const Pass& pass) : pass_(pass) {}

  bool is_users(const llvm::Function& function) const {
    return pass_.users_functions.contains(function.getName().str());
  }

  // Before `before`, with the arguments converted to the hook's types.
  llvm::CallInst* call(llvm::Instruction& before, llvm::StringRef hook, std::vector<llvm::Value*> arguments) const {
    llvm::IRBuilder<> builder(&before);
    if (llvm::DISubprogram* const scope = before.getFunction()->getSubprogram();
        scope != nullptr && !before.getDebugLoc()) {
      builder.SetCurrentDebugLocation(llvm::DILocation::get(before.getContext(), scope->getLine(), 0, scope));
    }
    llvm::Function* const function = pass_.module->getFunction(hook);
    for (auto [argument, parameter] : llvm::zip_equal(arguments, function->args())) {
      argument = parameter.getType()->isPointerTy()
                     ? builder.CreatePointerBitCastOrAddrSpaceCast(argument, parameter.getType())
                     : builder.CreateZExtOrTrunc(argument, parameter.getType());
    }
    llvm::CallInst* const made = builder.CreateCall(function, arguments);
    made->setAttributes(function->getAttributes().removeFnAttributes(before.getContext()));
    return made;
  }

  llvm::Constant* number(uint64_t value) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(pass_.module->getContext()), value);
  }
  llvm::Constant* text(llvm::StringRef value) {
    llvm::Constant*& known = texts_[value];
    if (known == nullptr)
      known = llvm::IRBuilder<>(pass_.module->getContext()).CreateGlobalString(value, "", 0, pass_.module.get());
    return known;
  }
  // Under that name, with the side's suffix.
  void export_text(llvm::StringRef name, llvm::StringRef value) const {
    llvm::IRBuilder<>(pass_.module->getContext())
        .CreateGlobalString(value, name + side_suffix(), 0, pass_.module.get())
        ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  llvm::StringRef side_suffix() const { return pass_.side == Side::cube ? compiler::kCubeLines : ""; }
  // As __FILE__ has it. Debug information splits off what an absolute path shares with the current folder.
  std::string path_of(const llvm::DIScope& scope) const {
    const std::string joined = fs::path(scope.getDirectory().str()) / scope.getFilename().str();
    return pass_.file_names.contains(joined) ? joined : scope.getFilename().str();
  }
  // The file and the line of the instruction, or else of its function.
  llvm::Constant* file_of(const llvm::Instruction& instruction) {
    const llvm::DIScope* const scope =
        instruction.getDebugLoc() ? instruction.getDebugLoc()->getScope() : instruction.getFunction()->getSubprogram();
    return text(scope != nullptr ? path_of(*scope) : "");
  }
  llvm::Constant* line_of(const llvm::Instruction& instruction) const {
    return number(instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0);
  }

 private:
  const Pass& pass_;
  llvm::StringMap<llvm::Constant*> texts_;
};

inline llvm::StringRef callee_of(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

// Whether the function tells the machine of one scalar access, or of bad arithmetic. Loops seldom reach such a call.
inline bool only_reports(llvm::StringRef function) {
  return function.starts_with("_ZN6ascsim") && !function.contains("announce_uncached") &&
         (function.contains("announce") || function.contains("report_wrap") ||
          function.contains("report_division_by_zero"));
}

// Whether it is the announcement of one.
inline bool is_volatile_access(const llvm::Instruction& instruction) {
  return callee_of(instruction) == "ascsim_access" &&
         isa::is_volatile(
             static_cast<isa::PointerUse>(llvm::cast<llvm::ConstantInt>(instruction.getOperand(3))->getZExtValue()));
}

// What is done to a device module before it is optimised, in this order.

// Lists the lines that each call's arguments come from, if the request asks for coverage.
void list_sources(Pass& pass, Hooks& hooks);
// Opens and closes functions on registers, and limits threads.
void mark_vector_functions(Pass& pass, Hooks& hooks);
// Gives each core its own copy of the variables in local memories, and of __BLOCK_LOCAL__ ones.
void place_variables(Pass& pass, Hooks& hooks);
// Marks the reads that a loop repeats until their result lets it go on, the TPipes that are members, and
// the calls that are a function's only one.
void mark_calls(Pass& pass, Hooks& hooks);
// Checks arithmetic on its way into an offset, a length or a count, and divisions.
void check_arithmetic(Pass& pass, Hooks& hooks);
// Records which blocks run, if the request asks for coverage.
void mark_lines(Pass& pass, Hooks& hooks);
// Announces every load and store that may reach one of the chip's memories.
void announce_accesses(Pass& pass, Hooks& hooks);
// Tells where a thread stands when it meets its warp.
void mark_places(Pass& pass, Hooks& hooks);
// Makes SIMT functions loop over their threads.
void loop_over_threads(Pass& pass, Hooks& hooks);

}  // namespace ascsim::translator
