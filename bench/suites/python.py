"""A repeated call from Python on small arrays, with the checks on."""

import timeit
from collections.abc import Iterator

import ascsim
import numpy as np

from bench.harness import ROOT, ROUNDS, THREADS, Row

CALLS = 1000


def measure() -> Iterator[Row]:
    op = ascsim.load(ROOT / "examples/sub", check=True, threads=int(THREADS))
    for shape in ((16,), (256,), (8, 2048)):
        x, y = np.random.default_rng(1).random((2, *shape)).astype(np.float16)
        np.testing.assert_array_equal(op(x, y), x - y)
        seconds = min(timeit.repeat("op(x, y)", number=CALLS, repeat=ROUNDS, globals={"op": op, "x": x, "y": y}))
        yield Row(f"op(x, y) from Python, {x.size} halves", seconds / CALLS, "its budget", 150e-6, 1, "us")
