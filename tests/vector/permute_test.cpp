#include <rapidcheck.h>

#include <numeric>

#include "vector/memory_twin.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kSrc = 0, kTable = 12 * 1024, kDst = 20 * 1024, kWork = 32 * 1024;

// Every case takes random bits, so it covers NaN and the rest.
template <typename T>
struct Cases {
  static constexpr uint32_t kSize = sizeof(T), kPerBlock = 32 / kSize, kLanes = kSize == 1 ? 128 : 256 / kSize;

  Cases(MemoryTwin& memory, uint32_t seed) : twin(memory), random(seed) {
    twin.reset([&] { return static_cast<uint32_t>(random()); });
  }
  uint32_t pick(uint32_t low, uint32_t high) { return low + random() % (high - low + 1); }
  void move(uint32_t to, uint32_t from) { twin.put(kDst + to, twin.get<T>(kSrc + from)); }
  static LocalTensor<T> dst() { return MemoryTwin::at<T>(kDst); }
  static LocalTensor<T> src() { return MemoryTwin::at<T>(kSrc); }
  static LocalTensor<uint32_t> table() { return MemoryTwin::at<uint32_t>(kTable); }

  std::string blocks() {
    const uint32_t repeats = pick(0, 9);
    const uint16_t block = pick(1, 3), stride = pick(8 * block, 26);
    const bool gathers = pick(0, 1) == 0;
    for (uint32_t i = 0; i < repeats * 8; ++i) {
      twin.set(kTable + 4 * i, 32 * pick(0, 40));
      for (uint32_t byte = 0; byte < 32; byte += kSize) {
        move((i / 8 * stride + i % 8 * block) * 32 + byte,
             gathers ? twin.get<uint32_t>(kTable + 4 * i) + byte : i * kSize);
      }
    }
    return twin.difference([&] {
      gathers ? Gatherb(dst(), src(), table(), repeats, {block, stride}) : Brcb(dst(), src(), repeats, {block, stride});
    });
  }

  std::string indexed() {
    const LaneChoice choice(random, kLanes, 6);
    const bool by_count = choice.form == LaneChoice::kCounter, gathers = pick(0, 1) == 0;
    const uint32_t stride = by_count ? kLanes / kPerBlock : pick(8, 12), base = kSize * pick(0, 9);
    std::vector<uint32_t> places(1000);
    std::iota(places.begin(), places.end(), 0);
    if (pick(0, 1) == 0) std::shuffle(places.begin(), places.end(), random);
    for (uint32_t i = 0; i < choice.repeats * kLanes; ++i) {
      if (!choice.active(i / kLanes, i % kLanes)) continue;
      twin.set(kTable + 4 * i, places[i] * kSize);
      const uint32_t plain = i / kLanes * stride * 32 + i % kLanes * kSize,
                     far = base + twin.get<uint32_t>(kTable + 4 * i);
      gathers ? move(plain, far) : move(far, plain);
    }
    return twin.difference([&] {
      if (by_count)
        return gathers ? Gather(dst(), src(), table(), base, choice.count)
                       : Scatter(dst(), src(), table(), base, choice.count);
      choice.call([&](lowering::Mask mask, int32_t repeats) {
        gathers ? Gather(dst(), src(), table(), base, mask, repeats, stride)
                : Scatter(dst(), src(), table(), base, mask, repeats, stride);
      });
    });
  }

  std::string compression(bool counts_all) {
    const bool counted = pick(0, 1) == 0;
    const uint32_t count = pick(1, 300), pattern = pick(0, 9) % 7;
    const GatherMaskParams params(pick(1, 2), pick(counted ? 1 : 0, 5), pick(0, 20), pick(0, 2));
    const uint32_t width = counted && !counts_all ? count : 256 / kSize;
    uint64_t kept = 0, reported = 0;
    for (uint32_t i = 0; i < (counted && counts_all ? count : width * params.repeatTimes); ++i) {
      const uint32_t repeat = i / width, lane = i % width;
      const T value = twin.get<T>((repeat * params.src0RepeatStride + lane / kPerBlock * params.src0BlockStride) * 32 +
                                  lane % kPerBlock * kSize);
      const bool chosen =
          pattern == 0
              ? (twin.get<uint8_t>(kTable + repeat * params.src1RepeatStride * 32 + lane / 8) >> lane % 8 & 1) != 0
          : pattern < 3 ? lane % 2 == pattern - 1
                        : lane % 4 == pattern - 3;
      if (chosen) twin.put(kDst + kSize * kept++, value);
    }
    const std::string difference = twin.difference([&] {
      pattern == 0 ? GatherMask(dst(), src(), MemoryTwin::at<T>(kTable), counted, count, params, reported)
                   : GatherMask(dst(), src(), pattern, counted, count, params, reported);
    });
    return kept == reported ? difference : "rsvdCnt is wrong";
  }

  std::string transposition() {
    const uint16_t n = pick(1, 2), c = pick(1, 19), w = kPerBlock, h = pick(1, 3);
    const bool to_nhwc = pick(0, 1) == 0;
    for (uint32_t i = 0; i < uint32_t{n} * c * h * w; ++i) {
      const uint32_t plane = h * w, nhwc = (i / (c * plane) * plane + i % plane) * c + i / plane % c;
      to_nhwc ? move(nhwc * kSize, i * kSize) : move(i * kSize, nhwc * kSize);
    }
    return twin.difference([&] {
      Transpose(dst(), src(), MemoryTwin::at<uint8_t>(kWork),
                {n, c, h, w, to_nhwc ? TransposeType::TRANSPOSE_NCHW2NHWC : TransposeType::TRANSPOSE_NHWC2NCHW});
    });
  }

  std::string block_lists() {
    const TransDataTo5HDParams params(pick(0, 1) == 0, pick(0, 1) == 0, pick(0, 4), pick(16, 20), pick(0, 3));
    uint32_t to[16], from[16];
    const uint32_t spacing = pick(0, 5);
    for (uint32_t i = 0; i < 16; ++i) {
      to[i] = 32 * (spacing == 0 ? i * 5 % 16 : i);
      from[i] = 32 * (spacing == 0 ? pick(0, 99) : i * spacing);
    }
    for (uint32_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
      const uint32_t step = 32 * (params.repeatTimes == 1 ? 1 : repeat);
      for (uint32_t i = 0; i < 16 * std::min(kPerBlock, 16U); ++i) {
        const uint32_t row = i % 16, column = i / 16;
        const uint32_t place = kSize == 4 ? to[2 * column + row / 8] + row % 8 * 4 : to[column] + row * kSize;
        move(place + step * params.dstRepStride + (kSize == 1 && params.dstHighHalf ? 16 : 0),
             from[row] + column * kSize + step * params.srcRepStride + (kSize == 1 && params.srcHighHalf ? 16 : 0));
      }
    }
    const bool raw = pick(0, 1) == 0;
    return twin.difference([&] {
      LocalTensor<T> dsts[16], srcs[16];
      uint64_t dst_addresses[16], src_addresses[16];
      for (uint32_t i = 0; i < 16; ++i) {
        dst_addresses[i] = (dsts[i] = dst()[to[i] / kSize]).GetPhyAddr();
        src_addresses[i] = static_cast<uint32_t>((srcs[i] = src()[from[i] / kSize]).GetPhyAddr());
      }
      raw ? TransDataTo5HD<T>(dst_addresses, src_addresses, params) : TransDataTo5HD(dsts, srcs, params);
    });
  }

  std::string padding() {
    const uint32_t count = pick(1, 300), mode = pick(0, 2);
    const bool right = pick(0, 1) == 0;
    for (uint32_t first = 0; first < count; first += kPerBlock) {
      std::vector<T> block;
      for (uint32_t i = 0; i < kPerBlock; ++i) block.push_back(twin.get<T>((first + i) * kSize));
      std::reverse(block.begin(), block.end());
      if (mode == 0) block.assign(kPerBlock, T(right ? block.front() : block.back()));
      if (mode == 2) block.insert(right ? block.end() : block.begin(), 0);
      for (uint32_t i = 0; i < kPerBlock && first + i < count; ++i)
        twin.put(kDst + (first + i) * kSize, block[i + (mode == 2 && right)]);
    }
    return twin.difference([&] { VectorPadding(dst(), src(), mode, right, count); });
  }

  MemoryTwin& twin;
  std::mt19937 random;
};

template <typename T>
void check_all(const char* soc, bool is_310p) {
  MemoryTwin twin(soc);
  EXPECT_TRUE(rc::check([&](uint32_t seed) {
    RC_ASSERT(Cases<T>(twin, seed).blocks() == "");
    RC_ASSERT(Cases<T>(twin, seed).indexed() == "");
    RC_ASSERT(Cases<T>(twin, seed).compression(is_310p) == "");
    RC_ASSERT(Cases<T>(twin, seed).transposition() == "");
    RC_ASSERT(Cases<T>(twin, seed).block_lists() == "");
    if (sizeof(T) > 1) RC_ASSERT(Cases<T>(twin, seed).padding() == "");
  }));
}

TEST(Permute, MatchesItsTwinOnBytes) { check_all<uint8_t>("dav-3510", false); }
TEST(Permute, MatchesItsTwinOn16Bits) { check_all<uint16_t>("ascend910b", false); }
TEST(Permute, MatchesItsTwinOn32Bits) { check_all<uint32_t>("ascend310p", true); }

TEST(Permute, TransposesASquareInPlace) {
  MemoryTwin twin;
  twin.reset([next = uint16_t{0}]() mutable { return ++next; });
  for (uint32_t i = 0; i < 256; ++i) twin.put(2 * i, twin.get<uint16_t>(2 * (i % 16 * 16 + i / 16)));
  EXPECT_EQ(twin.difference([&] { Transpose(twin.at<half>(0), twin.at<half>(0)); }), "");
}

TEST(Permute, Interpolates) {
  MemoryTwin twin;
  for (const bool per_block : {false, true}) {
    twin.reset([next = 0]() mutable { return half(++next % 13); });
    constexpr uint32_t kWeights = 8 * 1024;
    for (uint32_t i = 0; i < 48; ++i) twin.set(kTable + 4 * i, 32 * (i * 7 % 48));
    for (uint32_t i = 0; i < 256; ++i) {
      float sum = 0;
      for (uint32_t term = i / 128 * 3; term < i / 128 * 3 + 3; ++term) {
        const uint32_t entry = term * 8 + i % 128 / 16;
        sum += twin.get<half>(twin.get<uint32_t>(kTable + 4 * entry) + i % 16 * 2) *
               twin.get<half>(kWeights + 2 * (per_block ? entry : term));
      }
      if (i % 128 < 100) twin.put<half>(kDst + 2 * (i / 128 * 160 + i % 128), sum);
    }
    EXPECT_EQ(twin.difference([&] {
      BilinearInterpolation(twin.at<half>(kDst), twin.at<half>(kSrc), twin.at<uint32_t>(kTable),
                            twin.at<half>(kWeights), 100, 3, per_block, 1, 160, 2, twin.at<uint8_t>(kWork));
    }),
              "");
  }
}

// Gathers elements 3 and `second` of 8 floats, of which the first 4 hold values.
Result gather(uint32_t second, uint32_t count, const machine::Options& options = {}) {
  return Chip("ascend910b", options).run([=] {
    LocalMemAllocator<> memory;
    const LocalTensor<float> src = memory.Alloc<float>(8), dst = memory.Alloc<float>(8);
    const LocalTensor<uint32_t> offsets = memory.Alloc<uint32_t>(8);
    for (uint32_t i = 0; i < 4; ++i) src.SetValue(i, i);
    offsets.SetValue(0, 12);
    offsets.SetValue(1, second);
    Gather(dst, src, offsets, 0, count);
    dst.GetValue(1);
  });
}

TEST(Permute, OffsetsAreChecked) {
  EXPECT_CLEAN(gather(4, 2));
  EXPECT_FINDING(alignment, gather(1, 2));
  EXPECT_FINDING(uninitialized_read, gather(16, 2));
  EXPECT_FINDING(uninitialized_read, gather(4, 3));
  EXPECT_FINDING(local_bounds, gather(68, 2));
  EXPECT_FINDING(local_bounds, gather(1U << 30, 2, {.checks = false}));
}

TEST(Permute, BrcbMayNotOverwriteItsSource) {
  EXPECT_CLEAN(Chip().run([] { Brcb(MemoryTwin::at<float>(64), MemoryTwin::at<float>(0), 2, {}); }));
  EXPECT_FINDING(overlap, Chip().run([] { Brcb(MemoryTwin::at<float>(0), MemoryTwin::at<float>(0), 2, {}); }));
}

}  // namespace
}  // namespace ascsim::testing
