"""The instructions on registers, beside twins in NumPy."""

import itertools

import ml_dtypes
import numpy as np
from snippets import TYPES, Snippet, disagreements

FLOATS, WORDS = ["half", "float"], ["int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t"]
INTEGERS = ["int8_t", "uint8_t", *WORDS]
NUMBERS = [*FLOATS, "bfloat16_t", *INTEGERS]
POSITIVE = {"a": np.linspace(0.01, 900, 128)}
STORE = "; StoreAlign(pd, d, all)"


def register(array):
    return array[: 256 // array.itemsize]


def selected(c, size):
    return np.unpackbits(c[:32], bitorder="little")[::size] == 1


def wide(x):
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64) if x.dtype.kind not in "iu" else x


def lanewise(code, types, twin, **options):
    """The twin takes registers a, b and d. Lanes that the mask leaves out become zero, unless the code merges."""

    def masked(a, b, d, c):
        a, b, d = map(register, (a, b, d))
        result = np.broadcast_to(twin(wide(a), wide(b), wide(d)), d.shape).astype(d.dtype)
        return np.where(selected(c, d.itemsize), result, d if "MERGING" in code else np.zeros_like(d))

    return [Snippet("registers", code + STORE, masked, kind, **options) for kind in types]


def whole(code, twin, source="float", result="", stores=False, **options):
    """The twin takes the arrays in memory, and the mask's lanes in place of c."""
    size = np.dtype(TYPES[source]).itemsize
    with_mask = lambda a, b, d, c: twin(a, b, d, selected(c, size))  # noqa: E731
    return Snippet("registers", code + STORE * (not stores), with_mask, source, result, **options)


def test_lanewise(tmp_path):
    shifts = {"b": np.arange(8)}
    rows = [
        lanewise("Abs(d, a, m)", [*FLOATS, "int8_t", "int64_t"], lambda a, b, d: abs(a)),
        lanewise("Neg(d, a, m)", [*FLOATS, "int16_t", "int32_t"], lambda a, b, d: -a),
        lanewise("Relu(d, a, m)", [*FLOATS, "int32_t"], lambda a, b, d: np.maximum(a, 0)),
        lanewise("Not(d, a, m)", ["uint8_t", "int32_t"], lambda a, b, d: ~a),
        lanewise("Exp(d, a, m)", FLOATS, lambda a, b, d: np.exp(a), ulps=1, data={"a": np.linspace(-9, 9, 128)}),
        lanewise("Sqrt(d, a, m)", FLOATS, lambda a, b, d: np.sqrt(a), data=POSITIVE),
        lanewise("Ln(d, a, m)", FLOATS, lambda a, b, d: np.log(a), ulps=1, data=POSITIVE),
        lanewise("Log2(d, a, m)", FLOATS, lambda a, b, d: np.log2(a), ulps=1, data=POSITIVE),
        lanewise("Log10(d, a, m)", FLOATS, lambda a, b, d: np.log10(a), ulps=1, data=POSITIVE),
        lanewise("Add(d, a, b, m)", [*NUMBERS, "complex64"], lambda a, b, d: a + b),
        lanewise("Add<T, MaskMergeMode::MERGING>(d, a, b, m)", ["float", "int8_t"], lambda a, b, d: a + b),
        lanewise("Sub(d, a, b, m)", NUMBERS, lambda a, b, d: a - b),
        lanewise("Mul(d, a, b, m)", [*FLOATS, "bfloat16_t", *WORDS], lambda a, b, d: a * b),
        lanewise("Mul(d, a, b, m)", ["complex64"], lambda a, b, d: a * b, ulps=2),
        lanewise("Div(d, a, b, m)", FLOATS, lambda a, b, d: a / b),
        lanewise("Div(d, a, b, m)", ["uint16_t", "uint32_t"], lambda a, b, d: a // b, data={"b": np.arange(1, 99)}),
        lanewise("Max(d, a, b, m)", NUMBERS, lambda a, b, d: np.maximum(a, b)),
        lanewise("Min(d, a, b, m)", NUMBERS, lambda a, b, d: np.minimum(a, b)),
        lanewise("And(d, a, b, m)", ["uint8_t", "int64_t"], lambda a, b, d: a & b),
        lanewise("Or(d, a, b, m)", ["uint16_t"], lambda a, b, d: a | b),
        lanewise("Xor(d, a, b, m)", ["int32_t"], lambda a, b, d: a ^ b),
        lanewise("Prelu(d, a, b, m)", FLOATS, lambda a, b, d: np.where(a > 0, a, a * b)),
        lanewise("AbsSub(d, a, b, m)", FLOATS, lambda a, b, d: abs(a - b)),
        lanewise("ExpSub(d, a, b, m)", ["float"], lambda a, b, d: np.exp(wide(np.float32(a - b))), ulps=1),
        lanewise("MulAddDst(d, a, b, m)", [*FLOATS, "int32_t"], lambda a, b, d: a * b + d),
        lanewise("MulDstAdd(d, a, b, m)", FLOATS, lambda a, b, d: d * a + b),
        lanewise("Adds(d, a, 3, m)", NUMBERS, lambda a, b, d: a + 3),
        lanewise("Muls(d, a, 3, m)", [*FLOATS, *WORDS], lambda a, b, d: a * 3),
        lanewise("Maxs(d, a, 3, m)", ["half", "int8_t"], lambda a, b, d: np.maximum(a, 3)),
        lanewise("Mins(d, a, 3, m)", ["float", "uint32_t"], lambda a, b, d: np.minimum(a, 3)),
        lanewise("LeakyRelu(d, a, 0.25F, m)", FLOATS, lambda a, b, d: np.where(a > 0, a, a / 4)),
        lanewise("Axpy(d, a, 3, m)", FLOATS, lambda a, b, d: a * 3 + d),
        lanewise("ShiftLefts(d, a, 3, m)", ["uint8_t", "int32_t"], lambda a, b, d: a << 3),
        lanewise("ShiftRights(d, a, 3, m)", ["uint16_t", "int64_t"], lambda a, b, d: a >> 3),
        lanewise("ShiftLeft(d, a, b, m)", ["int16_t"], lambda a, b, d: a << b, data=shifts),
        lanewise("ShiftRight(d, a, b, m)", ["int32_t"], lambda a, b, d: a >> b, data=shifts),
        lanewise("Truncate<T, RoundMode::CAST_FLOOR>(d, a, m)", FLOATS, lambda a, b, d: np.floor(a)),
        lanewise("Duplicate(d, 7, m)", ["half", "int64_t"], lambda a, b, d: 7),
        lanewise("Duplicate(d, a, m)", ["float"], lambda a, b, d: a[0]),
        lanewise("Move<T, MaskMergeMode::MERGING>(d, a, m)", ["uint8_t"], lambda a, b, d: a),
        lanewise("Mull(a, d, a, b, m)", ["uint32_t"], lambda a, b, d: np.uint64(a) * b >> np.uint64(32)),
        lanewise(
            "MaskReg k; Add(k, d, a, b, all); Duplicate(a, 0); AddC(k, d, a, a, k, m)",
            ["uint32_t"],
            lambda a, b, d: a + b < a,
        ),
        lanewise(
            "MaskReg k; Sub(k, d, a, b, all); Duplicate(a, 5); SubC(k, d, a, a, k, m)",
            ["uint32_t"],
            lambda a, b, d: np.where(a >= b, 0, 0xFFFFFFFF),
        ),
        lanewise("asc_add(d, a, b, m)", ["half"], lambda a, b, d: a + b),
        lanewise("asc_abs_sub(d, a, b, m)", ["float"], lambda a, b, d: abs(a - b)),
    ]
    for mode, compare in dict(LT=np.less, GT=np.greater, EQ=np.equal, LE=np.less_equal, NE=np.not_equal).items():  # noqa: C408
        few = {"a": np.arange(5), "b": np.arange(7)}
        code = f"MaskReg k; Compare<T, CMPMODE::{mode}>(k, a, b, m); Duplicate(d, 1, k)"
        rows.append(lanewise(code, ["half", "int32_t"], lambda a, b, d, f=compare: f(a, b), data=few))
        code = f"MaskReg k; Compares<T, CMPMODE::{mode}>(k, a, 2, m); Duplicate(d, 1, k)"
        rows.append(lanewise(code, ["float"], lambda a, b, d, f=compare: f(a, 2), data=few))
    assert disagreements([*itertools.chain(*rows)], tmp_path) == []


def tree_sum(values):
    return values[0] if len(values) == 1 else tree_sum(values[0::2] + values[1::2])


def padded(values, count):
    return np.pad(np.asarray(values), (0, count - len(values)))


def spread(values, position, step):
    result = np.zeros(len(values) * step, values.dtype)
    result[position::step] = values
    return result


def test_across_lanes_and_masks(tmp_path):
    def mask_as_data(code, twin):
        return whole(f"MaskReg k, j; {code}; Duplicate(d, 1, k)", lambda a, b, d, m: twin(m), "uint8_t")

    counting = np.arange(256)
    snippets = [
        whole("Select(d, a, b, m)", lambda a, b, d, m: np.where(m, a[:64], b[:64])),
        whole("Reduce<ReduceType::SUM>(d, a, m)", lambda a, b, d, m: padded([tree_sum(a[:64] * m)], 64)),
        whole("Reduce<ReduceType::SUM>(d, a, m)", lambda a, b, d, m: [tree_sum(a[:128] * m)], "half"),
        whole(
            "Reduce<ReduceType::MAX>(d, a, m)",
            lambda a, b, d, m: [a[:64][m].max(), np.where(m, a[:64], -(2**31)).argmax()],
            "int32_t",
        ),
        whole("Reduce<ReduceType::MIN>(d, a, m)", lambda a, b, d, m: [a[:64][m].min()]),
        whole("ReduceDataBlock<ReduceType::MAX>(d, a, all)", lambda a, b, d, m: a[:64].reshape(8, 8).max(1)),
        whole("PairReduceElem(d, a, all)", lambda a, b, d, m: a[0:64:2] + a[1:64:2]),
        whole("Arange(d, 5)", lambda a, b, d, m: 5 + counting[:128], "int16_t"),
        whole("Arange<T, IndexOrder::DECREASE_ORDER>(d, 5)", lambda a, b, d, m: 5 + counting[63::-1]),
        whole("Squeeze(d, a, m)", lambda a, b, d, m: padded(a[:128][m], 128), "half"),
        whole("Unsqueeze(d, m)", lambda a, b, d, m: np.cumsum(m) - m, "uint32_t"),
        whole("Interleave(a, d, a, b)", lambda a, b, d, m: np.stack([a[32:64], b[32:64]], 1)),
        whole("DeInterleave(a, d, a, b)", lambda a, b, d, m: np.append(a[1:64:2], b[1:64:2])),
        whole("Pack(d, a)", lambda a, b, d, m: padded(a[:64], 128), "uint32_t", "uint16_t"),
        whole("UnPack<U, T, HighLowPart::HIGHEST>(d, a)", lambda a, b, d, m: a[64:128], "int16_t", "int32_t"),
        whole("Gather(d, a, b)", lambda a, b, d, m: a[b[:64] % 64], "uint32_t"),
        whole(
            "Histograms<T, U, HistogramsBinType::BIN1, HistogramsType::FREQUENCY>(d, a, m)",
            lambda a, b, d, m: d[:128] + np.bincount(a[:256][m], minlength=256)[128:].astype(np.uint16),
            "uint8_t",
            "uint16_t",
        ),
        mask_as_data("k = CreateMask<T, MaskPattern::M3>()", lambda m: counting % 3 == 0),
        mask_as_data("k = CreateMask<half, MaskPattern::VL16>()", lambda m: (counting % 2 == 0) & (counting < 32)),
        mask_as_data("uint32_t n = 300; k = UpdateMask<T>(n); k = UpdateMask<T>(n)", lambda m: counting < 44),
        mask_as_data("Not(k, m, all)", lambda m: ~m),
        mask_as_data("j = CreateMask<half>(); Xor(k, m, j, all)", lambda m: m ^ (counting % 2 == 0)),
        mask_as_data("Pack(k, m)", lambda m: padded(m[::2], 256)),
        mask_as_data("UnPack(k, m)", lambda m: spread(m[:128], 0, 2)),
        mask_as_data("Interleave<T>(k, j, m, all)", lambda m: spread(m[:128], 0, 2) | (counting % 2 == 1)),
        mask_as_data("DeInterleave<T>(j, k, m, m)", lambda m: np.tile(m[1::2], 2)),
    ]
    assert disagreements(snippets, tmp_path) == []


def test_casts(tmp_path):
    def cast(source, result, mode, layout=0, twin=lambda x: x, **options):
        ratio = np.dtype(TYPES[source]).itemsize / np.dtype(TYPES[result]).itemsize
        place = ("ZERO", "ONE", "TWO", "THREE")[layout]
        code = (
            f"static constexpr CastTrait kHow = {{RegLayout::{place}, SatMode::SAT, MaskMergeMode::ZEROING, "
            f"RoundMode::CAST_{mode}}}; Cast<U, T, kHow>(d, a, all)"
        )

        def expected(a, b, d, m):
            if ratio < 1:
                return twin(wide(register(a)[layout :: int(1 / ratio)]))
            return spread(
                twin(wide(register(a))).astype(np.float32 if d.dtype.kind not in "iu" else d.dtype), layout, int(ratio)
            )

        return whole(code, expected, source, result, **options)

    def away(x):
        return np.trunc(x + np.copysign(0.5, x))

    halves = {"a": np.arange(-64, 64) / 2}
    snippets = [
        *(cast("half", "float", "NONE", layout) for layout in (0, 1)),
        *(cast("float", "half", "RINT", layout) for layout in (0, 1)),
        cast("float", "bfloat16_t", "RINT", 1),
        cast("bfloat16_t", "float", "NONE"),
        *(cast("float", kind, "RINT", layout) for kind in ("fp8_e4m3fn_t", "fp8_e5m2_t") for layout in (0, 3)),
        *(cast(kind, "float", "NONE", 2) for kind in ("fp8_e4m3fn_t", "fp8_e5m2_t")),
        cast("fp8_e8m0_t", "bfloat16_t", "NONE", data={"a": 2.0 ** np.arange(-9, 9)}),
        cast("int8_t", "int32_t", "NONE", 3),
        cast("uint8_t", "half", "NONE", 1),
        cast("int32_t", "float", "RINT"),
        cast("int32_t", "int16_t", "NONE", 0, lambda x: np.clip(x, -32768, 32767)),
        cast("half", "int8_t", "RINT", 1, np.rint, data=halves),
        *(
            cast("float", "int32_t", mode, 0, twin, data=halves)
            for mode, twin in dict(RINT=np.rint, FLOOR=np.floor, CEIL=np.ceil, TRUNC=np.trunc, ROUND=away).items()  # noqa: C408
        ),
        whole(
            "RegTensor<fp4x2_e2m1_t> q; Cast(q, a, all); Cast(d, q, all)",
            lambda a, b, d, m: np.clip(wide(a[:128]), -6, 6).astype(ml_dtypes.float4_e2m1fn).astype(np.float32),
            "bfloat16_t",
        ),
        # HiFloat8 has three bits of fraction near 1, two from 16 and one from 256. Ties go away from zero.
        whole(
            "static constexpr CastTrait kHow = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, "
            "RoundMode::CAST_ROUND}; RegTensor<hifloat8_t> q; Cast<hifloat8_t, T, kHow>(q, a, all); Cast(d, q, all)",
            lambda a, b, d, m: [1.125, -1.125, 20, 20, 384, 0.5, 32768, 2.0**-22],
            data={"a": [1.0625, -1.1, 18, 21, 400, 0.5, 32768, 2.0**-22]},
        ),
    ]
    assert disagreements(snippets, tmp_path) == []


def test_loads_and_stores(tmp_path):
    def load(dist, twin, kind="uint16_t"):
        return whole(f"LoadAlign<T, LoadDist::DIST_{dist}>(d, pa)", lambda a, b, d, m: twin(a), kind)

    def store(code, twin, kind="uint16_t", **options):
        return whole(code, twin, kind, stores=True, **options)

    def scattered(a, b, d, m):
        d = d.copy()
        d[b[:64][m]] = a[:64][m]
        return d

    blocks = "<T, DataCopyMode::DATA_BLOCK_COPY>"
    indices = {"b": np.arange(64) * 29 % 640}
    snippets = [
        load("BRC_B16", lambda a: np.full(128, a[0])),
        load("US_B16", lambda a: np.repeat(a[:64], 2)),
        load("DS_B16", lambda a: a[:256:2]),
        load("UNPACK_B16", lambda a: spread(a[:64], 0, 2)),
        load("UNPACK4_B8", lambda a: spread(a[:64], 0, 4), "uint8_t"),
        load("BLK", lambda a: np.tile(a[:16], 8)),
        load("E2B_B32", lambda a: np.repeat(a[:8], 8), "float"),
        whole("LoadAlign<T, LoadDist::DIST_DINTLV_B32>(a, d, pa)", lambda a, b, d, m: a[1:128:2]),
        whole(f"LoadAlign{blocks}(d, pa, 3, all)", lambda a, b, d, m: a[:192].reshape(8, 24)[:, :8]),
        whole(
            "for (uint16_t i = 0; i < 3; ++i) LoadAlign<T, PostLiteral::POST_MODE_UPDATE>(d, pa, 8)",
            lambda a, b, d, m: a[16:80],
        ),
        whole("LoadAlign(d, pa, CreateAddrReg<T>(2, 64, 1, 8))", lambda a, b, d, m: a[136:200]),
        whole(
            "UnalignReg u; pa += 3; LoadUnAlignPre(u, pa); LoadUnAlign(d, u, pa, 64); LoadUnAlign(d, u, pa, 64)",
            lambda a, b, d, m: a[67:131],
        ),
        whole("Load(d, pa + 5)", lambda a, b, d, m: a[5:69]),
        whole("Gather(d, pa, b, m)", lambda a, b, d, m: a[b[:64]] * m, "uint32_t", data=indices),
        whole(
            "GatherB(d, pa, b, all)",
            lambda a, b, d, m: a.reshape(-1, 8)[b[:8] // 32],
            "uint32_t",
            data={"b": indices["b"] % 50 * 32},
        ),
        store("StoreAlign(pd, a, m)", lambda a, b, d, m: np.where(m, a[:128], d[:128])),
        store(
            "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B16>(pd + 3, a, all)", lambda a, b, d, m: [*d[:3], a[0], d[4]]
        ),
        store("StoreAlign<T, StoreDist::DIST_PACK_B32>(pd, a, all)", lambda a, b, d, m: np.append(a[:128:2], d[64])),
        store("StoreAlign<T, StoreDist::DIST_PACK4_B32>(pd, a, all)", lambda a, b, d, m: a[:256:4], "uint8_t"),
        store(
            "StoreAlign<T, StoreDist::DIST_INTLV_B16>(pd, a, b, all)",
            lambda a, b, d, m: np.stack([a[:128], b[:128]], 1),
        ),
        store(
            f"StoreAlign{blocks}(pd, a, 2, all)",
            lambda a, b, d, m: np.hstack([a[:128].reshape(8, 16), d[:256].reshape(8, 32)[:, 16:]]),
        ),
        store(
            "UnalignReg u; pd += 3; StoreUnAlign(pd, a, u, 9); StoreUnAlign(pd, b, u, 20); StoreUnAlignPost(pd, u, 0)",
            lambda a, b, d, m: np.concatenate([d[:3], a[:9], b[:20], d[32:40]]),
        ),
        store(
            "UnalignReg u; Reg::ClearSpr<SpecialPurposeReg::AR>(); for (uint16_t i = 0; i < 2; ++i) { "
            "Squeeze<T, Reg::GatherMaskMode::STORE_REG>(d, a, m); StoreUnAlign(pd, d, u); } StoreUnAlignPost(pd, u)",
            lambda a, b, d, m: np.tile(a[:128][m], 2),
        ),
        store("Store(pd + 1, a, 5)", lambda a, b, d, m: np.concatenate([d[:1], a[:5], d[6:9]])),
        store("Scatter(pd, a, b, m)", scattered, "uint32_t", data=indices),
        store("StoreAlign(pd, m)", lambda a, b, d, m: np.packbits(m, bitorder="little"), "uint8_t"),
    ]
    assert disagreements(snippets, tmp_path) == []
