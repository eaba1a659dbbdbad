"""Runs snippets of 950 kernel code through chip950/bench.asc, and compares each with its twin."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np
from conftest import BUILD, ROOT

ARRAY_BYTES = 8192
TYPES = {
    "half": np.float16,
    "float": np.float32,
    "bfloat16_t": ml_dtypes.bfloat16,
    "bool": np.bool_,
    "complex64": np.complex64,
    "fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn,
    "fp8_e5m2_t": ml_dtypes.float8_e5m2,
    "fp8_e8m0_t": ml_dtypes.float8_e8m0fnu,
    **{f"{sign}int{bits}_t": getattr(np, f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
# Arrays a and b hold T, d holds U, and c holds V.
FRAMES = {
    "registers": """__simd_vf__ void Body{n}(__ubuf__ T* pa, __ubuf__ T* pb, __ubuf__ U* pd, __ubuf__ V* pc) {{
        using namespace Reg;
        RegTensor<T> a, b; RegTensor<U> d; MaskReg m, all = CreateMask<uint8_t>();
        LoadAlign(a, pa); LoadAlign(b, pb); LoadAlign(d, pd); LoadAlign(m, pc);
        LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
        {code}; }}
    __aicore__ void Run(__gm__ uint8_t*) {{
        asc_vf_call<Body{n}>(PointerTo<T>(0), PointerTo<T>(1), PointerTo<U>(2), PointerTo<V>(3)); }}""",
    "tiles": """__aicore__ void Run(__gm__ uint8_t* global) {{
        auto a = ArrayOf<T>(0), b = ArrayOf<T>(1); auto d = ArrayOf<U>(2); auto c = ArrayOf<V>(3);
        GlobalTensor<T> g; g.SetGlobalBuffer((__gm__ T*)global);
        {code}; }}""",
    "threads": """__simt_vf__ void Body{n}(__ubuf__ T* a, __ubuf__ T* b, __ubuf__ U* d, __ubuf__ V* c) {{
        const uint32_t i = threadIdx.x; const T x = a[i], y = b[i];
        {code}; }}
    __aicore__ void Run(__gm__ uint8_t*) {{
        asc_vf_call<Body{n}>(dim3(64), PointerTo<T>(0), PointerTo<T>(1), PointerTo<U>(2), PointerTo<V>(3)); }}""",
}


@dataclass
class Snippet:
    """`twin` takes the four arrays, and returns the first elements of d."""

    frame: str
    code: str
    twin: Callable
    source: str = "float"
    result: str = ""
    third: str = "uint8_t"
    ulps: float = 0
    data: dict = field(default_factory=dict)  # Replaces random arrays, by their names.
    saturates: bool = False
    wraps: bool = False  # Casts to integers keep the low bits.
    label: str = ""  # Stands for it in a disagreement.

    @property
    def types(self):
        return self.source, self.result or self.source, self.third

    def arrays(self, random):
        source, result, third = self.types
        made = []
        for name, kind in zip("abdc", (source, source, result, third), strict=True):
            dtype = np.dtype(TYPES[kind])
            count = ARRAY_BYTES // dtype.itemsize
            if name in self.data:
                values = np.resize(self.data[name], count)
            elif dtype.kind in "iub":
                values = np.frombuffer(random.bytes(ARRAY_BYTES), np.uint8 if dtype.kind == "b" else dtype)
                values = values & 1 if dtype.kind == "b" else values
            else:
                values = random.normal(0, 3, count) + (1j * random.normal(0, 3, count) if dtype.kind == "c" else 0)
            made.append(values.astype(dtype))
        return made


def agree(actual, expected, ulps):
    if actual.dtype.kind in "iub":
        return actual == expected
    with np.errstate(all="ignore"):
        x, y = (
            values.astype(np.complex128 if actual.dtype.kind == "c" else np.float64) for values in (actual, expected)
        )
        close = np.isfinite(y) & (abs(x - y) <= ulps * float(ml_dtypes.finfo(actual.dtype).eps) * abs(y))
        same = (x == y) & (np.signbit(x.real) == np.signbit(y.real)) if ulps == 0 else (x == y) | close
    return same | (np.isnan(x) & np.isnan(y))


def disagreements(snippets, folder):
    """One line for each snippet whose twin gives something else. Any finding fails too."""
    programs = list(dict.fromkeys((snippet.frame, snippet.code, snippet.types) for snippet in snippets))
    text = "".join(
        f"namespace n{n} {{ using T = {t}; using U = {u}; using V = {v};\n{FRAMES[frame].format(n=n, code=code)} }}\n"
        for n, (frame, code, (t, u, v)) in enumerate(programs)
    )
    calls = "".join(f"case {n}: return n{n}::Run(global);\n" for n in range(len(programs)))
    (folder / "snippets.inc").write_text(
        f"{text}__aicore__ void RunSnippet(uint32_t n, __gm__ uint8_t* global) {{ switch (n) {{\n{calls}}} }}\n"
    )
    random = np.random.default_rng(950)
    inputs = [snippet.arrays(random) for snippet in snippets]
    records = b"".join(
        b"".join(array.tobytes() for array in arrays)
        + np.uint32(programs.index((snippet.frame, snippet.code, snippet.types))).tobytes()
        + np.uint32([snippet.saturates, snippet.wraps]).tobytes()
        for snippet, arrays in zip(snippets, inputs, strict=True)
    )
    source, program = ROOT / "tests/python/chip950/bench.asc", folder / "bench"
    subprocess.run(
        [BUILD / "bin/ascsim", "cc", "--soc", "dav-3510", "-w", "-I", folder, source, "-o", program], check=True
    )
    done = subprocess.run([program], input=records, capture_output=True, check=False)
    assert not done.stderr, done.stderr.decode()
    assert done.returncode == 0
    unchecked = subprocess.run([program], input=records, capture_output=True, check=True, env={"ASCSIM_CHECK": "0"})
    assert unchecked.stdout == done.stdout, "the results differ without the checks"
    lines = []
    for n, (snippet, arrays) in enumerate(zip(snippets, inputs, strict=True)):
        with np.errstate(all="ignore"):
            expected = np.ravel(snippet.twin(*arrays)).astype(arrays[2].dtype)
        actual = np.frombuffer(done.stdout, expected.dtype, expected.size, n * ARRAY_BYTES)
        for i in np.flatnonzero(~agree(actual, expected, snippet.ulps))[:1]:
            operands = ", ".join(str(array[i]) for array in arrays[:2] if i < array.size)
            label = snippet.label or f"{snippet.code} of {snippet.source}{', saturating' * snippet.saturates}"
            lines.append(f"{label}: [{i}] ({operands}) is {actual[i]}, not {expected[i]}")
    return lines
