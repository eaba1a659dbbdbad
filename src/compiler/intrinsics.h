// The device compiler knows its intrinsics without any #include, but their names are ones that users also choose.
#pragma once

#include <string_view>

namespace ascsim::compiler {

// Whether preprocessed text calls an intrinsic whose name it nowhere declares.
bool calls_intrinsic(std::string_view text);

}  // namespace ascsim::compiler
