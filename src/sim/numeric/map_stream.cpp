#include "sim/numeric/map_stream.h"

#include <cstring>

#include "sim/numeric/digest.h"
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_stream.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Pieces are short, so that memory is kept busy all the while. What lies ahead of a tile is probably the next.
constexpr uint64_t kLineBytes = 64, kPieceBytes = 512, kAheadBytes = 4096;

// At most a piece. Results are digested in memory of our own, since another thread may be writing the destination.
HWY_INLINE void in_one_piece(const MapCall& call, MapRoutine routine, isa::Digest* digest) {
  if (digest == nullptr) return routine(call);
  alignas(kLineBytes) uint8_t results[kPieceBytes];
  MapCall aside = call;
  aside.dst = results;
  routine(aside);
  const uint64_t bytes = bytes_of(call.count, call.type);
  *digest += digest_of(call.dst, results, bytes);
  std::memcpy(call.dst, results, bytes);
}

// Every whole piece of the destination, in turn; then the rest. If `kStreamed`, the destination starts a line.
template <bool kStreamed>
HWY_INLINE void in_pieces(const MapCall& call, MapRoutine routine, isa::Digest* digest) {
  const hn::CappedTag<uint32_t, kLineBytes / 4> d;
  const uint64_t lanes = 8 * kPieceBytes / isa::bits_of(call.type), step = bytes_of(lanes, call.source_type);
  const uint64_t pieces = call.count / lanes, a_step = call.a != nullptr ? step : 0,
                 b_step = call.b != nullptr ? step : 0;
  const uint64_t line_step = step / (kPieceBytes / kLineBytes);
  alignas(kLineBytes) uint8_t results[kPieceBytes];
  MapCall part = part_of(call, 0, lanes);
  uint8_t* dst = call.dst;
  for (uint64_t piece = 0; piece < pieces; ++piece) {
    part.dst = kStreamed ? results : dst;
    in_one_piece(part, routine, kStreamed ? nullptr : digest);
    const uint8_t *const a = a_step != 0 ? part.a : part.b, *const b = b_step != 0 ? part.b : part.a;
#pragma GCC unroll 8
    for (uint64_t line = 0; line < kPieceBytes / kLineBytes; ++line) {
      __builtin_prefetch(a + kAheadBytes + line * line_step);
      __builtin_prefetch(b + kAheadBytes + line * line_step + (line_step > kLineBytes && a == b ? kLineBytes : 0));
      for (uint64_t at = line * kLineBytes; kStreamed && at < (line + 1) * kLineBytes; at += 4 * hn::Lanes(d)) {
        hn::Stream(hn::Load(d, reinterpret_cast<const uint32_t*>(results + at)), d,
                   reinterpret_cast<uint32_t*>(dst + at));
      }
    }
    if (kStreamed && digest != nullptr) *digest += digest_of(dst, results, kPieceBytes);
    dst += kPieceBytes;
    part.a += a_step;
    part.b += b_step;
    part.position += lanes;
  }
  if (call.count % lanes != 0) in_one_piece(part_of(call, pieces * lanes, call.count % lanes), routine, digest);
}

void fetching(const MapCall& call, MapRoutine routine, isa::Digest* digest) { in_pieces<false>(call, routine, digest); }

void streaming(const MapCall& call, MapRoutine routine, isa::Digest* digest) {
  const uint64_t head_bits = -reinterpret_cast<uintptr_t>(call.dst) % kLineBytes * 8, bits = isa::bits_of(call.type);
  if (head_bits == 0) return in_pieces<true>(call, routine, digest);
  const uint64_t head = head_bits / bits;
  if (head_bits % bits != 0 || head * isa::bits_of(call.source_type) % 8 != 0 || head >= call.count) {
    return fetching(call, routine, digest);
  }
  in_one_piece(part_of(call, 0, head), routine, digest);
  streaming(part_of(call, head, call.count - head), routine, digest);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(fetching);
HWY_EXPORT(streaming);

void map_from_memory(const MapCall& call, MapRoutine routine, isa::Digest* digest) {
  HWY_DYNAMIC_DISPATCH(fetching)(call, routine, digest);
}

void stream_map(const MapCall& call, MapRoutine routine, isa::Digest* digest) {
  HWY_DYNAMIC_DISPATCH(streaming)(call, routine, digest);
}

}  // namespace ascsim::numeric
#endif
