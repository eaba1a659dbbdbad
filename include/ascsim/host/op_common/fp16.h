// The 16-bit floats, under the names that host code gives them.
#pragma once

#include "ascsim/base/float16.h"

namespace Ops::Base {
using fp16_t = ::half;
using bfloat16 = bfloat16_t;
}  // namespace Ops::Base

namespace op {
using Ops::Base::bfloat16;
using Ops::Base::fp16_t;
}  // namespace op
