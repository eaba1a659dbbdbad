"""ASCSIM_PROFILE, through the compiler driver."""

import json

KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;
class Ones {
 public:
  __aicore__ void Run() {
    pipe.InitBuffer(buffer, 64000);
    for (int i = 0; i < 2000; ++i) Duplicate(buffer.Get<float>()[8 * i], 1.0F, 8);
  }
 private:
  AscendC::TPipe pipe;
  TPipe* unused;
  TBuf<> buffer;
};
__global__ __vector__ void fill() { Ones().Run(); }
int main() { for (int blocks : {1, 2}) fill<<<blocks, nullptr, nullptr>>>(); }
"""


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line]


def test_each_launch_appends_a_profile(ascsim):
    ascsim.write("fill.asc", KERNEL)
    ascsim("cc", "fill.asc", "-o", "fill")
    ascsim.start(["./fill"], env={"ASCSIM_PROFILE": "p", "ASCSIM_RESULTS": "r"})
    profiles = lines_of(ascsim.folder / "p")
    assert [profile["blocks"] for profile in profiles] == [1, 2]
    predicted = [line["launch"]["predicted_us"] for line in lines_of(ascsim.folder / "r")]
    assert predicted == [profile["task_us"] for profile in profiles]
    advice = {advice["kind"]: advice for advice in profiles[0]["advice"]}
    assert advice["member-pipe"]["line"] == 10

    failed = ascsim.start(["./fill"], status=2, env={"ASCSIM_PROFILE": "no/folder"})
    assert "cannot write the profile to" in failed.stderr


COUNTERS = """\
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
__global__ void count(int* counters, int spread) { asc_atomic_add(counters + blockIdx.x * spread, 1); }
int main() {
  int* counters = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(reinterpret_cast<void**>(&counters), 65536, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(counters, 65536, 0, 65536);
  for (int spread : {256, 256, 0}) count<<<48, 256, 0, nullptr>>>(counters, spread);
  return aclrtSynchronizeStream(nullptr);
}
"""


def test_atomics_on_one_line_take_turns_across_cores(ascsim):
    source = ascsim.write("count.asc", COUNTERS)
    ascsim("run", source, "--soc", "dav-3510", "--flag=--enable-simt", env={"ASCSIM_PROFILE": "p"})
    _, apart, together = (profile["task_us"] for profile in lines_of(ascsim.folder / "p"))
    assert together > 10 * apart
