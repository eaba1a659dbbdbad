#include "sim/timing/describe.h"

#include <algorithm>
#include <bit>

#include "sim/isa/visit.h"

namespace ascsim::timing {
namespace {

using isa::divide_up;
using isa::Kind;
using isa::Space;

// Offsets that differ only in other bits fall into the same bank, on every chip.
constexpr uint32_t kBankBlockBits = 0xf80f;

uint64_t bytes_of(const isa::Pattern& pattern) {
  uint64_t bytes = pattern.bytes;
  for (uint32_t i = 0; i < pattern.depth; ++i) bytes *= pattern.loops[i].count;
  return bytes;
}

uint32_t narrow(uint64_t value) { return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX)); }

void set_vector(Step& step, VectorClass type, uint64_t repeats, uint64_t lanes, uint32_t bits) {
  step.action = Action::vector;
  step.variety = static_cast<uint8_t>(type);
  step.count = narrow(repeats);
  step.amount = lanes;
  step.outer = 1;
  if (bits >= 32) step.traits |= Step::kWide;
}

// Returns the lanes that are active in the first repeat.
uint32_t set_lanes(Step& step, VectorClass type, const isa::Lanes& lanes, uint32_t per_repeat) {
  const uint64_t masked = std::popcount(lanes.mask[0]) + (per_repeat > 64 ? std::popcount(lanes.mask[1]) : 0);
  const uint64_t first = std::min<uint64_t>(lanes.counted ? lanes.mask[0] : masked, per_repeat);
  const uint64_t repeats = lanes.repeat_count(per_repeat);
  set_vector(step, type, repeats, lanes.counted ? lanes.mask[0] : first * repeats, 8 * isa::kRepeatBytes / per_repeat);
  if (lanes.counted && lanes.mask[0] % per_repeat != 0) step.traits |= Step::kRagged;
  return narrow(first);
}

Step::Operand operand_of(const isa::VectorOperand& operand, uint32_t lanes) {
  const uint64_t blocks = divide_up(uint64_t{lanes} * operand.bits, 8 * isa::kBlockBytes);
  return {static_cast<uint16_t>(operand.at.offset() / isa::kBlockBytes & kBankBlockBits),
          static_cast<uint16_t>(operand.block_stride), static_cast<uint16_t>(operand.repeat_stride),
          static_cast<uint8_t>(std::min<uint64_t>(blocks, isa::kBlocksPerRepeat)), false};
}

// It has no default, so that a new operation does not compile without a cost.
VectorClass class_of(isa::MapOp op) {
  using enum isa::MapOp;
  switch (op) {
    // clang-format off
    case copy: case fill: case select: case add: case sub: case mul: case mul_high: case max: case min:
    case abs: case neg: case relu: case leaky_relu: case add_relu: case sub_relu: case abs_sub: case reciprocal:
    case rsqrt: case index: case bit_and: case bit_or: case bit_xor: case bit_not: case shift_left:
    case shift_right: case shift_right_round: case compare: case load_compare_mask: case store_compare_mask:
      return VectorClass::simple;
    case mul_add_dst: case dst_mul_add: case dst_mul_add_relu: case fused_add_dst: case fused_dst_add:
      return VectorClass::multiply_add;
    case div:
      return VectorClass::divide;
    case exp: case exp_sub: case ln: case sqrt:
      return VectorClass::transcendental;
    case cast: case dequantize: case add_dequantize_relu: case quantize:
      return VectorClass::cast;
    case function:
      return VectorClass::function;
      // clang-format on
  }
  __builtin_unreachable();
}

void describe(const isa::Map& map, Step& step) {
  const uint32_t lanes = set_lanes(step, class_of(map.op), map.lanes, map.per_repeat);
  step.outer = map.instructions;
  if (map.has_destination()) step.operands[0] = operand_of(map.dst(), lanes);
  const bool first = map.inputs[0] == isa::Input::tensor, second = map.inputs[1] == isa::Input::tensor;
  if (first) step.operands[1] = operand_of(map.source(0), lanes);
  // The same tensor twice is read once.
  if (second && !(first && map.source(0).at.ptr == map.source(1).at.ptr)) {
    step.operands[2] = operand_of(map.source(1), lanes);
  }
  for (int source = 0; source < 2; ++source) {
    Step::Operand& operand = step.operands[1 + source];
    operand.is_destination = operand.blocks != 0 && map.source(source).at.ptr == map.dst().at.ptr;
  }
  if (map.op == isa::MapOp::add && first && second) step.traits |= Step::kAdds;
  if (map.op == isa::MapOp::copy) step.traits |= Step::kCopies;
}

void describe(const isa::Reduce& reduce, Step& step) {
  using Span = isa::Reduce::Span;
  const VectorClass type = reduce.span == Span::pair    ? VectorClass::reduce_pair
                           : reduce.span == Span::block ? VectorClass::reduce_block
                                                        : VectorClass::reduce_repeat;
  step.operands[1] = operand_of(reduce.src, set_lanes(step, type, reduce.lanes, reduce.per_repeat()));
  step.count = step.outer = 0;
  reduce.for_each_round([&](uint64_t repeats) {
    step.count += narrow(repeats);
    ++step.outer;
  });
}

void describe(const isa::Permute& permute, Step& step) {
  using Op = isa::Permute::Op;
  const Op op = permute.op;
  const VectorClass type = op == Op::gather || op == Op::scatter              ? VectorClass::gather
                           : op == Op::gather_blocks || op == Op::interpolate ? VectorClass::gather_blocks
                           : op == Op::compress                               ? VectorClass::compress
                           : op == Op::spread                                 ? VectorClass::simple
                                                                              : VectorClass::transpose;
  uint64_t repeats =
      op == Op::compress ? divide_up(permute.compression.total, permute.per_repeat()) : permute.repeats();
  if (op == Op::interpolate) repeats *= permute.interpolation.terms;
  set_vector(step, type, repeats, repeats * permute.per_repeat(), permute.dst.bits);
}

void describe(const isa::Sort& sort, Step& step) {
  const uint64_t items = sort.items_per_repeat() * sort.repeats;
  set_vector(step, VectorClass::sort, divide_up(items, isa::Sort::kPairsPerRepeat), items, isa::bits_of(sort.type));
}

void describe(const isa::Mmad& mmad, Step& step) {
  const uint32_t bits = isa::bits_of(mmad.source_type);
  const CubeClass wide = mmad.hf32 == isa::Mmad::Hf32::off ? CubeClass::b32 : CubeClass::hf32;
  step.action = Action::mmad;
  step.variety = static_cast<uint8_t>(bits == 4    ? CubeClass::b4
                                      : bits == 8  ? CubeClass::b8
                                      : bits == 16 ? CubeClass::b16
                                                   : wide);
  step.amount = uint64_t{mmad.m_fractals()} * isa::kFractalRows * mmad.n_fractals() * isa::kStripColumns *
                isa::round_up(mmad.b_rows(), isa::row_elements(mmad.source_type));
}

DataPath path_of(Space from, Space to) {
  if (from == Space::gm) return to == Space::ub ? DataPath::gm_to_ub : DataPath::gm_to_l1;
  if (to == Space::gm) return from == Space::ub ? DataPath::ub_to_gm : DataPath::l0c_to_gm;
  if (from == Space::l0c) return DataPath::from_l0c;
  if (to == Space::l0a) return DataPath::to_l0a;
  if (to == Space::l0b) return DataPath::to_l0b;
  return to == Space::bias || to == Space::fixbuf ? DataPath::to_table : DataPath::between_cores;
}

void set_rows(const isa::Record& record, const isa::Access& access, Step& step) {
  const isa::Pattern& pattern = access.pattern;
  const auto loop = [&](uint32_t i) { return i < pattern.depth ? pattern.loops[i] : isa::Pattern::Loop{1, 0}; };
  step.action = isa::writes(access.use) ? Action::global_write : Action::global_read;
  step.amount = bytes_of(pattern);
  step.rows = {loop(0).stride, loop(1).stride, narrow(pattern.bytes), narrow(loop(0).count)};
  step.outer = narrow(loop(1).count * loop(2).count);
  step.count = narrow(uint64_t{step.rows.count} * step.outer);
  if (access.base.position == 1) step.traits |= Step::kUncached;
  if (access.use == isa::Use::atomic) step.traits |= Step::kAtomic;
  if (record.kind == Kind::fixpipe && isa::bits_of(record.type) >= 32) step.traits |= Step::kWide;
  if (record.kind == Kind::nd_to_nz) step.traits |= Step::kReshapes;
}

// These only move bytes, so their footprints tell all.
template <typename Instruction, typename... Moves>
constexpr bool kIsOneOf = (std::is_same_v<Instruction, Moves> || ...);
template <typename Instruction>
constexpr bool kIsMove = kIsOneOf<Instruction, isa::Copy, isa::Fill, isa::NdToNz, isa::NzToNd, isa::Load2D, isa::Load3D,
                                  isa::LoadBias, isa::Fixpipe>;

const isa::Access* describe_move(const isa::Record& record, const isa::Footprint& footprint, Step& step) {
  const isa::Access *source = nullptr, *target = nullptr;
  for (const isa::Access& access : footprint) {
    const isa::Access*& first = isa::writes(access.use) ? target : source;
    if (first == nullptr) first = &access;
  }
  if (target == nullptr) return nullptr;
  const Space to = target->base.space, from = source != nullptr ? source->base.space : to;
  if (record.pipe == isa::Pipe::vector) {
    const uint64_t bytes = bytes_of(target->pattern);
    const uint64_t repeats = bytes / target->pattern.bytes * divide_up(target->pattern.bytes, isa::kRepeatBytes);
    set_vector(step, VectorClass::simple, repeats, 0, 0);
    if (from == to) step.traits |= Step::kCopies;
    return nullptr;
  }
  step.variety = static_cast<uint8_t>(path_of(from, to));
  const isa::Access* const global = from == Space::gm ? source : to == Space::gm ? target : nullptr;
  if (global != nullptr) {
    set_rows(record, *global, step);
  } else {
    step.action = Action::local_move;
    step.amount = bytes_of(target->pattern);
    if (record.kind == Kind::load_3d) step.traits |= Step::kReshapes;
  }
  return global;
}

}  // namespace

void describe_function(const isa::VectorFunction& function, Step& step) {
  if (function.begins) return;
  const isa::RegisterWork& work = function.registers;
  const isa::ThreadWork& threads = function.threads;
  const uint64_t operations = threads.threads != 0 ? threads.instructions : (work.paired + work.single) * 64;
  set_vector(step, threads.threads != 0 ? VectorClass::threads : VectorClass::registers, 1, operations, 0);
  step.function = {
      {narrow(work.loads), narrow(work.stores), narrow(work.paired), narrow(work.single), narrow(work.barriers)}};
  if (threads.threads == 0) return;
  const uint64_t lanes = std::min<uint64_t>(threads.threads, isa::kWarpLanes);
  step.function = {{narrow(divide_up(threads.threads, isa::kWarpLanes)), narrow(threads.instructions / lanes),
                    narrow(threads.barriers), narrow(threads.atomics), narrow(threads.lines),
                    narrow(threads.reductions)}};
}

const isa::Access* describe_work(const isa::Record& record, const isa::Footprint& footprint, Step& step) {
  const isa::Access* global = nullptr;
  isa::visit(record, [&]<typename Instruction>(const Instruction& instruction) {
    if constexpr (kIsMove<Instruction>) {
      global = describe_move(record, footprint, step);
    } else if constexpr (std::is_same_v<Instruction, isa::FunctionAccess>) {
      // The function's own time covers the Unified Buffer.
      if (instruction.at.space != Space::gm) return;
      global = footprint.begin();
      step.variety = static_cast<uint8_t>(isa::writes(global->use) ? DataPath::ub_to_gm : DataPath::gm_to_ub);
      set_rows(record, *global, step);
    } else if constexpr (!std::is_same_v<Instruction, isa::ScalarAccess>) {
      describe(instruction, step);
    }
  });
  return global;
}

}  // namespace ascsim::timing
