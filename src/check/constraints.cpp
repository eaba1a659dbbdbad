#include "check/constraints.h"

#include <algorithm>

namespace ascsim::check {
namespace {

// Whether the pattern, placed at `origin`, has a byte in [begin, end).
bool touches(const isa::Pattern& pattern, uint32_t depth, uint64_t extent, const uint8_t* origin, const uint8_t* begin,
             const uint8_t* end) {
  if (end <= origin || origin + extent <= begin) return false;
  if (depth == 0) return true;
  const auto [count, stride] = pattern.loops[depth - 1];
  const uint64_t inner = extent - (count - 1) * stride;
  const uint64_t first = begin < origin + inner ? 0 : (begin - origin - inner) / stride + 1;
  for (uint64_t i = first; i < count && origin + i * stride < end; ++i) {
    if (touches(pattern, depth - 1, inner, origin + i * stride, begin, end)) return true;
  }
  return false;
}

}  // namespace

bool intersect(const uint8_t* a_origin, const isa::Pattern& a, const uint8_t* b_origin, const isa::Pattern& b) {
  const uint64_t b_extent = b.extent();
  if (a_origin + a.extent() <= b_origin || b_origin + b_extent <= a_origin) return false;
  // Tiles of one matrix: their columns decide at once.
  if (a.depth == 1 && b.depth == 1 && a.loops[0].stride == b.loops[0].stride) {
    const auto pitch = static_cast<int64_t>(a.loops[0].stride);
    const auto shift = static_cast<uint64_t>(((b_origin - a_origin) % pitch + pitch) % pitch);
    if (shift >= a.bytes && shift + b.bytes <= a.loops[0].stride) return false;
  }
  bool found = false;
  a.for_each_run([&](uint64_t offset, uint64_t bytes) {
    found = found || touches(b, b.depth, b_extent, b_origin, a_origin + offset, a_origin + offset + bytes);
  });
  return found;
}

void forbid_overlap(const isa::Record& record, const isa::Footprint& footprint) {
  for (const isa::Access& written : footprint) {
    if (!isa::writes(written.use)) continue;
    for (const isa::Access& read : footprint) {
      if (isa::writes(read.use) || !intersect(written, read)) continue;
      return isa::error(isa::Rule::overlap, record.site,
                        "%s of %s, at offset %u, overlaps %s, at offset %u\nwrite the result to a buffer of its own",
                        written.operand, record.api, written.base.offset(), read.operand, read.base.offset());
    }
  }
}

}  // namespace ascsim::check
