// What a kernel's declaration and code say about it.
#pragma once

#include "translator/pass.h"

namespace ascsim::translator {

// All but its key and its code.
Kernel describe_kernel(const Pass& pass, const clang::FunctionDecl& kernel);

// `vector` and `cube` are what the two sides found, and may be the same.
isa::CoreMix mix_of(const Kernel& vector, const Kernel& cube);

// "<half, 64>" for an instance of a kernel template, as it is written outside every namespace.
std::string template_arguments_of(const clang::FunctionDecl& kernel);

// A line of language/array_launch.h for each kernel that has its name to itself.
std::string array_launchers(llvm::ArrayRef<const clang::FunctionDecl*> kernels);

// aclrtlaunch_NAME, for host code that cannot write <<<>>>. Writes its header, and returns its definition.
std::string launch_function(const clang::FunctionDecl& kernel, const fs::path& folder);

}  // namespace ascsim::translator
