// Vector instructions that work lane by lane.
#pragma once

#include "ascsim/isa/lanes.h"

namespace ascsim::isa {

// `a` and `b` are the sources, and `d` is the destination's old value.
enum class MapOp : uint8_t {
  // Moves, which keep every bit.
  copy,
  fill,
  select,  // a where the lane's bit is set, otherwise b
  // Arithmetic. If the types differ, it is done in the wider one.
  add,
  sub,
  mul,
  mul_high,
  div,
  max,
  min,
  abs,
  neg,
  relu,
  leaky_relu,  // a, or a * b if a is negative
  add_relu,
  sub_relu,
  abs_sub,
  mul_add_dst,       // a * b + d; the product is rounded
  dst_mul_add,       // a * d + b
  dst_mul_add_relu,  // the same, then relu
  fused_add_dst,     // a * b + d, rounded once
  fused_dst_add,     // a * d + b, rounded once
  exp,
  exp_sub,
  ln,
  reciprocal,
  sqrt,
  rsqrt,
  index,  // a + the lane's position
  // Logic
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,
  shift_right,
  shift_right_round,
  // Conversions
  cast,                 // Between equal floating-point types it rounds to an integer.
  dequantize,           // int32_t to half: a * parameter
  add_dequantize_relu,  // relu((a + b) * parameter)
  quantize,             // int16_t to bytes in one half of each block, by a descriptor in `scalar` or 16 at `bits`
  compare,
  load_compare_mask,   // The register takes the 16 bytes at `bits`.
  store_compare_mask,  // The reverse.
  // A high-level API's whole sequence of instructions. `variant` is its isa::Function.
  function,
};
inline constexpr int kMapOps = static_cast<int>(MapOp::function) + 1;

constexpr bool is_move(MapOp op) { return op <= MapOp::select; }
constexpr bool reads_destination(MapOp op) { return op >= MapOp::mul_add_dst && op <= MapOp::fused_dst_add; }

// In the order of the vendor's RoundMode. `none` is to nearest even, where anything is lost. `hybrid` is for HiFloat8.
enum class Rounding : uint8_t { none, nearest_even, down, up, nearest_away, toward_zero, odd, hybrid };

// A comparison is the set of outcomes that make it true.
inline constexpr uint8_t kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;

enum class Input : uint8_t {
  none,
  tensor,
  scalar,        // Map::scalar
  element,       // The operand's first element, for every lane.
  compare_mask,  // The low bits of that register, as a scalar.
};

// Where a comparison writes its bits, or a selection reads them.
enum class BitsAt : uint8_t {
  nowhere,
  memory,           // Map::bits
  compare_mask,     // The register itself.
  address_in_mask,  // Unified Buffer, at the offset that the register holds.
};

// The vector pipe reads and writes it as records execute, not as they issue.
struct CompareMask {
  static constexpr char kKey = 0;
  uint8_t bytes[32];  // The first 16 are the chip's; 8-bit lanes need the rest.
};
inline constexpr uint32_t kCompareMaskBytes = 16;

// A comparison's `type` is that of its sources, and it has no destination but its bits.
struct Map : Record {
  Map(const Record& record, MapOp operation) : Record(record), op(operation) {}

  MapOp op;
  Rounding rounding = Rounding::none;
  uint8_t variant = 0;  // compare: the outcomes. quantize: 1 for the upper half of each block.
  Input inputs[2] = {Input::none, Input::none};
  BitsAt bits_at = BitsAt::nowhere;
  uint16_t instructions = 1;  // How many vector instructions over these lanes it stands for.
  Overflow overflow;
  uint16_t per_repeat;   // Lanes.
  uint16_t bits_stride;  // Bytes between the bits of consecutive repeats.
  float parameter = 0;
  uint32_t scratch_bytes = 0;

  Lanes lanes;
  uint64_t dense;             // The number of lanes if they form one unbroken range of every operand, and otherwise 0.
  VectorOperand operands[3];  // dst, src0, src1. One that is not in use is laid out densely.
  uint64_t scalar = 0;        // The bits of a value of `source_type`.
  Address bits = {};          // Set if `bits_at` is memory.
  Address scratch;            // Set if `scratch_bytes` is not 0.

  const VectorOperand& dst() const { return operands[0]; }
  const VectorOperand& source(int index) const { return operands[1 + index]; }
  // Whether it only writes one run of dst, from one run of each source that is a tensor.
  bool is_plain() const {
    return dense != 0 && inputs[0] < Input::element && inputs[1] < Input::element && bits_at == BitsAt::nowhere &&
           scratch_bytes == 0 && op != MapOp::quantize && has_destination() && !reads_destination(op);
  }
  bool has_destination() const { return op < MapOp::compare || op == MapOp::function; }
};
void issue(const Map& map);

// One number as another type. With `saturates`, a float result is never infinite, and NaN becomes 0.
uint64_t convert(uint64_t bits, DType to, DType from, Rounding rounding = Rounding::none, bool saturates = false);

// Contiguous lanes of a Map.
struct MapRun {
  uint8_t* dst;          // A comparison's bits, in whole bytes.
  const uint8_t *a, *b;  // Null stands for `scalar`.
  const uint8_t* bits;   // A selection's.
  uint64_t count;
  uint64_t scalar;
  uint64_t position;  // Of the first lane, for MapOp::index.
  float parameter;
  MapOp op;
  DType type, source_type;
  Rounding rounding;
  uint8_t variant;
  Overflow overflow;
};
}  // namespace ascsim::isa
