#pragma once

#include "core.h"

// exp(x) - 1 in place, to a relative error of about 1e-6: near 0 it takes five terms of the series.
class ExpMinusOne {
 public:
  __aicore__ inline explicit ExpMinusOne(Core& core) : series_(core.Buffer()), is_small_(core.Buffer<uint8_t>()) {}

  __aicore__ inline void operator()(const Floats& x, int32_t count) const {
    Abs(series_, x, count);
    CompareScalar(is_small_, series_, 0.125F, CMPMODE::LT, WholeRepeats(count));
    Muls(series_, x, 1.0F / 120, count);
    const float factors[] = {1.0F / 24, 1.0F / 6, 0.5F, 1.0F};
    for (const float factor : factors) {
      Adds(series_, series_, factor, count);
      Mul(series_, series_, x, count);
    }
    Exp(x, x, count);
    Adds(x, x, -1.0F, count);
    Select(x, is_small_, series_, x, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
  }

 private:
  Floats series_;
  LocalTensor<uint8_t> is_small_;
};
