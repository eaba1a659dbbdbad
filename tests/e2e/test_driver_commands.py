"""The commands, the cache and bad input."""

from concurrent.futures import ThreadPoolExecutor

import pytest

PRINT_VALUE = '#include <cstdio>\n#include "value.h"\nint main() { std::printf("%d", VALUE); }\n'
DEADLOCK = """#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __vector__ void stuck() {
  AscendC::WaitFlag<AscendC::HardEvent::MTE2_S>(0);
}
int main() { aclInit(nullptr); aclrtSetDevice(0); stuck<<<1, 0, nullptr>>>(); }
"""


def test_the_cache_notices_every_change(ascsim):
    ascsim.write("a.asc", PRINT_VALUE)
    ascsim.write("far/value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n")

    def run(*flags):
        result = ascsim("run", "a.asc", "-Inear", "-Ifar", *flags, env={"ASCSIM_VERBOSE": "1"})
        return result.stdout, "action=compile" in result.stderr

    assert run() == ("1", True)
    assert run() == ("1", False)
    assert run("-DVALUE=2") == ("2", True)
    ascsim.write("far/value.h", "#define VALUE 3\n")
    assert run() == ("3", True)
    ascsim.write("near/value.h", "#define VALUE 4\n")
    assert run() == ("4", True)


def test_concurrent_runs_share_one_build(ascsim):
    ascsim.write("a.asc", PRINT_VALUE)
    ascsim.write("value.h", "#define VALUE 5\n")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: ascsim("run", "a.asc", env={"ASCSIM_VERBOSE": "1"}), range(4)))
    assert [result.stdout for result in results] == ["5"] * 4
    assert sum("action=compile" in result.stderr for result in results) == 1


def test_a_source_as_users_save_it(ascsim):
    name = "算子 目录/my 'kernel'.asc"
    text = DEADLOCK.replace("void stuck", "\\\nvoid stuck").replace("\n", "\r\n").encode()
    ascsim.write(name, b"\xef\xbb\xbf// " + "核函数".encode("gbk") + b"\r\n" + text)
    result = ascsim("run", name, "--json", "r.json", status=1)
    assert f"{name}:6: error:" in result.stderr
    document = ascsim.read_json("r.json")
    assert document["verdict"] == "fail"
    assert [(f["rule"], f["file"], f["line"]) for f in document["findings"]] == [("deadlock", name, 6)]


def test_arguments_status_and_separate_sources(ascsim):
    ascsim.write("k.asc", 'extern "C" __global__ __vector__ void k() {}')
    ascsim.write("launch.h", 'extern "C" __global__ __vector__ void k();\ninline void go() { k<<<2, 0, nullptr>>>(); }')
    ascsim.write("main.cpp", '#include "launch.h"\nint main(int n, char** v) { go(); return n + *v[1] - 48; }')
    ascsim("run", "k.asc", "main.cpp", "--json", "r.json", "--", "4", "--soc", status=7)
    assert [(launch["kernel"], launch["blocks"]) for launch in ascsim.read_json("r.json")["launches"]] == [("k", 2)]


def test_findings_reach_through_a_script_and_mssanitizer(ascsim):
    ascsim.write("a.asc", DEADLOCK)
    script = "bisheng a.asc --npu-arch=dav-2201 -o a && mssanitizer --tool=racecheck ./a; true"
    ascsim("run", "--json", "r.json", "--", "sh", "-c", script, status=1)
    assert [finding["rule"] for finding in ascsim.read_json("r.json")["findings"]] == ["deadlock"]


def test_a_failed_build_names_the_line(ascsim):
    ascsim.write("a.asc", "__global__ __vector__ void k() {\n  missing();\n}")
    assert "a.asc:2:" in ascsim("run", "a.asc", "--json", "r.json", status=2).stderr
    assert ascsim.read_json("r.json")["verdict"] == "fail"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage"),
        (["frobnicate"], "no command 'frobnicate'"),
        (["run"], "name source files"),
        (["run", "missing.asc"], "cannot read missing.asc"),
        (["run", "."], "is a folder"),
        (["run", "a.asc", "--soc", "ascend9"], "Ascend910B1"),
        (["run", "a.asc", "--allow", "nothing"], "pipe-race"),
        (["run", "a.asc", "--threads", "-1"], "--threads"),
        (["run", "a.asc", "--json", "no/r.json"], "cannot write no/r.json"),
        (["run", "a.asc", "--json", "a.asc"], "overwrite"),
        (["run", "--", "no-such-program"], "not in PATH"),
        (["cc"], "no input files"),
        (["cc", "a.asc", "-o"], "-o needs a value"),
        (["cc", "a.asc", "-o", "a.asc"], "overwrite"),
    ],
)
def test_wrong_calls(ascsim, arguments, message):
    source = ascsim.write("a.asc", "int main() {}")
    assert message in ascsim(*arguments, status=2).stderr
    assert source.read_text() == "int main() {}"


def test_a_missing_compiler(ascsim):
    ascsim.write("a.asc", "int main() {}")
    assert "install g++" in ascsim("run", "a.asc", status=2, env={"PATH": str(ascsim.folder)}).stderr


def test_listings(ascsim):
    assert ascsim("--version").stdout.startswith("ascsim ")
    assert "Examples:" in ascsim("run", "--help").stdout
    assert "dav-3002" in ascsim("socs", "ascend310b").stdout
    assert "dav-2201  half, float" in ascsim("api", "Exp").stdout
    assert "does not implement" in ascsim("api", "NoSuchThing", status=1).stderr


def test_a_program_runs_on_the_chip_that_it_was_built_for(ascsim):
    ascsim.write("a.asc", '#include "acl/acl.h"\nint main() { return std::puts(aclrtGetSocName()) < 0; }')
    ascsim("cc", "a.asc", "--soc", "ascend310b4", "-o", "a")
    assert ascsim.start(["./a"]).stdout == "Ascend310B4\n"
