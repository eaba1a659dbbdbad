// What a module tells the library when it is loaded (ascsim/isa/target.h).
#pragma once

#include <llvm/IR/Module.h>

namespace ascsim::translator {

// Of a device module: the variables that kernels reach as global memory.
void announce_global_variables(llvm::Module& module);

// Of a host module that has not been optimised: where the pointers that each line of the source follows are set.
void announce_pointer_origins(llvm::Module& module);

}  // namespace ascsim::translator
