// NumPy's file of one array.
#pragma once

#include "base/files.h"
#include "tools/test/elements.h"

namespace ascsim::test {

// Floats that NumPy lacks are widened to float32. A type of other parts, such as a complex one, is saved as a flat list
// of them.
void write_npy(const fs::path& path, const op::Tensor& tensor);

}  // namespace ascsim::test
