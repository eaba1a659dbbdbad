#pragma once

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace ascsim::translator {

// Carries out isa::kept_window(). Register it before the silent loops.
void keep_windows(llvm::PassBuilder& builder);

}  // namespace ascsim::translator
