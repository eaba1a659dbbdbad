// The instructions on registers that work lane by lane. Their arithmetic is that of the tiles' (sim/numeric/map.h).
#include "ascsim/isa/function.h"
#include "ascsim/isa/rules.h"
#include "sim/machine/registers/lanes.h"
#include "sim/numeric/map.h"

namespace ascsim::isa::reg {
namespace {

// 附录/Reg矢量计算接口理论性能汇总.md
uint32_t cycles_of(MapOp op, const Operand& of) {
  switch (op) {
    case MapOp::div:
    case MapOp::exp:
    case MapOp::exp_sub:
    case MapOp::ln:
    case MapOp::sqrt:
    case MapOp::function:
      return of.lanes() / 16;
    case MapOp::cast:
    case MapOp::index:
      return 2;
    default:
      return !is_float(of.type) && op >= MapOp::add && op != MapOp::max && op != MapOp::min && op < MapOp::bit_and ? 2
                                                                                                                   : 1;
  }
}

// Logic looks at no type, and integers have no rounding to fuse.
void settle(MapRun& run) {
  if (run.op >= MapOp::bit_and && run.op <= MapOp::bit_not) {
    constexpr DType kUnsigned[] = {DType::u8, DType::u16, DType::u32, DType::u64};
    run.type = run.source_type = kUnsigned[std::countr_zero(std::max(bits_of(run.type), 8U) / 8)];
  } else if (!is_float(run.type) && (run.op == MapOp::fused_add_dst || run.op == MapOp::fused_dst_add)) {
    run.op = run.op == MapOp::fused_add_dst ? MapOp::mul_add_dst : MapOp::dst_mul_add;
  }
}

void execute(MapRun& run, const Call& call) {
  settle(run);
  const numeric::MapRoutine routine = numeric::routine_for(run);
  if (ASCSIM_UNLIKELY(routine == nullptr))
    trap(Rule::unsupported_type, call.site, "%s does not take registers of %s", call.api, name_of(run.source_type));
  routine(run);
}

void fill(uint8_t* dst, uint32_t bytes, uint32_t element_bytes, uint64_t scalar) {
  const uint64_t word =
      element_bytes == 8 ? scalar : scalar % (uint64_t{1} << 8 * element_bytes) * lowest_bits(8 * element_bytes);
  for (uint32_t i = 0; i < bytes; i += 8) std::memcpy(dst + i, &word, 8);
}

MapRun run_of(Computation computation, const Operand& dst, const Operand& a, uint64_t scalar) {
  MapRun run;
  run.bits = nullptr;
  run.count = a.parts != nullptr ? a.lanes() : dst.lanes();
  run.scalar = scalar;
  run.position = 0;
  run.parameter = 0;
  run.op = computation.op;
  run.type = dst.type;
  run.source_type = a.parts != nullptr ? a.type : dst.type;
  run.rounding = computation.rounding;
  run.variant = computation.variant;
  run.overflow = core().overflow;
  run.overflow.algorithm = computation.keeps_subnormals ? Algorithm::precise : Algorithm::flushing;
  return run;
}

// The commonest case: one register of each, all of one type.
void compute_one(MapRun& run, bool merges, Vector& dst, const Vector* a, const Vector* b, uint32_t stride,
                 const Bits* mask, const Call& call) {
  Taint taint = a != nullptr ? a->taint : Taint{};
  if (b != nullptr) taint |= b->taint;
  if (reads_destination(run.op)) taint |= dst.taint;
  run.a = a != nullptr ? a->bytes : nullptr;
  run.b = b != nullptr ? b->bytes : nullptr;
  const auto write = [&](Vector& result) {
    run.dst = result.bytes;
    if (run.op == MapOp::fill) fill(result.bytes, kRepeatBytes, stride, run.scalar);
    if (run.op == MapOp::copy) std::memmove(result.bytes, run.a, kRepeatBytes);
    if (!is_move(run.op)) execute(run, call);
    result.taint = taint;
  };
  if (mask == nullptr || is_full(*mask, stride)) return write(dst);
  Vector whole = dst;
  write(whole);
  blend(dst, whole, widened(*mask, stride), merges);
}

// A narrow element of a conversion is one of `ratio` in its lane. Two 4-bit elements go together, with two wide ones.
template <typename Narrow>
Lanes at_position(const Lanes& from, bool spreads, uint32_t count, uint32_t ratio, uint32_t position) {
  return from.moved<Narrow>([&](Narrow* dst, const Narrow* src) {
    const auto move = [&]<uint32_t kRatio>() {
      for (uint32_t i = 0; i < count && spreads; ++i) dst[i * kRatio + position] = src[i];
      for (uint32_t i = 0; i < count && !spreads; ++i) dst[i] = src[i * kRatio + position];
    };
    ratio == 2 ? move.template operator()<2>() : move.template operator()<4>();
  });
}

}  // namespace

void compute(Computation computation, Operand dst, Operand a, Operand b, uint64_t scalar, const Bits* mask,
             const Call& call) {
  work().paired += cycles_of(computation.op, dst) * instructions_for(dst);
  MapRun run = run_of(computation, dst, a, scalar);
  run.overflow.floats_saturate &= run.op != MapOp::cast;  // Truncate (附录/Reg矢量计算接口边界值汇总.md).
  if (ASCSIM_LIKELY(dst.count == 1 && run.type == run.source_type))
    return compute_one(run, computation.merges, *dst.parts, a.parts, b.parts, dst.element_bytes(), mask, call);

  Lanes result = reads_destination(run.op) ? Lanes(dst) : Lanes();
  const Lanes first = a.parts != nullptr ? Lanes(a) : Lanes(), second = b.parts != nullptr ? Lanes(b) : Lanes();
  if (!reads_destination(run.op)) std::memset(result.planes[0], 0, kMostBytes);
  run.dst = result.as<uint8_t>();
  run.a = a.parts != nullptr ? first.as<uint8_t>() : nullptr;
  run.b = b.parts != nullptr ? second.as<uint8_t>() : nullptr;
  if (run.op == MapOp::fill) fill(run.dst, kMostBytes, dst.element_bytes(), scalar);
  if (run.op == MapOp::copy) std::memcpy(run.dst, run.a, kMostBytes);
  if (!is_move(run.op)) execute(run, call);
  for (const Lanes* source : {&first, &second}) {
    result.suspects |= source->suspects;
    result.loads |= source->loads;
    for (uint32_t lane = 0; lane < run.count && source->is_marked; ++lane)
      result.mark_from(lane * dst.element_bytes(), dst.element_bytes(), *source, lane * a.element_bytes(),
                       a.element_bytes());
  }
  // The modulus of a complex number is narrower than its source, whose lanes the mask follows.
  const bool is_packed = a.parts != nullptr && a.mask_stride() != dst.mask_stride();
  if (mask == nullptr) return result.store(dst);
  result.store(dst, is_packed ? pack_mask(false, *mask) : *mask, computation.merges);
}

void compare(uint8_t outcomes, Bits& dst, Operand a, Operand b, uint64_t scalar, const Bits& mask, const Call& call) {
  work().paired += instructions_for(a);
  const Lanes first(a), second = b.parts != nullptr ? Lanes(b) : Lanes();
  Bits dense = {};
  MapRun run = run_of({MapOp::compare, Rounding::none, outcomes}, a, a, scalar);
  run.dst = reinterpret_cast<uint8_t*>(&dense);
  run.a = first.as<uint8_t>();
  run.b = b.parts != nullptr ? second.as<uint8_t>() : nullptr;
  execute(run, call);
  for (uint32_t stride = 1; stride < a.mask_stride(); stride *= 2) dense = unpack_mask(false, dense);
  for (int i = 0; i < 4; ++i) dst.words[i] = dense.words[i] & mask.words[i];
}

void select(Operand dst, Operand a, Operand b, const Bits& mask) {
  work().paired += dst.count;
  for (uint32_t part = 0; part < dst.count; ++part) {
    Vector result = b.parts[part];
    blend(result, a.parts[part], widened(mask, dst.mask_stride()), true);
    dst.parts[part] = result;
  }
}

void add_with_carry(bool subtracts, Bits& carry, Operand dst, Operand a, Operand b, const Bits* carry_in,
                    const Bits& mask) {
  work().paired += 2;
  const Lanes first(a), second(b);
  Vector result;
  Bits carries = {};
  for (uint32_t lane = 0; lane < dst.lanes(); ++lane) {
    const uint32_t other = second.as<uint32_t>()[lane];
    const uint64_t sum = uint64_t{first.as<uint32_t>()[lane]} + (subtracts ? ~other : other) +
                         (carry_in != nullptr ? selects(*carry_in, dst, lane) : subtracts);
    std::memcpy(result.bytes + 4 * lane, &sum, 4);
    put_bit(carries, 4 * lane, sum >> 32 != 0 && selects(mask, dst, lane));
  }
  (result.taint = a.parts->taint) |= b.parts->taint;
  blend(*dst.parts, result, widened(mask, 4), false);
  carry = carries;
}

void cast(Conversion conversion, Operand dst, Operand src, const Bits& mask, const Call& call) {
  // A pair of registers has as many lanes as one of the narrower type, so nothing then needs a position.
  const uint32_t count =
      std::min(dst.lanes() * (bits_of(dst.type) == 4 ? 2 : 1), src.lanes() * (bits_of(src.type) == 4 ? 2 : 1));
  const bool narrows = bits_of(dst.type) < bits_of(src.type);
  const Operand& narrow = narrows ? dst : src;
  const uint32_t groups = bits_of(narrow.type) == 4 ? count / 2 : count, ratio = narrow.lanes() / groups;
  const uint32_t position = conversion.position % ratio;
  work().paired += ratio == 1 && is_float(dst.type) != is_float(src.type) ? 2 : 1;

  Lanes source(src);
  if (!narrows && ratio > 1)
    with_size(src.element_bytes(),
              [&]<typename T>(T) { source = at_position<T>(source, false, groups, ratio, position); });
  Lanes result;
  MapRun run = run_of({MapOp::cast, conversion.rounding}, dst, src, 0);
  if (run.overflow.casts_choose && conversion.saturation != Saturation::unstated) {
    run.overflow.floats_saturate = conversion.saturation == Saturation::on;
    run.overflow.casts_wrap = !run.overflow.floats_saturate;
  }
  // A wider integer only saturates, and so does a float that comes of an integer.
  if (!is_float(src.type)) run.overflow.casts_wrap &= narrows;
  if (!is_float(src.type)) run.overflow.floats_saturate = true;
  // bfloat16_t holds the whole range of these (附录/Reg矢量计算接口边界值汇总.md).
  if (dst.type == DType::bf16 && (src.type == DType::f16 || src.type == DType::e8m0))
    run.overflow.floats_saturate = false;
  run.count = count;
  run.dst = result.as<uint8_t>();
  run.a = source.as<uint8_t>();
  run.b = nullptr;
  execute(run, call);
  result.suspects = source.suspects;
  result.loads = source.loads;
  const uint32_t to_bytes = count * bits_of(dst.type) / 8 / groups, from_bytes = count * bits_of(src.type) / 8 / groups;
  for (uint32_t i = 0; i < groups && source.is_marked; ++i)
    result.mark_from(i * to_bytes, to_bytes, source, i * from_bytes, from_bytes);
  if (narrows && ratio > 1)
    with_size(dst.element_bytes(),
              [&]<typename T>(T) { result = at_position<T>(result, true, groups, ratio, position); });

  // The mask follows the source's lanes. Here each group's bit goes to the elements that it writes.
  const uint32_t group_bits = kRepeatBytes / groups;
  const uint32_t read_at = narrows ? 0 : position * src.mask_stride(),
                 written_at = narrows ? position * dst.mask_stride() : 0;
  Bits written;
  for (int i = 0; i < 4; ++i) {
    const uint64_t chosen = mask.words[i] >> read_at & lowest_bits(group_bits);
    written.words[i] = conversion.merges && narrows ? chosen << written_at : chosen * ((uint64_t{1} << group_bits) - 1);
  }
  result.store(dst, written, conversion.merges);
}

void fill_sequence(bool descends, Operand dst, uint64_t least, const Call& call) {
  compute({MapOp::index}, dst, kNoOperand, kNoOperand, least, nullptr, call);
  if (!descends) return;
  Lanes sequence(dst);
  with_size(dst.element_bytes(),
            [&]<typename T>(T) { std::reverse(sequence.as<T>(), sequence.as<T>() + dst.lanes()); });
  sequence.store(dst);
}

}  // namespace ascsim::isa::reg
