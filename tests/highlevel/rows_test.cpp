// Reductions, sorting, quantisation, layouts and fills.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "highlevel/row_kernel.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;
using Pattern::Reduce::RA;

template <typename Axes>
void patterns(Buffers& ub, RowCase c) {
  constexpr bool kRows = std::is_same_v<Axes, AR>;
  const uint32_t shape[] = {c.rows, c.columns}, results = shape[!kRows], terms = shape[kRows];
  Reals x = ub.random<float>(c.rows * c.columns, 0.9, 1.1);
  const auto folded = [&](const auto& join) {
    return table(results, 1, [&](size_t i, size_t) {
      double value = x[kRows ? i * terms : i];
      for (size_t j = 1; j < terms; ++j) value = join(value, x[kRows ? i * terms + j : j * results + i]);
      return value;
    });
  };
  const auto most = [](double a, double b) { return std::max(a, b); };
  const auto least = [](double a, double b) { return std::min(a, b); };
  const auto src = ub.holding<float>(x, c.columns, padded<float>(c.columns)), dst = ub.empty<float>(results);
  constexpr ReducePattern kPattern = kRows ? ReducePattern::AR : ReducePattern::RA;
  GetReduceSumMaxMinTmpSize(shape_of({c.rows, c.columns}), ge::DT_FLOAT, kPattern, true, false, c.max, c.min);
  ReduceSum<float, Axes>(dst, src, c.scratch(ub), shape, true);
  EXPECT_TRUE(holds(dst, folded(std::plus<>())));
  ReduceMean<float, Axes>(dst, src, shape, true);
  EXPECT_TRUE(
      holds(dst, table(results, 1, [&, sums = folded(std::plus<>())](size_t i, size_t) { return sums[i] / terms; })));
  ReduceMax<float, Axes>(dst, src, shape, true);
  EXPECT_TRUE(holds(dst, folded(most)));
  ReduceMin<float, Axes>(dst, src, shape, true);
  EXPECT_TRUE(holds(dst, folded(least)));
  GetReduceProdMaxMinTmpSize(shape_of({c.rows, c.columns}), ge::DT_FLOAT, kPattern, true, true, c.max, c.min);
  ReduceProd<float, Axes, true>(dst, src, c.scratch(ub), shape, true);
  EXPECT_TRUE(holds(dst, folded(std::multiplies<>())));

  const auto flags = ub.empty<uint8_t>(results);
  GetReduceAnyMaxMinTmpSize(shape_of({c.rows, c.columns}), ge::DT_UINT8, kPattern, true, false, c.max, c.min);
  x = ub.random<uint8_t>(x.size(), 0, 1 + 1.0 / terms);
  ReduceAny<uint8_t, Axes>(flags, ub.holding<uint8_t>(x, c.columns, padded<uint8_t>(c.columns)), c.scratch(ub), shape,
                           true);
  EXPECT_TRUE(holds(flags, folded(most)));
  for (double& value : x) value = 1 - value;
  ReduceAll<uint8_t, Axes>(flags, ub.holding<uint8_t>(x, c.columns, padded<uint8_t>(c.columns)), shape, true);
  EXPECT_TRUE(holds(flags, folded(least)));
}

template <typename T>
void sums(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, n = c.columns, pitch = padded<T>(n);
  // Whole numbers, so that a sum in half is exact too.
  const Reals x = ub.random<int8_t>(m * pitch, -5, 6);
  const auto src = ub.holding<T>(x), dst = ub.empty<T>(m * pitch), last = ub.empty<T>(pitch);
  Sum(dst, src, {m, pitch, n});
  EXPECT_TRUE(holds(dst, row_sums(m, n, [&](size_t i, size_t j) { return x[i * pitch + j]; })));
  const Reals means = row_sums(m, n, [&](size_t i, size_t j) { return x[i * pitch + j] / n; });
  Mean(dst, src, {m, pitch, n});
  EXPECT_TRUE(holds(dst, means));
  GetMeanMaxMinTmpSize(n, sizeof(T), 4, false, c.max, c.min);
  Mean<T, float>(dst, src, c.scratch(ub), {m, pitch, n});
  EXPECT_TRUE(holds(dst, means));

  Reals across = x, down = x;
  for (size_t i = 0; i < x.size(); ++i) {
    if (i % pitch != 0) across[i] += across[i - 1];
    if (i >= pitch) down[i] += down[i - pitch];
  }
  GetCumSumMaxMinTmpSize(shape_of({m, pitch}), sizeof(T), true, false, c.max, c.min);
  CumSum(dst, last, src, c.scratch(ub), {m, pitch});
  EXPECT_TRUE(holds(dst, across));
  static constexpr CumSumConfig kDown = {false, false, true};
  GetCumSumMaxMinTmpSize(shape_of({m, pitch}), sizeof(T), false, false, c.max, c.min);
  CumSum<T, kDown>(dst, last, src, c.scratch(ub), {m, pitch});
  EXPECT_TRUE(holds(dst, down));
  EXPECT_TRUE(holds(last, Reals(down.end() - pitch, down.end())));

  const Reals a = ub.random<int16_t>(m * n, 0, 64), b = ub.random<int16_t>(m * n, 0, 64);
  const auto total = ub.empty<int16_t>(1);
  GetReduceXorSumMaxMinTmpSize(shape_of({m, n}), 2, false, c.max, c.min);
  ReduceXorSum(total, ub.holding<int16_t>(a), ub.holding<int16_t>(b), c.scratch(ub), m * n);
  EXPECT_TRUE(holds(
      total, {std::min(32767.0, row_sums(1, m * n, [&](size_t, size_t j) { return int(a[j]) ^ int(b[j]); })[0])}));
}

TEST(Reduction, Patterns) {
  for_each_case(patterns<AR>);
  for_each_case(patterns<RA>);
}
TEST(Reduction, Dav3510TakesRowsWithoutPadding) {
  EXPECT_CLEAN(run_rows(
      [](Buffers& ub) {
        const uint32_t shape[] = {2, 3};
        const auto src = ub.holding<int8_t>({1, 9, 3, 4, 5, 6}), dst = ub.empty<int8_t>(3);
        ReduceMax<int8_t, AR>(dst, src, shape, false);
        EXPECT_TRUE(holds(dst, {9, 6}));
        ReduceMin<int8_t, RA>(dst, src, shape, false);
        EXPECT_TRUE(holds(dst, {1, 5, 3}));
      },
      "dav-3510"));
}
TEST(Reduction, Sums) {
  for_each_case(sums<float>);
  for_each_case(sums<half>);
}

// The first k places of a stable sort of each row, with NaN first.
Reals order_of(const Reals& x, size_t rows, size_t n, size_t k, bool falling) {
  Reals order;
  for (size_t i = 0; i < rows; ++i) {
    Reals row(n);
    std::iota(row.begin(), row.end(), 0);
    std::stable_sort(row.begin(), row.end(), [&](size_t a, size_t b) {
      const double p = x[i * n + a], q = x[i * n + b];
      return std::isnan(p) ? !std::isnan(q) : falling ? p > q : p < q;
    });
    order.insert(order.end(), row.begin(), row.begin() + k);
  }
  return order;
}

template <typename T>
void sorts(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, n = c.columns, inner = isa::round_up(n, 32), k = (n + 2) / 3, count = m * inner;
  Reals x = ub.random<int8_t>(count, -20, 20);
  for (const double special : {INFINITY, -INFINITY, NAN})
    x[static_cast<size_t>(ub.random<int16_t>(1, 0, count)[0])] = special;
  const auto values = ub.empty<T>(count), items = ub.empty<T>(GetSortLen<T>(count)),
             spare = ub.empty<T>(GetSortLen<T>(count));
  const auto indices = ub.holding<uint32_t>(table(1, count, [](size_t, size_t j) { return j; }));
  LocalTensor<T> scores;
  Concat(scores, ub.holding<T>(x), spare, count / 16);
  Sort<T, true>(items, scores, indices, spare, count / 32);
  Extract(values, indices, items, count / 32);
  const Reals whole = order_of(x, 1, count, count, true);
  EXPECT_TRUE(holds(indices, whole));
  EXPECT_TRUE(holds(values, table(1, count, [&](size_t, size_t j) { return x[whole[j]]; })));

  x.resize(m * n);
  const auto src = ub.holding<T>(x, n, inner);
  const auto places = indices.template ReinterpretCast<int32_t>();
  const auto finished = ub.holding<bool>(table(m, 1, [](size_t i, size_t) { return i == 1; }));
  const TopKInfo info = {static_cast<int32_t>(m), static_cast<int32_t>(inner), static_cast<int32_t>(n)};
  EXPECT_TRUE(
      GetTopKMaxMinTmpSize(inner, m, k, false, false, TopKMode::TOPK_NORMAL, true, ge::DT_FLOAT, {}, c.max, c.min));
  for (const bool largest : {false, true}) {
    const Reals order = order_of(x, m, n, k, largest);
    TopK<T, false, true>(values, places, src, {}, finished, c.scratch(ub), k, {}, info, largest);
    EXPECT_TRUE(
        holds(values, table(m, k, [&](size_t i, size_t j) { return x[i * n + order[i * k + j]]; }), k, padded<T>(k)));
    EXPECT_TRUE(holds(places, table(m, k, [&](size_t i, size_t j) { return i == 1 ? n : order[i * k + j]; }), k,
                      padded<float>(k)));
    if (inner != 32) continue;
    const auto own = ub.holding<int32_t>(table(m, 32, [](size_t i, size_t j) { return 100 * i + j; }));
    TopK<T, true, false, false, TopKMode::TOPK_NSMALL>(values, places, src, own, {}, k, {}, info, largest);
    EXPECT_TRUE(holds(places, table(m, k, [&](size_t i, size_t j) { return 100 * i + order[i * k + j]; })));
  }
}

TEST(Sorting, SortAndTopK) {
  for_each_case(sorts<float>);
  for_each_case(sorts<half>);
}

template <typename T, typename Narrow>
void quantization(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, n = padded<int8_t>(c.columns);
  // Small whole numbers and quarters, which half holds exactly at every step.
  const Reals x = ub.random<int8_t>(m * n, -8, 8), offset = ub.random<int8_t>(2 * std::max(m, n), -9, 9);
  Reals scale = ub.random<int8_t>(offset.size(), -100, 100);
  for (double& value : scale) value /= 4;
  const auto rounded = [](double value) { return std::clamp(std::nearbyint(value), -128.0, 127.0); };
  const auto bytes = ub.empty<int8_t>(m * n);
  const auto src = ub.holding<T>(x);
  GetAscendQuantMaxMinTmpSize(shape_of({m, n}), sizeof(T), c.max, c.min);
  const auto scratch = c.scratch(ub);
  AscendQuant(bytes, src, scratch, 2.5F, 1.0F);
  EXPECT_TRUE(holds(bytes, table(m, n, [&](size_t i, size_t j) { return rounded(x[i * n + j] * 2.5 + 1); })));
  AscendQuant(bytes, src, scratch, ub.holding<T>(scale), ub.holding<T>(offset), n, n, m * n);
  EXPECT_TRUE(
      holds(bytes, table(m, n, [&](size_t i, size_t j) { return rounded(x[i * n + j] * scale[j] + offset[j]); })));

  const auto wide = ub.empty<float>(m * n);
  const auto narrow = ub.empty<Narrow>(m * n);
  const auto words = ub.holding<int32_t>(x);
  const Reals scaled = table(m, c.columns, [&](size_t i, size_t j) { return x[i * n + j] * scale[j]; });
  AscendDequant(wide, words, ub.holding<bfloat16_t>(scale), scratch, {m, n, c.columns});
  EXPECT_TRUE(holds(wide, scaled, c.columns, n));
  const Reals packed = table(1, n, [&](size_t, size_t j) { return 0x1p40 + std::bit_cast<uint32_t>(float(scale[j])); });
  const auto halves = narrow.template ReinterpretCast<half>();
  AscendDequant(halves, words, ub.holding<uint64_t>(packed), scratch, {1, m * n, n});
  EXPECT_TRUE(holds(halves, scaled, c.columns, n));
  AscendDequant(wide, words, 0.5F, {m, n, n});
  EXPECT_TRUE(holds(wide, table(m, n, [&](size_t i, size_t j) { return x[i * n + j] / 2; })));

  const auto offsets = ub.holding<Narrow>(offset), scales = ub.holding<Narrow>(scale);
  const auto restored = [&](const auto& factor) {
    return table(m, n, [&](size_t i, size_t j) { return (x[i * n + j] + offset[factor(i, j)]) * scale[factor(i, j)]; });
  };
  const auto small = ub.holding<int8_t>(x);
  const uint32_t row_groups = m == 2 ? 2 : 1, column_groups = n % 64 == 0 ? 2 : 1;
  AscendAntiQuant<int8_t, Narrow, false>(narrow, small, offsets, scales, scratch, m, {row_groups, n, row_groups, n});
  EXPECT_TRUE(holds(narrow, restored([&](size_t i, size_t j) { return i * row_groups / m * n + j; })));
  AscendAntiQuant<int8_t, Narrow, true>(narrow, small, offsets, scales, scratch, n,
                                        {m, column_groups, m, column_groups});
  EXPECT_TRUE(holds(narrow, restored([&](size_t i, size_t j) { return i * column_groups + j * column_groups / n; })));
  const auto nibbles = ub.holding<uint8_t>(
      table(1, m * n / 2, [&](size_t, size_t j) { return (int(x[2 * j]) & 15) | (int(x[2 * j + 1]) & 15) << 4; }));
  AscendAntiQuant<int4b_t, Narrow, false>(narrow, nibbles.template ReinterpretCast<int4b_t>(), Narrow(offset[0]),
                                          Narrow(scale[0]), m);
  EXPECT_TRUE(holds(narrow, restored([](size_t, size_t) { return 0; })));
}

TEST(Quantization, ByTensorAndChannel) {
  for_each_case(quantization<float, bfloat16_t>);
  for_each_case(quantization<half, half>);
}

template <typename T>
void layouts(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, n = c.columns, pitch = padded<T>(n);
  const Reals x = ub.random<int8_t>(m * pitch, -99, 99);
  const auto src = ub.holding<T>(x), dst = ub.empty<T>(m * pitch);
  const uint32_t ragged[] = {m, n}, whole[] = {m, pitch}, column[] = {m, 1}, row[] = {1, pitch};
  Broadcast<T, 2, 1>(dst, src, ragged, column);
  EXPECT_TRUE(holds(dst, table(m, n, [&](size_t i, size_t) { return x[i]; })));
  BroadCast<T, 2, 0>(dst, src, whole, row);
  EXPECT_TRUE(holds(dst, table(m, pitch, [&](size_t, size_t j) { return x[j]; })));
  Broadcast<T, 1, 0>(dst, src, &ragged[1], row);
  EXPECT_TRUE(holds(dst, Reals(n, x[0])));
  if (n == pitch) return;

  const uint16_t spare = pitch - n, left = spare / 2;
  tiling::PadTiling pad;
  constexpr uint32_t kRows = 16;  // So that the source is whole blocks.
  const Reals packed = ub.random<int8_t>(size_t{kRows} * n, -99, 99);
  const auto wider = ub.empty<T>(size_t{kRows} * pitch);
  PadTilingFunc(shape_of({kRows, n}), shape_of({kRows, n}), 0, sizeof(T), pad);
  Pad(wider, ub.holding<T>(packed), {left, static_cast<uint16_t>(spare - left), 7}, pad);
  EXPECT_TRUE(holds(
      wider, table(kRows, pitch, [&](size_t i, size_t j) { return j - left < n ? packed[i * n + j - left] : 7; })));
  PadTilingFunc(shape_of({m, pitch}), shape_of({m, n}), 0, sizeof(T), pad);
  Pad(dst, src, {0, 1, -3}, pad);
  EXPECT_TRUE(holds(dst, table(m, pitch, [&](size_t i, size_t j) { return j == n ? -3 : x[i * pitch + j]; })));
  tiling::UnPadTiling unpad;
  UnPadTilingFunc(shape_of({m, pitch}), 0, sizeof(T), unpad);
  UnPad(dst, src, {0, spare}, unpad);
  EXPECT_TRUE(holds(dst, table(m, n, [&](size_t i, size_t j) { return x[i * pitch + j]; })));
}

TEST(Layout, BroadcastAndPadding) {
  for_each_case(layouts<float>);
  for_each_case(layouts<half>);
  EXPECT_FINDING(parameter_range, run_rows([](Buffers& ub) {
                   const uint32_t to[] = {4, 8}, from[] = {2, 8};
                   Broadcast<float, 2, 0>(ub.empty<float>(32), ub.empty<float>(16), to, from);
                 }));
}

TEST(Layout, Transposes) {
  constexpr uint32_t kB = 2, kN = 3, kS = 16, kD = 24, kPaddedD = 32, kPaddedH = 80;
  using Place = size_t (*)(size_t, size_t, size_t, size_t);
  // Each is the shape in 张量变换/Transpose-96.md, written out.
  const Place split = [](size_t b, size_t n, size_t s, size_t d) {
    return (((b * kN + n) * 2 + d / 16) * kS + s) * 16 + d % 16;
  };
  const Place joined = [](size_t b, size_t n, size_t s, size_t d) {
    return ((b * 5 + (n * kD + d) / 16) * kS + s) * 16 + (n * kD + d) % 16;
  };
  const Place targets[] = {
      [](size_t b, size_t n, size_t s, size_t d) { return ((b * kS + s) * kN + n) * kPaddedD + d; },
      [](size_t b, size_t n, size_t s, size_t d) { return (((b * kS + s) * 2 + d / 16) * 16 + n) * 16 + d % 16; },
      split,
      [](size_t b, size_t n, size_t s, size_t d) { return ((b * kN + n) * kS + s) * kPaddedD + d; },
      [](size_t b, size_t n, size_t s, size_t d) { return (b * kS + s) * kPaddedH + n * kD + d; },
      joined};
  EXPECT_CLEAN(run_rows(
      [&](Buffers& ub) {
        const auto src = ub.holding<int16_t>(table(1, kB * kN * kS * kPaddedD, [](size_t, size_t j) { return j; }));
        const auto dst = ub.empty<int16_t>(kB * kS * kPaddedD * 16);
        tiling::ConfusionTransposeTiling tiling;
        for (uint32_t type = 1; type <= 6; ++type) {
          GetTransposeTilingInfo(shape_of({kB, kN, kS, kD}), 0, 2, type, tiling);
          Transpose(dst, src, static_cast<TransposeType>(type), tiling);
          PipeBarrier<PIPE_ALL>();
          for (size_t i = 0; i < kB * kN * kS * kD; ++i) {
            const auto place = [&](Place of) {
              return of(i / (kN * kS * kD), i / (kS * kD) % kN, i / kD % kS, i % kD);
            };
            ASSERT_EQ(dst.GetValue(place(targets[type - 1])), place(type == 3 || type == 4 ? joined : split)) << type;
          }
        }
        GetTransposeTilingInfo(shape_of({32, 48}), 0, 2, 7, tiling);
        ConfusionTranspose(dst, src, TransposeType::TRANSPOSE_ND2ND_ONLY, tiling);
        EXPECT_TRUE(holds(dst, table(48, 32, [](size_t i, size_t j) { return j * 48 + i; })));
        GetTransposeTilingInfo(shape_of({9, 3, 10}), 0, 2, 14, tiling);
        Transpose(dst, src, TransposeType::TRANSPOSE_ND2ND_102, tiling);
        EXPECT_TRUE(holds(dst, table(3, 90, [](size_t h, size_t j) { return j / 10 * 30 + h * 10 + j % 10; })));
        Transpose(dst, src, TransposeType::TRANSPOSE_ND2ND_210, tiling);
        EXPECT_TRUE(holds(dst, table(10, 27, [](size_t w, size_t j) { return j % 9 * 30 + j / 9 * 10 + w; })));
      },
      "dav-3510"));
}

struct NcdhwLayout {
  std::tuple<int, int, int, int, int> GetShape() const { return {3, 18, 2, 2, 3}; }
};

template <DataFormat kBlocked>
void converts_formats(Buffers& ub) {
  static constexpr TransDataConfig kTo = {DataFormat::NCDHW, kBlocked}, kBack = {kBlocked, DataFormat::NCDHW};
  constexpr bool kFractal = kBlocked == DataFormat::FRACTAL_Z_3D;
  const Reals x = table(3 * 18 * 2, 6, [](size_t i, size_t j) { return 1 + i * 6 + j; });
  Reals blocked(2 * 2 * 6 * (kFractal ? 16 : 3) * 16);
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t n = i / 216, c = i / 12 % 18, point = (i / 6 % 2 * 2 + c / 16) * 6 + i % 6;
    blocked[(kFractal ? point * 16 + n : n * 24 + point) * 16 + c % 16] = x[i];
  }
  const auto dst = ub.empty<int16_t>(blocked.size()), back = ub.empty<int16_t>(3 * 18 * 2 * 16);
  const TransDataParams<NcdhwLayout, NcdhwLayout> params = {};
  TransData<kTo>(dst, ub.holding<int16_t>(x, 6, 16), params);
  EXPECT_TRUE(holds(dst, blocked));
  TransData<kBack>(back, dst, params);
  EXPECT_TRUE(holds(back, x, 6, 16));
}

TEST(Layout, TransData) {
  EXPECT_CLEAN(run_rows(converts_formats<DataFormat::NDC1HWC0>));
  EXPECT_CLEAN(run_rows(converts_formats<DataFormat::FRACTAL_Z_3D>));
}

template <typename T, typename Mask>
void masks(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, n = padded<half>(c.columns), pitch = padded<uint8_t>(n);
  const Reals x = ub.random<T>(m * n), marks = ub.random<uint8_t>(m * n, 0, 2);
  const auto src = ub.holding<T>(x), dst = ub.empty<T>(m * n);
  const auto chosen = [&](double mark, double factor, double other) {
    return table(m, n, [&](size_t i, size_t j) { return marks[i * n + j] == mark ? x[i * n + j] * factor : other; });
  };
  GetSelectMaxMinTmpSize(shape_of({m, n}), {}, sizeof(T), shape_of({m, pitch}), sizeof(Mask), true, c.max, c.min);
  const auto scratch = c.scratch(ub);
  Select(dst, src, T(5), ub.holding<Mask>(marks, n, pitch), scratch, {m, n, pitch});
  EXPECT_TRUE(holds(dst, chosen(0, 1, 5)));
  SelectWithBytesMask(dst, T(-1), src, ub.holding<int16_t>(marks), scratch, {m, n, n});
  EXPECT_TRUE(holds(dst, chosen(1, 1, -1)));

  const Reals bits = row_sums(m * n / 8, 8, [&](size_t i, size_t j) { return marks[8 * i + j] * (1 << j); });
  DropOut(dst, src, ub.holding<uint8_t>(marks, n, pitch), scratch, 0.5, {m, n, pitch});
  EXPECT_TRUE(holds(dst, chosen(1, 2, 0)));
  DropOut(dst, src, ub.holding<uint8_t>(bits), scratch, 0.25, {m, n, n / 8});
  EXPECT_TRUE(holds(dst, chosen(1, 4, 0)));
  DropOut<T, false, 4>(src, src, ub.holding<uint8_t>(bits, n / 8, n / 8 + 3), scratch, 0.8, {m, n, n / 8 + 3});
  EXPECT_TRUE(holds(src, chosen(1, 1.25, 0)));

  Arange<T>(dst, -3, 0.25, c.columns);
  EXPECT_TRUE(holds(dst, table(1, c.columns, [](size_t, size_t j) { return j / 4.0 - 3; })));
  const auto whole = ub.empty<int32_t>(c.columns);
  ArithProgression<int32_t>(whole, 2000000001, 3, c.columns);
  EXPECT_TRUE(holds(whole, table(1, c.columns, [](size_t, size_t j) { return 2000000001 + 3 * j; })));
}

TEST(Filling, MasksAndProgressions) {
  for_each_case(masks<float, bool>);
  for_each_case(masks<half, int32_t>);
}

TEST(Filling, GlobalMemoryToTheElement) {
  for (const size_t count : {1, 8192, 20001}) {
    Chip chip;
    std::vector<int16_t> expected(count + 2, 9);
    const GlobalTensor<int16_t> data = chip.input(expected);
    EXPECT_CLEAN(chip.run(
        [&] {
          const TPipe pipe;
          InitGlobalMemory(data[1], count, int16_t{1});
          SetFlag<HardEvent::MTE3_V>(0);
          WaitFlag<HardEvent::MTE3_V>(0);
          Fill(data[1], count, int16_t{-4});
        },
        1, isa::Kernel{.name = "kernel", .auto_sync = false}));
    std::fill_n(expected.begin() + 1, count, -4);
    EXPECT_EQ(chip.read(data), expected);
  }
}

}  // namespace
}  // namespace ascsim::testing
