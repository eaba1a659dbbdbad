// Sums, maxima and minima across the lanes of the vector unit.
#pragma once

#include "ascsim/isa/lanes.h"

namespace ascsim::isa {

enum class ReduceOp : uint8_t { sum, max, min };

// Within a repeat, a sum is a binary tree over neighbours that rounds at every node. A NaN wins a maximum or a minimum,
// and of equal values the first.
struct Reduce : Record {
  // The lanes that make one result.
  enum class Span : uint8_t { pair, block, repeat, all };
  // An index beside a value is as wide as the value. Alone, it has 32 bits.
  enum class Output : uint8_t { value_index, index_value, value, index };
  // How a sum of Span::all joins its repeats (Memory矢量计算/归约计算/ReduceSum.md).
  enum class Order : uint8_t {
    in_turn,  // Their sums, one after the other, in the accumulator register.
    tree,     // Their sums, as a binary tree.
    folded,   // Lane by lane into one repeat, which is then summed.
  };

  ReduceOp op;
  Span span;
  Lanes lanes;
  VectorOperand src;
  Address dst;              // Null for a sum of Span::all that goes only to the accumulator.
  uint32_t dst_stride = 0;  // From one repeat's results to the next's, in units of their size.
  Output output = Output::value;
  Order order = Order::tree;
  bool saturates = false;   // In half, every node of a sum and every extreme: see Overflow::floats_saturate.
  bool fills_idle = false;  // A pair or block with no active lane yields `idle_bits`, rather than nothing.
  uint32_t idle_bits = 0;
  Address work = {};  // Where the chip keeps the results of rounds before the last.
  uint32_t work_bytes = 0;

  uint32_t per_repeat() const { return 8 * kRepeatBytes / src.bits; }
  uint64_t repeats() const { return lanes.repeat_count(per_repeat()); }
  // Lanes of one repeat that go into the same result.
  uint32_t group() const { return span == Span::pair ? 2 : span == Span::block ? per_repeat() / 8 : per_repeat(); }
  uint32_t result_bytes() const {
    return output == Output::index ? 4 : bits_of(type) / (output == Output::value ? 8 : 4);
  }
  uint32_t repeat_bytes() const { return per_repeat() / group() * result_bytes(); }
  uint8_t* result(uint64_t repeat, uint32_t index) const {
    return dst.ptr + repeat * dst_stride * repeat_bytes() + index * result_bytes();
  }

  // Calls visit(repeats) for each of the dependent instructions that the record stands for on the chip.
  template <typename Visit>
  void for_each_round(Visit&& visit) const {
    uint64_t left = repeats();
    visit(left);
    while (span == Span::all && left > 1 && !(op == ReduceOp::sum && order == Order::in_turn)) {
      left = divide_up(op == ReduceOp::sum ? left : 2 * left, per_repeat());
      visit(left);
    }
  }
  // The chip finishes on the scalar unit: it fetches the accumulator, or works out the index from those of the rounds.
  bool ends_on_scalar_unit() const {
    return span == Span::all && (op == ReduceOp::sum ? order == Order::in_turn : output != Output::value);
  }
};
void issue(const Reduce& reduce);

// What the last instruction of each kind left behind. Read them after a ReadRegister.
struct VectorResults {
  static constexpr char kKey = 0;
  uint64_t sum, extreme;  // The bits of an element.
  uint64_t extreme_index;
  uint64_t kept;       // By Permute::Op::compress.
  uint16_t merged[4];  // Items taken from each list.
};

}  // namespace ascsim::isa
