"""Ten times the work takes no more than ten times the time and the memory, with the checks on."""

from collections.abc import Callable, Iterator

from bench.harness import Row, kernel, peak_bytes, race, reported


def measure() -> Iterator[Row]:
    everyday, mixed, basic = kernel("everyday"), kernel("mixed"), kernel("matmul_basic", "--soc", "dav-3510")
    lines: tuple[tuple[str, Callable[[int], tuple[object, ...]]], ...] = (
        ("Sub, 256-byte tiles", lambda n: (kernel("vector"), "sub", n * (8 << 20), 256)),
        ("Scalar matrix product", lambda n: (everyday, "product", {1: 192, 10: 416}[n])),
        ("Random gather", lambda n: (everyday, "gather", n << 15)),
        ("Add and RmsNorm", lambda n: (everyday, "norm", n << 15)),
        ("Small launches", lambda n: (everyday, "launches", n * 100)),
        ("Mmad, half", lambda n: (basic, n * 512, 1024, 2560, "half")),
        ("Mmad, int8", lambda n: (basic, n * 512, 1024, 2560, "int8")),
        ("Matmul class", lambda n: (kernel("matmul_class"), n * 512, 1024, 2560)),
        ("Product, bias and Gelu", lambda n: (mixed, "gelu", n * 512, 1024, 2560)),
        ("Attention by tiles", lambda n: (mixed, "attention", n, 2048)),
    )
    for title, command in lines:
        short, long = command(1), command(10)
        short_time, long_time = race(reported(*short, checks=True), reported(*long, checks=True))
        yield Row(f"{title}, ten times", long_time, "ten short runs", 10 * short_time, 1.15)
        short_bytes, long_bytes = (peak_bytes(*sized, checks=True) for sized in (short, long))
        yield Row("  its memory", long_bytes, "ten short runs'", 10 * short_bytes, 1, "MB")
