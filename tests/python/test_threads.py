"""What SIMT threads compute, alone and together, beside twins in NumPy. Each snippet runs on two warps."""

import math

import numpy as np
from snippets import Snippet, disagreements

I = np.arange(64)  # noqa: E741
LANE, WARP = I % 32, I // 32 * 32


def threads(code, twin, source="int32_t", result="", **options):
    return Snippet("threads", code, lambda a, b, d, c: twin(a[:64], b[:64], d[:64]), source, result, **options)


def per_warp(values, combine):
    return np.repeat([combine(values[:32]), combine(values[32:])], 32)


def ballot(votes):
    return per_warp(votes, lambda part: np.packbits(part, bitorder="little").view(np.uint32)[0])


def test_collectives(tmp_path):
    odd = LANE % 2 == 1
    tile = "auto t = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block()); "
    snippets = [
        threads("d[i] = asc_shfl(x, 37)", lambda x, y, d: x[WARP + 5]),
        threads("d[i] = asc_shfl(x, 3, 8)", lambda x, y, d: x[I // 8 * 8 + 3], "half"),
        threads("d[i] = asc_shfl_up(x, 3)", lambda x, y, d: x[np.where(LANE < 3, I, I - 3)], "float"),
        threads("d[i] = asc_shfl_down(x, 3, 16)", lambda x, y, d: x[np.where(I % 16 > 12, I, I + 3)], "int64_t"),
        threads("d[i] = asc_shfl_xor(x, 9)", lambda x, y, d: x[I ^ 9]),
        threads("d[i] = asc_ballot(x > y)", lambda x, y, d: ballot(x > y), "uint32_t"),
        threads("d[i] = asc_any(i == 40) + 2 * asc_all(i < 50)", lambda x, y, d: np.where(I < 32, 2, 1)),
        threads("d[i] = asc_reduce_add(x)", lambda x, y, d: per_warp(x, np.sum), "uint32_t"),
        threads("d[i] = asc_reduce_max(x)", lambda x, y, d: per_warp(x, np.max), "float"),
        threads("d[i] = asc_reduce_min(x)", lambda x, y, d: per_warp(x, np.min)),
        threads("d[i] = laneid() + lanemask_lt()", lambda x, y, d: LANE + (1 << LANE) - 1, "uint32_t"),
        # Lanes part at a branch, meet again after it, and leave a loop one by one.
        threads(
            "if (i % 2) d[i] = asc_activemask(); else d[i] = ~asc_activemask(); d[i] &= asc_activemask() >> 4",
            lambda x, y, d: np.full(64, 0x0AAAAAAA),
            "uint32_t",
        ),
        threads(
            "d[i] = 0; for (uint32_t k = 0; k < i % 4; ++k) d[i] += __popc(asc_activemask())",
            lambda x, y, d: np.array([0, 24, 40, 48])[I % 4],
        ),
        threads("d[i] = i % 2 ? asc_reduce_max(x) : 0", lambda x, y, d: per_warp(x * odd, np.max) * odd, "uint32_t"),
        threads("d[64 + i] = x; asc_syncthreads(); d[i] = d[127 - i]", lambda x, y, d: x[::-1]),
        threads("__ubuf__ T s[64]; s[i] = x; asc_syncthreads(); d[i] = s[63 - i]", lambda x, y, d: x[::-1]),
        threads(
            "__ubuf__ T s[64]; T own[2] = {x, y}; for (uint32_t k = 0; k < 5; ++k) { s[i] = own[k % 2]; "
            "asc_syncthreads(); own[k % 2] = s[(i + 1) % 64]; asc_syncthreads(); } d[i] = own[0] ^ own[1] ^ x",
            lambda x, y, d: np.roll(x, -3) ^ np.roll(y, -2) ^ x,
        ),
        threads(
            tile + "d[i] = t.shfl_down(x, 1) + t.meta_group_rank()",
            lambda x, y, d: x[np.where(I % 8 == 7, I, I + 1)] + I // 8,
        ),
        threads(tile + "d[i] = t.ballot(i % 4 == 1)", lambda x, y, d: np.full(64, 0x22)),
        threads(
            "d[i] = i % 2 ? cooperative_groups::coalesced_threads().thread_rank() : 0", lambda x, y, d: LANE // 2 * odd
        ),
    ]
    for name, combine in (
        ("add", np.add),
        ("max", np.maximum),
        ("min", np.minimum),
        ("and", np.bitwise_and),
        ("or", np.bitwise_or),
        ("xor", np.bitwise_xor),
    ):
        snippets.append(threads(f"asc_atomic_{name}(d, x)", lambda x, y, d, f=combine: [f.reduce(np.append(x, d[0]))]))
    snippets += [
        threads("asc_atomic_sub(d, x)", lambda x, y, d: d[:1] - x.sum(dtype=x.dtype)),
        threads("asc_atomic_add(d, 0.5F)", lambda x, y, d: [33], "float", data={"d": [1]}),
        threads("asc_atomic_inc(d, 9U)", lambda x, y, d: [4], "uint32_t", data={"d": [0]}),
        threads("asc_atomic_dec(d, 9U)", lambda x, y, d: [6], "uint32_t", data={"d": [0]}),
        threads("d[i] = asc_atomic_exch(a + i, y) + a[i]", lambda x, y, d: x + y, "uint32_t"),
        threads("asc_atomic_cas(d + i, i % 2 ? d[i] : d[i] + 1, x)", lambda x, y, d: np.where(odd, x, d), "uint32_t"),
    ]
    assert disagreements(snippets, tmp_path) == []


def test_mathematics(tmp_path):
    def of_floats(call, twin, kind="float", low=-3.0, high=3.0):
        exact = lambda x, y, d: np.vectorize(twin)(x.astype(float), y.astype(float))  # noqa: E731
        return threads(f"d[i] = {call}", exact, kind, ulps=2, data={"a": np.linspace(low, high, 64) + 0.013})

    def bessel(order):
        return lambda x, y: sum(
            (x / 2) ** (2 * k + order) / math.factorial(k) / math.factorial(k + order) for k in range(30)
        )

    snippets = [
        of_floats("expf(x)", lambda x, y: math.exp(x)),
        of_floats("sinpif(x)", lambda x, y: math.sin(math.pi * x)),
        of_floats("cospif(x)", lambda x, y: math.cos(math.pi * x)),
        of_floats("tanpif(x)", lambda x, y: math.tan(math.pi * x)),
        of_floats("rsqrtf(x)", lambda x, y: x**-0.5, low=0.1),
        of_floats("rcbrtf(x)", lambda x, y: x ** (-1 / 3), low=0.1),
        of_floats("erff(erfinvf(x))", lambda x, y: x, low=-0.9, high=0.9),
        of_floats("erfcf(erfcinvf(x))", lambda x, y: x, low=0.5, high=1.9),
        of_floats("erfcxf(x)", lambda x, y: math.exp(x * x) * math.erfc(x), high=20),
        of_floats("normcdff(x)", lambda x, y: math.erfc(-x / math.sqrt(2)) / 2),
        of_floats("cyl_bessel_i0f(x)", bessel(0)),
        of_floats("cyl_bessel_i1f(x)", bessel(1)),
        of_floats("norm3df(x, y, 2)", lambda x, y: math.hypot(x, y, 2)),
        of_floats("rhypotf(x, y)", lambda x, y: 1 / math.hypot(x, y)),
        of_floats("__saturatef(x)", lambda x, y: min(max(x, 0.0), 1.0)),
        of_floats("hexp(x)", lambda x, y: math.exp(x), "half"),
        of_floats("htanh(x)", lambda x, y: math.tanh(x), "bfloat16_t"),
        of_floats("__hmax(x, y)", max, "half"),
        threads("d[i] = __float2int_rd(x)", lambda x, y, d: np.floor(x), "float", "int32_t"),
        threads("d[i] = __float2half_rn(x)", lambda x, y, d: x, "float", "half"),
        threads("d[i] = __popc(x)", lambda x, y, d: [int(v).bit_count() for v in x], "uint32_t"),
        threads("d[i] = __clz(x >> i % 32)", lambda x, y, d: [32 - int(v).bit_length() for v in x >> LANE], "uint32_t"),
        threads("d[i] = __brev(x)", lambda x, y, d: [int(f"{v:032b}"[::-1], 2) for v in x], "uint32_t"),
        threads("d[i] = __mulhi(x, y)", lambda x, y, d: np.int64(x) * y >> 32),
        threads("d[i] = __hadd(x, y)", lambda x, y, d: np.int64(x) + y >> 1),
        threads("d[i] = __byte_perm(x, y, 0x4123)", lambda x, y, d: x.byteswap() & 0xFFFFFF | y << 24, "uint32_t"),
    ]
    assert disagreements(snippets, tmp_path) == []
