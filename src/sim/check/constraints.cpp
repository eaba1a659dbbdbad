#include "sim/check/constraints.h"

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

uint64_t width_modulo(const isa::Pattern& pattern, uint64_t pitch) {
  uint64_t width = pattern.bytes;
  for (uint32_t i = 0; i < pattern.depth; ++i)
    width += (pattern.loops[i].count - 1) * (pattern.loops[i].stride % pitch);
  return width;
}

}  // namespace

bool may_intersect(const uint8_t* a_origin, const isa::Pattern& a, const uint8_t* b_origin, const isa::Pattern& b) {
  if (a_origin + a.extent() <= b_origin || b_origin + b.extent() <= a_origin) return false;
  // Tiles of one matrix, or of cores that take turns: modulo a stride, each keeps to its own columns.
  for (uint32_t i = 0; i < a.depth; ++i) {
    const uint64_t pitch = a.loops[i].stride;
    const auto signed_pitch = static_cast<int64_t>(pitch);
    const auto shift = static_cast<uint64_t>(((b_origin - a_origin) % signed_pitch + signed_pitch) % signed_pitch);
    if (shift >= width_modulo(a, pitch) && shift + width_modulo(b, pitch) <= pitch) return false;
  }
  return true;
}

bool intersect(const uint8_t* a_origin, const isa::Pattern& a, const uint8_t* b_origin, const isa::Pattern& b) {
  if (!may_intersect(a_origin, a, b_origin, b)) return false;
  const uint64_t b_extent = b.extent();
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
