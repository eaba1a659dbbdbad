// What Ascend C adds to C++, as far as clang's parser must know.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace ascsim::translator {

// A variable that every core has for itself lies in a section named so, followed by the number of its address space
// (0 for __BLOCK_LOCAL__), a dot, and its line.
inline constexpr std::string_view kCoreSection = "ascsim.core.";

// Before parsing. It makes our headers' functions serve both sides, and reads `[aicore]` as `__aicore__`.
void watch_preprocessor(clang::CompilerInstance& clang);

// Once there is a Sema. A name that the source does not declare may then be one of the device compiler's intrinsics.
void offer_intrinsics(clang::Sema& sema);

}  // namespace ascsim::translator
