"""Matrix products with checks off, copies included, beside whole calls of the BLAS libraries."""

from collections.abc import Iterator

from bench.harness import Row, kernel, peer, race, reported

SHAPE = (2560, 1024, 2560)


def measure() -> Iterator[Row]:
    gemm, basic = (
        peer("gemm", "-lopenblas", "-ldnnl"),
        kernel("matmul_basic", "--soc", "dav-3510"),
    )
    half, bfloat16, int8, matmul, openblas, onednn, onednn_int8 = race(
        *(reported(basic, *SHAPE, dtype) for dtype in ("half", "bfloat16", "int8")),
        reported(kernel("matmul_class"), *SHAPE),
        *(reported(gemm, name, *SHAPE) for name in ("openblas", "onednn", "onednn-int8")),
    )
    for title, ours, share in (
        ("Mmad, half", half, 0.8),
        ("Mmad, bfloat16", bfloat16, 0.8),
        ("Matmul class", matmul, 0.75),
    ):
        yield Row(title, ours, "OpenBLAS sgemm", openblas, 1 / share)
        yield Row(title, ours, "oneDNN sgemm", onednn)
    yield Row("Mmad, int8", int8, "our own half", half, 1 / 2)
    yield Row("Mmad, int8", int8, "oneDNN int8", onednn_int8)
