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
