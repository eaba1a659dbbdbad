"""The stand-in for torch_npu, and bundles. They need the Python of tools/torch-environment, or TORCH_PYTHON."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

PYTHON = Path(os.environ.get("TORCH_PYTHON", BUILD / "torch/bin/python"))
SCRIPTS = Path(__file__).parent / "torch"

pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="there is no Python with PyTorch")


def test_built_in_operators_agree_with_the_cpu(ascsim):
    result = ascsim.shell(f'"{PYTHON}" "{SCRIPTS}/built_in.py"')
    assert (result.stdout, result.stderr) == ("agree\n", "")


@pytest.fixture
def extension(ascsim):
    shutil.copytree(ROOT / "examples/pytorch", ascsim.folder, dirs_exist_ok=True)

    def run(script, status=0):
        ascsim.shell(f'"{PYTHON}" setup.py build_ext --inplace')
        return ascsim.shell(f'PYTHONPATH=.:$PYTHONPATH "{PYTHON}" "{script}"', status)

    return run


def test_an_extension_runs_checked(ascsim, extension):
    assert extension("check.py").stdout == "scale is right\n"

    result = ascsim.shell(f'PYTHONPATH=.:$PYTHONPATH "{PYTHON}" "{SCRIPTS}/streams.py"', status=None)
    assert result.stdout == "ordered\nlonger takes longer\nraced\n", result.stderr
    assert result.stderr.count("is a prediction") == 1

    kernel = ascsim.folder / "scale.asc"
    kernel.write_text(kernel.read_text().replace("min(kTile, length - start)", "kTile"))
    stderr = extension("check.py", status=1).stderr
    assert "RuntimeError: ascsim found errors on the NPU" in stderr
    assert "scale.asc:22: error" in stderr and "[global-bounds]" in stderr


def test_bundles_get_their_verdicts_apart(ascsim):
    right = (SCRIPTS / "bundle.txt").read_text()
    bundles = {
        "double.py": right,
        "double-answer.txt": "\ufeffHere it is:\r\n```python\r\n" + right.replace("\n", "\r\n") + "```\r\nGood luck.",
        "double-wrong.py": right.replace("2.0f", "3.0f"),
        "double-racy.py": right.replace("  PipeBarrier<PIPE_ALL>();  // Before the store.\n", ""),
        "double-broken.py": right.replace("Muls(", "Mulz("),
        "double-idle.py": right.replace("custom_ops_lib.double_custom(x)", "x * 2"),
        "double-prose.txt": "I cannot write that.",
        "unknown.py": right,
    }
    for name, text in bundles.items():
        ascsim.write(f"bundles/{name}", text)
    ascsim.write("references/math/double.py", (SCRIPTS / "reference.txt").read_text())
    command = ("batch", "bundles", "--ref", "references", "--out", "results.jsonl", "--timeout", "250")
    ascsim(*command, status=1, env={"ASCSIM_PYTHON": str(PYTHON)})

    lines = map(json.loads, (ascsim.folder / "results.jsonl").read_text().splitlines())
    results = {Path(result["name"]).stem: result for result in lines}
    assert {name: (result["verdict"], result["built"], result["correct"]) for name, result in results.items()} == {
        "double": ("pass", True, True),
        "double-answer": ("pass", True, True),
        "double-wrong": ("wrong-result", True, False),
        "double-racy": ("error-finding", True, True),
        "double-broken": ("build-failure", False, False),
        "double-idle": ("unjudged", True, None),
        "double-prose": ("build-failure", False, False),
        "unknown": ("unjudged", True, None),
    }
    assert results["double"]["predicted_us"] > 0
    assert results["double-racy"]["findings"][0]["rule"] == "pipe-race"
    line = right[: right.index("Muls(")].count("\n") + 1
    assert f"double-broken.py:{line}: " in results["double-broken"]["message"]

    assert "reference makes the inputs" in ascsim("batch", "bundles", "--shape", "8", status=2).stderr
