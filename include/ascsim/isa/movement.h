// Moves of bytes that keep their order.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// Bursts of `bytes`, repeated by up to three nested loops, innermost first.
struct Copy : Record {
  struct Loop {
    uint64_t count, dst_stride, src_stride;  // Strides are in bytes, from start to start.
  };
  // Written around every burst, which then lands `left` bytes into its place.
  struct Padding {
    uint32_t left, right;  // Bytes.
    bool defined;          // The user chose the value. Otherwise it means nothing.
    bool first_element;    // Repeat the burst's first element instead of `value`.
    uint64_t value;        // The bits of one element of `type`.
  };

  Copy(const Record& record, const Address& to, const Address& from, uint64_t burst)
      : Record(record), dst(to), src(from), bytes(burst) {}

  Address dst, src;
  uint64_t bytes;
  uint8_t depth = 0;
  bool padded = false;
  bool by_elements = false;  // The engine for many dimensions, which needs no whole blocks.
  AtomicOp atomic = AtomicOp::none;
  DType atomic_type = DType::none;
  Loop loops[3];    // The first `depth` are set.
  Padding padding;  // Set if `padded`.

  Copy& repeat(uint64_t count, uint64_t dst_stride, uint64_t src_stride) {
    if (count != 1) loops[depth++] = {count, dst_stride, src_stride};
    return *this;
  }

  // Calls visit(dst, src) for every burst.
  template <typename Visit>
  void for_each_burst(Visit&& visit) const {
    const Loop once = {1, 0, 0};
    const Loop a = depth > 0 ? loops[0] : once, b = depth > 1 ? loops[1] : once, c = depth > 2 ? loops[2] : once;
    for (uint64_t k = 0; k < c.count; ++k) {
      for (uint64_t j = 0; j < b.count; ++j) {
        uint8_t* const to = dst.ptr + k * c.dst_stride + j * b.dst_stride;
        const uint8_t* const from = src.ptr + k * c.src_stride + j * b.src_stride;
        for (uint64_t i = 0; i < a.count; ++i) visit(to + i * a.dst_stride, from + i * a.src_stride);
      }
    }
  }
};
void issue(const Copy& copy);

// One plain burst between global memory and a tensor in the Unified Buffer. The Copy is built from `call` only if the
// path needs one.
void load_tile(Address dst, Address src, uint64_t bytes, const Record& call);
void store_tile(Address dst, Address src, uint64_t bytes, const Record& call);

}  // namespace ascsim::isa
