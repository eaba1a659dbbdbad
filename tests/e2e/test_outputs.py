"""No output replaces an input, and every output replaces an earlier one."""

import os
import shutil

import pytest
from conftest import ROOT

TEST = ["test", "p", "--ref", "ref.py:f"]
TUNE = ["tune", "p", "--shape", "64"]
RUN = ["run", "a.asc"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def inputs(ascsim):
    shutil.copytree(ROOT / "examples/sub", ascsim.folder / "p")
    for name, text in {
        "a.asc": '#include "table.inc"\nint main() { return kZero; }',
        "table.inc": "const int kZero = 0;",
        "empty.h": "",
        "ref.py": "from helper import f",
        "helper.py": "def f(x, y): return x - y",
        "cases.json": '[{"case_name": "one"}]',
        "zeros.bin": b"\0" * 64,
        "manifest.json": '{"format": 1, "candidates": [{"project": "p", "cases": "cases.json"}, oops',
        "run.sh": "true",
        "libk.a": "!<arch>\n",
        "taken/trace.json": '[{"case_name": "one"}]',
        "old/profiles.jsonl": '{"accuracy":',
        "result.json": '{\n  "format": 1,\n  "verdict": "pass"\n}\n',
    }.items():
        ascsim.write(name, text)
    (ascsim.folder / "soft.json").symlink_to("table.inc")
    (ascsim.folder / "dangling").symlink_to("new.json")
    os.link(ascsim.folder / "helper.py", ascsim.folder / "hard.json")
    return contents(ascsim.folder)


@pytest.mark.parametrize(
    "arguments",
    [
        [*TEST, "--json", "p/../p/CMakeLists.txt"],
        [*TEST, "--junit", "helper.py"],
        [*TEST, "--json", "hard.json"],
        [*TEST, "--json", "new.json", "--junit", "dangling"],
        ["test", "p", "--cases", "cases.json", "--json", "./cases.json"],
        ["test", "p", "--cases", "cases.json", "--junit", "zeros.bin"],
        ["test", "p", "--cases", "result.json", "--json", "result.json"],
        [*RUN, "--json", "soft.json"],
        [*RUN, "--json", "empty.h"],
        ["run", "--json", "run.sh", "--", "sh", "-c", "sh run.sh"],
        [*TUNE, "--patch", "table.inc", "--json", "result.json"],
        [*TUNE, "--log", "zeros.bin"],
        [*TUNE, "--log", "new", "--patch", "./new"],
        ["batch", "manifest.json", "--json", "manifest.json"],
        ["batch", "manifest.json", "--json", "cases.json"],
        ["batch", "manifest.json", "--out", "manifest.json"],
        ["batch", "p", "--out", "zeros.bin"],
        ["profile", "a.asc", "--out", "taken"],
        ["profile", "a.asc", "--out", "old", "--versus", "old"],
        ["profile", "a.asc", "--out", ".", "--json", "trace.json"],
        ["cc", "a.asc", "-o", "table.inc"],
        ["cc", "-E", "a.asc", "-o", "table.inc"],
        ["cc", "-c", "a.asc", "-MD", "-MF", "table.inc"],
        ["cc", "-c", "a.asc", "-MD", "-MF", "a.o"],
        ["cc", "a.asc", "-L.", "-lk", "-o", "libk.a"],
    ],
    ids=" ".join,
)
def test_is_refused_before_anything_is_written(ascsim, inputs, arguments):
    assert "overwrit" in ascsim(*arguments, status=2).stderr
    assert contents(ascsim.folder) == inputs


@pytest.mark.parametrize("variable", ["ASCSIM_RESULTS", "ASCSIM_PROFILE", "ASCSIM_READ_BACK"])
def test_nor_does_a_variable_name_a_source(ascsim, variable):
    source = shutil.copytree(ROOT / "examples", ascsim.folder / "examples") / "pipeline/pipeline.asc"
    ascsim("cc", source, "-o", "program")
    before = contents(ascsim.folder)
    assert variable in ascsim("run", source, status=2, env={variable: source}).stderr
    assert variable in ascsim.start(["./program"], status=2, env={variable: source}).stderr
    assert variable in ascsim("mssanitizer", "./program", status=2, env={variable: source}).stderr
    assert contents(ascsim.folder) == before
    for _ in range(2):
        ascsim.start(["./program"], env={variable: "appended"})


def test_a_package_is_not_installed_over_its_project(ascsim):
    shutil.copytree(ROOT / "examples/sub", ascsim.folder / "vendors/mine")
    assert (
        "over the project" in ascsim("install", "vendors/mine", "--install-path", ".", "--vendor=mine", status=2).stderr
    )


def test_earlier_outputs_are_replaced(ascsim, inputs):
    ascsim.write("r.json", "a placeholder")
    ascsim.write("cut", '{\n  "for')
    for _ in range(2):
        ascsim("test", "nowhere", "--json", "r.json", "--junit", "r", status=2)
        assert "nowhere" in ascsim.read_json("r.json")["error"]
        ascsim(*RUN, "--json", "cut")
        ascsim("cc", "a.asc", "-o", "my program", "-MD", "-MF", "rule")
        ascsim("cc", "-E", "a.asc", "-o", "text")
        ascsim("profile", ROOT / "examples/pipeline/pipeline.asc", "--out", ".")
        assert "nowhere" in ascsim("test", "nowhere", "--json", "/dev/null", "--junit", "/dev/null", status=2).stderr
    assert "overwrit" not in ascsim("test", "nowhere", "--junit", "r", status=2).stderr
