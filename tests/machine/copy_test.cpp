// DataCopy and DataCopyPad against loops written from their pages, and the queues that carry tiles.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numeric>

#include "sim/numeric/bytes.h"
#include "support/kernel_test.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using ::testing::ElementsAre;

constexpr uint32_t kCount = 4096;

std::vector<int16_t> ramp(int16_t first) {
  std::vector<int16_t> values(kCount);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// What `copy(local, global)` leaves in each, when they start as two ramps.
struct After {
  std::vector<int16_t> local, global;
};
After after(const std::function<void(LocalTensor<int16_t>, GlobalTensor<int16_t>)>& copy) {
  Chip chip;
  auto start = chip.input(ramp(10000)), global = chip.input(ramp(0)), end = chip.output<int16_t>(kCount);
  EXPECT_CLEAN(chip.run([&] {
    const LocalTensor<int16_t> local(TPosition::VECCALC, 0, kCount);
    DataCopy(local, start, kCount);
    PipeBarrier<PIPE_ALL>();
    copy(local, global);
    PipeBarrier<PIPE_ALL>();
    DataCopy(end, local, kCount);
  }));
  return {chip.read(end), chip.read(global)};
}

uint16_t any(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

RC_GTEST_PROP(DataCopy, MovesBurstsBetweenGaps, ()) {
  const DataCopyParams params(any(0, 9), any(0, 9), any(0, 9), any(0, 9));
  std::vector<int16_t> expected = ramp(10000);
  for (int burst = 0; burst < params.blockCount; ++burst) {
    for (int i = 0; i < params.blockLen * 16; ++i) {
      expected[burst * (params.blockLen + params.dstGap) * 16 + i] = burst * (params.blockLen + params.srcGap) * 16 + i;
    }
  }
  RC_ASSERT(after([&](auto local, auto global) { DataCopy(local, global, params); }).local == expected);
}

RC_GTEST_PROP(DataCopyPad, PadsEveryBurstToWholeBlocks, ()) {
  const uint16_t bursts = any(1, 9), length = any(1, 70), src_gap = any(0, 9), dst_gap = any(0, 3);
  const uint8_t left = any(0, 1) * any(0, 16), right = any(0, 1) * any(0, 16);
  const int place = (left + length + right + 15) / 16 * 16;
  std::vector<int16_t> expected = ramp(10000);
  for (int burst = 0; burst < bursts; ++burst) {
    const int first = burst * (length + src_gap);
    for (int i = 0; i < place; ++i) {
      expected[burst * (place + 16 * dst_gap) + i] = i >= left && i < left + length ? first + i - left
                                                     : left + right > 0             ? -7
                                                                                    : first;
    }
  }
  RC_ASSERT(after([&](auto local, auto global) {
              DataCopyPad(local, global, DataCopyExtParams(bursts, 2 * length, 2 * src_gap, dst_gap, 0),
                          {true, left, right, -7});
            }).local == expected);
}

RC_GTEST_PROP(DataCopyPad, StoresExactlyItsBytes, ()) {
  const uint16_t bursts = any(1, 9), length = any(1, 70), src_gap = any(0, 3), dst_gap = any(0, 9), start = any(0, 9);
  std::vector<int16_t> expected = ramp(0);
  for (int burst = 0; burst < bursts; ++burst) {
    for (int i = 0; i < length; ++i) {
      expected[start + burst * (length + dst_gap) + i] = 10000 + burst * ((length + 15) / 16 + src_gap) * 16 + i;
    }
  }
  RC_ASSERT(after([&](auto local, auto global) {
              DataCopyPad(global[start], local, DataCopyParams(bursts, 2 * length, src_gap, 2 * dst_gap));
            }).global == expected);
}

TEST(DataCopy, SlicesPickPiecesOfRows) {
  const SliceInfo from[] = {{3, 39, 5, 1, 50}, {0, 2, 1, 1, 3}}, to[] = {{0, 31, 0, 1, 32}, {0, 1, 0, 1, 2}};
  const auto local = after([&](auto dst, auto src) { DataCopy(dst, src, to, from, 2); }).local;
  EXPECT_THAT((std::vector{local[0], local[15], local[16], local[32], local[63], local[64]}),
              ElementsAre(3, 18, 24, 103, 139, 10064));
}

TEST(DataCopy, AtomicModesCombineWithWhatIsThere) {
  const auto first = [](void (*mode)(isa::Site)) {
    return after([&](auto local, auto global) {
             mode(isa::Site::here());
             DataCopy(global[5], local, 16);
             SetAtomicNone();
           })
        .global[5];
  };
  EXPECT_EQ(first(SetAtomicAdd<int16_t>), 10005);
  EXPECT_EQ(first(SetAtomicMax<int16_t>), 10000);
  EXPECT_EQ(first(SetAtomicMin<int16_t>), 5);
}

RC_GTEST_PROP(StreamBytes, EqualsMemcpyAtAnyAlignment, ()) {
  std::vector<int16_t> src = ramp(0), got = ramp(10000), expected = got;
  const size_t from = any(0, 100), to = any(0, 100), bytes = any(0, 700);
  const auto at = [](std::vector<int16_t>& values, size_t offset) {
    return reinterpret_cast<uint8_t*>(values.data()) + offset;
  };
  std::memcpy(at(expected, to), at(src, from), bytes);
  numeric::stream_bytes(at(got, to), at(src, from), bytes);
  numeric::finish_streaming();
  RC_ASSERT(got == expected);
}

TEST(Queues, HandOutBuffersInTurnAndShareEventIds) {
  Chip chip;
  std::vector<int> seen;
  EXPECT_CLEAN(chip.run([&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> queue;
    pipe.InitBuffer(queue, 2, 100);
    for (int i = 0; i < 2; ++i) queue.EnQue(queue.AllocTensor<float>());
    seen = {queue.GetTensorCountInQue(), queue.VacantInQue(), queue.HasIdleBuffer(),
            pipe.FetchEventID(HardEvent::MTE2_V)};
    for (int i = 0; i < 2; ++i) {
      const LocalTensor<float> tensor = queue.DeQue<float>();
      seen.push_back(static_cast<uint32_t>(tensor.GetPhyAddr()));
      queue.FreeTensor(tensor);
    }
  }));
  EXPECT_THAT(seen, ElementsAre(2, false, false, 2, 0, 128));
}

TEST(Queues, PoolsCanBeRefilledWithoutEnd) {
  Chip chip;
  auto x = chip.input(std::vector<float>(64));
  EXPECT_CLEAN(chip.run([&] {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    pipe.InitBufPool(first, 4096);
    pipe.InitBufPool(second, 4096, first);
    for (int pass = 0; pass < 1000; ++pass) {
      auto& pool = pass % 2 == 0 ? first : second;
      TQue<TPosition::VECIN, 1> queue;
      pool.InitBuffer(queue, 2, 256 + pass % 7 * 32);
      const LocalTensor<float> tensor = queue.AllocTensor<float>();
      DataCopy(tensor, x, 64);
      queue.FreeTensor(tensor);
      pool.Reset();
    }
  }));
}

TEST(Float16, RoundsToNearestEvenForEveryPattern) {
  for (uint32_t bits = 0; bits < 0x7bff; ++bits) {
    const auto value = [](uint32_t pattern) {
      return pattern < 1024 ? std::ldexp(pattern, -24)
                            : std::ldexp(1024 + pattern % 1024, static_cast<int>(pattern / 1024) - 25);
    };
    const double middle = (value(bits) + value(bits + 1)) / 2;
    ASSERT_EQ(static_cast<float>(half::from_bits(bits)), value(bits));
    ASSERT_EQ(half(static_cast<float>(middle)).bits, bits + bits % 2);
    ASSERT_EQ(half(-std::nextafter(middle, 0)).bits, 0x8000 | bits);
    ASSERT_EQ(half(std::nextafter(middle, 1e9)).bits, bits + 1);
  }
  EXPECT_EQ(half(65520.0F).bits, 0x7c00);
  EXPECT_TRUE(std::isnan(static_cast<float>(half(NAN))));
  EXPECT_EQ(bfloat16_t(1.00390625F).bits, 0x3f80);
  EXPECT_EQ(bfloat16_t(1.01171875F).bits, 0x3f82);
}

}  // namespace
}  // namespace ascsim::testing
