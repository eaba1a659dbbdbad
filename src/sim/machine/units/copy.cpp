// The DMA engines.

#include "ascsim/isa/movement.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/numeric/bytes.h"

namespace ascsim::machine {
namespace {

using isa::Copy;
using isa::Space;

void fill_elements(uint8_t* dst, uint32_t bytes, const void* element, uint32_t element_bytes) {
  for (uint32_t i = 0; i < bytes; ++i) dst[i] = static_cast<const uint8_t*>(element)[i % element_bytes];
}

void copy_padded(const Copy& copy) {
  const Copy::Padding& padding = copy.padding;
  const uint32_t element_bytes = isa::divide_up(isa::bits_of(copy.type), 8);
  copy.for_each_burst([&](uint8_t* dst, const uint8_t* src) {
    numeric::copy_bytes(dst + padding.left, src, copy.bytes);
    const void* const element = padding.first_element ? static_cast<const void*>(src) : &padding.value;
    fill_elements(dst, padding.left, element, element_bytes);
    fill_elements(dst + padding.left + copy.bytes, padding.right, element, element_bytes);
  });
}

uint64_t source_extent(const Copy& copy) {
  uint64_t extent = copy.bytes;
  for (uint32_t i = 0; i < copy.depth; ++i) extent += (copy.loops[i].count - 1) * copy.loops[i].src_stride;
  return extent;
}

void execute_bursts(const Copy& copy) {
  if (copy.padded) return copy_padded(copy);
  copy.for_each_burst([&](uint8_t* dst, const uint8_t* src) {
    if (copy.src.space == Space::gm && copy.dst.space != Space::gm) {
      numeric::fetch_bytes(dst, src, copy.bytes);
    } else if (copy.dst.space != Space::gm) {
      numeric::copy_bytes(dst, src, copy.bytes);
    } else if (copy.atomic == isa::AtomicOp::none) {
      store_global(dst, src, copy.bytes);
    } else {
      combine_global(dst, src, copy.bytes, copy.atomic, copy.atomic_type);
    }
  });
}

void execute(const Copy& copy) {
  if (copy.src.space == Space::gm) before_global_read(copy.src.ptr, source_extent(copy));
  execute_bursts(copy);
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const Copy& copy) { machine::issue_with<machine::execute>(copy); }
