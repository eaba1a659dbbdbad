"""Each program in tests/faults is silent as it stands, and under -DFAULT breaks its rule at a marked line."""

import json
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent.parent / "faults").glob("*.asc"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_fault(ascsim, program, tmp_path):
    correct = ascsim("run", program)
    assert (correct.returncode, correct.stdout, correct.stderr) == (0, "ok\n", "")

    faulty = ascsim("run", "-DFAULT", program, "--json", tmp_path / "result.json", status=1)
    lines = program.read_text().splitlines()
    rule = lines[0].removeprefix("// rule: ")
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("// <- here")}
    findings = json.loads((tmp_path / "result.json").read_text())["findings"]
    assert marked & {f["line"] for f in findings if (f["rule"], f["severity"]) == (rule, "error")}, faulty.stderr


def test_demo(ascsim):
    done = ascsim("run", Path(__file__).parents[2] / "examples/demo/sub.asc")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("ok: all elements are right\n")
