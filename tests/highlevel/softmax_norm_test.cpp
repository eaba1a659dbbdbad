#include <algorithm>

#include "highlevel/row_kernel.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

Reals row_maxima(const Reals& x, size_t rows, size_t columns) {
  return table(rows, 1,
               [&](size_t i, size_t) { return *std::max_element(&x[i * columns], &x[i * columns] + columns); });
}

template <typename T, typename S>
void softmaxes(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, k = c.columns, pitch = padded<T>(k), block = 32 / sizeof(S);
  c.max = GetSoftMaxMaxTmpSize(shape_of({m, pitch}), sizeof(S), false);
  c.min = GetSoftMaxMinTmpSize(shape_of({m, pitch}), sizeof(S), false);
  Reals x = ub.random<T>(m * k, -4, 4);
  if (m > 2) x[1] = -INFINITY;
  const Reals max = row_maxima(x, m, k),
              sum = row_sums(m, k, [&](size_t i, size_t j) { return std::exp(x[i * k + j] - max[i]); });
  const Reals y = table(m, k, [&](size_t i, size_t j) { return std::exp(x[i * k + j] - max[i]) / sum[i]; });
  const auto src = ub.holding<T>(x, k, pitch), dst = ub.empty<T>(m * pitch), exp_max = ub.empty<T>(m * 32 / sizeof(T));
  const auto sums = ub.empty<S>(m * block), maxima = ub.empty<S>(m * block);
  const auto scratch = c.scratch(ub);
  const SoftMaxShapeInfo shape = {m, pitch, m, k};

  SoftMax<T>(dst, sums, maxima, src, scratch, {}, shape);
  EXPECT_TRUE(holds(dst, y, k, pitch));
  EXPECT_TRUE(holds_blocks(sums, sum));
  EXPECT_TRUE(holds_blocks(maxima, max));
  SimpleSoftMax<T>(dst, sums, maxima, src, {}, shape);
  EXPECT_TRUE(holds(dst, y, k, pitch));
  LogSoftMax<T>(dst, exp_max, ub.empty<T>(m * 32 / sizeof(T)), src, scratch, {}, shape);
  EXPECT_TRUE(holds(dst, table(m, k, [&](size_t i, size_t j) { return std::log10(y[i * k + j]); }), k, pitch));

  const Reals old_max = ub.random<S>(m, 2, 5), old_sum = ub.random<S>(m, 1, 3);
  const Reals new_max = table(m, 1, [&](size_t i, size_t) { return std::max(old_max[i], max[i]); });
  const Reals scale = table(m, 1, [&](size_t i, size_t) { return std::exp(old_max[i] - new_max[i]); });
  const Reals total =
      table(m, 1, [&](size_t i, size_t) { return scale[i] * old_sum[i] + sum[i] * std::exp(max[i] - new_max[i]); });
  const Reals powers = table(m, k, [&](size_t i, size_t j) { return std::exp(x[i * k + j] - new_max[i]); });
  const auto in_sum = ub.blocks<S>(old_sum), in_max = ub.blocks<S>(old_max);
  SoftmaxFlash<T>(dst, sums, maxima, src, exp_max, in_sum, in_max, scratch, {}, true, shape);
  EXPECT_TRUE(holds(dst, table(m, k, [&](size_t i, size_t j) { return powers[i * k + j] / total[i]; }), k, pitch));
  EXPECT_TRUE(holds_blocks(exp_max, table(m, 1, [&](size_t i, size_t) { return scale[i] * old_sum[i] / total[i]; })));

  static constexpr SoftmaxConfig kCompact = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
  const auto own_max = ub.empty<S>(m), one_sum = ub.holding<S>(old_sum), one_max = ub.holding<S>(old_max);
  SoftmaxFlashV2<T, true, false, false, false, kCompact>(dst, own_max, one_sum, one_max, src, exp_max, one_sum, one_max,
                                                         scratch, {}, shape);
  EXPECT_TRUE(holds(own_max, max));
  EXPECT_TRUE(holds(one_sum, total));
  SoftmaxFlashV2<T, true>(src, in_sum, in_max, src, exp_max, in_sum, in_max, scratch, {}, shape);
  EXPECT_TRUE(holds(src, powers, k, pitch));
  EXPECT_TRUE(holds_blocks(in_sum, total));
  EXPECT_TRUE(holds_blocks(in_max, new_max));
  EXPECT_TRUE(holds_blocks(exp_max, scale));

  c.max = GetSoftMaxGradMaxTmpSize(shape_of({m, pitch}), sizeof(T), false, false);
  c.min = GetSoftMaxGradMinTmpSize(shape_of({m, pitch}), sizeof(T), false, false);
  const Reals p = ub.random<T>(m * k, 0, 0.1), dy = ub.random<T>(m * k);
  const Reals dot = row_sums(m, k, [&](size_t i, size_t j) { return p[i * k + j] * dy[i * k + j]; });
  const auto ps = ub.holding<T>(p, k, pitch), dys = ub.holding<T>(dy, k, pitch);
  SoftmaxGradFront<T>(exp_max, dys, ps, c.scratch(ub), {}, shape);
  EXPECT_TRUE(holds_blocks(exp_max, dot));
  SoftmaxGrad<T>(ps, dys, ps, {}, false, shape);
  EXPECT_TRUE(
      holds(ps, table(m, k, [&](size_t i, size_t j) { return (dy[i * k + j] - dot[i]) * p[i * k + j]; }), k, pitch));
}

TEST(SoftMax, Float) { for_each_case(softmaxes<float, float>); }
TEST(SoftMax, Half) { for_each_case(softmaxes<half, half>); }
TEST(SoftMax, HalfWithFloatSums) { for_each_case(softmaxes<half, float>); }

TEST(SoftMax, TakesStripsAndAdjustsRowsThatWereAllMasked) {
  EXPECT_CLEAN(run_rows([](Buffers& ub) {
    constexpr uint32_t kRows = 16, kColumns = 32;
    // In NZ, the rows of the first 16 columns come first.
    const auto row_of = [](size_t i) { return i % kRows; };
    const Reals x = table(2 * kRows, 16, [&](size_t i, size_t) {
      return row_of(i) == 3 ? -INFINITY : i < kRows ? 0 : std::log(3.0);
    });
    const auto data = ub.holding<float>(x), sum = ub.empty<float>(kRows * 8), max = ub.empty<float>(kRows * 8);
    const SoftMaxShapeInfo shape = {kRows, kColumns, kRows, kColumns};
    const auto expected = [&](double masked) {
      return table(2 * kRows, 16, [&](size_t i, size_t) {
        return row_of(i) == 3 ? masked : i < kRows ? 1 / 64.0 : 3 / 64.0;
      });
    };
    SoftMax<float, false, false, true>(data, sum, max, data, {}, shape);
    EXPECT_TRUE(holds(data, expected(NAN)));
    EXPECT_FALSE((AdjustSoftMaxRes<float, float, true>(data, max, 0x40000000, 7, shape)));
    EXPECT_TRUE((AdjustSoftMaxRes<float, float, true>(data, max, 0xff800000, 7, shape)));
    EXPECT_TRUE(holds(data, expected(7)));
  }));
}

TEST(SoftMax, FlashV3ShiftsByLocalMeans) {
  EXPECT_CLEAN(run_rows([](Buffers& ub) {
    constexpr uint32_t kM = 8, kK = 640;
    const Reals x = ub.random<half>(kM * kK), old_mean = ub.random<float>(kM, 0, 0.1),
                old_max = ub.random<float>(kM, 2, 4), old_sum = ub.random<float>(kM, 1, 9);
    Reals local(kM * 8);
    for (size_t i = 0; i < x.size(); ++i)
      local[i / kK * 8 + (i % kK < 512 ? i % kK / 64 : i % 64 / 8)] += x[i] / (kK / 8.0);
    const Reals own = row_sums(kM, 8, [&](size_t i, size_t j) { return local[i * 8 + j] / 8; });
    const Reals mean = table(kM, 1, [&](size_t i, size_t) { return (own[i] + 2 * old_mean[i]) / 3; });
    const Reals shifted =
        table(kM, kK, [&](size_t i, size_t j) { return x[i * kK + j] + 15 * (local[i * 8 + j / (kK / 8)] - mean[i]); });
    const Reals earlier = table(kM, 1, [&](size_t i, size_t) { return old_max[i] + 15 * (old_mean[i] - mean[i]); });
    const Reals max =
        table(kM, 1, [&](size_t i, size_t) { return std::max(earlier[i], row_maxima(shifted, kM, kK)[i]); });
    const Reals y = table(kM, kK, [&](size_t i, size_t j) { return std::exp(shifted[i * kK + j] - max[i]); });
    const auto data = ub.holding<half>(x), exp_max = ub.empty<half>(kM * 16);
    const auto means = ub.blocks<float>(old_mean), sums = ub.blocks<float>(old_sum), maxima = ub.blocks<float>(old_max);
    SoftmaxFlashV3<half, float, true>(data, means, sums, maxima, data, exp_max, means, sums, maxima, {},
                                      {kM, kK, kM, kK, 3, 8, 0.9375F});
    EXPECT_TRUE(holds(data, y));
    EXPECT_TRUE(holds_blocks(means, mean));
    EXPECT_TRUE(holds_blocks(maxima, max));
    EXPECT_TRUE(holds_blocks(sums, row_sums(kM, kK, [&](size_t i, size_t j) {
                               return y[i * kK + j] + std::exp(earlier[i] - max[i]) * old_sum[i] / kK;
                             })));
  }));
}

TEST(SoftMax, ReportsTooLittleScratchAtTheCall) {
  int line = 0;
  const Result result = run_rows([&](Buffers& ub) {
    const auto data = ub.holding<half>(Reals(256));
    line = __LINE__ + 1;
    SoftMax<half>(data, data, ub.empty<uint8_t>(512), {}, {1, 256, 1, 256});
  });
  ASSERT_TRUE(result.has_error(isa::Rule::local_overflow)) << result;
  EXPECT_EQ(result.find(isa::Rule::local_overflow)->location.line, line);
  EXPECT_FINDING(local_bounds, run_rows([](Buffers& ub) {
                   const auto dst = ub.empty<float>(64);
                   SoftMax<float>(dst, ub.holding<float>(Reals(128)), {}, SoftMaxShapeInfo{2, 64, 2, 64});
                 }));
}

constexpr float kEpsilon = 0.125F;

struct Normalized {
  Normalized(const Reals& x, size_t rows, size_t n)
      : mean(row_sums(rows, n, [&](size_t i, size_t j) { return x[i * n + j] / n; })),
        variance(row_sums(rows, n, [&](size_t i, size_t j) { return std::pow(x[i * n + j] - mean[i], 2) / n; })),
        rstd(table(rows, 1, [&](size_t i, size_t) { return 1 / std::sqrt(variance[i] + kEpsilon); })),
        values(table(rows, n, [&](size_t i, size_t j) { return (x[i * n + j] - mean[i]) * rstd[i]; })) {}
  Reals mean, variance, rstd, values;
};

template <typename T>
void layer_norms(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, h = c.columns, pitch = padded<T>(h);
  const ge::Shape shape = shape_of({1, m, pitch, h}), stored = shape_of({1, m, pitch}), original = shape_of({1, m, h});
  const Reals x = ub.random<T>(m * h), gx = ub.random<T>(m * h), gamma = ub.random<T>(h), beta = ub.random<T>(h);
  const auto xs = ub.holding<T>(x, h, pitch), gammas = ub.holding<T>(gamma, h, pitch),
             betas = ub.holding<T>(beta, h, pitch);
  const auto y = ub.empty<T>(m * pitch), mean = ub.empty<T>(m), variance = ub.empty<T>(m);
  const auto affine = [&](const Normalized& n) {
    return table(m, h, [&](size_t i, size_t j) { return n.values[i * h + j] * gamma[j] + beta[j]; });
  };
  const Normalized n(x, m, h);

  tiling::LayerNormTiling tiling;
  GetLayerNormMaxMinTmpSize(shape, sizeof(T), false, c.max, c.min);
  GetLayerNormNDTilingInfo(shape, c.min, sizeof(T), false, tiling);
  const auto scratch = c.scratch(ub);
  LayerNorm(y, mean, variance, xs, gammas, betas, scratch, kEpsilon, tiling);
  EXPECT_TRUE(holds(y, affine(n), h, pitch));
  EXPECT_TRUE(holds(mean, n.mean));
  EXPECT_TRUE(holds(variance, n.variance));

  const auto wide_mean = ub.empty<float>(m), rstd = ub.empty<float>(m), wide_gamma = ub.holding<float>(gamma);
  LayerNorm<float, T, false, LNCFG_NOBETA>(y, wide_mean, rstd, xs, wide_gamma, {}, kEpsilon, scratch, {m, h, pitch},
                                           {});
  EXPECT_TRUE(holds(y, table(m, h, [&](size_t i, size_t j) { return n.values[i * h + j] * gamma[j]; }), h, pitch));
  EXPECT_TRUE(holds(rstd, n.rstd));
  GetNormalizeMaxMinTmpSize(shape_of({m, h}), sizeof(T), sizeof(T), false, true, false, c.max, c.min);
  Normalize(y, rstd, wide_mean, ub.holding<float>(n.variance), xs, gammas, betas, c.scratch(ub), kEpsilon,
            {m, h, pitch});
  EXPECT_TRUE(holds(y, affine(n), h, pitch));

  const auto reused = ub.holding<T>(x, h, pitch);
  LayerNorm<T, std::is_same_v<T, float>>(y, mean, variance, reused, gammas, betas, scratch, kEpsilon, tiling);
  EXPECT_TRUE(holds(y, affine(n), h, pitch));
  EXPECT_TRUE(holds(reused, std::is_same_v<T, float> ? Reals(m * h, NAN) : x, h, pitch));

  tiling::DeepNormTiling deep;
  EXPECT_TRUE(GetDeepNormTilingInfo(stored, original, scratch.GetSize(), sizeof(T), false, false, deep));
  DeepNorm(y, mean, variance, xs, ub.holding<T>(gx, h, pitch), betas, gammas, scratch, 0.5, kEpsilon, deep);
  EXPECT_TRUE(holds(
      y, affine(Normalized(table(m, h, [&](size_t i, size_t j) { return x[i * h + j] / 2 + gx[i * h + j]; }), m, h)), h,
      pitch));

  tiling::RmsNormTiling rms;
  GetRmsNormMaxMinTmpSize(stored, sizeof(T), c.max, c.min);
  EXPECT_FALSE(GetRmsNormTilingInfo(stored, original, c.min - 1, sizeof(T), rms));
  EXPECT_TRUE(GetRmsNormTilingInfo(stored, original, c.min, sizeof(T), rms));
  RmsNorm(xs, xs, gammas, c.scratch(ub), kEpsilon, rms);
  EXPECT_TRUE(holds(xs,
                    table(m, h,
                          [&](size_t i, size_t j) {
                            return x[i * h + j] * gamma[j] /
                                   std::sqrt(n.variance[i] + n.mean[i] * n.mean[i] + kEpsilon);
                          }),
                    h, pitch));
}

template <typename T>
void gradients(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, h = c.columns, pitch = padded<T>(h);
  const ge::Shape shape = shape_of({m, 1, pitch, h});
  const Reals x = ub.random<T>(m * h), dy = ub.random<T>(m * h), gamma = ub.random<T>(h), mean = ub.random<T>(m),
              variance = ub.random<T>(m, 1, 2);
  // Term by term as LayerNormGrad.md has it.
  const auto g = [&](size_t i, size_t j) { return dy[i * h + j] * gamma[j]; };
  const auto centred = [&](size_t i, size_t j) { return x[i * h + j] - mean[i]; };
  const auto power = [&](size_t i, double exponent) { return std::pow(variance[i] + kEpsilon, exponent); };
  const Reals dvar =
      row_sums(m, h, [&](size_t i, size_t j) { return -0.5 * g(i, j) * centred(i, j) * power(i, -1.5); });
  const Reals dmean =
      row_sums(m, h, [&](size_t i, size_t j) { return -g(i, j) * power(i, -0.5) - 2 * dvar[i] / h * centred(i, j); });
  const auto dx = ub.empty<T>(m * pitch), n = ub.empty<T>(m * pitch), dys = ub.holding<T>(dy, h, pitch),
             xs = ub.holding<T>(x, h, pitch);
  tiling::LayerNormGradTiling tiling;
  GetLayerNormGradMaxMinTmpSize(shape, sizeof(T), false, c.max, c.min);
  GetLayerNormGradNDTilingInfo(shape, c.min, sizeof(T), false, tiling);
  LayerNormGrad(dx, n, dys, xs, ub.holding<T>(variance), ub.holding<T>(mean), ub.holding<T>(gamma, h, pitch),
                c.scratch(ub), kEpsilon, tiling);
  EXPECT_TRUE(holds(dx,
                    table(m, h,
                          [&](size_t i, size_t j) {
                            return g(i, j) * power(i, -0.5) + (2 * dvar[i] * centred(i, j) + dmean[i]) / h;
                          }),
                    h, pitch));
  EXPECT_TRUE(holds(n, table(m, h, [&](size_t i, size_t j) { return centred(i, j) * power(i, -0.5); }), h, pitch));

  tiling::LayerNormGradBetaTiling sums;
  GetLayerNormGradBetaMaxMinTmpSize(shape, sizeof(T), false, c.max, c.min);
  GetLayerNormGradBetaNDTilingInfo(shape, c.min, sizeof(T), false, sums);
  LayerNormGradBeta(dx, n, xs, dys, c.scratch(ub), sums);
  EXPECT_TRUE(holds(dx, row_sums(h, m, [&](size_t j, size_t i) { return dy[i * h + j] * x[i * h + j]; })));
  EXPECT_TRUE(holds(n, row_sums(h, m, [&](size_t j, size_t i) { return dy[i * h + j]; })));
}

template <typename T>
void batch_and_group_norms(Buffers& ub, RowCase c) {
  const uint32_t m = c.rows, pitch = padded<T>(c.columns);
  Reals x = ub.random<T>(m * pitch);
  const Reals gamma = ub.random<T>(2 * m), beta = ub.random<T>(2 * m);
  const auto y = ub.empty<T>(4 * m * pitch), mean = ub.empty<T>(pitch), variance = ub.empty<T>(pitch);
  const auto gammas = ub.holding<T>(gamma), betas = ub.holding<T>(beta);
  const Normalized columns(table(pitch, m, [&](size_t j, size_t i) { return x[i * pitch + j]; }), pitch, m);
  tiling::BatchNormTiling batch;
  GetBatchNormMaxMinTmpSize(shape_of({m, 1, pitch}), shape_of({m, 1, pitch}), sizeof(T), false, c.max, c.min);
  EXPECT_TRUE(
      GetBatchNormNDTilingInfo(shape_of({m, 1, pitch}), shape_of({m, 1, pitch}), c.min, sizeof(T), false, batch));
  BatchNorm(y, mean, variance, ub.holding<T>(x), gammas, betas, c.scratch(ub), kEpsilon, batch);
  EXPECT_TRUE(
      holds(y, table(m, pitch, [&](size_t i, size_t j) { return columns.values[j * m + i] * gamma[i] + beta[i]; })));
  EXPECT_TRUE(holds(variance, columns.variance));

  const uint32_t plane = c.columns;
  x = ub.random<T>(4 * m * plane);
  const Normalized groups(x, 4, m * plane);
  tiling::GroupNormTiling group;
  GetGroupNormMaxMinTmpSize(shape_of({2, 2 * m, 1, plane}), sizeof(T), false, 2, c.max, c.min);
  GetGroupNormNDTilingInfo(shape_of({2, 2 * m, 1, plane}), c.min, sizeof(T), false, 2, group);
  GroupNorm(y, mean, variance, ub.holding<T>(x, plane, pitch), gammas, betas, c.scratch(ub), kEpsilon, group);
  EXPECT_TRUE(holds(
      y,
      table(4 * m, plane,
            [&](size_t i, size_t j) { return groups.values[i * plane + j] * gamma[i % (2 * m)] + beta[i % (2 * m)]; }),
      plane, pitch));
  EXPECT_TRUE(holds(mean, groups.mean));
  EXPECT_TRUE(holds(variance, groups.variance));
}

// The two together must give the moments of all the values, the last chunk of which may be short.
template <typename T>
void welford(Buffers& ub, RowCase c) {
  const uint32_t chunks = c.rows + 1, width = padded<T>(c.columns), total = c.rows * width + c.columns;
  const Reals x = ub.random<T>(total);
  const Normalized all(x, 1, total);
  LocalTensor<float> mean = ub.holding<float>(Reals(width)), squares = ub.holding<float>(Reals(width));
  LocalTensor<float> next_mean = ub.empty<float>(width), next_squares = ub.empty<float>(width);
  const auto xs = ub.holding<T>(x);
  GetWelfordUpdateMaxMinTmpSize(shape_of({1, width}), sizeof(T), 4, false, true, c.max, c.min);
  const auto scratch = c.scratch(ub);
  static constexpr WelfordUpdateConfig kKeepsRest = {true};
  for (uint32_t i = 0; i < chunks; ++i, std::swap(mean, next_mean), std::swap(squares, next_squares)) {
    WelfordUpdate<T, float, false, kKeepsRest>(next_mean, next_squares, mean, squares, xs[i * width], scratch,
                                               {1, width, i < c.rows ? width : c.columns, 1.0F / (i + 1)});
  }
  GetWelfordFinalizeMaxMinTmpSize(shape_of({width}), 4, false, c.max, c.min);
  const WelfordFinalizePara para = {chunks,       width,       chunks, c.columns, c.rows, width - c.columns,
                                    1.0F / width, 1.0F / total};
  const auto counts = ub.holding<int32_t>(table(1, width, [&](size_t, size_t j) { return c.rows + (j < c.columns); }));
  for (const bool counted : {false, true}) {
    counted ? WelfordFinalize(next_mean, next_squares, mean, squares, counts, c.scratch(ub), para)
            : WelfordFinalize(next_mean, next_squares, mean, squares, c.scratch(ub), para);
    EXPECT_TRUE(holds(next_mean, all.mean));
    EXPECT_TRUE(holds(next_squares, all.variance));
  }
}

TEST(Normalization, ByRow) {
  for_each_case(layer_norms<float>);
  for_each_case(layer_norms<half>);
}
TEST(Normalization, Gradients) {
  for_each_case(gradients<float>);
  for_each_case(gradients<half>);
}
TEST(Normalization, ByBatchAndGroup) {
  for_each_case(batch_and_group_norms<float>);
  for_each_case(batch_and_group_norms<half>);
}
TEST(Normalization, Welford) {
  for_each_case(welford<float>);
  for_each_case(welford<half>);
}

}  // namespace
}  // namespace ascsim::testing
