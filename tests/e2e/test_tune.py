"""`ascsim tune`, on a project and on a program."""

import shutil
import signal
import subprocess
import time

import pytest
from conftest import ROOT

UNTUNED = ROOT / "tests/e2e/projects/untuned"
EIGHT = [UNTUNED, "--op", "EightByEight", "--no-sweep"]
CHUNKS = ROOT / "tests/e2e/projects/chunks"

# MODE picks a way to go wrong. The work is dealt out by GetBlockNum, so any count of blocks is right.
PROGRAM = """\ufeff// 填充
#include "acl/acl.h"
#include "kernel_operator.h"
#include "../shared/mode.h"
using namespace AscendC;
__global__ __vector__ void fill(__gm__ float* y) {
  GlobalTensor<float> out;
  out.SetGlobalBuffer(y);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 256);
  LocalTensor<float> ones = buffer.Get<float>();
  Duplicate(ones, MODE == 1 ? 2.0f : 1.0f, 64);
  if (MODE == 4) ICachePreLoad(2);
  PipeBarrier<PIPE_ALL>();
  for (int i = GetBlockIdx(); i < 4096; i += GetBlockNum()) DataCopy(out[i * 64], ones, 64);
  for (volatile int spin = MODE == 2; spin;) {}
}
static float host[4096 * 64];
int main() {
  void* y = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&y, sizeof(host), ACL_MEM_MALLOC_HUGE_FIRST);
  if (MODE == 3) __builtin_trap();
  fill<<<1, nullptr, nullptr>>>(static_cast<float*>(y));
  aclrtSynchronizeDevice();
  aclrtMemcpy(host, sizeof(host), y, sizeof(host), ACL_MEMCPY_DEVICE_TO_HOST);
}""".replace("\n", "\r\n")


def tune(ascsim, *arguments, status=0):
    result = ascsim("tune", *arguments, "--json", "tune.json", status=status)
    return ascsim.read_json("tune.json") | {"text": result.stdout + result.stderr}


def rejections(result, *names):
    return {
        tuple(one["values"][name] for name in names): one["rejection"]
        for one in result["candidates"]
        if "rejection" in one
    }


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("op", "field", "values", "tile_of"),
    [
        ("EightByEight", "tileNum", "1..12", lambda share, value: share / value / 2),
        ("SmallTiles", "tileLength", "256..16384:x2,768..12288:x2", lambda share, value: value),
    ],
)
def test_a_guided_search_comes_within_five_percent_of_an_exhaustive_one(ascsim, op, field, values, tile_of):
    length = 196608
    space = [UNTUNED, "--op", op, "--shape", length, "--ref", "x + y", "--no-sweep"]
    space += ["--vary", "blocks=1..32:x2,3..48:x2,5", "--vary", f"{field}={values}"]
    whole, guided = tune(ascsim, *space, "--budget", 1000), tune(ascsim, *space, "--budget", 48)
    assert whole["exhaustive"] and not guided["exhaustive"] and guided["tried"] == 48
    assert guided["best"]["predicted_us"] <= 1.05 * whole["best"]["predicted_us"]
    assert guided["best"]["predicted_us"] < guided["baseline"]["predicted_us"]

    # What counts is exactly what arithmetic says is right: whole tiles of whole blocks, six of which fit.
    for one in whole["candidates"]:
        share = length / int(one["values"]["blocks"])
        tile = tile_of(share, int(one["values"][field]))
        right = tile % 16 == 0 and share % tile == 0 and 6 * 2 * tile <= 188160
        assert ("predicted_us" in one) == right, one
    assert "local-overflow" in rejections(whole, "blocks", field).values()


def test_proposals_give_a_patch_that_reproduces_the_winner(ascsim):
    project = shutil.copytree(UNTUNED, ascsim.folder / "我的 add")
    before = contents(project)
    case = [project.name, "--op", "EightByEight", "--shape", "8,2048", "--shape", "256,2048", "--no-sweep"]
    result = tune(ascsim, *case, "--budget", 24, "--patch", "best.patch")
    assert set(result["best"]["values"]) == {"blocks", "tileNum", "BUFFER_NUM"}
    assert result["baseline"]["values"] == {"blocks": "8", "tileNum": "8", "BUFFER_NUM": "2"}
    assert contents(project) == before
    assert "-  context->SetBlockDim(4);" not in result["patch"]  # The other operator's.

    ascsim.start(["patch", "-p1", "-i", "best.patch"])
    after = tune(ascsim, *case, "--vary", "blocks=1")
    assert after["baseline"]["predicted_us"] == result["best"]["predicted_us"] < result["baseline"]["predicted_us"]


def test_a_failing_baseline_needs_a_reference(ascsim):
    overflowing = [*EIGHT, "--shape", 1 << 22, "--vary", "TILE_NUM=4,32"]
    assert "best" not in tune(ascsim, *overflowing, status=1)
    result = tune(ascsim, *overflowing, "--ref", "x + y")
    assert result["best"]["values"] == {"TILE_NUM": "32"} and "baseline" not in result
    assert "+const uint32_t TILE_NUM = 32;" in result["patch"]
    assert "best" not in tune(ascsim, *EIGHT, "--shape", 16384, "--vary", "blocks=4", "--ref", "x - y", status=1)


@pytest.mark.parametrize(
    ("vary", "reference", "best", "broken"),
    [
        ("kChunk=32,64,2048,4096", ["--ref", "2 * x"], "64", {"2048", "4096"}),
        ("kChunk=4096", [], "64", {"4096"}),
        ("blocks=1,2,8", [], "1", {"2", "8"}),
        ("batch=1,8,64", ["--ref", "2 * x"], "8", {"64"}),
    ],
)
def test_the_winner_holds_where_the_baseline_does(ascsim, vary, reference, best, broken):
    shutil.copytree(CHUNKS, ascsim.folder / "p")
    name = vary.partition("=")[0]
    for _ in range(2):  # The second time from the log.
        result = tune(ascsim, "p", "--shape", 65536, "--vary", vary, *reference, "--log", "log", "--patch", "patch")
        assert result["best"]["values"] == {name: best}
        assert rejections(result, name) == {(value,): "other-shapes" for value in broken}
        assert bool(result["patch"]) == (result["best"] != result["baseline"]) == (result["other_shapes"] > 0)
        assert "us, but at [" in result["text"]


def test_a_field_follows_the_constant_that_it_comes_from(ascsim):
    case = [CHUNKS, "--shape", 65536, "--no-sweep"]
    result = tune(ascsim, *case, "--vary", "kChunk=64,128", "--vary", "chunks=512,1024", "--vary", "batch=1")
    assert sorted(sorted(one["values"].items()) for one in result["candidates"]) == [
        [("batch", "1"), ("chunks", "1024"), ("kChunk", "64")],
        [("batch", "1"), ("chunks", "512"), ("kChunk", "64")],
        [("batch", "1"), ("kChunk", "128")],
    ]
    assert [line for line in result["patch"].splitlines() if line.startswith("+c")] == [
        "+constexpr uint32_t kChunk = 128;"
    ]
    assert set(tune(ascsim, *case, "--budget", 1)["baseline"]["values"]) == {"blocks", "kChunk"}


def test_a_log_of_release_0_2_is_kept_and_its_trials_run_again(ascsim):
    log = shutil.copy(ROOT / "tests/release-0.2/tune.jsonl", ascsim.folder / "log")
    old = log.read_text()
    search = [*EIGHT, "--shape", 16384, "--vary", "tileNum=1,2,3", "--log", log]
    assert [tune(ascsim, *search)["resumed"] for _ in range(2)] == [0, 3]
    assert log.read_text().startswith(old) and log.read_text().count("\n") == 8


def test_without_checks_the_shortlist_is_still_checked(ascsim):
    result = tune(ascsim, *EIGHT, "--shape", 16384, "--vary", "tileNum=1..8", "--no-check", "--top", 2)
    assert [one["checked"] for one in result["candidates"][:3]] == [True, True, False]


def test_each_failure_of_a_program_loses_one_candidate(ascsim):
    source = ascsim.write("src dir/fill.asc", PROGRAM)
    ascsim.write("shared/mode.h", "// 模式\n#define MODE 0".encode("gbk"))
    result = tune(ascsim, source, "--vary", "MODE=0..4,oops", "--vary", "blocks=16", "--timeout", 2, "--patch", "p")
    assert rejections(result, "MODE") == {
        ("1",): "wrong-result",
        ("2",): "timeout",
        ("3",): "crash",
        ("4",): "not-modelled",
        ("oops",): "build",
    }
    assert result["best"]["values"] == {"MODE": "0", "blocks": "16"}
    assert source.read_bytes() == PROGRAM.encode()
    ascsim.start(["patch", "-p1", "--binary", "-i", "p"])
    assert source.read_bytes() == PROGRAM.replace("<<<1,", "<<<16,").encode()


def test_an_interrupted_search_resumes(ascsim):
    log = ascsim.folder / "log"
    search = [*EIGHT, "--shape", "49152", "--vary", "blocks=1..12", "--vary", "tileNum=1..6", "--jobs", "1"]
    command = [ascsim.path, "tune", *search, "--log", log]
    with subprocess.Popen(command, cwd=ascsim.folder, env=ascsim.environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (log.exists() and log.read_text().count("\n") > 3):
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    log.write_text(log.read_text() + '{"values":{"blo')

    resumed, fresh = tune(ascsim, *search, "--log", log), tune(ascsim, *search)
    assert 3 <= resumed["resumed"] < 72 and fresh["resumed"] == 0
    assert resumed["candidates"] == fresh["candidates"]

    kept = log.read_text()
    assert "log of other" in tune(ascsim, *search, "--log", log, "--seed", 5, status=2)["text"]
    assert log.read_text() == kept


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shape", "16384", "--vary", "TILES=1,2"], "TILE_NUM"),
        (["--shape", "16384", "--vary", "blocks=0,1"], "from 1 to 65535"),
        (["--shape", "16384", "--budget", "soon"], "90s"),
        (["--shape", "N"], "a number for N"),
        (["--vary", "blocks=1"], "--shape"),
        (["--patch", "kernel.cpp"], "overwritten"),
    ],
)
def test_wrong_calls_are_named(ascsim, arguments, message):
    assert message in ascsim("tune", *EIGHT, *arguments, status=2).stderr
