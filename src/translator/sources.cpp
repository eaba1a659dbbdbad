// See kSourceTable in compiler/request.h.
#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

constexpr size_t kMostValues = 200, kMostLines = 6;  // For one call.

// Where values are kept: a local variable, or a member in whatever object of its class.
using Variable = std::pair<const void*, uint64_t>;

Variable variable_at(const Value* pointer) {
  if (const Value* const object = llvm::getUnderlyingObject(pointer); isa<llvm::AllocaInst>(object)) return {object, 0};
  while (const auto* const step = dyn_cast<llvm::GEPOperator>(pointer)) {
    if (step->getSourceElementType()->isStructTy() && step->getNumIndices() == 2)
      return {step->getSourceElementType(), llvm::cast<llvm::ConstantInt>(step->getOperand(2))->getZExtValue()};
    pointer = step->getPointerOperand();
  }
  return {pointer, 0};
}

// A method of the vendor's that tells an object what later calls work on: SetGlobalBuffer, SetTensorA, SetTail.
bool is_setter(const llvm::CallBase& call, const Hooks& hooks) {
  const llvm::Function* const callee = call.getCalledFunction();
  if (callee == nullptr || hooks.is_users(*callee) || call.arg_size() < 2) return false;
  const std::string symbol = callee->getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) return false;
  const std::unique_ptr<char, decltype(&std::free)> base(demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  const llvm::StringRef name = base.get();
  return name.starts_with("Set") && name != "SetValue" && call.getArgOperand(0)->getType()->isPointerTy();
}

// Of a function that has several calls, which one it was is known only as the kernel runs.
const llvm::CallBase* only_call_of(const llvm::Function& function) {
  const auto* const call = function.hasOneUse() ? dyn_cast<llvm::CallBase>(function.user_back()) : nullptr;
  return call != nullptr && call->getCalledFunction() == &function ? call : nullptr;
}

class Slicer {
 public:
  Slicer(llvm::Module& module, const Hooks& hooks) : hooks_(hooks) {
    for (const llvm::Function& function : module) {
      if (!hooks.is_users(function)) continue;
      for (const Instruction& instruction : llvm::instructions(function)) {
        if (const auto* const store = dyn_cast<llvm::StoreInst>(&instruction))
          writers_.emplace(variable_at(store->getPointerOperand()), store);
        const auto* const call = dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        if (isa<llvm::MemTransferInst>(call) || call->hasStructRetAttr() || is_setter(*call, hooks))
          writers_.emplace(variable_at(call->getArgOperand(0)), call);
        if (!isa<llvm::IntrinsicInst>(call) && line_of(*call)) calls_.push_back(call);
      }
    }
  }

  std::string table() const {
    std::string text;
    for (const llvm::CallBase* const call : calls_) {
      for (const std::string& source : sources_of(*call)) text += fmt::format("{}\n{}\n", *line_of(*call), source);
    }
    return text;
  }

 private:
  std::optional<std::string> line_of(const Instruction& instruction) const {
    const llvm::DILocation* const place = instruction.getDebugLoc();
    if (place == nullptr || place->getLine() == 0) return std::nullopt;
    return fmt::format("{} {}", place->getLine(), hooks_.path_of(*place->getScope()));
  }

  // The line that works the value out, gives it a name, or passes it as a constant. Others only hand it on.
  std::optional<std::string> source_line_of(const Value& value) const {
    if (const auto* const argument = dyn_cast<llvm::Argument>(&value)) {
      const llvm::CallBase* const call = only_call_of(*argument->getParent());
      if (call != nullptr && isa<llvm::ConstantData>(call->getArgOperand(argument->getArgNo()))) return line_of(*call);
      return std::nullopt;
    }
    const auto& instruction = llvm::cast<Instruction>(value);
    const auto* const call = dyn_cast<llvm::CallBase>(&value);
    const bool is_named = isa<llvm::LoadInst>(value) && !value.getType()->isPointerTy() &&
                          llvm::any_of(value.users(), [&](const llvm::User* user) {
                            return line_of(*llvm::cast<Instruction>(user)) != line_of(instruction);
                          });
    if (is_named || (call != nullptr && is_setter(*call, hooks_)) ||
        isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::SelectInst, llvm::CmpInst>(value))
      return line_of(instruction);
    return std::nullopt;
  }

  // Breadth first, so that the nearest lines come first.
  std::vector<std::string> sources_of(const llvm::CallBase& call) const {
    llvm::SetVector<const Value*> values;
    values.insert(&call);
    add_inputs(call, values);
    for (const llvm::BasicBlock* const before : llvm::predecessors(call.getParent()))
      values.insert(before->getTerminator());
    std::vector<std::string> lines;
    for (size_t i = 1; i < std::min(values.size(), kMostValues) && lines.size() < kMostLines; ++i) {
      add_inputs(*values[i], values);
      const std::optional<std::string> line = source_line_of(*values[i]);
      if (line && line != line_of(call) && !llvm::is_contained(lines, *line)) lines.push_back(*line);
    }
    return lines;
  }

  void add_inputs(const Value& value, llvm::SetVector<const Value*>& values) const {
    if (value.getType()->isPointerTy()) {
      const auto [first, end] = writers_.equal_range(variable_at(&value));
      for (const auto& [variable, writer] : llvm::make_range(first, end)) values.insert(writer);
    }
    const auto add = [&](const Value* input) {
      if (isa<Instruction, llvm::Argument>(input)) values.insert(input);
    };
    if (const auto* const argument = dyn_cast<llvm::Argument>(&value)) {
      if (const llvm::CallBase* const call = only_call_of(*argument->getParent()))
        add(call->getArgOperand(argument->getArgNo()));
    }
    const auto* const instruction = dyn_cast<Instruction>(&value);
    if (instruction == nullptr) return;
    // A member comes from its own stores, and not from those of the whole object.
    const auto* const step = dyn_cast<llvm::GetElementPtrInst>(instruction);
    if (step != nullptr && step->getSourceElementType()->isStructTy()) return;
    llvm::for_each(instruction->operand_values(), add);
    const auto* const call = dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr || !hooks_.is_users(*call->getCalledFunction())) return;
    for (const llvm::BasicBlock& block : *call->getCalledFunction()) {
      if (isa<llvm::ReturnInst>(block.getTerminator())) values.insert(block.getTerminator());
    }
  }

  const Hooks& hooks_;
  std::multimap<Variable, const Instruction*> writers_;
  std::vector<const llvm::CallBase*> calls_;
};

}  // namespace

void list_sources(Pass& pass, Hooks& hooks) {
  if (!pass.job.request.coverage.empty())
    hooks.export_text(compiler::kSourceTable, Slicer(*pass.module, hooks).table());
}

}  // namespace ascsim::translator
