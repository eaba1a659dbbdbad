"""Vector kernels with checks off, beside native loops and NumPy."""

from collections.abc import Iterator

import numpy as np

from bench.harness import Row, Timer, clocked, kernel, peak_bytes, peer, race, reported

COUNT = 64 << 20
TILE = 16384


def ours(name: str, tile: int = TILE) -> Timer:
    return reported(kernel("vector"), name, COUNT, tile)


def loop(name: str) -> Timer:
    return reported(peer("loops"), name, COUNT)


def measure() -> Iterator[Row]:
    x = np.resize(np.arange(-6, 7, dtype=np.float32), COUNT)
    y, z = x[::-1].copy(), np.ones_like(x)
    x16, y16, z16 = (array.astype(np.float16) for array in (x, y, z))

    large, small, native, numpy = race(
        ours("sub"), ours("sub", 256), loop("sub"), clocked(lambda: np.subtract(x, y, out=z))
    )
    yield Row("Sub, float, 16 KiB tiles", large, "native loop", native, 1.15)
    yield Row("Sub, float, 16 KiB tiles", large, "NumPy", numpy)
    yield Row("Sub, float, 256-byte tiles", small, "native loop", native, 2.5)

    subtract = clocked(lambda: np.subtract(x16, y16, out=z16), 1)
    large, small, native, numpy = race(ours("sub-half"), ours("sub-half", 256), loop("sub-half"), subtract)
    yield Row("Sub, half, 16 KiB tiles", large, "native loop", native, 1.15)
    yield Row("Sub, half, 16 KiB tiles", large, "NumPy", numpy, 1 / 15)
    yield Row("Sub, half, 256-byte tiles", small, "native loop", native, 2.5)

    for title, name, work in (
        ("Exp, float", "exp", lambda: np.exp(x, out=z)),
        ("Cast, float to half", "cast", lambda: np.copyto(z16, x, casting="same_kind")),
        ("ReduceSum, float", "sum", x.sum),
    ):
        simulated, numpy = race(ours(name), clocked(work))
        yield Row(title, simulated, "NumPy", numpy, 1)

    simulated, native = race(ours("scalar"), loop("scalar"))
    yield Row("GetValue and SetValue", simulated, "scalar native loop", native, 5)

    extra = peak_bytes(kernel("vector"), "sub", COUNT, TILE, checks=False) - 3 * 4 * COUNT
    yield Row("Memory beyond the tensors", extra, "the budget", 100e6, 1, "MB")
