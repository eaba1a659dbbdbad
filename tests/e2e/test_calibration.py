"""The fit of the timing model: ours, and a user's."""

import csv
import json
import shutil

import pytest
from conftest import ROOT, SANITIZED

PROGRAM = """#include "host.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void local(int count) {
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 8192);
  for (int i = 0; i < count; ++i) tile.SetValue(i, 1);
}
__global__ __vector__ void far(__gm__ float* x, int count) {
  GlobalTensor<float> all;
  all.SetGlobalBuffer(x);
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += all.GetValue(16 * i);
  all.SetValue(0, sum);
}
int main() {
  const example::Device device;
  const example::Buffer<float> x(1 << 16, 1);
  for (int count : {10, 20, 500, 4000}) {
    local<<<1, nullptr, nullptr>>>(count);
    far<<<1, nullptr, nullptr>>>(x.get(), count);
  }
  return aclrtSynchronizeStream(nullptr);
}
"""
ALTERED = {"launch": {"cold_us": 11}, "scalar": {"local_access": 20, "global_access": 90}}


@pytest.fixture
def demo(ascsim):
    ascsim("cc", ascsim.write("demo.asc", PROGRAM), "-I", ROOT / "examples/common", "-o", "demo")
    return ascsim


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.skipif(SANITIZED, reason="its launches, at their published sizes, are far too slow under a sanitizer")
def test_the_committed_figures_are_what_the_fit_gives(ascsim):
    for folder in ("calibration", "examples/common"):
        shutil.copytree(ROOT / folder, ascsim.folder / folder)
    ascsim("calibrate", "--table", "calibration/measured.csv")
    ours, committed = ascsim.folder / "calibration", ROOT / "calibration"
    drifted = "the model has changed: run `make calibration`"
    for now, then in zip(rows_of(ours / "predicted.csv"), rows_of(committed / "predicted.csv"), strict=True):
        for column in ("fitted_us", "left_out_us"):
            assert float(now[column]) == pytest.approx(float(then[column]), rel=0.05), (then["name"], drifted)
    for file in ours.glob("*.fit.json"):
        now, then = (json.loads(path.read_text()) for path in (file, ROOT / "data/socs/costs" / file.name))
        for group, constants in then["fitted"].items():
            assert now["fitted"][group] == pytest.approx(constants, rel=0.05), drifted
    assert (committed / "errors.md").read_text() in (ROOT / "docs/timing-model.md").read_text()


def test_a_users_fit_recovers_altered_constants(demo):
    demo.write("card.json", json.dumps({"format": 1, "fitted": ALTERED}))
    demo("profile", "--out", "card", "--", "./demo", env={"ASCSIM_COSTS": "card.json"})
    # As a spreadsheet saves it.
    summary = (demo.folder / "card/op_summary.csv").read_text()
    demo.write("saved.csv", "\ufeff" + summary.replace("\n", "\r\n"))
    demo("calibrate", "--measured", "saved.csv", "--out", "fit.json", "--", "./demo")
    fitted = demo.read_json("fit.json")["fitted"]
    for group, constants in ALTERED.items():
        assert fitted[group] == pytest.approx(constants, rel=0.03)

    demo("profile", "--out", "again", "--", "./demo", env={"ASCSIM_COSTS": "fit.json"})
    card, again = (
        [float(row["Task Duration(us)"]) for row in rows_of(demo.folder / folder / "op_summary.csv")]
        for folder in ("card", "again")
    )
    assert again == pytest.approx(card, rel=0.03)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Time\nfar,1\n", "m.csv:2: the column 'Op Name' is missing"),
        ("Op Name,Task Duration(us)\nMatMul,1\n", "names a kernel that the program launched"),
        ("Op Name,Task Duration(us)\nfar_0,1\n", "has 1 rows for far, and the program launches it 4 times"),
        ("Op Name,Task Duration(us)\n" + "_Z3farPfi,N/A\n" * 4, "must be a number above 0, and is 'N/A'"),
    ],
)
def test_bad_measurements_are_named(demo, text, message):
    demo.write("m.csv", text)
    assert message in demo("calibrate", "--measured", "m.csv", "--out", "fit.json", "--", "./demo", status=2).stderr
    assert not (demo.folder / "fit.json").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format": 2}, '"format" must be 1'),
        ({"format": 1, "arch": 3510}, '"arch" must be 2201'),
        ({"format": 1, "fitted": {"scalar": {"speed": 1}}}, "has no constant scalar.speed"),
        ({"format": 1, "fitted": {"memory": {"efficiency": 0}}}, '"efficiency" must be more than 0'),
    ],
)
def test_a_bad_cost_file_is_refused(demo, content, message):
    demo.write("c.json", json.dumps(content))
    assert message in demo.start(["./demo"], status=2, env={"ASCSIM_COSTS": "c.json"}).stderr


def test_a_cost_file_of_release_0_2_opens(demo):
    demo("profile", "--", "./demo", env={"ASCSIM_COSTS": str(ROOT / "tests/release-0.2/costs.json")})


def test_only_the_first_launch_of_a_kernel_is_cold(demo):
    demo("profile", "--json", "r.json", "--", "./demo")
    local, far, local_again, *_ = (launch["predicted_us"] for launch in demo.read_json("r.json")["launches"])
    assert min(local, far) > 2 * local_again


def test_an_operator_is_timed_as_a_repeated_launch(ascsim):
    ascsim("profile", ROOT / "examples/sub", "--shape", "8,2048", "--dtype", "float16", "--json", "r.json")
    (launch,) = ascsim.read_json("r.json")["launches"]
    assert launch["first_us"] > 2 * launch["predicted_us"]


def profile_of(ascsim, program, *arguments, flags=()):
    source, file = ROOT / "calibration" / program, ascsim.folder / "launch.jsonl"
    file.unlink(missing_ok=True)
    command = ("run", "--soc", "Ascend950PR", "--no-check", *flags, source, "--", *map(str, arguments))
    ascsim(*command, env={"ASCSIM_PROFILE": str(file)})
    return json.loads(file.read_text())


def test_vector_calls_fuse_unless_the_compiler_is_told_not_to(ascsim):
    fused, apart = (
        profile_of(ascsim, "rows.asc", "gelu", 1, 8, 2, flags=flags)["cores"][0]["busy_us"][1]
        for flags in ((), ("--flag=--cce-simd-vf-fusion=false",))
    )
    assert apart > 1.3 * fused


def test_stores_stall_when_memory_is_the_limit(ascsim):
    *_, loads, stores, _ = profile_of(ascsim, "rows.asc", "gelu_in_registers", 64, 16, 2)["cores"][0]["busy_us"]
    assert stores == pytest.approx(loads, rel=0.2)  # On a card, 315 and 321 us.


def test_atomics_are_quicker_if_their_results_are_not_used(ascsim):
    unread, read = (profile_of(ascsim, "threads.asc", kernel, 48, 256, 1024)["task_us"] for kernel in ("count", "rank"))
    assert read > 15 * unread  # On a card, 111 and 1.9 us.
