// See kLineTable in compiler/request.h.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "translator/hooks.h"

namespace ascsim::translator {

void mark_lines(Pass& pass, Hooks& hooks) {
  if (pass.job.request.coverage.empty()) return;
  llvm::Module& module = *pass.module;
  std::vector<llvm::BasicBlock*> blocks;
  std::set<std::string> entries;
  for (const Place& place : pass.statements) entries.insert(fmt::format("-1 {} {}\n", place.line, place.file));
  for (llvm::Function& function : module) {
    if (!hooks.is_users(function)) continue;
    for (llvm::BasicBlock& block : function) {
      for (const llvm::Instruction& instruction : block) {
        const llvm::DILocation* const place = instruction.getDebugLoc();
        if (place != nullptr)
          entries.insert(fmt::format("{} {} {}\n", blocks.size(), place->getLine(), hooks.path_of(*place->getScope())));
      }
      blocks.push_back(&block);
    }
  }
  llvm::IRBuilder<> builder(module.getContext());
  hooks.export_text(compiler::kLineTable, llvm::join(entries, ""));
  auto* const type =
      llvm::ArrayType::get(builder.getInt8Ty(), llvm::alignTo(blocks.size() + 1, compiler::kMarksAlignment));
  auto* const marks =
      new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage,
                               llvm::ConstantAggregateZero::get(type), compiler::kLineMarks + hooks.side_suffix());
  marks->setAlignment(llvm::Align(compiler::kMarksAlignment));

  // A store on every pass would have the host's threads fight over the cache line.
  for (const auto& [number, block] : llvm::enumerate(blocks)) {
    llvm::Instruction* const start = &*block->getFirstNonPHIOrDbgOrAlloca();
    builder.SetInsertPoint(start);
    builder.SetCurrentDebugLocation({});
    llvm::Value* const mark = builder.CreateConstGEP2_64(type, marks, 0, number);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        builder.CreateIsNull(builder.CreateLoad(builder.getInt8Ty(), mark)), start, false));
    builder.SetCurrentDebugLocation({});
    builder.CreateStore(builder.getInt8(1), mark);
  }
}

}  // namespace ascsim::translator
