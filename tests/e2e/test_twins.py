"""Given only a reference, `ascsim test` fails operators with one typical mistake each, and passes their right twins.

The mistakes are model-labelled. Each is marked by FAULT in projects/twins, with an input that shows it.
"""

import re

import pytest
from conftest import ROOT

TWINS = ROOT / "tests/e2e/projects/twins"

REFERENCES = {
    # Element-wise
    "Tanh": "tanh(x)",
    "Expm1": "expm1(x)",
    "Swish": "x / (1 + exp(-beta * x))",
    "Rsqrt": "1 / sqrt(x)",
    "Maximum": "maximum(x, y)",
    "LessEqual": "x <= y",
    "Relu6": "clip(x, 0, 6)",
    "Where": "where(condition, x, y)",
    "Square": "x * x",
    "Lerp": "start + weight * (end - start)",
    # Broadcasting
    "Add": "x + y",
    "Sub": "x - y",
    "Mul": "x * y",
    "Div": "x / y",
    "BiasAdd": "x + bias",
    # Row-wise
    "Softmax": "softmax(x)",
    "LogSoftmax": "x - x.max(-1, keepdims=True) - log(exp(x - x.max(-1, keepdims=True)).sum(-1, keepdims=True))",
    "RmsNorm": "x / sqrt((x * x).mean(-1, keepdims=True) + epsilon) * gamma",
    "Normalize": "x / maximum(np.linalg.norm(x, axis=-1, keepdims=True), eps)",
    "LayerNorm": "(x - x.mean(-1, keepdims=True)) / sqrt(x.var(-1, keepdims=True) + epsilon) * gamma + beta",
    "RowMax": "x.max(-1, keepdims=True)",
    "RowMean": "x.mean(-1, keepdims=True)",
    "RowVariance": "x.var(-1, ddof=1 if unbiased else 0, keepdims=True)",
    "RowSum": "x.sum(-1)",
    # Matrices
    "Matmul": "a @ b",
    "Linear": "x @ weight.T + bias",
    "Gemm": "a @ (b.T if transpose_b else b)",
    "BatchMatmul": "a @ b",
    "Gemv": "a @ x",
    "ColumnSum": "x.sum(0)",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_the_right_twin_passes(ascsim, name):
    ascsim("test", TWINS, "--op", f"{name}Custom", "--ref", REFERENCES[name])


# Their mistake is a constant, a type or a choice of pointer, for which there is no instruction.
UNNAMED = {"Softmax", "LogSoftmax", "Maximum"}


def wrong_lines(name):
    """Those under `#ifdef FAULT`. There are none if a line is missing, or if the mistake is in the tiling."""
    file = re.sub(r"\B([A-Z])", r"_\1", name).lower() + "_custom.cpp"
    text = (TWINS / "op_kernel" / file).read_text()
    for fault in re.finditer(r"^#ifdef FAULT.*?\n(.*?)^#(else|endif)", text, re.MULTILINE | re.DOTALL):
        yield from (f"{file}:{text.count(chr(10), 0, fault.start(1)) + i + 1}:" for i in range(fault[1].count("\n")))


@pytest.mark.parametrize("name", REFERENCES)
def test_the_mistake_fails_and_its_line_is_named(ascsim, name):
    said = ascsim("test", TWINS, "--op", f"{name}Custom", "--ref", REFERENCES[name], "-DFAULT", status=1).stderr
    if lines := list(wrong_lines(name)):
        assert any(line in said for line in lines) == (name not in UNNAMED)
