"""What the sweep of `ascsim test` tries, and when it gives no verdict. test_twins.py has the mistakes that it finds."""

import json
import shlex

import pytest
from conftest import ROOT

SUB = ROOT / "examples/sub"
GUESSED, TWINS = ROOT / "tests/e2e/projects/guessed", ROOT / "tests/e2e/projects/twins"
SMALL_SUB = ["test", SUB, "--shape", "300", "--dtype", "float32", "--json", "r.json"]


def variations(ascsim):
    return {case.get("variation", "") for case in ascsim.read_json("r.json")["cases"]}


@pytest.mark.parametrize(
    ("arguments", "settle_with", "settled"),
    [
        (["Dot"], "--shape z=AXES", ["--shape", "N", "--shape", "z=1"]),
        (["TimesScalar", "--ref", "x * y"], "--shape y=1", ["--shape", "M,N", "--shape", "y=1"]),
        (["Quotient"], "--range", ["--range", "y=1,9"]),
        (["Take"], "--value places=", ["--value", "places=0"]),
        (["Fixed", "--ref", "x + y"], "--shape", ["--shape", "2048"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_failure_on_a_guess_is_no_verdict_and_names_the_options(ascsim, arguments, settle_with, settled):
    result = ascsim("test", GUESSED, "--op", *arguments, "--json", "r.json", status=2)
    assert result.stdout.splitlines()[-1].startswith("NO VERDICT")
    report = ascsim.read_json("r.json")
    assert settle_with in report["failures"][0]["guess"]
    assert settle_with in report["error"]
    ascsim("test", GUESSED, "--op", *arguments, *settled)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("Dot", "(x * y).sum()"),
        ("TimesColumn", "x * scale"),
        ("Quotient", "(x - fmod(x, y)) // y"),
        ("Take", "x[places]"),
    ],
)
def test_the_reference_tells_output_shapes_divisors_and_indices(ascsim, name, reference):
    ascsim("test", GUESSED, "--op", name, "--ref", reference)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("Dot", "(x + y).sum()"), ("TimesScalar", "x + y"), ("Fixed", "x - y"), ("Take", "-x[places]")],
)
def test_a_wrong_formula_is_certain_whatever_was_guessed(ascsim, name, reference):
    ascsim("test", GUESSED, "--op", name, "--ref", reference, status=1)


def test_a_kernel_that_stores_nothing_fails_whatever_its_shapes(ascsim):
    assert "unwritten-output" in ascsim("test", GUESSED, "--op", "Idle", status=1).stderr


def test_a_dynamic_input_also_gets_several_tensors(ascsim):
    ascsim("test", GUESSED, "--op", "FirstOfList", "--ref", "x[0]")
    assert "x2=" in ascsim("test", GUESSED, "--op", "FirstOfList", "--ref", "x[-1]", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "said", "verdict"),
    [
        (["--ref", "x"], "no halves yet", "refused"),
        (["--ref", "x", "--dtype", "float32", "--shape", "64", "--shape", "65"], "odd", "refused"),
        (["--ref", "x if x.size < 20 else 1 / 0", "--dtype", "float32"], "ZeroDivisionError", "unjudged"),
    ],
)
def test_what_was_asked_for_and_did_not_run_is_no_pass(ascsim, arguments, said, verdict):
    assert said in ascsim("test", GUESSED, "--op", "Picky", *arguments, status=2).stderr
    result = json.loads(ascsim("batch", GUESSED, "--op", "Picky", *arguments, status=1).stdout)
    assert (result["verdict"], result["correct"], result["predicted_us"]) == (verdict, False, None)
    assert said in result["message"]


def test_a_tiling_sees_values_only_where_the_host_shares_memory(ascsim):
    case = ["test", GUESSED, "--op", "Peeks", "--shape", "8", "--value", "y=7"]
    assert "ValueDepend" in ascsim(*case, status=1).stderr
    ascsim(*case, "--soc", "ascend310b")


def test_small_results_are_compared_by_their_own_size(ascsim):
    tiny = [*SMALL_SUB, "--range", "-1e-6,1e-6", "--inputs", "ordinary", "--ref"]
    ascsim(*tiny, "x - y")
    ascsim(*tiny, "(x - y) * 1.01", status=1)
    ascsim(*tiny, "(x - y) * 1.01", "--atol", "1e-4")


def test_an_ill_conditioned_or_overflowing_reference_is_not_held_against_the_operator(ascsim):
    ascsim(*SMALL_SUB, "--ref", "(x + float32(1e5)) - y - float32(1e5)")
    ascsim(*SMALL_SUB, "--finite", "--ref", "log(exp(x) / exp(y))")
    assert any("overflows" in case["message"] for case in ascsim.read_json("r.json")["skipped"])


def test_an_integer_result_of_floats_is_forgiven_only_at_a_step(ascsim):
    case = ["test", TWINS, "--op", "LessEqualCustom", "--shape", "500", "--inputs", "ordinary", "--ref"]
    ascsim(*case, "maximum(y - x, 0) + (x == y)")
    ascsim(*case, "y - x", status=1)


def test_options_bound_the_values(ascsim):
    ascsim(*SMALL_SUB, "--ref", "x - y")
    assert {"", "x nan, y nan", "x infinite", "y huge", "x zeros", "x ties, y ties"} <= variations(ascsim)
    wrong_for_nan = "where(isnan(x), 0, x - y)"
    assert "only cases with an infinite or NaN" in ascsim(*SMALL_SUB, "--ref", wrong_for_nan, status=1).stderr
    ascsim(*SMALL_SUB, "--ref", wrong_for_nan, "--finite")
    ascsim(*SMALL_SUB, "--ref", "clip(x, 0, 50) - y", "--range", "x=0,50")
    assert "x tiny" in variations(ascsim)
    assert "no kind of values" in ascsim(*SMALL_SUB, "--inputs", "enormous", status=2).stderr


def test_a_failure_of_one_kind_of_values_repeats_as_one_case(ascsim):
    ascsim(*SMALL_SUB, "--ref", "clip(x, -2000, 2000) - y", "--finite", status=1)
    (failure,) = ascsim.read_json("r.json")["failures"]
    again = ascsim(*shlex.split(failure["command"])[1:], status=1)
    assert failure["message"] in again.stderr
    assert again.stdout.endswith("FAIL: 1 failed\n")


def test_every_tiling_key_gets_cases_and_is_counted(ascsim):
    result = ascsim("test", TWINS, "--op", "LerpCustom", "--json", "r.json")
    keys = ascsim.read_json("r.json")["coverage"]["tiling_keys"]
    assert set(keys) == {"1", "2"}
    assert min(keys.values()) >= 5
    assert f"key 2 got {keys['2']} cases" in result.stdout


def test_an_attribute_that_the_reference_fixes_keeps_its_default(ascsim):
    result = ascsim("test", TWINS, "--op", "SwishCustom", "--shape", "100", "--ref", "x * sigmoid(x)")
    assert "does not change with beta" in result.stderr
