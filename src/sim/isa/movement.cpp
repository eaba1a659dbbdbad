#include "ascsim/isa/movement.h"

#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

uint32_t alignment_of(const Copy& copy, const Address& address) {
  return address.space == Space::gm || copy.by_elements ? 1 : kBlockBytes;
}

Pattern bursts(const Copy& copy, uint64_t bytes, uint64_t Copy::Loop::*stride) {
  Pattern pattern(bytes);
  for (uint32_t i = 0; i < copy.depth; ++i) pattern.repeat(copy.loops[i].count, copy.loops[i].*stride);
  return pattern;
}

}  // namespace

void footprint_of(const Copy& copy, const CoreState& /*core*/, Footprint& out) {
  out.add("src", copy.src, Use::read, alignment_of(copy, copy.src), bursts(copy, copy.bytes, &Copy::Loop::src_stride));
  const uint64_t padding = copy.padded ? copy.padding.left + copy.padding.right : 0;
  out.add("dst", copy.dst, copy.atomic == AtomicOp::none ? Use::write : Use::atomic, alignment_of(copy, copy.dst),
          bursts(copy, copy.bytes + padding, &Copy::Loop::dst_stride));
}

void flows_of(const Copy& copy, const CoreState& /*core*/, FlowSink& out) {
  const uint32_t left = copy.padded ? copy.padding.left : 0;
  copy.for_each_burst([&](const uint8_t* dst, const uint8_t* src) { out.move(dst + left, src, copy.bytes); });
}

}  // namespace ascsim::isa
