// The cube unit through the C interface and the intrinsics, and its registers through the C++ one.
#include <bit>

#include "ascsim/api/intrinsics/intrinsics.h"
#include "cube/cube_kernel.h"

namespace ascsim::testing {
namespace {

using AscendC::TPosition;

constexpr uint16_t kM = 32, kK = 64, kN = 48;

// Device offsets, as such code writes them.
template <typename T>
T* at(uintptr_t offset) {
  return reinterpret_cast<T*>(offset);
}

template <typename T>
T* raw(const AscendC::GlobalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.address().ptr);
}

// Whole numbers, so that every sum is exact.
template <typename T>
std::vector<T> small(size_t count, uint32_t seed) {
  Random random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<float>(random.number(-3, 3)));
  return values;
}

TEST(CubeInC, AProductWithABiasAndRelu) {
  const auto a = small<half>(kM * kK, 1), b = small<half>(kK * kN, 2), bias = small<half>(64, 3);
  std::vector<float> expected = triple_loop<float>(a, transposed(b, kK, kN), kM, kN, kK);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = std::max(expected[i] + bias[i % kN], 0.0F);
  for (const bool intrinsics : {false, true}) {
    Chip chip;
    const auto a_gm = chip.input(a), b_gm = chip.input(b), bias_gm = chip.input(bias);
    const auto c_gm = chip.output<float>(kM * kN);
    half *const a1 = at<half>(0), *const b1 = at<half>(0x4000), *const bias1 = at<half>(0x8000);
    const auto in_c = [&] {
      asc_copy_gm2l1_nd2nz(a1, raw(a_gm), 1, kM, kK, 0, kK, kM, 1, 0);
      asc_copy_gm2l1_nd2nz(b1, raw(b_gm), 1, kK, kN, 0, kN, kK, 1, 0);
      asc_copy_gm2l1_sync(bias1, raw(bias_gm), 128);
      for (uint16_t i = 0; i < kM / 16; ++i) asc_copy_l12l0a(at<half>(i * kK * 32), a1, i, kK / 16, kM / 16, 0);
      for (uint16_t i = 0; i < kK / 16; ++i)
        asc_copy_l12l0b_trans(at<half>(i * kN * 32), b1, i, kN / 16, kK / 16, 0, false, 0);
      asc_copy_l12bt_sync(0, bias1, 1, 1, 2, 0, 0);
      asc_mmad_sync(at<float>(0), at<half>(0), at<half>(0), kM, kK, kN, 0, false, true, false);
      asc_set_l0c_copy_params(1, 0, 0);
      asc_copy_l0c2gm(raw(c_gm), at<float>(0), kN, kM, kN, kM, 0, NoQuant, 1, false, true);
    };
    const auto in_intrinsics = [&] {
      copy_gm_to_cbuf_multi_nd2nz_b16(a1, raw(a_gm), 0, 1, kM, kK, 0, kK, kM, 1, 0);
      copy_gm_to_cbuf_multi_nd2nz_b16(b1, raw(b_gm), 0, 1, kK, kN, 0, kN, kK, 1, 0);
      copy_gm_to_cbuf(bias1, raw(bias_gm), 0, 1, 4, 0, 0, PAD_NONE);
      finish_all();
      for (uint16_t i = 0; i < kM / 16; ++i)
        load_cbuf_to_ca(at<half>(i * kK * 32), a1, i, kK / 16, kM / 16, 0, 0, false, inc);
      for (uint16_t i = 0; i < kK / 16; ++i)
        load_cbuf_to_cb(at<half>(i * kN * 32), b1, i, kN / 16, kK / 16, 0, 0, true, inc);
      copy_cbuf_to_bt(0, bias1, 1, 1, 2, 0, 0);
      finish_all();
      mad(at<float>(0), at<half>(0), at<half>(0), kM, kK, kN, 3, false, true, false);
      set_nd_para(1);
      copy_matrix_cc_to_gm(raw(c_gm), at<float>(0), 0, kN, kM, kN, kM, 3, NoQuant, 1, false, true);
    };
    EXPECT_CLEAN(chip.run([&] { intrinsics ? in_intrinsics() : in_c(); }, 1, kCubeCores));
    EXPECT_EQ(chip.read(c_gm), expected) << intrinsics;
  }
}

// Fractals of ones and twos, filled and loaded, give sums that are known without a reference.
TEST(CubeInC, FillsAndDequantisesByColumnThroughL1) {
  std::vector<uint64_t> scales(16);
  for (size_t i = 0; i < 16; ++i) scales[i] = std::bit_cast<uint32_t>(static_cast<float>(i));
  for (const bool in_c : {true, false}) {
    Chip chip;
    const auto twos = chip.input(std::vector<int8_t>(512, 2));
    const auto scales_gm = chip.input(scales);
    const auto out = chip.output<half>(256);
    EXPECT_CLEAN(chip.run(
        [&] {
          asc_fill_value_config config;
          config.repeat = config.blk_num = 1;
          if (in_c) {
            asc_fill_l0a(at<uint32_t>(0), 0x01010101, config);
          } else {
            AscendC::InitConstValue(memory<uint32_t>(TPosition::A2),
                                    AscendC::InitConstValueParams<uint32_t>(1, 1, 0, 0x01010101));
          }
          asc_copy_gm2l0b(at<int8_t>(0), raw(twos), 0, 1, 0, 0);
          asc_copy_gm2l1_sync(at<uint64_t>(0), raw(scales_gm), 1, 4, 0, 0);
          asc_copy_l12fb(at<void>(128), at<void>(0), 128);
          asc_mmad_sync(at<int32_t>(0), at<int8_t>(0), at<int8_t>(0), 16, 32, 16, 0, false, false, true);
          if (in_c) {
            asc_set_l0c2gm_config(0, 128, false);
            EXPECT_EQ(asc_get_l0c2gm_prequant(), 128U);
          } else {
            AscendC::SetFixPipeConfig(AscendC::LocalTensor<uint64_t>(TPosition::C2PIPE2GM, 128, 16));
          }
          asc_copy_l0c2l1_sync(at<half>(1024), at<int32_t>(0), 16, 16, 16, 16, 0, VDEQF16, 0, false, false);
          asc_copy_l12gm(raw(out), at<half>(1024), 1, 16, 0, 0);
        },
        1, kCubeCores));
    const std::vector<half> got = chip.read(out);
    for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(static_cast<float>(got[i]), 64.0F * (i % 16)) << i;
  }
}

// A 4 x 4 image of 16 channels, padded by one all round, under a 3 x 3 filter of ones: each result sums a window.
TEST(CubeInC, UnfoldsAnImageByItsRegisters) {
  const auto image = small<half>(256, 4);
  for (const bool in_c : {true, false}) {
    Chip chip;
    const auto in = chip.input(image);
    const auto out = chip.output<float>(256);
    EXPECT_CLEAN(chip.run(
        [&] {
          asc_copy_gm2l1_sync(at<half>(0), raw(in), 0, uint8_t{1}, 0, 0);
          if (in_c) {
            asc_l13d_fmatrix_config shape;
            shape.l1_height = shape.l1_width = 4;
            shape.padding_left_size = shape.padding_right_size = shape.padding_top_size = shape.padding_bottom_size = 1;
            asc_set_l13d_fmatrix(shape);
            asc_set_l13d_padding(half(2.0F));
            asc_load3d_v2_config repeats;
            repeats.rpt_stride = repeats.rpt_time = 3;
            repeats.rpt_mode = 1;
            asc_set_l13d_rpt(repeats);
            asc_set_l13d_size(0);
            asc_set_mmad_direction_m();
          } else {
            const uint8_t pads[] = {1, 1, 1, 1};
            AscendC::SetFmatrix(4, 4, pads, AscendC::FmatrixMode::FMATRIX_LEFT);
            AscendC::SetLoadDataPaddingValue(half(2.0F));
            AscendC::SetLoadDataRepeatWithStride({0, 1, 0, 0});
            AscendC::SetLoadDataRepeat({3, 3, 1});
            AscendC::SetMMRowMajor(), AscendC::SetMMColumnMajor(), AscendC::SetMMLayoutTransform(true);
          }
          asc_copy_l12l0a(at<half>(0), at<half>(0), 48, 16, 0, 0, 1, 1, 3, 3, 1, 1, false, false, false, false, 16);
          create_cb_matrix(at<half>(0), 9 << 16 | 1, half(1.0F));
          finish_all();
          asc_mmad_sync(at<float>(0), at<half>(0), at<half>(0), 16, 144, 16, 0, false, false, true);
          asc_copy_l0c2gm(raw(out), at<float>(0), 16, 16, 32, 16, 0, NoQuant, 0, false, false);
        },
        1, kCubeCores));
    const std::vector<float> got = chip.read(out);
    for (int place = 0; place < 16; ++place) {
      double sum = 0;
      for (int tap = 0; tap < 9 * 16; ++tap) {
        const int y = place / 4 + tap / 48 - 1, x = place % 4 + tap / 16 % 3 - 1;
        sum += y < 0 || y > 3 || x < 0 || x > 3 ? 2.0F : static_cast<float>(image[(y * 4 + x) * 16 + tap % 16]);
      }
      EXPECT_EQ(got[place * 16 + 5], sum) << place;
    }
  }
}

// L1 holds ones below 1024 bytes and threes above.
TEST(CubeRegisters, AnImageWrapsAtTheBoundary) {
  for (const auto& [soc, boundary, last] :
       {std::tuple{"dav-2201", 1024, 16.0F}, {"dav-2201", 0, 48.0F}, {"dav-3510", 0, 48.0F}}) {
    Chip chip(soc);
    std::vector<half> values(1024, half(3.0F));
    std::fill_n(values.begin(), 512, half(1.0F));
    const auto in = chip.input(values);
    const auto out = chip.output<float>(512);
    const uint32_t wrap = boundary;
    EXPECT_CLEAN(chip.run(
        [&] {
          using namespace AscendC;
          const auto l1 = memory<half>(TPosition::A1), a2 = memory<half>(TPosition::A2),
                     b2 = memory<half>(TPosition::B2);
          DataCopy(l1, in, 1024);
          finish_all();
          const uint8_t pads[4] = {};
          const LoadData3DParamsV2<half> params(pads, 4, 8, 16, 16, 32, 0, 0, 1, 1, 1, 1, 1, 1, false, false,
                                                half(0.0F));
          SetLoadDataBoundary(wrap);
          if (isa::core().arch == 3510) {
            SetLoadDataRepeatWithStride({0, 1, 0, 2});
            LoadDataWithStride(a2, l1[256], params);
            LoadData(b2, l1, LoadData2DParamsV2(0, 0, 1, 1, 1, 1, false, 0));
          } else {
            LoadData(a2, l1[256], params);
            LoadData(b2, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
          }
          finish_all();
          Mmad(memory<float>(TPosition::CO1), a2, b2, shape_of(32, 16, 16));
          finish_all();
          store_rows(out, 32, 16);
        },
        1, kCubeCores));
    EXPECT_EQ(std::pair(chip.read(out).front(), chip.read(out).back()), std::pair(16.0F, last)) << soc;
  }
}

// Every form of a load and of a fill into L0A and L0B gives a fractal of one value, so a product of 16 times their
// product.
TEST(CubeInC, EveryRouteToTheOperands) {
  Chip chip;
  const auto threes = chip.input(std::vector<half>(256, half(3.0F)));
  const auto out = chip.output<half>(4 * 256);
  EXPECT_CLEAN(chip.run(
      [&] {
        half* const start = at<half>(0);
        const auto multiply_into = [&](int index) {
          finish_all();
          asc_mmad_sync(at<float>(0), start, start, 16, 16, 16, 0, 0, 0, false, false, false, true);
          copy_matrix_cc_to_cbuf(at<half>(4096), at<float>(0), 0, 16, 16, 16, 16, 0, F322F16, 0, false, false);
          finish_all();
          copy_cbuf_to_gm(raw(out) + index * 256, at<half>(4096), 0, 1, 16, 0, 0);
        };
        create_cbuf_matrix(start, 16 << 16 | 1, half(2.0F));
        finish_all();
        load_cbuf_to_ca_transpose(start, start, 0, 1, 0, 0, false, 0);
        load_cbuf_to_cb_transpose(start, start, 0, 1, 0, 0, false, 0);
        multiply_into(0);
        asc_copy_gm2l0a(start, raw(threes), 0, 1, 0, 0);
        multiply_into(1);
        create_ca_matrix(start, 1 << 16 | 1, half(5.0F));
        asc_copy_l12l0b(start, start, 0, 1, 0, 0);
        multiply_into(2);
        set_fmatrix_b(3 << 16 | 1 | uint64_t{13} << 32);
        set_padding(lowering::bits_of_value(half(2.0F)) * 0x10001);
        asc_copy_l12l0b(start, start, 16, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, true, 16);
        multiply_into(3);
      },
      1, kCubeCores));
  const std::vector<half> got = chip.read(out);
  for (size_t i = 0; i < got.size(); ++i)
    ASSERT_EQ(static_cast<float>(got[i]), (std::array{64, 96, 160, 160}[i / 256])) << i;
}

// Loads the 6 x 4 pixels at (2, 2) of an image that is 10 wide, with a border, and holds each value to expected(y, x,
// c).
template <typename T>
void expect_image(AscendC::AippInputFormat format, const AscendC::AippParams<T>& config, int top, int channels,
                  const std::function<double(const uint8_t* image, int y, int x, int channel)>& expected) {
  Chip chip;
  const auto image = Random(9).values<uint8_t>(240);
  const auto in = chip.input(image);
  const int count = (top + 4) * 8 * channels;
  const auto out = chip.output<T>(count);
  EXPECT_CLEAN(chip.run(
      [&] {
        AscendC::SetAippFunctions(in, in[60], format, config);
        if (top == 0) asc_load_image_to_cbuf(at<T>(0), 6, 4, 2, 2, 10, 0, 0, 1, 1);
        if (top != 0) AscendC::LoadImageToLocal(memory<T>(TPosition::A1), {6, 4, 2, 2, 10, uint8_t(top), 0, 1, 1});
        finish_all();
        AscendC::DataCopy(out, memory<T>(TPosition::A1), count);
      },
      1, kCubeCores));
  const std::vector<T> got = chip.read(out);
  for (int i = 0; i < count; ++i) {
    const double wanted = expected(image.data(), i / channels / 8 - top + 2, i / channels % 8 + 1, i % channels);
    ASSERT_EQ(static_cast<float>(got[i]), static_cast<float>(static_cast<T>(wanted))) << i;
  }
}

TEST(Aipp, CropsSwapsConvertsAndPads) {
  using AscendC::AippInputFormat;
  AscendC::AippParams<int8_t> bytes;
  bytes.paddingParams = {0, -1, -2, -3, -4};
  bytes.swapParams.isSwapUV = true;
  bytes.dtcParams.dtcMeanCh1 = 200;
  bytes.cPaddingParams = {0, 7};
  expect_image(AippInputFormat::YUV420SP_U8, bytes, 0, 32, [](const uint8_t* image, int y, int x, int channel) {
    if (channel > 2 || x < 2 || x > 7) return channel > 2 ? 7 : -1 - channel;
    const uint8_t* const pair = image + 60 + y / 2 * 10 + x / 2 * 2;
    return std::clamp(channel == 0 ? image[y * 10 + x] : channel == 1 ? pair[1] - 200 : pair[0], -128, 127);
  });

  AscendC::AippParams<half> halves;
  halves.paddingParams.paddingMode = halves.cPaddingParams.cPaddingMode = 1;
  halves.swapParams = {true, false, true};
  halves.dtcParams = {10, 0, 0, 0.5F, 0, 0, 0.25F, 1, 1};
  for (const int size : {3, 4}) {
    expect_image(size == 3 ? AippInputFormat::RGB888_U8 : AippInputFormat::XRGB8888_U8, halves, 2, 4,
                 [=](const uint8_t* image, int y, int x, int channel) {
                   if (channel == 3) return 0.0;
                   const double sample = image[(std::max(y, 2) * 10 + std::clamp(x, 2, 7) + 1) * size - 1 - channel];
                   return channel == 0 ? (sample - 10.5) / 4 : sample;
                 });
  }
  EXPECT_FINDING(parameter_range,
                 Chip().run([] { asc_load_image_to_cbuf(at<half>(0), 2, 2, 0, 0, 2, 0, 0, 0, 0); }, 1, kCubeCores));
}

TEST(CubeRegisters, Dav3002ClipsAndThenAdds) {
  Chip chip("dav-3002");
  const auto a = small<half>(256, 5), b = small<half>(256, 6), addend = small<half>(256, 7);
  const auto a_gm = chip.input(a), b_gm = chip.input(b), addend_gm = chip.input(addend);
  const auto out = chip.output<half>(256);
  EXPECT_CLEAN(chip.run([&] {
    using namespace AscendC;
    multiply<float>(a_gm, b_gm, shape_of(16, 16, 16));
    DataCopy(memory<half>(TPosition::A1), addend_gm, 256);
    finish_all();
    SetFixPipeClipRelu(lowering::bits_of_value(half(6.0F)));
    SetFixPipeAddr(memory<half>(TPosition::A1), 16);
    DataCopyCO12DstParams params(16, 16, 16, 16, F322F16, 1, false, false);
    params.clipReluPre = params.eltWiseOp = 1;
    DataCopy(out, memory<float>(TPosition::CO1), params);
  }));
  const std::vector<float> sums = triple_loop<float>(a, b, 16, 16, 16);
  const std::vector<half> got = chip.read(out);
  for (size_t i = 0; i < 256; ++i)
    ASSERT_EQ(static_cast<float>(got[i]), std::clamp(sums[i], 0.0F, 6.0F) + addend[i]) << i;
}

TEST(CubeRegisters, Dav2002BroadcastsARowIntoL0C) {
  Chip chip("dav-2002");
  const auto row = small<float>(16, 8);
  const auto in = chip.input(row);
  const auto out = chip.output<float>(256);
  EXPECT_CLEAN(chip.run([&] {
    using namespace AscendC;
    const LocalTensor<float> ub(TPosition::VECCALC, 0, 256), l0c = memory<float>(TPosition::CO1);
    DataCopy(ub, in, 16);
    finish_all();
    BroadCastVecToMM(l0c, ub, 1, 1, 0, 0);
    finish_all();
    DataCopyEnhancedParams fractals;
    fractals.blockMode = BlockMode::BLOCK_MODE_MATRIX;
    DataCopy(ub, l0c, DataCopyParams(1, 1, 0, 0), fractals);
    finish_all();
    DataCopy(out, ub, 256);
  }));
  const std::vector<float> got = chip.read(out);
  for (size_t i = 0; i < 256; ++i) ASSERT_EQ(got[i], row[i % 16]);
}

}  // namespace
}  // namespace ascsim::testing
