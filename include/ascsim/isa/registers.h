// The vector unit's registers, and the instructions on them (api/SIMD-API/基础API/Reg矢量计算).
#pragma once

#include "ascsim/isa/map.h"
#include "ascsim/isa/vector_function.h"

namespace ascsim::isa::reg {

// One bit for each byte of a register. As a mask, only the lowest bit of each element counts.
struct Bits {
  uint64_t words[4];
};

// The bits of a mask's word that count, for elements that lie `stride` bits apart.
constexpr uint64_t lowest_bits(uint32_t stride) { return ~uint64_t{0} / ((uint64_t{1} << stride) - 1); }

__attribute__((always_inline)) inline bool is_full(const Bits& mask, uint32_t stride) {
  return (~(mask.words[0] & mask.words[1] & mask.words[2] & mask.words[3]) & lowest_bits(stride)) == 0;
}

// The first `count` elements.
constexpr Bits first_elements(uint64_t count, uint32_t stride) {
  const uint64_t all = lowest_bits(stride), bits = count * stride;
  if (bits >= 8 * sizeof(Bits)) return {{all, all, all, all}};
  Bits mask = {};
  for (uint64_t i = 0; i < bits / 64; ++i) mask.words[i] = all;
  mask.words[bits / 64] = all & ((uint64_t{1} << bits % 64) - 1);
  return mask;
}

// What the checker knows of a register's value. A result has that of all its sources.
struct Taint {
  Bits undefined;
  Bits stale;         // Loaded while a store of those bytes may have been under way.
  uint64_t suspects;  // Which pairs of a load and a store those are, by the checker's numbers.
  uint64_t loads;     // That it depends on, by their numbers modulo 64.

  __attribute__((always_inline)) Taint& operator|=(const Taint& other) {
    using Words = uint64_t __attribute__((vector_size(sizeof(Bits)), aligned(8), may_alias));
    *reinterpret_cast<Words*>(&undefined) |= *reinterpret_cast<const Words*>(&other.undefined);
    *reinterpret_cast<Words*>(&stale) |= *reinterpret_cast<const Words*>(&other.stale);
    suspects |= other.suspects;
    loads |= other.loads;
    return *this;
  }
};

struct alignas(32) Vector {
  Vector() : taint{{{~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}}}, {}, 0, 0} {}

  uint8_t bytes[kRepeatBytes];
  Taint taint;
};

// One register; or two, of which the first has the low half of every element.
struct Operand {
  Vector* parts;
  DType type;
  uint8_t count;

  // Two 4-bit elements count as one.
  constexpr uint32_t element_bytes() const { return (bits_of(type) + 7) / 8; }
  constexpr uint32_t lanes() const { return count * kRepeatBytes / element_bytes(); }
  constexpr uint32_t mask_stride() const { return element_bytes() / count; }
};
inline constexpr Operand kNoOperand = {nullptr, DType::none, 1};

// The vendor's name for an instruction, and the user's line.
struct Call {
  const char* api;
  Site site;
};

// Lanes that the mask leaves out become zero, or with `merges` keep their value.
struct Computation {
  MapOp op;
  Rounding rounding = Rounding::none;
  uint8_t variant = 0;  // As Map::variant.
  bool merges = false;
  bool keeps_subnormals = false;
};
// An absent source stands for `scalar`. A null mask selects every lane.
void compute(Computation computation, Operand dst, Operand a, Operand b, uint64_t scalar, const Bits* mask,
             const Call& call);
void compare(uint8_t outcomes, Bits& dst, Operand a, Operand b, uint64_t scalar, const Bits& mask, const Call& call);
void select(Operand dst, Operand a, Operand b, const Bits& mask);
// Of 32-bit lanes: a + b + carry, or a + ~b + carry. With no `carry_in`, that is 0 in a sum and 1 in a difference.
void add_with_carry(bool subtracts, Bits& carry, Operand dst, Operand a, Operand b, const Bits* carry_in,
                    const Bits& mask);

enum class Saturation : uint8_t { unstated, off, on };
struct Conversion {
  uint8_t position;  // Of the narrower element, within the room of a wider one.
  Saturation saturation;
  Rounding rounding;
  bool merges;
};
void cast(Conversion conversion, Operand dst, Operand src, const Bits& mask, const Call& call);

// Each group of `group_lanes` gives one result. Of a whole register, a maximum or a minimum is followed by its index.
void reduce(MapOp op, uint32_t group_lanes, Operand dst, Operand src, const Bits& mask);
void interleave(bool inverse, Operand dst0, Operand dst1, Operand a, Operand b);
// Between elements and their low halves, which fill one half of a register.
void pack(bool upper, Operand dst, Operand src);
void unpack(bool upper, Operand dst, Operand src);
void broadcast_first(bool merges, Operand dst, Operand src, const Bits& mask);
void gather_lanes(Operand dst, Operand src, Operand indices);
// Moves the selected lanes to the front. With `counts`, their bytes are added to the register AR.
void squeeze(bool counts, Operand dst, Operand src, const Bits& mask, const Call& call);
// Each lane gets the number of selected ones before it.
void count_before(Operand dst, const Bits& mask);
void fill_sequence(bool descends, Operand dst, uint64_t least, const Call& call);
void count_values(bool upper, bool accumulates, Operand dst, Operand src, const Bits& mask);
void clear_count();
int64_t read_count();

// Masks as data. `stride` is the bits of an element.
void interleave_masks(bool inverse, uint32_t stride, Bits& dst0, Bits& dst1, Bits a, Bits b);
Bits pack_mask(bool upper, Bits mask);
Bits unpack_mask(bool upper, Bits mask);
// Each bit at `from`, `stride` times.
Bits spread_bits(const void* from, uint32_t stride);

// How a load spreads what it reads, and which bytes of a register a store writes.
enum class Spread : uint8_t {
  whole,
  element,           // One, for every lane.
  twice,             // Each element.
  every_other,       // Of two registers' worth.
  half_width,        // Each element is the low half of a lane.
  quarter_width,     // The same with a quarter.
  block,             // One, for all eight.
  element_to_block,  // Eight elements.
  two_registers,     // Even elements belong to the first, and odd ones to the second.
};
struct Distribution {
  Spread spread;
  uint8_t bytes;  // Of an element in the load's memory, or in the store's register.
};
void load(Distribution distribution, Operand dst, Operand second, const void* at, const Call& call);
void store(Distribution distribution, void* at, Operand src, Operand second, const Bits& mask, const Call& call);
// `stride` is in blocks.
void load_blocks(Operand dst, const void* at, uint32_t stride, const Bits& mask, const Call& call);
void store_blocks(void* at, Operand src, uint32_t stride, const Bits& mask, const Call& call);
void gather(Operand dst, const void* at, uint32_t element_bytes, Operand indices, const Bits& mask, const Call& call);
void gather_blocks(Operand dst, const void* at, Operand offsets, const Bits& mask, const Call& call);
void scatter(void* at, Operand src, Operand indices, const Bits& mask, const Call& call);
// With Spread::whole, twice or every_other. A store keeps one bit of every `stride`.
void load_mask(Spread spread, Bits& dst, const void* at, const Call& call);
void store_mask(void* at, Bits mask, uint32_t stride, const Call& call);

// The 32 bytes that unaligned accesses carry from one to the next. Values go straight to and from memory, so it only
// tells whether they would have.
struct SideRegister {
  const uint8_t* block = nullptr;  // That a load has left in it.
  const uint8_t* end = nullptr;    // Of the last store.
};
void prime(SideRegister& side, const void* at);
// `next` is where the following load will start.
void load_unaligned(Operand dst, SideRegister& side, const void* at, const void* next, const Call& call);
void store_unaligned(void* at, Operand src, SideRegister& side, uint64_t bytes, const Call& call);
void store_mask_unaligned(void* at, Bits mask, uint32_t stride, SideRegister& side, const Call& call);
// What the last squeeze() has counted, after what earlier ones have if it `follows`.
void store_squeezed(void* at, Operand src, SideRegister& side, bool follows, const Call& call);
void close(SideRegister& side);

// Kinds of access inside a vector function, as bits.
inline constexpr uint8_t kVectorStores = 1, kVectorLoads = 2, kScalarStores = 4, kScalarLoads = 8;
// Later accesses of the kinds `to` wait for earlier ones of the kinds `from`.
void order_accesses(uint8_t from, uint8_t to);

// Whether a plain load or store of a whole register may be made inline.
__attribute__((always_inline)) inline bool is_unwatched(const void* at) {
  const auto bits = reinterpret_cast<uintptr_t>(at);
  return !must_announce() && bits >> 32 != 0 && bits % kBlockBytes == 0;
}

}  // namespace ascsim::isa::reg
