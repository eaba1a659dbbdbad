#include "sim/numeric/digest.h"

#include "sim/numeric/targets.h"
// After the targets.
#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/digest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A word's weight is that of its place in a row, exclusive-or the key of the row.
constexpr uint64_t kRowBytes = 1024, kWordBytes = 4;

constexpr uint32_t scrambled(uint64_t number) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  number = (number + 1) * kOdd;
  return (number ^ number >> 32) * kOdd >> 32;
}

alignas(64) constexpr auto kWeights = [] {
  std::array<uint32_t, kRowBytes / kWordBytes> weights{};
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = scrambled(i);
  return weights;
}();

// For bytes within one row, `offset` into it.
[[gnu::noinline]] uint64_t sum_by_words(uint64_t offset, uint32_t key, const uint8_t* values, uint64_t bytes) {
  uint64_t sum = 0;
  for (uint64_t at = 0; at < bytes;) {
    const uint64_t place = offset + at, weight = kWeights[place / kWordBytes] ^ key;
    if (place % kWordBytes == 0 && at + kWordBytes <= bytes) {
      uint32_t word = 0;
      std::memcpy(&word, values + at, kWordBytes);
      sum += word * weight;
      at += kWordBytes;
    } else {
      sum += (uint64_t{values[at++]} << place % kWordBytes * 8) * weight;
    }
  }
  return sum;
}

uint64_t weighted_sum(uintptr_t address, const uint8_t* values, uint64_t bytes) {
  uint64_t sum = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<uint32_t> d;
  const hn::Repartition<uint64_t, decltype(d)> wide;
  const auto odd = [&](auto words) { return hn::BitCast(d, hn::ShiftRight<32>(hn::BitCast(wide, words))); };
  const uint64_t step = hn::Lanes(d) * kWordBytes;
  auto sums = hn::Zero(wide);
#endif
  while (bytes > 0) {
    const uint64_t offset = address % kRowBytes;
    const uint32_t key = scrambled(address / kRowBytes);
    // Up to the next whole word, or else to the end of the row.
    const uint64_t length = std::min(bytes, offset % kWordBytes != 0 ? -offset % kWordBytes : kRowBytes - offset);
    uint64_t at = 0;
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (const uint64_t whole = length / step * step; at < whole; at += step) {
      const auto words = hn::LoadU(d, reinterpret_cast<const uint32_t*>(values + at));
      const auto weights = hn::Xor(hn::LoadU(d, &kWeights[offset / kWordBytes] + at / kWordBytes), hn::Set(d, key));
      sums = hn::Add(sums, hn::Add(hn::MulEven(words, weights), hn::MulEven(odd(words), odd(weights))));
    }
#endif
    if (at < length) sum += sum_by_words(offset + at, key, values + at, length - at);
    address += length, values += length, bytes -= length;
  }
#if HWY_TARGET != HWY_SCALAR
  sum += hn::GetLane(hn::SumOfLanes(wide, sums));
#endif
  return sum;
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(weighted_sum);

isa::Digest digest_of(const uint8_t* address, const uint8_t* values, uint64_t bytes) {
  return {HWY_DYNAMIC_DISPATCH(weighted_sum)(reinterpret_cast<uintptr_t>(address), values, bytes), bytes};
}

}  // namespace ascsim::numeric
#endif
