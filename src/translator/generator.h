// Takes the declarations of one side from clang's parser, and makes their code.
#pragma once

#include "translator/pass.h"

namespace ascsim::translator {

// It fills in the pass's results, and supplies its appendix.
std::unique_ptr<clang::ASTConsumer> make_generator(Pass& pass, llvm::LLVMContext& context);

}  // namespace ascsim::translator
