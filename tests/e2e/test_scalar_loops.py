"""Scalar loops keep the checker's windows in registers. They must find what the reference mode finds."""

import pytest
from conftest import ROOT

# Each is right unless `wrong`. a is loaded, b is not, and n is 4096.
CASES = [
    ("for (int i = 0; i < n + wrong; ++i) sum += a.GetValue(i);", "local-bounds"),
    ("for (int i = 0; i < n + wrong; ++i) sum += pa[i];", "uninitialized-read"),
    ("for (int i = 0; i < 999; ++i) sum += (i == 900 && wrong ? b : a).GetValue(i);", "uninitialized-read"),
    (
        "for (int i = 0; i < 64; ++i) for (int j = 0; j < 64 - (wrong && i == 40); ++j) b.SetValue(j * 64 + i, 1); "
        "for (int i = 0; i < n; ++i) sum += b.GetValue(i);",
        "uninitialized-read",
    ),
    (
        "for (int turn = 0; turn < 3; ++turn) { for (int i = 0; i < n; ++i) sum += pa[i]; PipeBarrier<PIPE_ALL>(); "
        "DataCopy(a, x, n); if (!wrong || turn != 1) PipeBarrier<PIPE_ALL>(); }",
        "pipe-race",
    ),
    ("for (int i = 0; i < kCount + wrong; ++i) sum += x.GetValue(i);", "global-bounds"),
    ("for (int i = kCount - 1; i >= -wrong; i -= 1) sum += px[i];", "global-bounds"),
    (
        "if (GetBlockIdx() == 0) for (int i = 0; i < kCount - (wrong ? 0 : 16); ++i) sum += x.GetValue(i); "
        "else DataCopy(x[kCount - 16], a, 16);",
        "core-race",
    ),
    (
        "if (GetBlockIdx() == 0) for (int i = 0; i < kCount / 2 + wrong; ++i) x.SetValue(i, 1); "
        "else DataCopy(x[kCount / 2], a, 16);",
        "core-race",
    ),
]
PROGRAM = """#include "host.h"
#include "kernel_operator.h"
using namespace AscendC;
constexpr int kCount = 1 << 21;
__global__ __vector__ void kernel(__gm__ float* px, __gm__ float* first, __gm__ float* y, int n, int which, int wrong) {
  TPipe pipe;
  TBuf<> loaded, empty;
  pipe.InitBuffer(loaded, 4 * n), pipe.InitBuffer(empty, 4 * n);
  LocalTensor<float> a = loaded.Get<float>(), b = empty.Get<float>();
  auto* const pa = (__ubuf__ float*)a.GetPhyAddr();
  GlobalTensor<float> x;
  x.SetGlobalBuffer(first);
  DataCopy(a, x, n);
  x.SetGlobalBuffer(px);
  PipeBarrier<PIPE_ALL>();
  float sum = 0;
CASES
  y[16 * GetBlockIdx()] = sum;
}
int main(int, char** argv) {
  const example::Device device;
  const example::Buffer<float> x(kCount, 1), first(4096, 2), y(32);
  kernel<<<2, nullptr, nullptr>>>(x.get(), first.get(), y.get(), 4096, std::atoi(argv[1]), std::atoi(argv[2]));
  return aclrtSynchronizeStream(nullptr);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O3"])
def test_a_mistake_late_in_a_loop_is_found(ascsim, level):
    cases = "\n".join(f"if (which == {n}) {{ {code} }}" for n, (code, _) in enumerate(CASES))
    ascsim.write("k.asc", PROGRAM.replace("CASES", cases))
    ascsim("cc", level, "-w", "-I", ROOT / "examples/common", "k.asc", "-o", "k")
    for n, (code, rule) in enumerate(CASES):
        assert ascsim.start(["./k", str(n), "0"]).stderr == "", code
        quick, slow = (
            ascsim.start(["./k", str(n), "1"], status=1, env={"ASCSIM_REFERENCE": mode}).stderr for mode in "01"
        )
        assert f"[{rule}]" in quick, code
        assert quick.splitlines()[0] == slow.splitlines()[0], code
