// The constraints of element-wise instructions (api/SIMD-API/通用说明和约束.md, and each API's page).
#include "ascsim/isa/map.h"

#include <cstdlib>
#include <vector>

#include "base/per_thread.h"
#include "sim/check/constraints.h"
#include "sim/check/constraints/cast.h"
#include "sim/isa/map_layout.h"

namespace ascsim::check {
namespace {

using isa::DType;
using isa::Input;
using isa::kBlockBytes;
using isa::Map;
using isa::MapOp;
using isa::Rule;
using isa::VectorOperand;

struct Overlap {
  bool within_repeat = false;  // A repeat writes a byte that it reads for another lane.
  bool carried = false;        // A repeat reads a byte that an earlier one wrote.
  uint64_t reader = 0;         // The first such repeat.
};

Overlap find_overlap(const Map& map, const VectorOperand& source) {
  const VectorOperand& dst = map.dst();
  static const PerThread<std::vector<uint32_t>> scratch;
  std::vector<uint32_t>& written = scratch.get();  // For each block of the destination, the bytes written so far.
  written.assign(isa::divide_up(isa::reach(map, dst), kBlockBytes), 0);
  const int64_t apart = (source.at.ptr - dst.at.ptr) / int64_t{kBlockBytes};
  Overlap found;
  isa::for_each_group(map.lanes, map.per_repeat, [&](uint64_t first, uint64_t repeats, const isa::LaneSet& set) {
    const isa::BlockMasks reads(set, source.bits), writes(set, dst.bits);
    for (uint64_t repeat = first; repeat < first + repeats && !found.carried; ++repeat) {
      const uint64_t dst_block = repeat * dst.repeat_stride;
      for (uint32_t i = 0; i < reads.blocks; ++i) {
        const uint64_t block = apart + repeat * source.repeat_stride + uint64_t{i} * source.block_stride;
        if (block >= written.size()) continue;
        if ((written[block] & reads.bytes[i]) != 0) found = {found.within_repeat, true, repeat};
        for (uint32_t j = 0; j < writes.blocks && dst.bits == source.bits; ++j) {
          found.within_repeat |=
              j != i && block == dst_block + uint64_t{j} * dst.block_stride && (writes.bytes[j] & reads.bytes[i]) != 0;
        }
      }
      for (uint32_t j = 0; j < writes.blocks; ++j)
        written[dst_block + uint64_t{j} * dst.block_stride] |= writes.bytes[j];
    }
  });
  return found;
}

// The documented way to accumulate over repeats.
bool may_accumulate(const Map& map, int index) {
  const bool operation = (map.op >= MapOp::add && map.op <= MapOp::mul) || map.op == MapOp::max ||
                         map.op == MapOp::min || map.op == MapOp::add_relu || map.op == MapOp::sub_relu;
  return index == 1 && operation && (map.type == DType::f16 || map.type == DType::f32 || map.type == DType::s32);
}

// What is documented as unsupported, but reads every byte before it is overwritten, is only a warning.
[[gnu::noinline]] void check_overlap(const Map& map, int index, const soc::Soc& soc) {
  const VectorOperand &dst = map.dst(), &source = map.source(index);
  const int64_t distance = dst.at.ptr - source.at.ptr;
  // Operands that are misaligned or out of bounds have their own findings.
  if (distance % kBlockBytes != 0 || isa::reach(map, dst) > 2 * soc.capacity[static_cast<int>(isa::Space::ub)]) return;
  const Overlap overlap = find_overlap(map, source);
  const char* const name = index == 1 ? "src1" : map.inputs[1] == Input::tensor ? "src0" : "src";
  const auto bytes = static_cast<long long>(std::abs(distance));
  const char* const side = distance < 0 ? "below" : "above";
  if (overlap.carried && distance == 0 && dst.bits == source.bits &&
      (dst.repeat_stride == 0 || source.repeat_stride == 0)) {
    if (may_accumulate(map, index) || (map.op == MapOp::copy && source.repeat_stride == 0)) return;
    isa::warning(Rule::overlap, map.site,
                 "later repeats of %s read %s where the first one wrote dst\n"
                 "the chip documents that only for src1 of Add, Sub, Mul, Max, Min, AddRelu and SubRelu, in half, "
                 "float and int32_t",
                 map.api, name);
  } else if (overlap.carried) {
    isa::error(Rule::overlap, map.site,
               "dst of %s starts %lld bytes %s %s, and repeat %llu reads what an earlier repeat has overwritten\n"
               "give dst memory of its own%s",
               map.api, bytes, side, name, static_cast<unsigned long long>(overlap.reader),
               dst.bits == source.bits ? ", or exactly the start and strides of the source"
                                       : ": its elements differ in width from the source's");
  } else if (overlap.within_repeat) {
    (distance > 0 && !map.lanes.counted ? isa::error : isa::warning)(
        Rule::overlap, map.site,
        "dst of %s starts %lld bytes %s %s, and the two partly overlap within one repeat\n"
        "the chip supports only operands that are apart or coincide exactly",
        map.api, bytes, side, name);
  }
}

void check_element(const Map& map, int index) {
  const uint8_t *const element = map.source(index).at.ptr, *const dst = map.dst().at.ptr;
  // 基础算术/Adds（灵活标量位置）.md
  if (map.op == MapOp::fill || map.dense == 0 || element < dst || element >= dst + isa::reach(map, map.dst())) return;
  isa::error(Rule::overlap, map.site,
             "the element that %s takes as its scalar lies in dst\nread it with GetValue first, and pass the value",
             map.api);
}

void check_source(const Map& map, int index, const soc::Soc& soc) {
  const VectorOperand &dst = map.dst(), &source = map.source(index);
  if (map.inputs[index] == Input::element) return check_element(map, index);
  if (map.inputs[index] != Input::tensor || !isa::may_overlap(map, dst, source)) return;
  // 复合计算/Axpy.md and MulAddDst.md
  if (map.op == MapOp::mul_add_dst && dst.bits != source.bits && map.dense != 0) {
    return isa::error(Rule::overlap, map.site,
                      "dst of %s overlaps a source of narrower elements\ngive dst memory of its own", map.api);
  }
  if (dst.at.ptr == source.at.ptr) {
    if (map.dense != 0 && dst.bits <= source.bits) return;
    const uint64_t repeats = map.lanes.repeat_count(map.per_repeat);
    if (isa::same_layout(dst, source) && isa::repeats_are_apart(dst, isa::lanes_in_use(map), repeats)) return;
  }
  check_overlap(map, index, soc);
}

// SIMD计算说明/高维切分.md
void check_block_stride(const Map& map) {
  if (isa::lanes_in_use(map) * map.dst().bits <= 8 * kBlockBytes || map.lanes.repeat_count(map.per_repeat) == 0) return;
  isa::error(Rule::parameter_range, map.site,
             "the block stride of dst in %s is 0, for which the chip's behaviour is undefined\n"
             "blocks that follow each other have a stride of 1",
             map.api);
}

// 逻辑计算/ShiftRight.md
void check_shift(const Map& map, const soc::Soc& soc) {
  if (map.op == MapOp::shift_right_round && !soc.features.shifts_round)
    isa::error(Rule::parameter_range, map.site, "%s takes only roundEn = false on %s", map.api, soc.name.c_str());
  if (map.inputs[1] != Input::scalar) return;
  const uint32_t bits = isa::bits_of(map.type);
  const bool is_signed =
      map.type == DType::s8 || map.type == DType::s16 || map.type == DType::s32 || map.type == DType::s64;
  const int64_t shift = is_signed ? static_cast<int64_t>(map.scalar << (64 - bits)) >> (64 - bits)
                                  : static_cast<int64_t>(std::min<uint64_t>(map.scalar, INT64_MAX));
  isa::expect_range(map.site, map.api, "the shift", shift, 0, soc.features.shifts_any_distance ? INT64_MAX : bits);
}

void check_operation(const Map& map, const soc::Soc& soc) {
  switch (map.op) {
    case MapOp::cast:
      return check_cast(map, soc);
    case MapOp::compare:
      if (!soc.features.orders_int32 && map.type == DType::s32 && map.variant != isa::kEqual) {
        isa::error(
            Rule::unsupported_type, map.site,
            "%s of int32_t offers only CMPMODE::EQ on %s\n"
            "a <= b where Min(a, b) equals a, and Not inverts the bits; a cast to float is exact only up to 2^24",
            map.api, soc.name.c_str());
      }
      // 比较与选择/Compares.md
      if (map.type == DType::f64 && map.variant != isa::kEqual &&
          (map.inputs[0] != Input::tensor || map.inputs[1] != Input::tensor)) {
        isa::error(Rule::unsupported_type, map.site,
                   "%s of double offers only CMPMODE::EQ\nCompare, with two tensors, has every mode", map.api);
      }
      return;
    case MapOp::select:
      if (!soc.features.selects_by_tensor && map.bits_stride != 0) {
        isa::error(Rule::parameter_range, map.site, "Select offers only SELMODE::VSEL_CMPMASK_SPR on %s",
                   soc.name.c_str());
      }
      return;
    case MapOp::shift_left:
    case MapOp::shift_right:
    case MapOp::shift_right_round:
      return check_shift(map, soc);
    default:
      return;
  }
}

}  // namespace

void check_constraints(const Map& map, const isa::Footprint& /*footprint*/, const soc::Soc& soc) {
  if (!map.internal) check_operation(map, soc);
  if (!map.has_destination()) return;
  if (ASCSIM_UNLIKELY(map.dst().block_stride == 0)) check_block_stride(map);
  check_source(map, 0, soc);
  check_source(map, 1, soc);
}

}  // namespace ascsim::check
