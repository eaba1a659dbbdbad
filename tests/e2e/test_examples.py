"""The Pipeline, Matmul and Five tips examples: right, free of findings, and fast in the expected order."""

import sys

import pytest
from conftest import ROOT

EXAMPLES = ROOT / "examples"


def predicted(ascsim, source, *arguments):
    ascsim("profile", "--json", "result.json", EXAMPLES / source, *arguments)
    result = ascsim.read_json("result.json")
    assert result["findings"] == []
    return result["launches"][0]["predicted_us"]


def test_pipeline(ascsim):
    one, two, staggered, large = (
        predicted(ascsim, "pipeline/pipeline.asc", flag)
        for flag in ("-DBUFFERS=1", "-DBUFFERS=2", "-DSTAGGERED=1", "-DTILE=4000")
    )
    assert large < min(two, staggered) and max(two, staggered) < one


def matmul(ascsim, *arguments):
    return predicted(ascsim, "matmul/matmul.asc", "--soc", "dav-3510", "--", *arguments)


@pytest.mark.parametrize("sides", [(1, 1, 1), (17, 200, 33), (300, 70, 530), (1400, 20, 1500)])
def test_matmul_is_right_for_ragged_sides(ascsim, sides):
    for variant in ("plain", "window", "balanced", "best"):
        matmul(ascsim, *sides, variant)


def test_matmul_gains_from_balancing_a_lone_tail_tile(ascsim):
    sides = (3 * 256, 1024, 11 * 256)
    assert matmul(ascsim, *sides, "balanced") < matmul(ascsim, *sides, "window")


def test_tips_through_the_script_that_compares_them(ascsim):
    ascsim.start([sys.executable, EXAMPLES / "compare.py", "tips", "--ascsim", ascsim.path, "--json", "tips.json"])
    tips = ascsim.read_json("tips.json")["predicted_us"]
    for name, column in (
        ("pipe_outside", "scalar"),
        ("que_bind", "vec"),
        ("counter_mode", "scalar"),
        ("atomic_add", "vec"),
    ):
        assert tips[f"Tip {name}"]["after"][column] < tips[f"Tip {name}"]["before"][column], name
    sums = tips["Tip reductions"]
    assert sums["block_then_whole"]["vec"] < sums["three_block"]["vec"]
