// PyTorch's headers take most of an extension's build, so they are precompiled with ours.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim::compiler {

// Both are empty if the source includes no header that brings all of PyTorch.
struct TorchHeaders {
  std::string text;                 // The macros that configure them, and the #include.
  std::vector<std::string> search;  // The user's flags that find them, without those for the project's own folders.
};

// `flags` are all of the user's.
TorchHeaders torch_headers_of(std::string_view source, const std::vector<std::string>& flags);

}  // namespace ascsim::compiler
