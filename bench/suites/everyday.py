"""Scalar loops, short rows and small launches, with the checks on."""

from collections.abc import Iterator

from bench.harness import ROOT, Row, kernel, peer, race, reported, torch_python
from bench.suites.timing import profiled

SIDE, GATHERED, ROWS, LAUNCHES = 384, 1 << 17, 131072, 10000


def measure() -> Iterator[Row]:
    program = kernel("everyday")
    command = (program, "product", SIDE)
    checked, unchecked, native = race(
        reported(*command, checks=True), reported(*command), reported(peer("loops"), "product", SIDE)
    )
    yield Row("Scalar matrix product, checked", checked, "the same on the host", native, 6)
    yield Row("Scalar matrix product", unchecked, "the same on the host", native, 1.5)

    command = (program, "gather", GATHERED)
    checked, unchecked = race(reported(*command, checks=True), reported(*command))
    yield Row("Random gather by GetValue, checked", checked, "unchecked", unchecked, 4)

    command = (program, "norm", ROWS)
    timers = [reported(*command, checks=True), reported(*command), profiled(*command)]
    if python := torch_python():
        timers.append(reported(python, ROOT / "bench/peers/pytorch.py", "add_rms_norm", ROWS, 128))
    checked, unchecked, with_model, *pytorch = race(*timers)
    yield Row("Add and RmsNorm, checked", checked, "unchecked", unchecked, 2.5)
    yield Row("Add and RmsNorm, profiled", with_model, "unchecked", unchecked, 6)
    for theirs in pytorch:
        yield Row("Add and RmsNorm, checked", checked, "PyTorch in float32", theirs, 0.75)

    command = (program, "launches", LAUNCHES)
    with_model, unchecked = race(profiled(*command), reported(*command))
    yield Row(f"{LAUNCHES} small launches, profiled", with_model, "not profiled", unchecked, 5)
