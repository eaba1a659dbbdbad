"""Matrix products with the checks on, copies included, beside whole calls of the libraries."""

from collections.abc import Iterator

from bench.harness import ROOT, Row, kernel, peer, race, reported, torch_python

SHAPE = (2560, 1024, 2560)
HEADS = (8, 2048)


def measure() -> Iterator[Row]:
    gemm, basic = peer("gemm", "-lopenblas", "-ldnnl"), kernel("matmul_basic", "--soc", "dav-3510")
    half, bfloat16, int8, matmul, openblas, onednn_int8 = race(
        *(reported(basic, *SHAPE, dtype, checks=True) for dtype in ("half", "bfloat16", "int8")),
        reported(kernel("matmul_class"), *SHAPE, checks=True),
        *(reported(gemm, name, *SHAPE) for name in ("openblas", "onednn-int8")),
    )
    for title, ours in (("Mmad, half", half), ("Mmad, bfloat16", bfloat16), ("Matmul class", matmul)):
        yield Row(f"{title}, checked", ours, "OpenBLAS sgemm", openblas, 1.15)
    yield Row("Mmad, int8, checked", int8, "oneDNN int8", onednn_int8, 1.4)
    if python := torch_python():
        for title, name, theirs, sizes, limit in (
            ("Product, bias and Gelu", "gelu", "linear_gelu", SHAPE, 1.25),
            ("Attention by tiles", "attention", "attention", HEADS, 2),
        ):
            ours, pytorch = race(
                reported(kernel("mixed"), name, *sizes, checks=True),
                reported(python, ROOT / "bench/peers/pytorch.py", theirs, *sizes),
            )
            yield Row(f"{title}, checked", ours, "PyTorch in float32", pytorch, limit)
