// Counts the kernel's own instructions, for the timing model.
#pragma once

#include <llvm/IR/Function.h>

namespace llvm {
class PassBuilder;
}

namespace ascsim::translator {

// Before optimisation. Its instructions count, wherever they end up.
void count_instructions_of(llvm::Function& function);
void count_after_optimisation(llvm::PassBuilder& builder);

}  // namespace ascsim::translator
