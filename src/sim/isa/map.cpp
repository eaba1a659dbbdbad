#include "ascsim/isa/map.h"

#include "sim/isa/map_layout.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

const char* source_name(const Map& map, int index) {
  if (index == 1) return "src1";
  return map.inputs[1] == Input::tensor || map.op == MapOp::select || map.op == MapOp::compare ? "src0" : "src";
}

void add_operand(Footprint& out, const char* name, const Map& map, const VectorOperand& operand, Use use) {
  if (map.dense != 0) {
    out.add(name, operand.at, use, kBlockBytes, Pattern(divide_up(map.dense * operand.bits, 8)));
  } else {
    add_lanes(out, name, operand, use, map.lanes, map.per_repeat);
  }
}

// Each repeat's bits, up to the byte of its last active lane.
void add_bits(Footprint& out, const char* name, const Map& map, Use use) {
  if (map.bits_at == BitsAt::compare_mask) return;
  const Address bits = bits_address(map);
  for_each_group(map.lanes, map.per_repeat, [&](uint64_t first, uint64_t repeats, const LaneSet& set) {
    out.add(name, bits, use, kBlockBytes, Pattern(divide_up(set.end(), 8)).repeat(repeats, map.bits_stride),
            first * map.bits_stride);
  });
}

void add_quantized(Footprint& out, const Map& map) {
  if (map.bits_at == BitsAt::memory) {
    out.add("vdeq", map.bits, Use::read, kBlockBytes, Pattern(kQuantizeLanes * sizeof(uint64_t)));
  }
  for_each_rectangle(map.lanes, map.per_repeat, kQuantizeLanes,
                     [&](uint64_t repeat, uint64_t repeats, uint32_t lane, uint32_t count) {
                       out.add("dst", map.dst().at, Use::write, kBlockBytes,
                               Pattern(count).repeat(repeats, uint64_t{map.dst().repeat_stride} * kBlockBytes),
                               quantized_offset(map, repeat, lane));
                     });
}

// Whether the result is the same whatever the tensors hold.
bool is_constant(const Map& map) {
  if (is_float(map.source_type)) return false;
  if (map.inputs[1] == Input::scalar) return map.scalar == 0 && (map.op == MapOp::mul || map.op == MapOp::bit_and);
  return (map.op == MapOp::sub || map.op == MapOp::bit_xor) && map.inputs[0] == Input::tensor &&
         map.inputs[1] == Input::tensor && same_layout(map.source(0), map.source(1));
}

// The flows of one run of lanes that is contiguous in every operand.
class RunFlows {
 public:
  RunFlows(const Map& map, FlowSink& out, uint64_t repeat, uint32_t lane)
      : map_(map), out_(out), repeat_(repeat), lane_(lane) {}

  void add(uint64_t count) const {
    if (map_.op == MapOp::compare) return add_comparison(count);
    if (map_.op == MapOp::select) return add_selection(count);
    if (map_.op == MapOp::bit_and && map_.inputs[0] == Input::tensor && map_.inputs[1] == Input::tensor) {
      return add_masking(count);
    }
    if (reads_destination(map_.op)) add_from(map_.dst(), 0, count);
    for (int source = 0; source < 2; ++source) add_from(source, 0, count);
  }

 private:
  const uint8_t* at(const VectorOperand& operand, uint64_t index) const {
    return operand.lane(repeat_, lane_) + index * operand.bits / 8;
  }

  // Counted from the first bit of the first repeat.
  uint64_t bit_index(uint64_t index) const {
    const uint64_t lane = lane_ + index;
    return (repeat_ + lane / map_.per_repeat) * map_.bits_stride * 8 + lane % map_.per_repeat;
  }

  void add_from(const VectorOperand& operand, uint64_t first, uint64_t count) const {
    out_.add({at(map_.dst(), first), at(operand, first), count, map_.dst().bits, operand.bits, !is_move(map_.op)});
  }

  void add_from(int source, uint64_t first, uint64_t count) const {
    const VectorOperand& operand = map_.source(source);
    if (map_.inputs[source] == Input::tensor) add_from(operand, first, count);
    if (map_.inputs[source] != Input::element) return;
    out_.add({at(map_.dst(), first), operand.at.ptr, 1, static_cast<uint32_t>(count * map_.dst().bits), operand.bits,
              !is_move(map_.op)});
  }

  // Calls add(key, first, count) for every stretch of lanes with the same key_of(index).
  template <typename KeyOf, typename Add>
  static void for_each_equal(uint64_t count, KeyOf&& key_of, Add&& add) {
    for (uint64_t first = 0, end = 0; first < count; first = end) {
      const int key = key_of(first);
      while (++end < count && key_of(end) == key) {
      }
      add(key, first, end - first);
    }
  }

  void add_selection(uint64_t count) const {
    const uint8_t* const bits = bits_address(map_).ptr;
    for_each_equal(
        count, [&](uint64_t index) { return bits[bit_index(index) / 8] >> (bit_index(index) % 8) & 1; },
        [&](int bit, uint64_t first, uint64_t lanes) { add_from(1 - bit, first, lanes); });
  }

  // Where one source is zero, the other does not matter.
  void add_masking(uint64_t count) const {
    constexpr uint64_t kZero = 0;
    const auto is_zero = [&](int source, uint64_t index) {
      return std::memcmp(at(map_.source(source), index), &kZero, map_.dst().bits / 8) == 0;
    };
    for_each_equal(
        count, [&](uint64_t index) { return is_zero(1, index)   ? 1
                                            : is_zero(0, index) ? 0
                                                                : -1; },
        [&](int zero, uint64_t first, uint64_t lanes) {
          if (zero != 1) add_from(0, first, lanes);
          if (zero != 0) add_from(1, first, lanes);
        });
  }

  // A byte of results follows its first lane alone, since padding often shares the last byte with data.
  void add_comparison(uint64_t count) const {
    if (map_.bits_at != BitsAt::memory) return;
    for (uint64_t index = (8 - lane_ % 8) % 8; index < count; index += 8) {
      for (int source = 0; source < 2; ++source) {
        if (map_.inputs[source] != Input::tensor) continue;
        const VectorOperand& operand = map_.source(source);
        out_.add({map_.bits.ptr + bit_index(index) / 8, at(operand, index), 1, 8, operand.bits, true});
      }
    }
  }

  const Map& map_;
  FlowSink& out_;
  uint64_t repeat_;
  uint32_t lane_;
};

}  // namespace

void footprint_of(const Map& map, const CoreState& /*core*/, Footprint& out) {
  for (int index = 0; index < 2; ++index) {
    const VectorOperand& source = map.source(index);
    if (map.inputs[index] == Input::tensor) {
      add_operand(out, source_name(map, index), map, source, Use::read);
    } else if (map.inputs[index] == Input::element) {
      out.add(source_name(map, index), source.at, Use::read, source.bits / 8, Pattern(source.bits / 8));
    }
  }
  if (map.scratch_bytes != 0) {
    out.add("sharedTmpBuffer", map.scratch, Use::scratch, kBlockBytes, Pattern(map.scratch_bytes));
  }
  switch (map.op) {
    case MapOp::compare:
      return add_bits(out, "dst", map, Use::write);
    case MapOp::quantize:
      return add_quantized(out, map);
    case MapOp::load_compare_mask:
      out.add("src", map.bits, Use::read, kCompareMaskBytes, Pattern(kCompareMaskBytes));
      return;
    case MapOp::store_compare_mask:
      out.add("dst", map.bits, Use::write, kCompareMaskBytes, Pattern(kCompareMaskBytes));
      return;
    case MapOp::select:
      add_bits(out, "selMask", map, Use::read);
      break;
    default:
      if (reads_destination(map.op)) add_operand(out, "dst", map, map.dst(), Use::read);
  }
  add_operand(out, "dst", map, map.dst(), Use::write);
}

void flows_of(const Map& map, const CoreState& /*core*/, FlowSink& out) {
  if (is_constant(map)) return;
  if (map.op == MapOp::quantize) {
    for (uint64_t repeat = 0; repeat < map.lanes.repeat_count(map.per_repeat); ++repeat) {
      for_each_rectangle(map.lanes, map.per_repeat, kQuantizeLanes,
                         [&](uint64_t first, uint64_t repeats, uint32_t lane, uint32_t count) {
                           if (repeat - first >= repeats) return;
                           out.add({map.dst().at.ptr + quantized_offset(map, repeat, lane),
                                    map.source(0).lane(repeat, lane), count, 8, 16, true});
                         });
    }
    return;
  }
  if (map.dense != 0) return RunFlows(map, out, 0, 0).add(map.dense);
  for_each_run(map.lanes, map.operands, map.per_repeat,
               [&](uint64_t repeat, uint32_t lane, uint64_t count) { RunFlows(map, out, repeat, lane).add(count); });
}

}  // namespace ascsim::isa
