"""Usage: pytorch.py softmax|layernorm|gelu|add_rms_norm ROWS COLUMNS, linear_gelu M K N, or attention HEADS LENGTH"""

import importlib
import sys
import timeit
from collections.abc import Callable
from typing import Any

# PyTorch is optional, and may belong to another interpreter.
torch = importlib.import_module("torch")
functional = torch.nn.functional
HEAD_WIDTH = 128


def matrix(rows: int, columns: int) -> Any:
    return (torch.arange(rows * columns) % 13 - 6).float().reshape(rows, columns)


def work_of(name: str, sizes: list[int]) -> Callable[[], object]:
    """Where PyTorch can write into a given tensor it does, as the kernel does."""
    if name == "linear_gelu":
        m, k, n = sizes
        a, b, bias, out = matrix(m, k), matrix(k, n), matrix(1, n), matrix(m, n)
        return lambda: torch.ops.aten.gelu_(torch.addmm(bias, a, b, out=out), approximate="tanh")
    if name == "attention":
        heads, length = sizes
        q, keys, v = (matrix(heads * length, HEAD_WIDTH).reshape(1, heads, length, -1) for _ in range(3))
        return lambda: functional.scaled_dot_product_attention(q, keys, v, scale=1 / 64)
    x = matrix(*sizes)
    y, gamma, beta = torch.ones_like(x), x[0].clone(), x[1].clone()
    return {
        "softmax": lambda: torch.softmax(x, -1, out=y),
        "layernorm": lambda: functional.layer_norm(x, x.shape[1:], gamma, beta),
        "gelu": lambda: torch.ops.aten.gelu.out(x, approximate="tanh", out=y),
        "add_rms_norm": lambda: functional.rms_norm(x + y, x.shape[1:], eps=1e-6),
    }[name]


if __name__ == "__main__":
    work = work_of(sys.argv[1], [int(size) for size in sys.argv[2:]])
    print(f"seconds {min(timeit.repeat(work, number=1, repeat=7)):.6f}")
