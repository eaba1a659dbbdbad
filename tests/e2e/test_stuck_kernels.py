"""A kernel that crashes or never ends is named, with its core and line, also with checks off."""

import pytest

SOURCE = """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void stuck(__gm__ int32_t* x, int mistake) {
  GlobalTensor<int32_t> global;
  global.SetGlobalBuffer(x);
  LocalTensor<int32_t> local(TPosition::VECIN, 0, 8);
  if (GetBlockIdx() != 2) return;
  if (mistake == 0) x[int64_t{1} << 24] = 1;
  if (mistake == 1) DataCopy(local, global[int64_t{1} << 24], 8);
  if (mistake == 2) x[0] = mistake / x[1];
  while (mistake == 3) *static_cast<volatile __gm__ int32_t*>(x) = 0;
  while (mistake == 4 && local.GetValue(0) == 0) DataCopy(local, global, 8);
}

int main(int, char** argv) {
  void* x = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&x, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  stuck<<<4, nullptr, nullptr>>>(static_cast<int32_t*>(x), argv[1][0] - '0');
  return aclrtSynchronizeStream(nullptr) == ACL_SUCCESS ? 0 : 7;
}
"""


@pytest.mark.parametrize(
    ("mistake", "words"),
    list(enumerate(["in no allocation", "in no allocation", "by zero", "[timeout]", "polls global memory for ever"])),
)
def test_the_line_is_named(ascsim, mistake, words):
    ascsim.write("stuck.asc", SOURCE)
    limit = ["--timeout", "0.5"] if words == "[timeout]" else []
    message = ascsim("run", "--no-check", *limit, "stuck.asc", "--", mistake, status=1).stderr
    assert message.startswith(f"stuck.asc:{10 + mistake}: error:")
    assert words in message
    assert "in kernel stuck, on vector core 2" in message
