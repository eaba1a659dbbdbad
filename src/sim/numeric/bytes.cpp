#include "sim/numeric/bytes.h"

#include "sim/numeric/targets.h"
// After the targets.
#include <hwy/cache_control.h>

#include <cstring>

#include "ascsim/base/float16.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/bytes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint64_t kLineBytes = 64, kAheadBytes = 4096;

void stream(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  const hn::CappedTag<uint32_t, kLineBytes / 4> d;
  if (const uint64_t head = HWY_MIN(bytes, -reinterpret_cast<uintptr_t>(dst) % kLineBytes)) {
    std::memcpy(dst, src, head);
    dst += head, src += head, bytes -= head;
  }
  for (; bytes >= kLineBytes; dst += kLineBytes, src += kLineBytes, bytes -= kLineBytes) {
    for (size_t i = 0; i < kLineBytes; i += 4 * hn::Lanes(d)) {
      hn::Stream(hn::LoadU(d, reinterpret_cast<const uint32_t*>(src + i)), d, reinterpret_cast<uint32_t*>(dst + i));
    }
  }
  if (bytes > 0) std::memcpy(dst, src, bytes);
}

void fetch(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  const hn::CappedTag<uint32_t, kLineBytes / 4> d;
  for (; bytes >= kLineBytes; dst += kLineBytes, src += kLineBytes, bytes -= kLineBytes) {
    // Into the second-level cache, and on into what will probably be the next tile.
    __builtin_prefetch(src + kAheadBytes, 0, 2);
    for (size_t i = 0; i < kLineBytes; i += 4 * hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint32_t*>(src + i)), d, reinterpret_cast<uint32_t*>(dst + i));
    }
  }
  if (bytes > 0) std::memcpy(dst, src, bytes);
}

template <typename T, typename Op>
void combine_each(uint8_t* HWY_RESTRICT dst, const uint8_t* HWY_RESTRICT src, uint64_t bytes, Op op) {
  const auto step = [&](uint64_t at) {
    T a, b;
    std::memcpy(static_cast<void*>(&a), dst + at, sizeof(T));
    std::memcpy(static_cast<void*>(&b), src + at, sizeof(T));
    const T result = op(a, b);
    std::memcpy(dst + at, &result, sizeof(T));
  };
  uint64_t at = 0;
  // A fixed length, which the compiler vectorises.
  for (; at + kLineBytes <= bytes; at += kLineBytes) {
    for (uint64_t i = 0; i < kLineBytes; i += sizeof(T)) step(at + i);
  }
  for (; at + sizeof(T) <= bytes; at += sizeof(T)) step(at);
}

// Integer sums wrap, so they are taken in the unsigned type `Sum`. A NaN wins a maximum or minimum.
template <typename T, typename Sum = T>
void combine_as(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op) {
  if (op == isa::AtomicOp::add) return combine_each<Sum>(dst, src, bytes, [](Sum a, Sum b) -> Sum { return a + b; });
  const bool max = op == isa::AtomicOp::max;
  // NOLINTNEXTLINE(misc-redundant-expression)
  combine_each<T>(dst, src, bytes, [max](T a, T b) { return (max ? a < b : b < a) || b != b ? b : a; });
}

void combine_any(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op, isa::DType type) {
  using isa::DType;
  if (type == DType::f32) return combine_as<float>(dst, src, bytes, op);
  if (type == DType::f16) return combine_as<half>(dst, src, bytes, op);
  if (type == DType::bf16) return combine_as<bfloat16_t>(dst, src, bytes, op);
  if (isa::bits_of(type) == 8) return combine_as<int8_t, uint8_t>(dst, src, bytes, op);
  if (isa::bits_of(type) == 16) return combine_as<int16_t, uint16_t>(dst, src, bytes, op);
  combine_as<int32_t, uint32_t>(dst, src, bytes, op);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(fetch);
HWY_EXPORT(stream);
HWY_EXPORT(combine_any);

void fetch_long(uint8_t* dst, const uint8_t* src, uint64_t bytes) { HWY_DYNAMIC_DISPATCH(fetch)(dst, src, bytes); }

void stream_bytes(uint8_t* dst, const uint8_t* src, uint64_t bytes) { HWY_DYNAMIC_DISPATCH(stream)(dst, src, bytes); }

void finish_streaming() { hwy::FlushStream(); }

void combine(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op, isa::DType type) {
  HWY_DYNAMIC_DISPATCH(combine_any)(dst, src, bytes, op, type);
}

}  // namespace ascsim::numeric
#endif
