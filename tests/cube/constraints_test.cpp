// Each documented constraint of the cube's basic APIs, broken and kept.
#include "cube/cube_kernel.h"
#include "cube/expect_pair.h"

namespace ascsim::testing {
namespace {
namespace constraints {

using namespace AscendC;
using Global = GlobalTensor<float>;

constexpr const char *k910B = "Ascend910B1", *k310B = "Ascend310B1", *k310P = "Ascend310P3", *k950 = "dav-3510";

struct Row {
  const char *text, *soc;
  void (*kernel)(Global zeros, bool wrong);
};

void expect_rows(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    expect_pair(row.text, [&](bool wrong) {
      Chip chip(row.soc);
      const auto zeros = chip.input(std::vector<float>(1 << 14));
      return chip.run([&] { row.kernel(zeros, wrong); }, 1, kCubeCores);
    });
  }
}

template <typename T = half>
LocalTensor<T> l1() {
  return memory<T>(TPosition::A1);
}
template <typename T = half>
LocalTensor<T> l0a() {
  return memory<T>(TPosition::A2);
}
template <typename T = half>
LocalTensor<T> l0b() {
  return memory<T>(TPosition::B2);
}
template <typename T = float>
LocalTensor<T> l0c() {
  return memory<T>(TPosition::CO1);
}

TEST(CubeConstraints, OfCopiesIntoFractals) {
  expect_rows({
      {"srcDValue", k910B,
       [](Global gm, bool wrong) {
         DataCopy(l1<float>(), gm, {1, 2, 8, 0, wrong ? 0U : 8U, 2, 1, 0});
       }},
      {"writes blocks", k910B,
       [](Global gm, bool wrong) {
         DataCopy(l1<float>(), gm, {1, 2, 8, 0, 8, 2, !wrong, 0});
       }},
      {"parts of matrices", k910B,
       [](Global gm, bool wrong) {
         DataCopy(l1<float>(), gm, {2, 2, 8, 16, 8, 4, 1, wrong ? 8U : 16U});
       }},
      {"enableSmallC0", k910B,
       [](Global gm, bool wrong) {
         const Nd2NzParams params(1, 2, 4, 0, 4, 2, 1, 0);
         wrong ? DataCopy<float, true>(l1<float>(), gm, params) : DataCopy(l1<float>(), gm, params);
       }},
      {"8-bit or 4-bit", k310P,
       [](Global gm, bool wrong) {
         wrong ? load_nz(l1<int8_t>(), gm.ReinterpretCast<int8_t>(), 16, 32, 16) : load_nz(l1<float>(), gm, 16, 8, 16);
       }},
      {"dstGap of Fill", k910B,
       [](Global, bool wrong) {
         Fill(l1(), {1, 1, uint16_t(wrong ? 32768 : 32767), half(0)});
       }},
  });
}

TEST(CubeConstraints, OfLoadsOfFractals) {
  expect_rows({
      {"does not transpose", k910B,
       [](Global gm, bool wrong) {
         LoadData(l0a(), gm.ReinterpretCast<half>(), LoadData2DParams(0, 1, 1, 0, 0, wrong, 0));
       }},
      {"addrMode", k910B,
       [](Global, bool wrong) { LoadData(l0a(), l1(), LoadData2DParams(1, 2, 1, 0, 0, false, wrong)); }},
      {"dstGap", "Ascend910A",
       [](Global, bool wrong) { LoadData(l0a(), l1(), LoadData2DParams(0, 2, 1, 0, wrong, false, 0)); }},
      {"int4b_t into L0A", k910B,
       [](Global, bool wrong) {
         LoadDataWithTranspose(wrong ? l0a<int4b_t>() : l0b<int4b_t>(), l1<int4b_t>(), {0, 1, 1, 0, 0});
       }},
  });
}

// An image of 8 x 8 with 32 channels, and a filter of one element.
template <typename Change>
void unfold(Change change) {
  const uint8_t pads[PAD_SIZE] = {};
  LoadData3DParamsV2<half> params(pads, 8, 8, 32, 32, 64, 0, 0, 1, 1, 1, 1, 1, 1, false, false, 0);
  change(params);
  LoadData(l0a(), l1(), params);
}

TEST(CubeConstraints, OfLoadsThatUnfold) {
  expect_rows({
      {"strideW", k910B,
       [](Global, bool wrong) { unfold([&](auto& p) { p.strideW = wrong ? 64 : 63, p.mExtension = 8; }); }},
      {"channelSize", k910B,
       [](Global, bool wrong) { unfold([&](auto& p) { p.kExtension = p.channelSize = wrong ? 28 : 24; }); }},
      {"kExtension", k910B, [](Global, bool wrong) { unfold([&](auto& p) { p.kExtension = wrong ? 8 : 24; }); }},
      {"mExtension", k910B, [](Global, bool wrong) { unfold([&](auto& p) { p.mExtension = wrong ? 40 : 56; }); }},
      {"the boundary", k910B,
       [](Global, bool wrong) { unfold([&](auto&) { SetLoadDataBoundary(wrong ? 512 : 8192); }); }},
      {"SetLoadDataBoundary", k310B,
       [](Global, bool wrong) { unfold([&](auto&) { SetLoadDataBoundary(wrong ? 8192 : 0); }); }},
      {"repeatMode", k910B,
       [](Global, bool wrong) { unfold([&](auto&) {
                                  SetLoadDataRepeat({0, 1, uint8_t(wrong ? 2 : 1)});
                                }); }},
      {"from a register", k950,
       [](Global, bool wrong) {
         if (!wrong) SetLoadDataRepeat({0, 1, 0, 4});
         unfold([](auto&) {});
       }},
  });
}

TEST(CubeConstraints, OfMmad) {
  expect_rows({
      {"cmatrixSource", k310P,
       [](Global, bool wrong) {
         Mmad(l0c(), l0a(), l0b(), {16, 16, 16, 0, wrong, true});
       }},
      {"unitFlag", k310B,
       [](Global, bool wrong) {
         Mmad(l0c(), l0a(), l0b(), {16, 16, 16, uint8_t(wrong ? 2 : 0), false, true});
       }},
      {"kDirectionAlign", k310B,
       [](Global, bool wrong) {
         MmadParams params = shape_of(16, 16, 8);
         params.kDirectionAlign = wrong;
         Mmad(l0c(), l0a<float>(), l0b<float>(), params);
       }},
      {"the bias of Mmad is half", k910B,
       [](Global, bool wrong) {
         const MmadParams params(16, 16, 16, 0, false, false);
         wrong ? Mmad(l0c(), l0a(), l0b(), memory<half>(TPosition::C2), params)
               : Mmad(l0c(), l0a(), l0b(), memory<float>(TPosition::C2), params);
       }},
      {"still set", k910B,
       [](Global, bool wrong) {
         Mmad(l0c(), l0a(), l0b(), {16, 16, 16, uint8_t(wrong ? 3 : 2), false, true});
         Mmad(l0c(), l0a(), l0b(), {16, 16, 16, 3, false, false});
       }},
  });
}

FixpipeParamsV220 tile(uint16_t columns, uint32_t stride, QuantMode_t mode = NoQuant, uint64_t word = 0) {
  return {columns, 1, 16, stride, false, mode, word, 1, 0, 0, 0};
}

TEST(CubeConstraints, OfFixpipe) {
  static constexpr FixpipeConfig kToUb = {CO2Layout::ROW_MAJOR, true};
  expect_rows({
      {"dstStride", k910B, [](Global gm, bool wrong) { Fixpipe(gm, l0c(), tile(16, wrong ? 0 : 16)); }},
      {"nSize", k910B,
       [](Global gm, bool wrong) { Fixpipe<float, float, CFG_NZ>(gm, l0c(), tile(wrong ? 24 : 32, 2)); }},
      {"multiple of 32 bytes", k910B,
       [](Global gm, bool wrong) { Fixpipe<float, float, CFG_NZ>(gm[wrong ? 4 : 8], l0c(), tile(16, 2)); }},
      {"32-bit results", k910B,
       [](Global, bool wrong) {
         wrong ? Fixpipe(l1<float>(), l0c(), tile(16, 2)) : Fixpipe(l1(), l0c(), tile(16, 1, F322F16));
       }},
      {"subnormal", k910B,
       [](Global, bool wrong) { Fixpipe(l1(), l0c<int32_t>(), tile(16, 1, DEQF16, wrong ? 2 : 0x40000000)); }},
      {"quantisation tensor of SetFixPipeConfig", k910B,
       [](Global gm, bool wrong) {
         SetFixPipeConfig(memory<uint64_t>(wrong ? TPosition::A1 : TPosition::C2PIPE2GM));
         Fixpipe(gm.ReinterpretCast<half>(), l0c<int32_t>(), tile(16, 16, VDEQF16));
       }},
      {"the matrices' rows", k910B,
       [](Global gm, bool wrong) {
         Fixpipe(gm, l0c(), FixpipeParamsV220(16, 1, 16, 16, false, NoQuant, 0, 2, 1, wrong ? 8 : 16, 0));
       }},
      {"dstNdStride of SetFixpipeNz2ndFlag", k910B,
       [](Global gm, bool wrong) {
         SetFixpipeNz2ndFlag(2, 1, wrong ? 65536 : 16);
         DataCopy(gm, l0c(), DataCopyCO12DstParams(16, 1, 16, 16, NoQuant, 0, false, true));
       }},
      {"isChannelSplit", k950,
       [](Global gm, bool wrong) {
         FixpipeParamsArch3510<> params(16, 1, 16, 16);
         params.isChannelSplit = wrong;
         Fixpipe(gm, l0c(), params);
       }},
      {"isToUB", k950,
       [](Global, bool wrong) {
         const FixpipeParamsArch3510<> params(16, 1, 16, 16);
         wrong ? Fixpipe<float, float, kToUb>(l1<float>(), l0c(), params) : Fixpipe(l1<float>(), l0c(), params);
       }},
      {"outside global memory", k950,
       [](Global, bool wrong) { Fixpipe(l1<float>(), l0c(), FixpipeParamsArch3510<>(wrong ? 12 : 8, 1, 16, 16)); }},
  });
}

}  // namespace constraints
}  // namespace
}  // namespace ascsim::testing
