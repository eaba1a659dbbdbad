"""`ascsim test`, on the examples and on an operator with a fault for every occasion."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from conftest import ROOT

SUB, ADD = ROOT / "examples/sub", ROOT / "examples/add"
FAULTY = ROOT / "tests/e2e/projects/faulty"
HOST, KERNEL = FAULTY / "op_host/row_sum.cpp", FAULTY / "op_kernel/row_sum.cpp"
ROW_SUM = ["--ref", "x.sum(-1)"]


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def failures(ascsim, fault, *arguments):
    ascsim("test", FAULTY, "--attr", f"fault={fault}", "--json", "r.json", *arguments, status=1)
    return ascsim.read_json("r.json")


@pytest.mark.parametrize(
    ("project", "reference", "soc"),
    [(SUB, "x - y", soc) for soc in ["ascend910b", "ascend310b", "ascend950"]]
    + [(ADD, "x + y", soc) for soc in ["ascend910b", "ascend310b", "ascend310p", "ascend910"]],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_pass_the_sweep_with_no_finding(ascsim, project, reference, soc):
    ascsim("test", project, "--ref", reference, "--soc", soc, "--json", "r.json")
    result = ascsim.read_json("r.json")
    assert (result["verdict"], result["findings"], result["skipped"]) == ("pass", [], [])
    assert {case["dtype"] for case in result["cases"]} == {"float16", "float32"}
    shapes = [case["shapes"]["x"] for case in result["cases"]]
    assert all(shape in shapes for shape in [[1], [17], [8, 2048], [1_000_003], [2, 8, 32, 16]])


def test_shapes_are_found_for_a_reduction_and_refusals_are_not_failures(ascsim):
    result = ascsim("test", FAULTY, "--json", "r.json", env={"ASCSIM_PYTHON": "/nowhere"})
    assert "seems to take --shape M,N" in result.stderr
    report = ascsim.read_json("r.json")
    assert len(report["cases"]) > 15
    assert report["skipped"]
    assert all(case["shapes"]["x"][0] > 5000 for case in report["skipped"])


@pytest.mark.parametrize(("fault", "rule"), [("divide", "crash"), ("null", "crash"), ("hang", "timeout")])
def test_a_broken_tiling_function_fails_its_case_with_its_line(ascsim, fault, rule):
    report = failures(ascsim, fault, "--shape", "M,3")
    (finding,) = report["findings"]
    assert (finding["rule"], finding["line"]) == (rule, line_of(HOST, f'"{fault}"'))
    assert [case["shapes"]["x"] for case in report["cases"] if case["verdict"] == "fail"] == [[2, 3]]
    assert len(report["cases"]) > 15


def test_a_wrong_result_is_shrunk_traced_and_repeatable(ascsim):
    (failure,) = failures(ascsim, "short", *ROW_SUM, "--shape", "40,N", "--junit", "r.xml")["failures"]
    assert failure["shapes"] == {"x": [40, 301]}
    assert failure["message"].startswith("y[16] is ")
    assert failure["tiling"]["columns"] == "301"
    (writer,) = failure["writers"]
    assert (writer["line"], writer["message"][-6:]) == (line_of(KERNEL, "SetValue"), "core 1")
    assert failure["message"] in ascsim(*shlex.split(failure["command"])[1:], status=1).stderr
    suite = ElementTree.parse(ascsim.folder / "r.xml").find("testsuite")
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) == failure["cases"]


def test_an_unwritten_element_fails_without_a_reference(ascsim):
    report = failures(ascsim, "skip", "--shape", "M,2")
    assert {(finding["rule"], finding["severity"]) for finding in report["findings"]} == {("unwritten-output", "error")}
    assert report["failures"][0]["shapes"] == {"x": [21, 2]}


def test_a_case_that_runs_no_kernel_does_not_pass(ascsim):
    assert "the outputs are empty" in ascsim("test", FAULTY, "--attr", "fault=empty", status=2).stderr


def test_the_comparison_is_strict(ascsim):
    case = ["test", SUB, "--shape", "1000", "--dtype", "float32", "--inputs", "ordinary", "--ref"]
    assert "z[777]" in ascsim(*case, "x - y + 0.01 * (arange(1000) == 777)", status=1).stderr
    ascsim(*case, "x - y + 0.01", "--atol", "0.02")
    assert "should be nan" in ascsim(*case, "where(x > 1.9, nan, x - y)", "--atol", "1e9", status=1).stderr
    ascsim(*case, "abs(x) - y", "--range", "x=0,5")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ref", "x[:1]", "--shape", "4,2"], "gives z the shape [1,2], and the operator gives it [4,2]"),
        (["--ref", "x - w"], "name 'w' is not defined; the operator has x, y"),
        (["--ref", "x -"], "nor a Python expression"),
        (["--attr", "alpha=1"], "no attribute 'alpha'"),
        (["--soc", "ascend310p"], "ascend910b"),
        (["--dtype", "int8"], "it registers float16, float32"),
        (["--shape", "8,-1"], "'-1' is not a size"),
        (["--shape", "x=2", "--shape", "y=3"], "the tiling function returned an error"),
    ],
)
def test_a_wrong_call_is_named(ascsim, arguments, message):
    assert message in ascsim("test", SUB, *arguments, "--json", "r.json", status=2).stderr
    assert ascsim.read_json("r.json")["verdict"] == "fail"


def test_an_msopst_case_file_with_its_own_function(ascsim):
    entries = json.loads((SUB / "cases.json").read_text())
    entries[0]["calc_expect_func_file"] = "/home/someone/期望.py:expect"
    ascsim.write("st/期望.py", "def expect(x, y, z):\n    return [x['value'] - y['value']]\n")
    ascsim.write("st/cases.json", json.dumps(entries, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("gbk"))
    assert ascsim("test", SUB, "--cases", "st/cases.json", "--json", "r.json").stdout.endswith("PASS: 5 passed\n")
    cases = [(case["dtype"], case["shapes"]["x"]) for case in ascsim.read_json("r.json")["cases"]]
    assert cases[:4] == [("float16", [7, 143]), ("float16", [49]), ("float32", [7, 143]), ("float32", [49])]
    ascsim.write("wrong.py", "def add(a, b):\n    return a + b\n")
    ascsim("test", SUB, "--cases", "st/cases.json", "--case", "ragged", "--ref", "wrong.py:add", status=1)


def test_bfloat16_goes_to_numpy_and_back(ascsim):
    tensor = {"type": "bf16"}
    ascsim.write(
        "op.json",
        json.dumps({"op": "Same", "input_desc": [{"name": "x", **tensor}], "output_desc": [{"name": "y", **tensor}]}),
    )
    ascsim("gen", "-i", "op.json", "-c", "ai_core-ascend910b", "-out", "p")
    exact = ["test", "p", "--shape", "2", "--value", "x=1,1.015625", "--rtol", "0", "--atol", "0", "--ref"]
    # Both are halfway between two values, and round to the even one.
    ascsim(*exact, "array([1 + 2**-8, 1 + 3 * 2**-8]) * (x == [1, 1.015625])")
    assert "should be 1.0078" in ascsim(*exact, "x + 2**-7", status=1).stderr
