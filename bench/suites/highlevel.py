"""High-level APIs with checks off, beside NumPy and PyTorch."""

from collections.abc import Iterator

import numpy as np

from bench.harness import ROOT, Row, clocked, kernel, race, reported, torch_python

SHAPE = (4096, 4096)


def measure() -> Iterator[Row]:
    x = np.resize(np.arange(-6, 7, dtype=np.float32), SHAPE)
    y = np.ones_like(x)

    def softmax() -> None:
        np.exp(np.subtract(x, x.max(axis=1, keepdims=True), out=y), out=y)
        np.divide(y, y.sum(axis=1, keepdims=True), out=y)

    def layernorm() -> None:
        np.subtract(x, x.mean(axis=1, keepdims=True), out=y)
        np.divide(y, np.sqrt(np.einsum("ij,ij->i", y, y) / SHAPE[1] + 1e-5)[:, None], out=y)
        np.add(np.multiply(y, x[0], out=y), x[1], out=y)

    def gelu() -> None:
        np.multiply(np.multiply(x, x, out=y), -0.0713548, out=y)
        np.multiply(np.add(y, -1.5957691, out=y), x, out=y)
        np.divide(x, np.add(np.exp(y, out=y), 1, out=y), out=y)

    python = torch_python()
    for title, work in (("SoftMax", softmax), ("LayerNorm", layernorm), ("Gelu", gelu)):
        timers = [reported(kernel("highlevel"), work.__name__, *SHAPE), clocked(work)]
        if python is not None:
            timers.append(reported(python, ROOT / "bench/peers/pytorch.py", work.__name__, *SHAPE))
        ours, *peers = race(*timers)
        for peer, (name, limit) in zip(peers, (("NumPy", 1), ("PyTorch", 3)), strict=False):
            yield Row(f"{title}, 4096 x 4096 floats", ours, name, peer, limit)
