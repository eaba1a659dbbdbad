"""The APIs on whole tensors that only the 950 has, beside twins in NumPy."""

import numpy as np
from snippets import Snippet, disagreements

N = 203
SPARSE = {"a": [0, 3, 0, 0, 1, 9, 0], "b": [0, 0, 5, 2, 0]}
SPECIAL = {"a": [1, np.inf, np.nan, -np.inf, 0, -7]}


def tiles(code, twin, *types, **options):
    return Snippet("tiles", code, twin, *types, **options)


def test_conditions_and_interleaving(tmp_path):
    def logical(code, twin, kind):
        return tiles(code, lambda a, b, d, c: twin(a[:N] != 0, b[:N] != 0), kind, "bool", data=SPARSE)

    def classified(name, twin, *types):
        return tiles(f"{name}(d, a, {N})", lambda a, b, d, c: twin(a[:N].astype(float)), *types, data=SPECIAL)

    def where(x, y, twin, kind):
        return tiles(
            f"Where(d, {x}, {y}, c, {N})", lambda a, b, d, c: np.where(c[:N], *twin(a[:N], b[:N])), kind, "", "bool"
        )

    snippets = [
        logical(f"LogicalAnd(d, a, b, {N})", np.logical_and, "half"),
        logical(f"LogicalOr(d, a, b, {N})", np.logical_or, "int64_t"),
        logical(f"LogicalXor(d, a, b, {N})", np.logical_xor, "bool"),
        logical(f"LogicalNot(d, a, {N})", lambda a, b: ~a, "bfloat16_t"),
        logical(f"LogicalAnds(d, 2.0F, a, {N})", lambda a, b: a, "float"),
        logical(f"LogicalOrs(d, a, b[1], {N})", lambda a, b: a | b[1], "uint8_t"),
        classified("IsNan", np.isnan, "half", "bool"),
        classified("IsInf", np.isinf, "float"),
        classified("IsFinite", np.isfinite, "bfloat16_t"),
        where("a", "b", lambda a, b: (a, b), "half"),
        where("T(5)", "b", lambda a, b: (5, b), "int64_t"),
        where("T(5)", "T(6)", lambda a, b: (5, 6), "uint8_t"),
        tiles(f"Fma(d, a, b, a[8], {N})", lambda a, b, d, c: a[:N].astype(float) * b[:N] + a[8 : N + 8]),
        tiles("Interleave(d, d[48], a, b, 48)", lambda a, b, d, c: np.stack([a[:48], b[:48]], 1), "half"),
        tiles("DeInterleave(d, d[16], a, b, 16)", lambda a, b, d, c: np.append(a[:16], b[:16]).reshape(-1, 2).T),
        tiles("DeInterleave(d, d[32], a, 64)", lambda a, b, d, c: a[:64].reshape(-1, 2).T, "uint8_t"),
        tiles(f"Cast(d, a, RoundMode::CAST_RINT, {N})", lambda a, b, d, c: a[:N], "float", "fp8_e4m3fn_t"),
        tiles(f"Cast(d, a, RoundMode::CAST_NONE, {N})", lambda a, b, d, c: a[:N].astype(float), "fp8_e5m2_t", "float"),
        tiles(f"Mul(d, a, b, {N})", lambda a, b, d, c: a[:N] * b[:N], "complex64", ulps=2),
    ]
    assert disagreements(snippets, tmp_path) == []


def philox(counter, key, rounds):
    words = [counter >> 32 * i & 0xFFFFFFFF for i in range(4)]
    for step in range(rounds):
        keys = [(k + step * w) % 2**32 for k, w in zip(key, (0x9E3779B9, 0xBB67AE85), strict=True)]
        (high0, low0), (high1, low1) = divmod(0xD2511F53 * words[0], 2**32), divmod(0xCD9E8D57 * words[2], 2**32)
        words = [high1 ^ words[1] ^ keys[0], low1, high0 ^ words[3] ^ keys[1], low0]
    return words


def test_philox(tmp_path):
    # The first known answer of the authors' Random123 library.
    assert philox(0, (0, 0), 10) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    carrying = 2**64 - 3
    snippets = [
        tiles(
            "PhiloxRandom<10>(d, {1, 2}, {0xfffffffd, 0xffffffff, 0, 0}, 30)",
            lambda a, b, d, c: np.append(np.ravel([philox(carrying + i, (1, 2), 10) for i in range(8)])[:30], d[30]),
            "uint32_t",
        ),
        tiles(
            "PhiloxRandom(d, {1, 2}, {1, 0, 0, 0}, {12, 3, 8})",
            lambda *_: np.array([philox(1 + i, (1, 2), 7) for i in (0, 1, 3, 4, 6, 7)]) % 2**23 / 2**23,
        ),
    ]
    assert disagreements(snippets, tmp_path) == []


def test_quantisation(tmp_path):
    rows, columns, group = 33, 32, 32
    shapes = {
        ("TENSOR", 1): lambda c: 1.5,
        ("CHANNEL", 1): lambda c: c[:columns],
        ("TOKEN", 1): lambda c: c[:rows, None],
        ("GROUP", 0): lambda c: np.repeat(c[: 2 * columns].reshape(2, -1), group, 0)[:rows],
    }
    snippets = []
    for (policy, along), factor in shapes.items():
        scale = "1.5F" if policy == "TENSOR" else "c"

        def rescaled(name, options, twin, *types, policy=policy, along=along, factor=factor, scale=scale, **more):
            code = (
                f"static constexpr {name}Config kHow = {{{name}Policy::PER_{policy}, {options}, {along}}}; "
                f"{name}<kHow>(d, a, {scale}, {scale}, {{{rows}, {columns}, {group}}})"
            )
            values = lambda a: a[: rows * columns].reshape(rows, -1).astype(np.float32)  # noqa: E731
            return tiles(code, lambda a, b, d, c: twin(values(a), np.float32(factor(c))), *types, "float", **more)

        snippets += [
            rescaled(
                "Quantize",
                "true, RoundMode::CAST_FLOOR",
                lambda x, s: np.floor(x * s + s).clip(-128, 127),
                "half",
                "int8_t",
            ),
            rescaled("Quantize", "false, RoundMode::CAST_RINT", lambda x, s: x * s, "float", "fp8_e5m2_t"),
            rescaled("Dequantize", "false", lambda x, s: x * s, "int32_t", "bfloat16_t"),
            rescaled("AntiQuantize", "true", lambda x, s: (x + s) * s, "int8_t", "half"),
        ]
    snippets.append(
        tiles(
            "static constexpr DequantizeConfig kHow = {DequantizePolicy::PER_GROUP}; "
            "Dequantize<kHow>(d, a, c, 0, {3, 80, 32})",
            lambda a, b, d, c: np.float32(a[:240].reshape(3, 80)) * np.repeat(c[:9].reshape(3, 3), 32, 1)[:, :80],
            "int32_t",
            "float",
            "float",
        )
    )
    assert disagreements(snippets, tmp_path) == []


def test_copies(tmp_path):
    def padded(config, mode, **fill):
        code = (
            f"static constexpr NdDmaConfig kHow = {{{config}}}; "
            "DataCopy<T, 2, kHow>(d, g, {{{1, 20}, {1, 12}, {7, 3}, {2, 1}, {3, 2}}, 9})"
        )
        return tiles(code, lambda a, b, d, c: np.pad(a[:60].reshape(3, 20)[:, :7], ((1, 2), (2, 3)), mode, **fill))

    snippets = [
        padded("false", "constant", constant_values=9),
        padded("true", "edge"),
        tiles(
            "DataCopy<T, 5>(d, g, {{{24, 1, 6, 3, 48}, {1, 2, 6, 24, 48}, {2, 3, 4, 2, 2}}, 0})",
            lambda a, b, d, c: a[:96].reshape(2, 2, 4, 2, 3).transpose(0, 3, 2, 4, 1),
            "int16_t",
        ),
        tiles(
            "SetLoopModePara({2, 3, 64, 32, 256, 64}, DataCopyMVType::OUT_TO_UB); DataCopy(d, g, 8); "
            "ResetLoopModePara(DataCopyMVType::OUT_TO_UB); DataCopy(d[48], g, 8)",
            lambda a, b, d, c: np.concatenate([a[:192].reshape(3, 4, 16)[:, :2, :8].ravel(), a[:8], d[56:64]]),
        ),
        tiles(
            "asc_copy_gm2ub_align(PointerTo<T>(2), (__gm__ T*)global, 3, 12, 0, 0, false, 0, 40, 12)",
            lambda a, b, d, c: a[:30].reshape(3, 10)[:, :3],
        ),
    ]
    assert disagreements(snippets, tmp_path) == []
