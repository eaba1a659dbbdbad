// Gives scalar loops a second copy for when nothing listens.
#pragma once

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace ascsim::translator {

void add_silent_loops(llvm::PassBuilder& builder);

}  // namespace ascsim::translator
