"""A source with no main(), called on arrays."""

import ascsim
import numpy as np
import pytest

SOURCE = """#include "kernel_operator.h"
struct Tiling { uint32_t each; float shift; };
extern "C" __global__ __vector__ void scale(GM_ADDR x, __gm__ float* y, Tiling tiling, float factor, int first) {
  for (uint32_t i = 0; i < tiling.each; ++i) {
    const int64_t at = first + AscendC::GetBlockIdx() * tiling.each + i;
    y[at] = ((__gm__ float*)x)[at] * factor + tiling.shift;
  }
}
"""
TILING = np.array([(16, 0.5)], [("each", "u4"), ("shift", "f4")])[0]


def test_a_bare_kernel_is_run_and_checked(tmp_path):
    (tmp_path / "my kernel.asc").write_text(SOURCE)
    kernels = ascsim.load_kernels(tmp_path / "my kernel.asc")
    x, y = np.arange(64, dtype=np.float32), np.zeros((4, 16), np.float32)
    kernels.scale(x, y, TILING, 3.0, 0, blocks=4)
    np.testing.assert_array_equal(y.ravel(), 3 * x + 0.5)
    with pytest.raises(ascsim.FindingsError, match=r"(?s)global-bounds.*kernel scale.*ascsim explain global-bounds"):
        kernels.scale(x, y, TILING, 3.0, 64, blocks=4)
    with pytest.raises(ascsim.BuildError, match="shrink"):
        kernels.shrink(x, blocks=1)
