"""The kernel's own C++, between its API calls: what is refused, checked and counted."""

from pathlib import Path

import pytest
from conftest import ROOT

PROGRAM = """#include "kernel_operator.h"
using namespace AscendC;
{top}
__global__ __vector__ void kernel(__gm__ int32_t* out, uint32_t n, uint32_t zero) {{
  GlobalTensor<int32_t> global;
  global.SetGlobalBuffer(out);
  LocalTensor<int32_t> t(TPosition::VECCALC, 0, 64);
  {body}
}}
int main() {{
  void* out = nullptr;
  int32_t first = 0;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&out, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(out, 256, 0, 256);
  kernel<<<{blocks}, nullptr, nullptr>>>(static_cast<int32_t*>(out), 64, 0);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(&first, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("%d", first);
}}
"""
TOP_LINE, BODY_LINE = 3, 8


def run(ascsim, body, *options, top="", blocks=1, status=0):
    ascsim.write("k.asc", PROGRAM.format(top=top, body=body, blocks=blocks))
    return ascsim("run", "k.asc", "--json", "r.json", *options, status=status)


def findings(ascsim):
    return [(finding["rule"], finding["line"]) for finding in ascsim.read_json("r.json")["findings"]]


@pytest.mark.parametrize(
    ("rule", "template", "right", "wrong"),
    [
        ("global-bounds", "for (uint32_t i = 0; i < n + {}; ++i) out[i] = 1;", "0", "32"),
        ("global-bounds", "for (uint32_t i = 0; i < n + {}; ++i) ((int32_t*)(uint64_t)out)[i] = 1;", "0", "32"),
        ("uninitialized-read", "t({}) = 1; t(0) += 1; *out = t(0);", "0", "1"),
        (
            "pipe-race",
            "Duplicate(t, 1, 64); {} *out = *(__ubuf__ int32_t*)t.GetPhyAddr();",
            "PipeBarrier<PIPE_ALL>();",
            "",
        ),
        ("parameter-range", "global.SetValue(n * {}, 1);", "0U", "(1U << 26)"),
        ("parameter-range", "uint8_t repeats = n / 64 + {}; Duplicate(t, 1, 64, repeats, 1, 8);", "0", "256"),
        ("crash", "uint32_t rest = n % zero; *out = n > {} ? rest : 1;", "64", "0"),
    ],
)
def test_a_mistake_is_found_and_its_twin_is_not(ascsim, rule, template, right, wrong):
    assert run(ascsim, template.format(right)).stderr == ""
    run(ascsim, template.format(wrong), status=1)
    assert (rule, BODY_LINE) in findings(ascsim)


@pytest.mark.parametrize(
    ("top", "body", "line"),
    [
        ("int helper() { return 1; }", "*out = helper();", BODY_LINE),
        ("int total = 1;", "*out = total;", BODY_LINE),
        ("", "if (zero) *out = std::exp(1.0F * *out);", BODY_LINE),
        ("", "*out = *reinterpret_cast<int32_t*>(out);", BODY_LINE),
        ("", "Duplicate(t, 1.0F, 64);", BODY_LINE),
        ("", "auto b = t.ReinterpretCast<uint8_t>(); if (zero) Compare(b, b, b, CMPMODE::EQ, 256);", BODY_LINE),
        ("__aicore__ int down(int n) { return n > 0 ? down(n - 1) : 0; }", "", TOP_LINE),
    ],
)
def test_what_is_refused_builds_when_allowed(ascsim, top, body, line):
    run(ascsim, body, top=top, status=2)
    assert findings(ascsim) == [("device-dialect", line)]
    run(ascsim, body, "--allow", "device-dialect", top=top)


def test_each_side_has_its_own_macros_and_forms(ascsim):
    top = """#ifdef __NPU_ARCH__
    [aicore] inline int space(__gm__ int32_t*) { return __NPU_ARCH__; }
    inline [host, aicore] int space(__ubuf__ int32_t*) { return 2; }
    __aicore__ inline int first(const __gm__ char* text) { return text[0] - 'a'; }
    #endif"""
    body = '__ubuf__ int32_t own[8]; *out = space(out) + space(own) + first("b") + (int)ToFloat(ToBfloat16(n * 0.5F));'
    assert run(ascsim, body, top=top).stdout == str(2201 + 2 + 1 + 32)


def test_a_variable_that_was_never_set_is_not_zero(ascsim):
    assert run(ascsim, "int32_t sum; for (uint32_t i = 0; i < n; ++i) sum += out[i]; *out = sum;").stdout != "0"


def test_polls_are_known_by_what_they_do(ascsim):
    body = """if (GetBlockIdx() == 0) {
      Duplicate(t, 7, 16); PipeBarrier<PIPE_ALL>(); DataCopy(global, t, 16); return;
    }
    for (bool seen = false; !seen; seen = t(0) == 7) { DataCopy(t, global, 16); PipeBarrier<PIPE_ALL>(); }"""
    assert run(ascsim, body, "--threads", "1", blocks=2).stderr == ""
    body = "if (GetBlockIdx() == 1) *out = 5; else while (*(volatile __gm__ int32_t*)out == 0) {}"
    assert run(ascsim, body, "--threads", "1", "--no-check", blocks=2).stdout == "5"


FLUSH = "DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(global);"


@pytest.mark.parametrize(
    ("wait", "status"),
    [
        (f"while (global.GetValue(16) == 0) {FLUSH}", 0),
        (f"int32_t flag = out[16]; while (flag == 0) {{ {FLUSH} flag = out[16]; }}", 0),
        ("while (ReadGmByPassDCache(out + 16) == 0) {}", 0),
        (f"for (int i = 0; i < 2; ++i) {{ {FLUSH} t(i) = global.GetValue(16); }}", 1),
        ("t(0) = ReadGmByPassDCache(out + 16);", 1),
    ],
)
def test_a_scalar_load_polls_only_if_its_loop_waits_for_it(ascsim, wait, status):
    hand_over = f"out[32] = 5; {FLUSH} out[16] = 1; {FLUSH}"
    body = f"if (GetBlockIdx() == 1) {{ {hand_over} }} else {{ {wait} *out = out[32]; }}"
    for threads in "12":
        run(ascsim, body, "--threads", threads, blocks=2, status=status)


def test_a_table_at_file_scope_is_global_memory(ascsim):
    top = "__gm__ const int32_t kOdd[8] = {1, 3, 5}; const int32_t kEven[8] = {0, 2, 4};"
    body = """GlobalTensor<int32_t> table; table.SetGlobalBuffer((__gm__ int32_t*)kOdd); DataCopy(t, table, 8);
    table.SetGlobalBuffer((__gm__ int32_t*)kEven); *out = t(2) * table.GetValue(n / 64 + {});"""
    assert run(ascsim, body.replace("{}", "1"), top=top).stdout == "20"
    run(ascsim, body.replace("{}", "7"), top=top, status=1)


def test_the_host_touching_device_memory_names_the_pointer(ascsim):
    lines = PROGRAM.format(top="", body="*out = 3;", blocks=1).splitlines()
    lines[-3:-1] = ["const int32_t* got = static_cast<int32_t*>(out);", 'printf("%d", got[0]);']
    ascsim.write("k.asc", "\n".join(lines))
    said = ascsim("run", "k.asc", status=1).stderr
    assert f"k.asc:{len(lines) - 1}: error: the host touches device memory" in said
    assert f"k.asc:{len(lines) - 2}: note: that line follows a pointer" in said


def test_strict_fails_on_a_warning(ascsim):
    body = "DataCopy(t, global[8], 64);"
    assert "warning: " in run(ascsim, body).stderr
    assert "error: " in run(ascsim, body, "--strict", status=1).stderr
    run(ascsim, body, "--strict", "--allow", "global-bounds")


def test_scalar_instructions_take_time(ascsim):
    def predicted(steps):
        body = f"uint32_t x = n; for (uint32_t i = 0; i < n * {steps}; ++i) x = (x ^ i) * 2654435761U; *out = x;"
        ascsim.write("k.asc", PROGRAM.format(top="", body=body, blocks=1))
        ascsim("profile", "k.asc", "--json", "p.json")
        return ascsim.read_json("p.json")["launches"][0]["predicted_us"]

    # A million passes of at least two instructions, at under 2 GHz.
    assert predicted(15625) > predicted(1) + 1000


def test_a_failed_call_names_the_argument_and_the_form(ascsim):
    said = run(ascsim, "Add(t, t, t.ReinterpretCast<half>(), 64);\n  DataCopy(t, global, t);", status=2).stderr
    assert "these have int and half; convert a tensor with Cast" in said
    assert "the 3rd argument is 'LocalTensor<int32_t>'" in said
    assert not any(word in said for word in ["Site", "site", "_Float16", "ascsim/"])


def test_lines_that_never_ran_are_listed(ascsim):
    project = Path(__file__).parents[1] / "python/project"
    options = ["--op", "Unruly", "--shape", "64", "--dtype", "float32", "--attr", "fault=0", "--ref", "x"]
    said = ascsim("test", project, *options, "--json", "r.json").stdout
    missed = ascsim.read_json("r.json")["coverage"]["lines_not_run"]
    texts = [Path(entry["file"]).read_text().splitlines()[entry["line"] - 1] for entry in missed]
    assert any("__builtin_alloca" in text for text in texts)
    assert not any("DataCopyPad" in text or "kLostTail" in text for text in texts)
    assert "never ran: " in said


LONG_LOOPS = """#include "host.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(__gm__ float* memory, __gm__ float* other, int which) {
  GlobalTensor<float> x, y;
  x.SetGlobalBuffer(memory, 4096);
  y.SetGlobalBuffer(other, 4096);
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 8);
  Duplicate(tile, 1.0F, 8);
  PipeBarrier<PIPE_ALL>();
  float sum = 0;
  if (GetBlockIdx() == 0) {
    for (int i = 0; i < (which == 2 ? 5000 : 1000); ++i) sum += x.GetValue(which == 2 ? i : i / 8 * 32 + i % 8);
    for (int i = 0; i < 1024; ++i) y.SetValue(i, sum);
    if (which == 3) DataCopy(x[3200], tile, 8), PipeBarrier<PIPE_ALL>(), y.SetValue(0, x.GetValue(3200));
    if (which == 4) DataCopy(tile, y[512], 8);
  } else {
    if (which < 2) DataCopy(x[which == 0 ? 3216 : 3200], tile, 8);
    y.SetValue(which == 5 ? 1000 : 2048, 1);
  }
}
int main(int, char** argv) {
  const example::Device device;
  const example::Buffer<float> x(4096, 1), y(4096, 2);
  kernel<<<2, nullptr, nullptr>>>(x.get(), y.get(), std::atoi(argv[1]));
  static float back[4096];
  return aclrtSynchronizeStream(nullptr) || aclrtMemcpy(back, 16384, y.get(), 16384, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""


@pytest.mark.parametrize(
    ("which", "rule"),
    [(0, None), (1, "core-race"), (2, "global-bounds"), (3, "core-race"), (4, "pipe-race"), (5, "core-race")],
)
def test_long_scalar_loops_over_global_memory_lose_no_finding(ascsim, which, rule):
    run = ("run", ascsim.write("k.asc", LONG_LOOPS), "-I", ROOT / "examples/common", "--threads", "1", "--", which)
    quick, plain = (ascsim(*run, status=int(bool(rule)), env={"ASCSIM_REFERENCE": on}).stderr for on in "01")
    assert quick == plain
    assert f"[{rule}]" in quick if rule else quick == ""


def test_each_side_calls_its_own_overload(ascsim):
    ascsim.write(
        "k.asc",
        """#include "host.h"
        #include "kernel_operator.h"
        template <typename T> static T Before(T a, T b) { return a + b; }
        template <typename T, typename U> __aicore__ inline T Before(T a, U b) { return a * b; }
        template <typename T, typename U> __aicore__ inline T After(T a, U b) { return a * b; }
        int After(int a, int b) { return a + b; }
        __global__ __vector__ void kernel(__gm__ float* y) { y[0] = Before(3, 4) + After(5, 6); }
        int main() {
          const example::Device device;
          const example::Buffer<float> y(1);
          kernel<<<1, nullptr, nullptr>>>(y.get());
          return !y.holds("y", [](size_t) { return 42; }) || Before(3, 4) + After(5, 6) != 18;
        }""",
    )
    ascsim("run", "-I", ROOT / "examples/common", "k.asc")
