"""What the translator makes of the language."""

import re
import shutil
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent / "driver"

CONSTANT_ROLE = """
template <int kType> struct Role { static constexpr int value = kType; };
__aicore__ inline int role() {
#ifdef __DAV_C220_CUBE__
  static_assert(g_coreType == AscendC::AIC);
#endif
  return Role<g_coreType>::value;
}
"""


def lines_with(source, mark):
    return [n for n, line in enumerate(source.read_text().splitlines(), 1) if line.endswith(mark)]


def test_every_form_of_launch(ascsim):
    source = SOURCES / "launches.asc"
    [line] = lines_with(source, "__LINE__);")
    result = ascsim("run", source)
    assert result.stdout.splitlines() == [
        "declared 10 11 12",
        f"spaced {line} {line + 1}",
        "branch 5",
        "macro 6",
        "deduced 5",
        "nested 12",
        "specialised -7",
        "variadic 6",
        "braces 17",
        "pointer 9",
        "storage 166 169",
        "k<<<1>>>(x)",
        "#define __global__ kept",
    ]
    assert result.stderr == ""


@pytest.mark.parametrize("flags", [[], ['-DCONSTANT_ROLE="role.h"', "-I."]], ids=["run-time", "constant"])
def test_core_roles(ascsim, flags):
    ascsim.write("role.h", CONSTANT_ROLE)
    result = ascsim("run", SOURCES / "roles.asc", *flags)
    assert result.stdout == "constructed\n1:2 10 20 20\n1:1 10 20\ncube 1\ntask 1 2\ninferred 3 8 8\n"


def test_device_dialect(ascsim):
    source = SOURCES / "dialect.asc"
    refused = lines_with(source, "// refused")
    ascsim("run", source, "--json", "r.json", status=2)
    findings = ascsim.read_json("r.json")["findings"]
    assert sorted(finding["line"] for finding in findings) == refused
    assert {finding["rule"] for finding in findings} == {"device-dialect"}
    allowed = ascsim("run", source, "--allow", "device-dialect")
    assert sorted(map(int, re.findall(r":(\d+):\d+: warning: .*\[device-dialect]", allowed.stderr))) == refused
    assert allowed.stdout.startswith("done")


@pytest.mark.parametrize("flag", ["-DHEADERS_FIRST", "-DNO_PRELUDE"])
def test_scalar_functions_keep_their_types(ascsim, flag):
    assert ascsim("run", SOURCES / "scalars.asc", flag).stderr == ""


def test_code_that_only_builds_without_the_prelude(ascsim):
    ascsim.write("a.asc", "int y1 = 3, link = 4;\n__global__ __vector__ void k() {}\nint main() { return y1 + link; }")
    ascsim("run", "a.asc", status=7)


def test_macros_named_like_our_own_words(ascsim):
    ascsim.write("a.asc", '#include "kernel_operator.h"\nint main() { return T + count; }')
    ascsim("run", "a.asc", "-DT=2", "-D", "count=3", status=5)


def test_code_that_only_clang_accepts(ascsim):
    source = "struct S { template <int> int f() { return 1; } template <> int f<0>() { return 9; } };"
    ascsim.write("a.asc", source + "int main() { return S().f<0>(); }")
    ascsim("run", "a.asc", status=9)


def test_a_kernel_needs_a_launch(ascsim):
    ascsim.write("a.asc", "__global__ __vector__ void k() {}\nint main() { k(); }")
    assert "a.asc:2:15: error: the kernel k is called like a function" in ascsim("run", "a.asc", status=2).stderr


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_a_breakpoint_on_a_kernel_line(ascsim):
    source = SOURCES / "launches.asc"
    [line] = lines_with(source, "Each core has its own copy.")
    ascsim("cc", "-O0", "-g", source, "-o", "program")
    script = ["-ex", f"break launches.asc:{line}", "-ex", "run", "-ex", "print value"]
    assert "$1 = 10" in ascsim.start(["gdb", "-batch", "-nx", *script, "./program"]).stdout


def test_a_constant_from_bytes(ascsim):
    source = "struct T { uint16_t a, b; }; constexpr uint8_t kBytes[] = {1, 1, 7, 0};"
    ascsim.write("a.asc", source + "constexpr T t = convert_from_bytes<T>(kBytes); int main() { return t.a - t.b; }")
    ascsim("run", "a.asc", status=250)
