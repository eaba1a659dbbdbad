"""From a wrong number to its cause: the report, gdb, clangd, the rules' pages and the starters."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import ROOT

SUB, TWINS = ROOT / "examples/sub", ROOT / "tests/e2e/projects/twins"
ONE_CASE = ("--shape", "8,2048", "--dtype", "float32", "--inputs", "ordinary")


def generate(ascsim, starter, inputs):
    def tensor(name):
        return {"name": name, "type": ["float16", "float32"], "format": ["ND", "ND"]}

    prototype = {"op": "Mine", "input_desc": [tensor(name) for name in inputs], "output_desc": [tensor("z")]}
    ascsim.write("op.json", json.dumps([prototype]))
    ascsim("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-out", "mine", "--starter", starter)


def errors_of_clangd(ascsim, path):
    log = ascsim.start(["clangd", f"--check={path}", "--check-lines=1"], status=None).stderr
    assert "Building AST" in log
    return [line for line in log.splitlines() if line.startswith("E[")]


def test_a_wrong_element_is_followed_back_to_its_inputs(ascsim):
    ascsim("test", SUB, "--ref", "x + y", *ONE_CASE, "--json", "r.json", "--save", "saved", status=1)
    x, y, actual, expected = (np.load(ascsim.folder / f"saved/{n}.npy") for n in ("x", "y", "z.actual", "z.expected"))
    assert (actual == x - y).all()
    assert (expected == x + y).all()
    steps = "\n".join(step["message"] for step in ascsim.read_json("r.json")["failures"][0]["origin"])
    assert f"Sub on vector core 0 made {actual[0, 0]:.6g} from {x[0, 0]:.6g} and {y[0, 0]:.6g}" in steps
    assert f"moved x[0,0] = {x[0, 0]:.6g}" in steps
    assert f"moved y[0,0] = {y[0, 0]:.6g}" in steps


def test_the_place_of_wrong_elements_is_described(ascsim):
    reference = "where(np.arange(x.shape[-1]) % 256 >= 248, 100, x - y).astype(x.dtype)"
    said = ascsim("test", SUB, "--ref", reference, *ONE_CASE, status=1).stderr
    assert "64 runs of 8, one every 256 elements; on axis 1 they are at 248 to 2047 of 2048" in said


@pytest.mark.parametrize(
    ("name", "reference", "said"),
    [
        ("Softmax", "softmax(x)", "Exp was the first to make an infinity"),
        ("Expm1", "expm1(x)", "Adds was the first to lose most of the digits"),
        ("Maximum", "maximum(x, y)", "Cast was the first to round an integer"),
        ("LessEqual", "x <= y", "made the mask's bit 0 from 0 and 0"),
        ("Linear", "x @ weight.T + bias", "moved weight[16,0] ="),
        ("Matmul", "a @ b", "moved b[0,0] ="),
    ],
)
def test_the_first_bad_step_is_named(ascsim, name, reference, said):
    assert said in ascsim("test", TWINS, "--op", f"{name}Custom", "--ref", reference, "-DFAULT", status=1).stderr


HELPER = """\
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void load(const GlobalTensor<float>& x, int from, int count) {
  DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 8192), x[from], count);
  PipeBarrier<PIPE_ALL>();
}
__global__ __vector__ void twice(__gm__ float* data) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer(data, 8192);
  load(x, 0, 8192);
  load(x, FROM, 64);
}
int main() {
  float* x = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(reinterpret_cast<void**>(&x), 32768, ACL_MEM_MALLOC_HUGE_FIRST);
  twice<<<1, nullptr, nullptr>>>(x);
  return aclrtSynchronizeStream(nullptr);
}
"""


def test_a_finding_names_the_call_and_the_index(ascsim):
    said = ascsim("run", ascsim.write("k.asc", HELPER), "-DFROM=8184", status=1).stderr
    assert "k.asc:5: error" in said
    assert "k.asc:12: note: called from here" in said
    assert "k.asc:11" not in said
    assert "index 8184 to 8247 of 8192" in said


def test_a_profile_shares_a_line_among_its_callers(ascsim):
    ascsim("profile", ascsim.write("k.asc", HELPER), "-DFROM=0", "--out", "out")
    (load,) = (line for line in ascsim.read_json("out/profiles.jsonl")["lines"] if line["line"] == 5)
    assert [caller["line"] for caller in load["callers"]] == [11, 12]


def test_gdb_stops_in_an_operators_kernel_and_prints_its_values(ascsim):
    generate(ascsim, "broadcast", "xy")
    lines = (ascsim.folder / "mine/op_kernel/mine.cpp").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "AscendC::Add(" in text)
    commands = f"frame\nbreak op_kernel/mine.cpp:{line}\ncontinue\np right\np left.GetValue(1)\np tiles_.inQueue_\n"
    commands += "p AscendC::GetBlockIdx()\nstep\nframe\ndelete\ncontinue\n"
    options = ["--ref", "x + y", "--shape", "3", "--dtype", "float16", "--value", "x=1,2.5,3", "--value", "y=4,5,6"]
    done = subprocess.run(
        [ascsim.path, "test", "mine", "--gdb", *options],
        input=commands,
        cwd=ascsim.folder,
        env={**ascsim.environment, "LSAN_OPTIONS": "detect_leaks=0"},  # The leak checker cannot run under a debugger.
        capture_output=True,
        text=True,
        check=False,
    )
    for expected in ("#0  mine (", "a tensor in UB at byte", "{4, 5, 6,", "$2 = 2.5", "a queue that holds 0", "$4 = 0"):
        assert expected in done.stdout, done.stdout + done.stderr
    assert "#0  KernelMine::Process" in done.stdout
    assert "the kernel ended" in done.stdout


def test_clangd_reads_a_generated_project_and_still_finds_mistakes(ascsim):
    generate(ascsim, "rows", "x")
    for file in ("op_kernel/mine.cpp", "op_host/mine.cpp"):
        assert errors_of_clangd(ascsim, f"mine/{file}") == []
    kernel = ascsim.folder / "mine/op_kernel/mine.cpp"
    kernel.write_text(kernel.read_text().replace("AscendC::Exp(", "AscendC::Expp("))
    assert "Expp" in errors_of_clangd(ascsim, kernel)[0]


def test_clangd_reads_any_project_or_program(ascsim):
    shutil.copytree(SUB, ascsim.folder / "sub")
    ascsim("editor", "sub")
    assert errors_of_clangd(ascsim, next(ascsim.folder.glob("sub/op_kernel/*.cpp"))) == []
    shutil.copy(ROOT / "examples/demo/sub.asc", ascsim.folder)
    ascsim("editor", "sub.asc", "-I", ROOT / "examples/demo")
    assert errors_of_clangd(ascsim, "sub.asc") == []

    ascsim.write(".clangd", "Diagnostics: {}\n")
    ascsim("editor", "sub.asc", status=2)
    assert (ascsim.folder / ".clangd").read_text() == "Diagnostics: {}\n"


@pytest.mark.parametrize(
    ("starter", "inputs", "options"),
    [
        ("rows", "x", ["--ref", "softmax(x)"]),
        ("broadcast", "xy", ["--ref", "x + y"]),
        ("broadcast", "xy", ["--ref", "x + y", "--shape", "x=A,1,C", "--shape", "y=B,1"]),
        ("matmul", "xy", ["--ref", "x @ y", "--shape", "x=M,K", "--shape", "y=K,N"]),
    ],
)
def test_a_starter_is_right_as_generated(ascsim, starter, inputs, options):
    generate(ascsim, starter, inputs)
    ascsim("test", "mine", *options)


def test_a_starter_that_does_not_suit_is_refused(ascsim):
    with pytest.raises(AssertionError, match="--starter matmul needs two inputs"):
        generate(ascsim, "matmul", "x")
    assert not (ascsim.folder / "mine").exists()


def test_every_rule_is_explained_in_both_languages(ascsim):
    known = ascsim("explain", "nothing", status=2).stderr
    rules = json.loads((ROOT / "data/rules.json").read_text())["rules"]
    assert set(rules) >= {word.strip(",.") for word in known.split() if "-" in word.strip("-")}
    for name, rule in rules.items():
        for language, locale in (("en", "C"), ("zh", "zh_CN.UTF-8")):
            assert rule[language] in ascsim("explain", name, env={"LC_ALL": locale}).stdout


def test_a_source_without_main_says_how_to_call_it(ascsim):
    ascsim.write("k.asc", '#include "kernel_operator.h"\n__global__ __vector__ void k() {}\n')
    assert "ascsim.load_kernels" in ascsim("run", "k.asc", status=2).stderr
