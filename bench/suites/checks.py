"""What the checks cost."""

from collections.abc import Iterator

from bench.harness import Row, kernel, peak_bytes, race, reported

COUNT = 64 << 20


def measure() -> Iterator[Row]:
    vector = kernel("vector")
    for title, command, limit in (
        ("Sub, 16 KiB tiles", (vector, "sub", COUNT, 16384), 1.3),
        ("Sub, 256-byte tiles", (vector, "sub", COUNT, 256), 4),
        ("GetValue and SetValue", (vector, "scalar", COUNT // 8, 16384), None),
        (
            "Matmul",
            (kernel("matmul_basic", "--soc", "dav-3510"), 2560, 1024, 2560, "half"),
            2,
        ),
    ):
        checked, unchecked = race(reported(*command, checks=True), reported(*command))
        yield Row(f"{title}, checked", checked, "unchecked", unchecked, limit)

    pointers, tensors = race(*(reported(vector, op, COUNT // 8, 16384, checks=True) for op in ("pointers", "scalar")))
    yield Row("Raw pointers, checked", pointers, "GetValue and SetValue", tensors, 1)

    tiled = (vector, "sub", COUNT, 256)
    own = peak_bytes(*tiled, checks=False)
    yield Row("The checker's memory", peak_bytes(*tiled, checks=True) - own, "the program's", own, 1, "MB")
