// A call's outputs, before and after its kernel.
#pragma once

#include "project/operator.h"

namespace ascsim::op {

// The tensor that an output shares its memory with, if it has an input's name.
const Tensor* in_place_input(const Prototype& prototype, const Call& call, size_t parameter, size_t index);

// Copies an output from the device to `target`, unless that is where it lies. Throws Error if the kernel gave it a
// shape that `target` has no room for.
void copy_back(const Tensor& output, const Tensor& target);

// Reports each output that still holds poison. It stands in for the checker, when that is off.
void report_poison(const Operator& op, const Call& call);

}  // namespace ascsim::op
