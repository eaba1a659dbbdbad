// Executes isa::Map. The routines see only contiguous lanes; this file brings masks and strides into that form.
#include "ascsim/isa/map.h"

#include <array>

#include "ascsim/isa/rules.h"
#include "sim/isa/map_layout.h"
#include "sim/machine/issue.h"
#include "sim/machine/units/scratch.h"
#include "sim/numeric/map.h"

namespace ascsim::machine {
namespace {

using isa::BlockMasks;
using isa::Input;
using isa::kBlockBytes;
using isa::LaneSet;
using isa::Map;
using isa::MapOp;
using isa::VectorOperand;
using numeric::MapCall;

constexpr uint32_t kBatchRepeats = 16;

struct alignas(64) Batch {
  uint8_t bytes[kBatchRepeats * isa::kRepeatBytes];
};

using Block = std::array<uint64_t, kBlockBytes / sizeof(uint64_t)>;

// All ones in the bytes that `mask` has a bit for.
Block spread(uint32_t mask) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  Block bytes;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint64_t one_bit_each = (mask >> 8 * i & 0xffU) * kOnes & 0x8040201008040201;
    bytes[i] = ((one_bit_each + 0x7f * kOnes) >> 7 & kOnes) * 0xff;
  }
  return bytes;
}

// Both go block by block, so that the loop over repeats tests nothing.
void gather(uint8_t* to, uint32_t pitch, const VectorOperand& operand, const BlockMasks& masks, uint64_t first,
            uint64_t repeats) {
  const uint64_t step = uint64_t{operand.repeat_stride} * kBlockBytes;
  for (uint64_t block = 0; block < masks.blocks; ++block) {
    if (masks.bytes[block] == 0) continue;
    const uint8_t* const from = operand.at.ptr + first * step + block * operand.block_stride * kBlockBytes;
    for (uint64_t i = 0; i < repeats; ++i)
      std::memcpy(to + block * kBlockBytes + i * pitch, from + i * step, kBlockBytes);
  }
}

// The repeats must not overlap each other.
void scatter(const uint8_t* from, uint32_t pitch, const VectorOperand& operand, const BlockMasks& masks, uint64_t first,
             uint64_t repeats) {
  const uint64_t step = uint64_t{operand.repeat_stride} * kBlockBytes;
  for (uint64_t block = 0; block < masks.blocks; ++block, from += kBlockBytes) {
    uint8_t* const to = operand.at.ptr + first * step + block * operand.block_stride * kBlockBytes;
    if (masks.bytes[block] == ~0U) {
      for (uint64_t i = 0; i < repeats; ++i) std::memcpy(to + i * step, from + i * pitch, kBlockBytes);
    } else if (masks.bytes[block] != 0) {
      const Block chosen = spread(masks.bytes[block]);
      for (uint64_t i = 0; i < repeats; ++i) {
        Block kept, fresh;
        std::memcpy(&kept, to + i * step, kBlockBytes);
        std::memcpy(&fresh, from + i * pitch, kBlockBytes);
        for (size_t j = 0; j < kept.size(); ++j) kept[j] ^= (kept[j] ^ fresh[j]) & chosen[j];
        std::memcpy(to + i * step, &kept, kBlockBytes);
      }
    }
  }
}

// Repeats that have the same active lanes. As on the chip, each reads all its sources before it writes.
class Group {
 public:
  Group(const Map& map, const MapCall& call, numeric::MapRoutine routine, const LaneSet& set)
      : map_(map), call_(call), routine_(routine), set_(set), end_(set.end()), prefix_(set == LaneSet::first(end_)) {
    if (map.bits_at != isa::BitsAt::nowhere) bits_ = isa::bits_address(map).ptr;
  }

  void run(uint64_t first, uint64_t repeats) {
    if (is_reference()) return run_batches(first, repeats, 1);
    bool shifted = false, rows = prefix_ && is_row(map_.dst());
    for (int source = 0; source < 2; ++source) {
      if (map_.inputs[source] != Input::tensor) continue;
      const VectorOperand& operand = map_.source(source);
      rows = rows && is_row(operand);
      shifted = shifted || (map_.has_destination() && !isa::same_layout(map_.dst(), operand) &&
                            isa::may_overlap(map_, map_.dst(), operand));
    }
    if (rows && !shifted) return run_rows(first, repeats);
    const bool one_by_one =
        shifted || !isa::repeats_are_apart(map_.dst(), end_, repeats) || (bits_ != nullptr && !has_dense_bits());
    run_batches(first, repeats, one_by_one ? 1 : kBatchRepeats);
  }

 private:
  bool is_row(const VectorOperand& operand) const {
    return operand.block_stride == 1 || end_ * operand.bits <= 8 * kBlockBytes;
  }
  bool has_dense_bits() const { return map_.op == MapOp::select && map_.bits_stride * 8 == map_.per_repeat; }
  uint32_t pitch(const VectorOperand& operand) const { return map_.per_repeat * operand.bits / 8; }
  bool is_dense(const VectorOperand& operand) const {
    return end_ == map_.per_repeat && prefix_ && operand.block_stride == 1 &&
           operand.repeat_stride * kBlockBytes == pitch(operand);
  }

  void compute(uint64_t repeat) {
    call_.position = repeat * map_.per_repeat;
    if (map_.op == MapOp::compare) return compare(bits_ + repeat * map_.bits_stride);
    if (bits_ != nullptr) call_.bits = bits_ + repeat * map_.bits_stride;
    routine_(call_);
  }

  // An inactive lane's bit is 0 in memory, and stays as it was in the register (C-API/vector_compute/asc_eq.md).
  void compare(uint8_t* bits) {
    uint8_t outcomes[sizeof(LaneSet)];
    call_.dst = outcomes;
    routine_(call_);
    for (uint32_t i = 0; 8 * i < end_; ++i) {
      const auto active = static_cast<uint8_t>(set_.words[i / 8] >> (i % 8 * 8));
      bits[i] = (outcomes[i] & active) | (map_.bits_at == isa::BitsAt::compare_mask ? bits[i] & ~active : 0);
    }
  }

  void run_rows(uint64_t first, uint64_t repeats) {
    call_.count = end_;
    const auto step = [&](int operand) { return uint64_t{map_.operands[operand].repeat_stride} * kBlockBytes; };
    const uint64_t dst_step = step(0), a_step = call_.a != nullptr ? step(1) : 0,
                   b_step = call_.b != nullptr ? step(2) : 0;
    uint8_t* const dst = map_.dst().at.ptr;
    const uint8_t *const a = call_.a, *const b = call_.b;
    for (uint64_t repeat = first; repeat < first + repeats; ++repeat) {
      call_.dst = dst + repeat * dst_step;
      call_.a = a + repeat * a_step;
      call_.b = b + repeat * b_step;
      compute(repeat);
    }
  }

  // Inactive lanes are computed too, on whatever the batch holds, and then left behind.
  void run_batches(uint64_t first, uint64_t repeats, uint32_t batch) {
    Batch sources[2], results;
    const VectorOperand& dst = map_.dst();
    const BlockMasks dst_masks(set_, dst.bits), source_masks(set_, map_.source(0).bits);
    const uint8_t** const pointers[] = {&call_.a, &call_.b};
    const bool direct = batch > 1 && is_dense(dst);
    for (uint64_t repeat = first; repeat < first + repeats; repeat += batch) {
      const uint64_t count = std::min<uint64_t>(batch, first + repeats - repeat);
      for (int source = 0; source < 2; ++source) {
        if (map_.inputs[source] != Input::tensor) continue;
        const VectorOperand& operand = map_.source(source);
        *pointers[source] = is_dense(operand) ? operand.lane(repeat, 0) : sources[source].bytes;
        // A source that every repeat shares, such as a broadcast block, is in the batch already.
        const bool held = batch > 1 && operand.repeat_stride == 0 && repeat != first;
        if (!is_dense(operand) && !held)
          gather(sources[source].bytes, pitch(operand), operand, source_masks, repeat, count);
      }
      if (!direct && isa::reads_destination(map_.op)) gather(results.bytes, pitch(dst), dst, dst_masks, repeat, count);
      call_.dst = direct ? dst.lane(repeat, 0) : results.bytes;
      call_.count = (count - 1) * map_.per_repeat + end_;
      compute(repeat);
      if (map_.op != MapOp::compare && !direct) scatter(results.bytes, pitch(dst), dst, dst_masks, repeat, count);
    }
  }

  const Map& map_;
  MapCall call_;
  numeric::MapRoutine routine_;
  LaneSet set_;
  uint32_t end_;
  bool prefix_;
  uint8_t* bits_ = nullptr;
};

void quantize(const Map& map) {
  uint64_t descriptors[isa::kQuantizeLanes];
  std::fill(std::begin(descriptors), std::end(descriptors), map.scalar);
  if (map.bits_at == isa::BitsAt::memory) std::memcpy(descriptors, map.bits.ptr, sizeof(descriptors));
  isa::for_each_group(map.lanes, map.per_repeat, [&](uint64_t first, uint64_t repeats, const LaneSet& set) {
    const BlockMasks masks(set, 16);
    for (uint64_t repeat = first; repeat < first + repeats; ++repeat) {
      int16_t values[isa::kRepeatBytes / 2];
      gather(reinterpret_cast<uint8_t*>(values), 0, map.source(0), masks, repeat, 1);
      for (uint32_t lane = 0; lane < map.per_repeat; ++lane) {
        if ((set.words[lane / 64] >> (lane % 64) & 1) == 0) continue;
        map.dst().at.ptr[isa::quantized_offset(map, repeat, lane)] =
            numeric::quantize(values[lane], descriptors[lane % isa::kQuantizeLanes]);
      }
    }
  });
}

// Whether a routine, which works from low lanes to high, would overwrite part of the source before reading it.
[[gnu::always_inline]] inline bool runs_into_source(const MapCall& call) {
  const uint64_t source_bytes = call.count * isa::bits_of(call.source_type) / 8;
  // A wider destination gains on its source.
  const uint64_t gain = ASCSIM_LIKELY(call.type == call.source_type)
                            ? 0
                            : std::max(call.count * isa::bits_of(call.type) / 8, source_bytes) - source_bytes;
  const uint64_t lead = reinterpret_cast<uintptr_t>(call.dst) + gain - 1, limit = source_bytes + gain - 1;
  return lead - reinterpret_cast<uintptr_t>(call.a) < limit || lead - reinterpret_cast<uintptr_t>(call.b) < limit;
}

// False if one call of a routine would not do.
[[gnu::always_inline]] inline bool run_at_once(const MapCall& call) {
  const numeric::MapRoutine routine = numeric::routine_for(call);
  if (ASCSIM_UNLIKELY(routine == nullptr || call.count == 0 || runs_into_source(call))) return false;
  Postponed& postponed = current_core().postponed;
  if (ASCSIM_UNLIKELY(postponed.any())) {
    postponed.map(call, routine);
  } else {
    routine(call);
  }
  return true;
}

[[gnu::noinline]] void execute_in_full(const Map& map, MapCall& call) {
  current_core().postponed.catch_up();
  uint8_t* const mask = map.op > MapOp::quantize || map.inputs[1] == Input::compare_mask
                            ? isa::registers<isa::CompareMask>().bytes
                            : nullptr;
  if (map.op == MapOp::quantize) return quantize(map);
  if (map.op == MapOp::load_compare_mask) return void(std::memcpy(mask, map.bits.ptr, isa::kCompareMaskBytes));
  if (map.op == MapOp::store_compare_mask) return void(std::memcpy(map.bits.ptr, mask, isa::kCompareMaskBytes));
  for (int source = 0; source < 2; ++source) {
    const VectorOperand& operand = map.source(source);
    if (map.inputs[source] == Input::element) std::memcpy(&call.scalar, operand.at.ptr, operand.bits / 8);
    if (map.inputs[source] == Input::compare_mask) std::memcpy(&call.scalar, mask, operand.bits / 8);
  }
  const numeric::MapRoutine routine = numeric::routine_for(call);
  if (routine == nullptr) {
    isa::trap(isa::Rule::unsupported_type, map.site, "%s does not take %s", map.api, isa::name_of(map.source_type));
  }
  isa::for_each_group(map.lanes, map.per_repeat, [&](uint64_t first, uint64_t repeats, const LaneSet& set) {
    Group(map, call, routine, set).run(first, repeats);
  });
}

// As a routine, which takes account of tiles that are postponed there.
[[gnu::noinline]] void spoil_scratch(const Map& map) {
  MapCall fill = {};
  fill.dst = map.scratch.ptr;
  fill.count = map.scratch_bytes;
  fill.scalar = kSpoiledByte;
  fill.op = MapOp::fill;
  fill.type = fill.source_type = isa::DType::u8;
  run_at_once(fill);
}

void execute(const Map& map) {
  MapCall call = {.dst = map.op == MapOp::compare ? map.bits.ptr : map.dst().at.ptr,
                  .a = map.inputs[0] == Input::tensor ? map.source(0).at.ptr : nullptr,
                  .b = map.inputs[1] == Input::tensor ? map.source(1).at.ptr : nullptr,
                  .bits = map.bits.ptr,
                  .count = map.dense,
                  .scalar = map.scalar,
                  .position = 0,
                  .parameter = map.parameter,
                  .op = map.op,
                  .type = map.type,
                  .source_type = map.source_type,
                  .rounding = map.rounding,
                  .variant = map.variant,
                  .overflow = map.overflow};
  const bool plain =
      map.inputs[0] < Input::element && map.inputs[1] < Input::element && map.bits_at <= isa::BitsAt::memory;
  if (ASCSIM_UNLIKELY(!plain || is_reference() || !run_at_once(call))) execute_in_full(map, call);
  if (ASCSIM_UNLIKELY(map.scratch_bytes != 0)) spoil_scratch(map);
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const Map& map) {
  machine::Core& core = machine::current_core();
  if (ASCSIM_UNLIKELY(core.postponed.any()) && (map.bits_at != BitsAt::nowhere || !map.has_destination())) {
    core.postponed.catch_up();
  }
  machine::issue_as_is<machine::execute>(core, map);
}

bool ascsim::isa::try_issue(const PlainMap& map) {
  machine::Core& core = machine::current_core();
  if (ASCSIM_UNLIKELY(!core.has(Unit::vector))) return true;
  if (!machine::is_unrecorded() && (running_path != Path::abridged || !core.shortcuts->admit(map))) return false;
  bool done = false;
  machine::executing(map, [&] { done = machine::run_at_once(map.run); });
  return done;
}
