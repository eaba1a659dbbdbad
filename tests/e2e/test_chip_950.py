"""The rules of registers and SIMT threads, MX products, and graphs. tests/python has the twins of the arithmetic."""

import re

import pytest
from conftest import ROOT

CHIP = ("--soc", "dav-3510")
SIMT = (*CHIP, "--flag=--enable-simt")

MAIN = """
int main(int, char** argv) {
  const example::Device device;
  const example::Buffer<float> x(4096, 1), y(4096, 2);
  LAUNCH(x.get(), y.get(), std::atoi(argv[1]), argv[2][0] == 'w');
  static float result[4096];
  return aclrtSynchronizeStream(nullptr) || aclrtMemcpy(result, 16384, y.get(), 16384, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""
REGISTER_KERNEL = """
using namespace AscendC;
using namespace AscendC::Reg;
using Type = MemType;
template <bool wrong> __simd_vf__ void body(__ubuf__ float* p, int which) {
  RegTensor<float> a, b; RegTensor<int32_t> signed_index; UnalignReg side;
  auto& index = (RegTensor<uint32_t>&)signed_index;
  const MaskReg all = CreateMask<float>();
  __ubuf__ float *q = p + 512, *from = p + 1, *to = q + 1;
  LoadAlign(a, p); Arange(signed_index, 0);
CASES
}
__global__ __vector__ void kernel(__gm__ float* x, __gm__ float* y, int which, bool wrong) {
  LocalTensor<float> local(TPosition::VECCALC, 0, 1024);
  GlobalTensor<float> in, out; in.SetGlobalBuffer(x); out.SetGlobalBuffer(y);
  DataCopy(local, in, 1024);
  if (!wrong || which != 0) PipeBarrier<PIPE_ALL>();
  __ubuf__ float* p = (__ubuf__ float*)local.GetPhyAddr();
  wrong ? asc_vf_call<body<true>>(p, which) : asc_vf_call<body<false>>(p, which);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, local, 1024);
}
#define LAUNCH kernel<<<1, nullptr, nullptr>>>
"""
# Each is right unless `wrong`, and then breaks the rule with these words.
REGISTER_CASES = [
    ("", "pipe-race", "MTE2"),
    (
        "StoreAlign(q, a, all); if (!wrong) LocalMemBar<Type::VEC_STORE, Type::VEC_LOAD>(); "
        "LoadAlign(b, q); StoreAlign(q + 64, b, all);",
        "pipe-race",
        "may not have written",
    ),
    (
        "Duplicate(b, 1.0F); if (!wrong) LocalMemBar<Type::VEC_LOAD, Type::VEC_STORE>(); StoreAlign(p, b, all);",
        "pipe-race",
        "may not have read",
    ),
    ("Duplicate(b, 1.0F); if (!wrong) StoreAlign(q, a, all); StoreAlign(p, b, all);", "pipe-race", "may not have read"),
    (
        "StoreAlign(q, a, all); if (!wrong) LocalMemBar<Type::VEC_STORE, Type::SCALAR_LOAD>(); q[64] = q[0];",
        "pipe-race",
        "may not have written",
    ),
    ("LoadAlign(b, p + (wrong ? 4 : 8));", "alignment", "not a multiple of 32"),
    ("StoreAlign(q + (wrong ? 1 : 8), a, all);", "alignment", "not a multiple of 32"),
    ("if (!wrong) LoadUnAlignPre(side, from); LoadUnAlign(b, side, from, 64);", "uninitialized-read", "LoadUnAlignPre"),
    ("StoreUnAlign(to, a, side, 9); if (!wrong) StoreUnAlignPost(to, side, 0);", "unreset-state", "StoreUnAlignPost"),
    (
        "if (!wrong) Reg::ClearSpr<SpecialPurposeReg::AR>(); "
        "Squeeze<float, Reg::GatherMaskMode::STORE_REG>(b, a, all); "
        "StoreUnAlign(q, b, side); StoreUnAlignPost(q, side);",
        "uninitialized-read",
        "ClearSpr",
    ),
    ("Muls(index, index, wrong ? 4096 : 2, all); Gather(b, p, index, all);", "local-bounds", "Unified Buffer has"),
    ("Muls(index, index, wrong ? 8 : 32, all); GatherB(b, p, index, all);", "alignment", "not a multiple of 32"),
    ("Mins(index, index, wrong ? 9 : 99, all); Scatter(q, a, index, all);", "overlap", "either may win"),
    ("Store(q, a, wrong ? 65 : 64);", "parameter-range", "its register has"),
    ("if (!wrong) Duplicate(b, 0.0F); Add(b, a, b, all); StoreAlign(q, b, all);", "uninitialized-read", ""),
]
THREAD_KERNEL = """
#include "simt_api/cooperative_groups.h"
__global__ __launch_bounds__(128) void kernel(float* x, float* y, int which, bool wrong) {
  __ubuf__ float shared[128];
  const uint32_t i = threadIdx.x, own = blockIdx.x * blockDim.x + i;
CASES
}
#define LAUNCH(x, y, which, wrong) kernel<<<2, which == 0 && wrong ? 129 : 128, 0, nullptr>>>(x, y, which, wrong)
"""
THREAD_CASES = [
    ("", "parameter-range", "__launch_bounds__"),
    ("shared[i] = x[i]; if (!wrong) asc_syncthreads(); y[own] = shared[127 - i];", "thread-race", "shared memory"),
    ("y[wrong ? own / 2 : own] = i;", "thread-race", "global memory"),
    ("if (wrong) y[blockIdx.x] += 1; else asc_atomic_add(y + blockIdx.x, 1.0F);", "thread-race", "atomic"),
    ("y[wrong ? i : own] = own;", "core-race", ""),
    ("if (!wrong || i < 64) asc_syncthreads();", "thread-race", "only 64 of 128"),
    ("if (!wrong || laneid() < 16) y[own] = asc_shfl(x[i], 20);", "uninitialized-read", "does not take part"),
    ("y[own] = asc_shfl(x[i], 0, wrong ? 12 : 16);", "parameter-range", "power of two"),
    (
        "cooperative_groups::tiled_partition(cooperative_groups::this_thread_block(), wrong ? 24 : 8).sync();",
        "parameter-range",
        "divides",
    ),
    ("if (i == 0) shared[wrong ? 128 : 127] = 1;", "local-bounds", "shared memory"),
    ("if (!wrong) shared[i] = 1; y[own] = shared[i];", "uninitialized-read", "zeros"),
    ("y[own] = x[4096 - 128 + wrong + i];", "global-bounds", ""),
]


def broken_rules(ascsim, *arguments):
    ascsim("run", "--json", "result.json", *arguments, status=None)
    return {found["rule"] for found in ascsim.read_json("result.json")["findings"]}


@pytest.mark.parametrize(
    ("kernel", "cases", "flags"),
    [(REGISTER_KERNEL, REGISTER_CASES, []), (THREAD_KERNEL, THREAD_CASES, ["--enable-simt"])],
    ids=["registers", "threads"],
)
def test_each_rule_has_a_wrong_program_and_a_right_twin(ascsim, kernel, cases, flags):
    branches = "".join(f"  if (which == {n}) {{ {code} }}\n" for n, (code, _, _) in enumerate(cases))
    ascsim.write(
        "k.asc", '#include "host.h"\n#include "kernel_operator.h"\n' + kernel.replace("CASES", branches) + MAIN
    )
    ascsim("cc", *CHIP, *flags, "-I", ROOT / "examples/common", "k.asc", "-o", "k")
    problems = []
    for n, (code, rule, words) in enumerate(cases):
        right, wrong = (ascsim.start(["./k", n, kind], status=None) for kind in ("right", "wrong"))
        if (right.returncode, right.stderr) != (0, ""):
            problems.append((code, right.stderr))
        if wrong.returncode == 0 or f"[{rule}]" not in wrong.stderr or words not in wrong.stderr:
            problems.append((code, rule, wrong.stderr))
    assert problems == []


@pytest.mark.parametrize(
    ("example", "flags", "barrier", "rule"),
    [
        ("registers/softmax.asc", CHIP, r"Reg::LocalMemBar<.*;", "pipe-race"),
        ("simt/row_sums.asc", SIMT, r"asc_syncthreads\(\);", "thread-race"),
    ],
    ids=["registers", "threads"],
)
def test_an_example_needs_every_barrier(ascsim, example, flags, barrier, rule):
    source = ROOT / "examples" / example
    assert ascsim("run", *flags, source).stderr == ""
    text = source.read_text()
    places = list(re.finditer(barrier, text))
    assert places
    for place in places:
        ascsim.write("k.asc", text[: place.start()] + text[place.end() :])
        assert rule in broken_rules(ascsim, *flags, "-I", source.parent, "k.asc")


# With no collective in it, this kernel's threads take turns in a loop, and most accesses go by in windows.
WALKING_KERNEL = """
__global__ void kernel(float* x, float* y, int which, bool wrong) {
  __ubuf__ float shared[1024];
  const uint32_t i = threadIdx.y * 64 + threadIdx.x;
CASES
}
#define LAUNCH kernel<<<1, dim3(64, 4), 0, nullptr>>>
"""
WALKING_CASES = [
    ("y[i] += y[i + (wrong ? 200 : 256)];", "thread-race"),
    ("y[i + 300] = y[wrong && i == 250 ? 340 : i];", "thread-race"),
    ("for (int k = 0; k < 4; ++k) y[i + k * (wrong ? 250 : 256)] = i;", "thread-race"),
    ("for (int k = 0; k < 4; ++k) y[i * (wrong ? 3 : 4) + k] = i;", "thread-race"),
    ("y[2 * i] = x[i]; y[2 * i + (wrong && i > 99 ? 2 : 1)] = 7;", "thread-race"),
    ("if (i < 100) y[i] = 5; if (i > (wrong ? 98 : 99)) y[i + 512] = y[i - 1 + !wrong];", "thread-race"),
    ("if (i != 77 || !wrong) shared[i] = i; asc_syncthreads(); y[i] = shared[i];", "uninitialized-read"),
    ("shared[i * 4] = i; asc_syncthreads(); y[i] = shared[i * 4 + (wrong && i == 200)];", "uninitialized-read"),
    ("y[i] = x[3840 + i + (wrong ? 9 : 0)];", "global-bounds"),
    ("if (!wrong || i != 130) asc_syncthreads();", "thread-race"),
    ("if (!wrong || i < 32) asc_syncthreads();\nelse { y[i] = 1; asc_syncthreads(); }", "thread-race"),
    (
        "shared[i] = x[i]; for (int k = 128; k > 0; k /= 2) { if (!wrong || k != 64) asc_syncthreads(); "
        "if (i < k) shared[i] += shared[i + k]; }",
        "thread-race",
    ),
]


def test_threads_at_even_distances_get_the_findings_of_the_reference_mode(ascsim):
    branches = "".join(f"  if (which == {n}) {{ {code} }}\n" for n, (code, _) in enumerate(WALKING_CASES))
    ascsim.write("k.asc", '#include "host.h"\n' + WALKING_KERNEL.replace("CASES", branches) + MAIN)
    ascsim("cc", *CHIP, "--enable-simt", "-I", ROOT / "examples/common", "k.asc", "-o", "k")
    for n, (code, rule) in enumerate(WALKING_CASES):
        assert ascsim.start(["./k", n, "right"]).stderr == "", code
        quick, slow = (
            ascsim.start(["env", f"ASCSIM_REFERENCE={mode}", "./k", n, "wrong"], status=None).stderr for mode in (0, 1)
        )
        assert f"[{rule}]" in quick, code
        assert quick == slow, code


def test_the_lanes_of_a_warp_make_volatile_accesses_together(ascsim):
    kernel = """
    __global__ void kernel(float* y) {
      __ubuf__ float shared[64];
      const uint32_t i = threadIdx.x;
      shared[i] = i; shared[i + 32] = 0;
      __ubuf__ volatile float* sums = shared;
      for (int k = 16; k > 0; k /= 2) sums[i] += sums[i + k];
      if (i == 0) *y = sums[0];
    }
    int main() {
      const example::Device device;
      const example::Buffer<float> y(1, 0);
      kernel<<<1, 32, 0, nullptr>>>(y.get());
      float sum = 0;
      aclrtSynchronizeStream(nullptr);
      aclrtMemcpy(&sum, 4, y.get(), 4, ACL_MEMCPY_DEVICE_TO_HOST);
      printf("%g", sum);
    }"""
    ascsim.write("k.asc", '#include "host.h"\n' + kernel)
    for checks in ([], ["--no-check"]):
        done = ascsim("run", *SIMT, *checks, "-I", ROOT / "examples/common", "k.asc")
        assert (done.stdout, done.stderr) == (str(sum(range(32))), "")


def test_a_warp_may_wait_for_a_later_one(ascsim):
    kernel = """
    __simt_vf__ void wait(__ubuf__ volatile int32_t* flag, __gm__ float* y) {
      if (threadIdx.x == 0) *flag = 0;
      asc_syncthreads();
      if (threadIdx.x == 255) *flag = 7;
      while (threadIdx.x < 64 && *flag == 0) {}
      if (threadIdx.x < 64) y[threadIdx.x] = *flag;
    }
    __global__ __vector__ void kernel(__gm__ float* y) {
      __ubuf__ int32_t flag[8];
      asc_vf_call<wait>(dim3(256), flag, y);
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "i < 64 ? 7 : 0"))
    assert ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc").stderr == ""


def test_threads_that_wait_for_the_scalar_unit_are_stopped(ascsim):
    kernel = """
    __simt_vf__ void wait(__ubuf__ volatile int32_t* flag) { while (*flag == 0) {} }
    __global__ __vector__ void kernel(__gm__ float*) {
      __ubuf__ int32_t flag[8];
      flag[0] = 0;
      AscendC::PipeBarrier<PIPE_ALL>();
      asc_vf_call<wait>(dim3(64), flag);
      flag[0] = 1;
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "0"))
    assert "deadlock" in broken_rules(ascsim, *CHIP, "-I", ROOT / "examples/common", "k.asc")


def test_threads_give_the_same_bits_on_any_number_of_host_threads(ascsim):
    ascsim.write(
        "k.asc",
        """#include "host.h"
        #include "simt_api/asc_simt.h"
        __global__ void sum(float* y) { asc_atomic_add(y, 1.0F / (1 + threadIdx.x + 7 * blockIdx.x)); }
        int main() {
          const example::Device device;
          const example::Buffer<float> y(1, 1);
          sum<<<500, 64, 0, nullptr>>>(y.get());
          aclrtSynchronizeStream(nullptr);
          float value = 0;
          aclrtMemcpy(&value, 4, y.get(), 4, ACL_MEMCPY_DEVICE_TO_HOST);
          std::printf("%a", value);
        }""",
    )
    run = ("run", *SIMT, "-I", ROOT / "examples/common", "k.asc", "--threads")
    assert len({ascsim(*run, threads).stdout for threads in (1, 2, 5)}) == 1


def test_small_floats_and_short_vectors_lie_in_any_memory(ascsim):
    ascsim.write(
        "k.asc",
        """#include "kernel_operator.h"
        __simt_vf__ void swap(__gm__ float2* p) {
          const float2 v = p[threadIdx.x];
          p[threadIdx.x] = make_float2(v.y, v.x);
        }
        __global__ __vector__ void k(__gm__ float2* p, __gm__ fp8_e5m2_t* q) {
          __ubuf__ fp8_e5m2_t local[32];
          local[0] = q[0];
          asc_vf_call<swap>(dim3(32), p);
        }""",
    )
    assert ascsim("cc", *CHIP, "-c", "k.asc").stderr == ""


@pytest.mark.parametrize("sides", [(16, 64, 16), (300, 1088, 530)])
def test_an_mx_product_by_the_matmul_class(ascsim, sides):
    # SetTensorScaleA and SetTensorScaleB, in the benchmark, which compares with sums in double.
    assert ascsim("run", *CHIP, ROOT / "bench/kernels/matmul_mx.asc", "--", "mx", *sides).stderr == ""


def test_a_graph_runs_what_was_captured_each_time(ascsim):
    ascsim.write(
        "k.asc",
        """#include "host.h"
        #include "simt_api/asc_simt.h"
        __global__ void add(float* y, float step) { y[threadIdx.x] += step; }
        int main(int argc, char**) {
          const example::Device device;
          const example::Buffer<float> y(8, 1);
          aclrtStream first, second;
          aclrtEvent fork, join;
          aclmdlRI graph;
          for (aclrtStream* stream : {&first, &second}) aclrtCreateStream(stream);
          for (aclrtEvent* event : {&fork, &join}) aclrtCreateEventExWithFlag(event, ACL_EVENT_SYNC);
          aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
          add<<<1, 8, 0, first>>>(y.get(), 1);
          aclrtRecordEvent(fork, first);
          aclrtStreamWaitEvent(second, fork);
          add<<<1, 8, 0, second>>>(y.get(), 10);
          aclrtRecordEvent(join, second);
          if (argc == 1) aclrtStreamWaitEvent(first, join);
          if (aclrtSynchronizeStream(first) != ACL_ERROR_RT_STREAM_CAPTURED) return 3;
          aclmdlRICaptureEnd(first, &graph);
          for (int run = 0; run < 3; ++run) aclmdlRIExecuteAsync(graph, first);
          aclrtSynchronizeStream(first);
          aclmdlRIDestroy(graph);
          return !y.holds("graph", [](size_t i) { return example::element(i, 1) + 33; });
        }""",
    )
    run = (*SIMT, "-I", ROOT / "examples/common", "k.asc")
    assert ascsim("run", *run).stdout == "graph: ok\n"
    assert "stream-race" in broken_rules(ascsim, *run, "--", "unjoined")


def program(kernel, blocks, expected):
    """Passes if `kernel`, given floats that are all zero, makes element i equal to `expected`."""
    return f"""#include "host.h"
    #include "kernel_operator.h"
    #include "simt_api/asc_simt.h"
    {kernel}
    int main() {{
      const example::Device device;
      const example::Buffer<float> y(256);
      aclrtMemset(y.get(), 1024, 0, 1024);
      kernel<<<{blocks}, nullptr>>>(y.get());
      return !y.holds("y", [](size_t i) {{ return {expected}; }});
    }}"""


def test_the_last_block_to_take_a_ticket_sees_every_fenced_store(ascsim):
    kernel = """__global__ void kernel(float* y) {
      y[blockIdx.x] = 1;
      FENCE;
      if (asc_atomic_add(y + 200, 1.0F) != 199) return;
      for (int i = 0; i < 200; ++i) y[201] += y[i];
    }"""
    ascsim.write("k.asc", program(kernel, "200, 1, 0", "i < 200 ? 1 : i < 202 ? 200 : 0"))
    run = ("run", *SIMT, "-I", ROOT / "examples/common", "k.asc")
    assert ascsim(*run, "-DFENCE=asc_threadfence()").stderr == ""
    assert "[core-race]" in ascsim(*run, "-DFENCE=", status=1).stderr


def test_the_c_interface_copies_in_many_dimensions(ascsim):
    # A matrix of 6 x 4 is turned, and gets a row of 9s above it and one 9 at each side.
    kernel = """
    #include "c_api/asc_simd.h"
    __global__ __vector__ void kernel(__gm__ float* y) {
      __ubuf__ float tile[40];
      for (int i = 0; i < 24; ++i) asc_store_dev((__gm__ int32_t*)y + i, __builtin_bit_cast(int32_t, float(i)));
      asc_sync();
      asc_ndim_pad_count_config padding;
      padding.loop1_lp_count = 1;
      asc_set_ndim_pad_count(padding);
      asc_set_ndim_pad_value(9.0F);
      asc_set_ndim_loop0_stride(1, 4);
      asc_set_ndim_loop1_stride(8, 1);
      asc_ndim_copy_gm2ub(tile, y, 6, 4, 1, 1, 1, 1, 1, true, asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM);
      asc_sync();
      asc_copy_ub2gm(y, tile, 160);
    }"""
    expected = "i >= 40 ? 0 : i < 8 || i % 8 == 0 || i % 8 == 7 ? 9 : (i % 8 - 1) * 4 + i / 8 - 1"
    ascsim.write("k.asc", program(kernel, "1, nullptr", expected))
    assert ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc").stderr == ""


def test_a_division_by_its_magic_number(ascsim):
    kernel = """using namespace AscendC;
    __global__ __vector__ void kernel(__gm__ float* y) {
      for (uint32_t i = 0, magic, shift; i < 256; ++i) {
        GetUintDivMagicAndShift(magic, shift, i + 1);
        y[i] = int(Simt::UintDiv(100000U, magic, shift));
      }
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "100000 / (i + 1)"))
    assert ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc").stderr == ""


def test_a_padding_value_fills_the_block_although_no_padding_is_asked_for(ascsim):
    kernel = """using namespace AscendC;
    __global__ __vector__ void kernel(__gm__ float* y) {
      GlobalTensor<float> all;
      all.SetGlobalBuffer(y);
      const LocalTensor<float> tile(TPosition::VECCALC, 0, 8);
      DataCopyPad(tile, all, DataCopyExtParams{1, 12, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, 0, 7});
      PipeBarrier<PIPE_ALL>();
      DataCopy(all, tile, 8);
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "i >= 3 && i < 8 ? 7 : 0"))
    assert ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc").stderr == ""


def test_mmad_mx_applies_both_scales(ascsim):
    kernel = """using namespace AscendC;
    template <typename T> __aicore__ LocalTensor<T> filled(uint32_t offset, uint16_t blocks, uint16_t byte) {
      const LocalTensor<uint16_t> pairs(TPosition::A1, offset, blocks * 16);
      Fill(pairs, InitConstValueParams<uint16_t>(1, blocks, 0, byte * 0x101));
      return pairs.ReinterpretCast<T>();
    }
    __global__ __cube__ void kernel(__gm__ float* y) {
      using F8 = fp8_e4m3fn_t;
      const auto ones = filled<F8>(0, 32, 0x38), threes = filled<F8>(1024, 32, 0x44);
      const auto times_2 = filled<fp8_e8m0_t>(2048, 1, 0x80), times_4 = filled<fp8_e8m0_t>(3072, 1, 0x81);
      PipeBarrier<PIPE_ALL>();
      const LocalTensor<F8> a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 1024);
      const LocalTensor<float> c(TPosition::CO1, 0, 256);
      LoadData2DParamsV2 data;
      data.mStep = data.srcStride = data.dstStride = 1;
      data.kStep = 2;
      LoadData2DMxParams scales;
      scales.xStep = scales.yStep = scales.srcStride = scales.dstStride = 1;
      LoadData(a, ones, times_2, data, scales);
      LoadData(b, threes, times_4, data, scales);
      PipeBarrier<PIPE_ALL>();
      MmadParams product;
      product.m = product.n = 16;
      product.k = 64;
      MmadMx(c, a, b, product);
      PipeBarrier<PIPE_ALL>();
      GlobalTensor<float> all;
      all.SetGlobalBuffer(y);
      FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> out;
      out.mSize = out.nSize = out.srcStride = out.dstStride = 16;
      Fixpipe<float, float, CFG_ROW_MAJOR>(all, c, out);
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "64 * 3 * 2 * 4"))
    assert ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc").stderr == ""


SHARED = """using namespace AscendC;
__global__ __mix__(1, 2) void kernel(__gm__ float* y) {
  auto* const words = (__ssbuf__ uint32_t*)GetSsbufBaseAddr();
  volatile auto* const flag = reinterpret_cast<__ssbuf__ uint32_t*>(64);
  if ASCEND_IS_AIV {
    if (GetSubBlockIdx() != 0) return;
    words[WORD] = 7 + GetBlockIdx() / 2, *flag = 0;
    CrossCoreSetFlag<4, PIPE_S>(3);
    while (*flag == 0) {}
    for (int i = 0; i < 128; ++i) y[GetBlockIdx() * 64 + i] = (int32_t)words[1];
  } else {
    if (WAITS) CrossCoreWaitFlag<4, PIPE_S>(3);
    words[1] = words[0] * 2;
    if (!WAITS) CrossCoreWaitFlag<4, PIPE_S>(3);
    *flag = 1;
  }
}"""


@pytest.mark.parametrize(
    ("word", "waits", "rule"),
    [(0, 1, ""), (0, 0, "core-race"), (2, 1, "uninitialized-read"), (768, 1, "local-bounds")],
)
def test_scalar_units_talk_through_the_ssbuffer(ascsim, word, waits, rule):
    ascsim.write("k.asc", program(SHARED, "2, nullptr", "i < 128 ? 14 : 16"))
    flags = ("-I", ROOT / "examples/common", f"-DWORD={word}", f"-DWAITS={waits}")
    errors = ascsim("run", *CHIP, *flags, "k.asc", status=int(bool(rule))).stderr
    assert re.search(rf"SSBuffer.*\[{rule}\]", errors) if rule else errors == ""


# Each round, a vector core hands the cube core a matrix of the round's number, and adds up the squares that return.
HANDOVER = """using namespace AscendC;
constexpr FixpipeConfig kToUb = {CO2Layout::ROW_MAJOR, true};
__global__ __mix__(1, 2) void kernel(__gm__ float* y) {
  LocalTensor<half> tile(TPosition::VECCALC, 0, 256), l1(TPosition::A1, 0, 256);
  LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
  LocalTensor<float> c(TPosition::CO1, 0, 256);
  LocalTensor<float> square(TPosition::VECCALC, 1024, 256), sum(TPosition::VECCALC, 2048, 256);
  if ASCEND_IS_AIC {
    for (int round = 0; round < 4; ++round) {
      if (OMIT != 1) CrossCoreWaitFlag<4, PIPE_MTE1>(1);
      LoadData(a, l1, LoadData2DParams{0, 1, 1, 0, 0, false, 0});
      LoadData(b, l1, LoadData2DParams{0, 1, 1, 0, 0, false, 0});
      if (OMIT == 1) CrossCoreWaitFlag<4, PIPE_MTE1>(1);
      CrossCoreSetFlag<4, OMIT == 2 ? PIPE_MTE2 : PIPE_MTE1>(2);
      PipeBarrier<PIPE_ALL>();
      MmadParams product;
      product.m = product.n = product.k = 16;
      Mmad(c, a, b, product);
      PipeBarrier<PIPE_ALL>();
      FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> out;
      out.mSize = out.nSize = out.srcStride = out.dstStride = 16;
      if (round > 0 && OMIT != 4) CrossCoreWaitFlag<4, PIPE_FIX>(4);
      Fixpipe<float, float, kToUb>(square, c, out);
      CrossCoreSetFlag<4, OMIT == 3 ? PIPE_MTE2 : PIPE_FIX>(3);
      PipeBarrier<PIPE_ALL>();
    }
  } else if (GetSubBlockIdx() == 0) {
    Duplicate(sum, 0.0f, 256);
    for (int round = -1; round < 4; ++round) {
      if (round >= 0) CrossCoreWaitFlag<4, PIPE_MTE3>(2);
      if (round < 3) {
        Duplicate(tile, half(round + 2), 256);
        SetFlag<HardEvent::V_MTE3>(0), WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(l1, tile, 256);
        SetFlag<HardEvent::MTE3_V>(0), WaitFlag<HardEvent::MTE3_V>(0);
        CrossCoreSetFlag<4, PIPE_MTE3>(1);
      }
      if (round < 0) continue;
      CrossCoreWaitFlag<4, PIPE_V>(3);
      Add(sum, sum, square, 256);
      if (round < 3 && OMIT != 4) CrossCoreSetFlag<4, PIPE_V>(4);
    }
    PipeBarrier<PIPE_ALL>();
    GlobalTensor<float> result;
    result.SetGlobalBuffer(y);
    DataCopy(result, sum, 256);
  }
}"""


@pytest.mark.parametrize("reference", ["0", "1"])
@pytest.mark.parametrize(
    ("omit", "race"),
    [
        (0, ""),
        (1, "of the L1, while"),
        (2, "DataCopy writes bytes at offset 0 of the L1, while LoadData on the cube core may still be reading"),
        (3, "Add reads bytes at offset 1024 of the Unified Buffer, while Fixpipe on the cube core"),
        (4, "Fixpipe writes bytes at offset 1024 of the Unified Buffer, while Add on a vector core"),
    ],
)
def test_each_flag_of_a_handover_between_cores_is_needed(ascsim, omit, race, reference):
    ascsim.write("k.asc", program(HANDOVER, "1, nullptr", "16 * (1 + 4 + 9 + 16)"))
    flags = ("-I", ROOT / "examples/common", f"-DOMIT={omit}")
    errors = ascsim("run", *CHIP, *flags, "k.asc", status=int(bool(race)), env={"ASCSIM_REFERENCE": reference}).stderr
    assert re.search(rf"{race}.*\[core-race\]", errors) if race else errors == ""


def test_a_handover_without_a_flag_back_gives_the_values_of_a_card(ascsim):
    ascsim.write("k.asc", program(HANDOVER, "1, nullptr", "16 * (1 + 4 + 9 + 16)"))
    ascsim("run", *CHIP, "-I", ROOT / "examples/common", "-DOMIT=4", "--allow", "core-race", "k.asc")


@pytest.mark.parametrize("flushes", [0, 1])
def test_invalidating_the_cache_loses_what_was_not_written_back(ascsim, flushes):
    kernel = f"""#include "c_api/asc_simd.h"
    __global__ __vector__ void kernel(__gm__ float* y) {{
      for (int i = 0; i < 256; ++i) y[i] = 3;
      if ({flushes}) asc_dcci_entire_out();
      asc_dci();
    }}"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "3"))
    errors = ascsim("run", *CHIP, "-I", ROOT / "examples/common", "k.asc", status=1 - flushes).stderr
    assert errors == "" if flushes else "asc_dci drops a store" in errors


def test_the_hif8_mode_changes_how_a_product_reads_its_bytes(ascsim):
    # The byte 0x10 is 2 ** -5 as e4m3. As HiFloat8 its prefix 001 gives the exponent 1, and so it is 2.
    kernel = """#include "c_api/asc_simd.h"
    __global__ __cube__ void kernel(__gm__ float* y) {
      asc_fill_value_config fill;
      fill.repeat = 1, fill.blk_num = 16;
      asc_fill_l1((__cbuf__ half*)0, 0x10101010U, fill);
      asc_sync();
      asc_copy_l12l0a((__ca__ int8_t*)0, (__cbuf__ int8_t*)0, 0, 0, 1, 1, 1, 1);
      asc_copy_l12l0b((__cb__ int8_t*)0, (__cbuf__ int8_t*)0, 0, 0, 1, 1, 1, 1);
      asc_sync();
      MODE();
      asc_mmad((__cc__ float*)0, (__ca__ fp8_e4m3fn_t*)0, (__cb__ fp8_e4m3fn_t*)0, 16, 32, 16, 0, true, false, true);
      asc_sync();
      asc_set_l0c2gm_nz2nd(1, 0, 0);
      asc_copy_l0c2gm(y, (__cc__ float*)0, 16, 16, 16, 16, 0, 0, 0, 0, 0, false, true, 0, 0, false, 0, false, false,
                      false, false);
    }"""
    ascsim.write("k.asc", program(kernel, "1, nullptr", "EXPECTED"))
    for mode, expected in (("asc_enable_hif8", 32 * 4), ("asc_enable_fp8", 32 / 1024)):
        flags = ("-I", ROOT / "examples/common", f"-DMODE={mode}", f"-DEXPECTED={expected}")
        assert ascsim("run", *CHIP, *flags, "k.asc").stderr == ""
