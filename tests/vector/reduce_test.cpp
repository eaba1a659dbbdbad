#include <rapidcheck.h>

#include <cmath>
#include <optional>

#include "vector/memory_twin.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kValuesAt = 0, kResultAt = 24 * 1024, kWorkAt = 36 * 1024;

template <typename T>
using Lanes = std::vector<std::optional<T>>;
template <typename T>
using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

template <typename T>
T canonical(T value) {
  return value != value ? std::bit_cast<T>(static_cast<Index<T>>(sizeof(T) == 2 ? 0x7fff : 0x7fffffff)) : value;
}

template <typename T>
std::optional<T> plus(std::optional<T> a, std::optional<T> b) {
  if (!a || !b) return a ? a : b;
  return T(*a + *b);
}

// The twin keeps infinities, whatever the chip's mode.
void keep_infinities() { isa::core().overflow.floats_saturate = false; }

template <typename T>
std::optional<T> tree_sum(const Lanes<T>& lanes, size_t first, size_t count) {
  if (first >= lanes.size()) return {};
  if (count == 1) return lanes[first];
  return plus(tree_sum(lanes, first, count / 2), tree_sum(lanes, first + count / 2, count / 2));
}

template <typename T>
std::optional<size_t> extreme(const Lanes<T>& lanes, size_t first, size_t count, bool max) {
  const auto beats = [&](float a, float b) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
    if (a == b) return std::signbit(a) != std::signbit(b) && std::signbit(b) == max;
    return (a > b) == max;
  };
  std::optional<size_t> best;
  for (size_t i = first; i < first + count; ++i) {
    if (lanes[i] && (!best || beats(*lanes[i], *lanes[*best]))) best = i;
  }
  return best;
}

template <typename T>
Lanes<T> read_lanes(MemoryTwin& twin, const LaneChoice& choice, uint32_t block_stride, uint32_t repeat_stride) {
  Lanes<T> lanes(choice.repeats * choice.per_repeat);
  for (uint32_t i = 0; i < lanes.size(); ++i) {
    const uint32_t repeat = i / choice.per_repeat, byte = i % choice.per_repeat * sizeof(T);
    if (!choice.active(repeat, i % choice.per_repeat)) continue;
    lanes[i] = twin.get<T>(kValuesAt + (repeat * repeat_stride + byte / 32 * block_stride) * 32 + byte % 32);
  }
  return lanes;
}

template <typename T>
void reduces_within_repeats(MemoryTwin& twin, bool fills_idle, uint32_t seed) {
  std::mt19937 random(seed);
  const bool special = random() % 2 == 0;
  twin.reset([&] { return random_real<T>(random, special); });
  constexpr uint32_t kLanes = 256 / sizeof(T);
  const LaneChoice choice(random, kLanes, 40);
  const bool dense = random() % 2 == 0;
  const int32_t block = dense ? 1 : random() % 3, stride = dense ? 8 : random() % 17, step = 1 + random() % 2;
  const uint32_t api = random() % 7, group = api == 0 ? 2 : api < 4 ? kLanes / 8 : kLanes;
  const bool sum = api == 0 || api % 3 == 1, max = api % 3 == 2;
  const auto order = api < 5 ? ReduceOrder::ORDER_ONLY_VALUE : static_cast<ReduceOrder>(random() % 4);
  const uint32_t size = order == ReduceOrder::ORDER_ONLY_INDEX   ? 4
                        : order == ReduceOrder::ORDER_ONLY_VALUE ? sizeof(T)
                                                                 : 2 * sizeof(T);

  const Lanes<T> lanes = read_lanes<T>(twin, choice, block, stride);
  for (uint32_t first = 0; first < lanes.size(); first += group) {
    const uint32_t at = kResultAt + (first / kLanes * step * (kLanes / group) + first % kLanes / group) * size;
    const std::optional<size_t> best = extreme(lanes, first, group, max);
    if (!best) {
      const float worst = sizeof(T) == 2 ? 65504.0F : INFINITY;
      if (fills_idle) twin.put<T>(at, sum ? 0.0F : max ? -worst : worst);
    } else if (order == ReduceOrder::ORDER_ONLY_INDEX) {
      twin.put<uint32_t>(at, *best - first);
    } else {
      const uint32_t value_at = order == ReduceOrder::ORDER_INDEX_VALUE ? sizeof(T) : 0;
      twin.put(at + value_at, canonical<T>(sum ? *tree_sum(lanes, first, group) : *lanes[*best]));
      if (size != sizeof(T)) twin.put<Index<T>>(at + sizeof(T) - value_at, *best - first);
    }
  }
  RC_ASSERT(twin.difference_on_any_target([&] {
    keep_infinities();
    choice.call([&](lowering::Mask mask, int32_t repeats) {
      const LocalTensor<T> dst = twin.at<T>(kResultAt), src = twin.at<T>(kValuesAt);
      if (api == 0 && step % 2 == 0) PairReduceSum(dst, src, repeats, mask, step, block, stride);
      if (api == 0 && step % 2 != 0) ReducePairElem<ReduceType::SUM>(dst, src, mask, repeats, step, block, stride);
      if (api == 1) ReduceDataBlock<ReduceType::SUM>(dst, src, mask, repeats, step, block, stride);
      if (api == 2) BlockReduceMax(dst, src, repeats, mask, step, block, stride);
      if (api == 3) BlockReduceMin(dst, src, repeats, mask, step, block, stride);
      if (api == 4) RepeatReduceSum(dst, src, repeats, mask, 0, block, step, stride);
      if (api == 5) ReduceRepeat<ReduceType::MAX>(dst, src, mask, repeats, step, block, stride, order);
      if (api == 6) WholeReduceMin(dst, src, mask, repeats, step, block, stride, order);
    });
  }) == "");
}

template <typename T>
void reduces_everything(MemoryTwin& twin, bool count_form_adds_in_turn, uint32_t seed) {
  std::mt19937 random(seed);
  const bool special = random() % 4 == 0;
  twin.reset([&] { return random_real<T>(random, special); });
  constexpr uint32_t kLanes = 256 / sizeof(T);
  const LaneChoice choice(random, kLanes, 70);
  const bool by_count = choice.form == LaneChoice::kCounter, with_index = random() % 2 == 0;
  const int32_t stride = by_count ? 8 : random() % 10, op = random() % 3;
  const Lanes<T> lanes = read_lanes<T>(twin, choice, 1, stride);
  if (op == 0) {
    std::optional<T> sum;
    for (size_t first = 0; first < lanes.size(); first += kLanes) sum = plus(sum, tree_sum(lanes, first, kLanes));
    twin.put(kResultAt, canonical<T>(by_count && count_form_adds_in_turn ? *sum : *tree_sum(lanes, 0, 1 << 14)));
  } else {
    const size_t best = *extreme(lanes, 0, lanes.size(), op == 1);
    twin.put(kResultAt, canonical<T>(*lanes[best]));
    if (with_index) twin.put<Index<T>>(kResultAt + sizeof(T), best);
  }
  RC_ASSERT(twin.difference_on_any_target([&] {
    keep_infinities();
    const LocalTensor<T> dst = twin.at<T>(kResultAt), src = twin.at<T>(kValuesAt), work = twin.at<T>(kWorkAt);
    if (by_count && op == 0) return ReduceSum(dst, src, work, choice.count);
    if (by_count)
      return op == 1 ? ReduceMax(dst, src, work, choice.count, with_index)
                     : ReduceMin(dst, src, work, choice.count, with_index);
    choice.call([&](lowering::Mask mask, int32_t repeats) {
      if (op == 0) ReduceSum(dst, src, work, mask, repeats, stride);
      if (op == 1) ReduceMax(dst, src, work, mask, repeats, stride, with_index);
      if (op == 2) ReduceMin(dst, src, work, mask, repeats, stride, with_index);
    });
  }) == "");
}

TEST(Reduce, MatchesItsTwin) {
  for (const bool is_310b : {false, true}) {
    MemoryTwin twin(is_310b ? "ascend310b" : "ascend910b");
    EXPECT_TRUE(rc::check([&](uint32_t seed) {
      (seed % 2 == 0 ? reduces_within_repeats<half> : reduces_within_repeats<float>)(twin, is_310b, seed);
    }));
    EXPECT_TRUE(rc::check([&](uint32_t seed) {
      (seed % 2 == 0 ? reduces_everything<half> : reduces_everything<float>)(twin, !is_310b, seed);
    }));
  }
}

TEST(Reduce, The950FoldsShortSumsAndReducesIntegers) {
  MemoryTwin twin("dav-3510");
  twin.reset([] { return 0.0F; });
  // Lane 0 cancels before it meets lane 1 only if repeats are added first.
  twin.set(0, 0x1p30F);
  twin.set(4, 1.0F);
  twin.set(256, -0x1p30F);
  for (uint32_t i = 0; i < 100; ++i) twin.get<float>(4 * i);
  twin.put(kResultAt, 1.0F);
  EXPECT_EQ(twin.difference(
                [&] { ReduceSum(twin.at<float>(kResultAt), twin.at<float>(kValuesAt), twin.at<float>(kWorkAt), 100); }),
            "");

  twin.reset([next = 0]() mutable { return static_cast<int16_t>(++next == 131 ? -32768 : 30000); });
  for (uint32_t i = 0; i < 256; ++i) twin.get<int16_t>(2 * i);
  twin.put<int32_t>(kResultAt, 128 * 30000);
  twin.put<int32_t>(kResultAt + 4, 127 * 30000 - 32768);
  twin.put<int16_t>(kResultAt + 32, -32768);
  twin.put<int16_t>(kResultAt + 34, 130);
  EXPECT_EQ(twin.difference([&] {
    ReduceRepeat<ReduceType::SUM>(twin.at<int32_t>(kResultAt), twin.at<int16_t>(kValuesAt), 128, 2, 1, 1, 8);
    ReduceMin(twin.at<int16_t>(kResultAt + 32), twin.at<int16_t>(kValuesAt), twin.at<int16_t>(kWorkAt), 200, true);
  }),
            "");
}

TEST(Reduce, SaturatesAtEveryNode) {
  MemoryTwin twin;
  twin.reset([] { return half(60000); });
  twin.set<half>(4, -30000);
  twin.set<half>(6, 96);
  for (uint32_t i = 0; i < 256; ++i) twin.get<half>(2 * i);
  twin.put<half>(kResultAt, 65504 - 29904);
  twin.put<half>(kResultAt + 2, 65504);
  EXPECT_EQ(twin.difference_on_any_target([&] {
    isa::core().overflow.floats_saturate = true;
    WholeReduceSum(twin.at<half>(kResultAt), twin.at<half>(kValuesAt), 4, 1, 1, 1, 8);
    ReduceSum(twin.at<half>(kResultAt + 2), twin.at<half>(kValuesAt), twin.at<half>(kWorkAt), 256);
    isa::core().overflow.floats_saturate = false;
  }),
            "");
}

LocalTensor<float> counting(uint32_t offset, uint32_t count) {
  const LocalTensor<float> tensor = MemoryTwin::at<float>(offset);
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, i);
  return tensor;
}

TEST(Reduce, LeavesResultsInRegisters) {
  EXPECT_CLEAN(Chip().run([] {
    const LocalTensor<float> src = counting(kValuesAt, 192), dst = MemoryTwin::at<float>(kResultAt);
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(100);
    ReduceSum<float, false>(dst, src, dst, 1);
    SetMaskNorm();
    EXPECT_EQ(GetAccVal<float>(), 4950);
    EXPECT_EQ(GetReduceRepeatSumSpr<float>(), 4950);
    SetVectorMask<float>(10);
    WholeReduceMax<float, false>(dst, src, MASK_PLACEHOLDER, 3, 1, 1, 8);
    float value, index;
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 137);
    GetReduceRepeatMaxMinSpr(value = 0, index);
    EXPECT_EQ(value, 137);
    EXPECT_EQ(std::bit_cast<uint32_t>(index), 137U);
  }));
}

TEST(Reduce, IsChecked) {
  const auto run = [](uint32_t count, uint32_t dst_at, uint32_t work_bytes, uint32_t read) {
    return Chip().run([=] {
      LocalMemAllocator<> memory;
      const LocalTensor<float> dst = memory.Alloc<float>(8), work = memory.Alloc<float>(work_bytes / 4);
      ReduceMax(dst[dst_at], counting(kResultAt, 512), work, count);
      dst.GetValue(read);
    });
  };
  EXPECT_CLEAN(run(512, 1, 64, 1));
  EXPECT_FINDING(local_bounds, run(512, 1, 32, 1));
  EXPECT_FINDING(uninitialized_read, run(513, 1, 96, 1));
  EXPECT_FINDING(uninitialized_read, run(512, 1, 64, 2));

  const auto in_place = [](uint32_t dst_at) {
    return Chip().run([=] {
      const LocalTensor<float> data = counting(kValuesAt, 128);
      WholeReduceSum(data[dst_at], data, 64, 2, 1, 1, 8);
      ReduceMax(data, data, data, 128);
      data.GetValue(0);
    });
  };
  EXPECT_CLEAN(in_place(0));
  EXPECT_FINDING(overlap, in_place(64));
  EXPECT_FINDING(alignment, Chip().run([] {
    BlockReduceSum(MemoryTwin::at<float>(kResultAt + 16), counting(kValuesAt, 64), 1, 64, 1, 1, 8);
  }));
  EXPECT_FINDING(parameter_range, Chip("ascend310b").run([] {
    WholeReduceMax(MemoryTwin::at<float>(kResultAt), counting(kValuesAt, 64), 64, 1, 1, 1, 8,
                   ReduceOrder::ORDER_ONLY_INDEX);
  }));
}

}  // namespace
}  // namespace ascsim::testing
