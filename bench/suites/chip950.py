"""The 950's registers, SIMT threads and MX products."""

from collections.abc import Iterator

from bench.harness import Row, kernel, peer, race, reported

SIDE = 4096
PRODUCT = (2560, 1024, 2560)
CHIP = ("--soc", "dav-3510")


def measure() -> Iterator[Row]:
    registers, threads = kernel("registers", *CHIP), kernel("threads", *CHIP, "--enable-simt")
    for work in ("softmax", "gelu"):
        ours, checked, tiles = race(
            reported(registers, work, "registers", SIDE, SIDE),
            reported(registers, work, "registers", SIDE, SIDE, checks=True),
            reported(registers, work, "tiles", SIDE, SIDE),
        )
        yield Row(f"{work} in registers", ours, "our own, by tiles", tiles, 2)
        yield Row(f"{work} in registers, checked", checked, "unchecked", ours, 3)
    for work, name, other, limit in (
        ("add", "a scalar loop", reported(peer("loops"), "scalar-add", SIDE * SIDE), 3),
        ("transpose", "OpenCL on PoCL", reported(peer("opencl", "-lOpenCL"), SIDE), 4),
    ):
        ours, checked, theirs = race(reported(threads, work, SIDE), reported(threads, work, SIDE, checks=True), other)
        yield Row(f"SIMT {work}", ours, name, theirs, limit)
        yield Row(f"SIMT {work}, checked", checked, "unchecked", ours, 10)
    scaled, half = race(*(reported(kernel("matmul_mx", *CHIP), kind, *PRODUCT) for kind in ("mx", "half")))
    yield Row("MX product of 8-bit floats", scaled, "our own half", half, 1.5)
