// A call's outputs, before and after its kernel.
#pragma once

#include "operator/operator.h"
#include "report/findings.h"

namespace ascsim::op {

// The tensor that an output shares its memory with, if it has an input's name.
const Tensor* in_place_input(const Prototype& prototype, const Call& call, size_t parameter, size_t index);

// Copies an output from the device to `target`, unless that is where it lies, and returns what is undefined in it as
// errors. The report must be empty. Throws Error if the kernel gave it a shape that `target` has no room for.
std::vector<report::Finding> copy_back(const Operator& op, size_t parameter, const Tensor& output,
                                       const Tensor& target);

}  // namespace ascsim::op
