// The table of map routines, and chains of them for the combinations that have none.
#include "sim/numeric/map.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace ascsim::numeric {

MapRoutines map_routines;

namespace {

using isa::DType;
using isa::MapOp;

constexpr uint64_t kChunk = 512;
struct alignas(64) Chunk {
  uint8_t bytes[kChunk * sizeof(uint64_t)];
};

uint64_t bytes_of(uint64_t count, DType type) { return count * isa::bits_of(type) / 8; }

// Converts with the call's rounding and overflow modes.
void convert(MapCall call, uint8_t* dst, DType to, const uint8_t* src, DType from) {
  call.op = MapOp::cast;
  call.dst = dst;
  call.type = to;
  call.a = src;
  call.source_type = from;
  const MapRoutine direct = map_routines.cast(to, from);
  const bool wraps = call.overflow.casts_wrap && !isa::is_float(to);
  (direct != nullptr && !wraps ? direct : cast_exactly)(call);
}

// Calls visit(part) for pieces of the call that fit a Chunk.
template <typename Visit>
void for_each_chunk(const MapCall& call, Visit&& visit) {
  for (uint64_t done = 0; done < call.count; done += kChunk) {
    MapCall part = call;
    part.count = std::min(kChunk, call.count - done);
    part.position += done;
    part.dst += bytes_of(done, call.type);
    if (part.a != nullptr) part.a += bytes_of(done, call.source_type);
    if (part.b != nullptr) part.b += bytes_of(done, call.source_type);
    visit(part);
  }
}

MapRoutine routine_in(const MapCall& call, DType type) {
  if (call.op != MapOp::function) return map_routines.at(call.op, type);
  const bool integers = call.variant == static_cast<int>(isa::Function::integer_power);
  return (integers ? type >= DType::s8 && type <= DType::u32 : type == DType::f32)
             ? map_routines.functions[call.variant]
             : nullptr;
}

// The type that an operation is carried out in.
DType working_type(const MapCall& call) {
  const bool narrows = isa::bits_of(call.type) < isa::bits_of(call.source_type);
  // Such a sum saturates in the end, so it must not wrap on the way.
  if (narrows && call.source_type == DType::s16) return DType::s32;
  const DType wider = narrows ? call.source_type : call.type;
  return isa::is_float(wider) && isa::bits_of(wider) == 16 && routine_in(call, wider) == nullptr ? DType::f32 : wider;
}

void in_working_type(const MapCall& call) {
  const DType work = working_type(call);
  const MapRoutine routine = routine_in(call, work);
  for_each_chunk(call, [&](const MapCall& part) {
    Chunk a, b, d;
    MapCall inner = part;
    inner.type = inner.source_type = work;
    if (work != call.source_type) {
      if (part.a != nullptr) convert(part, a.bytes, work, std::exchange(inner.a, a.bytes), call.source_type);
      if (part.b != nullptr) convert(part, b.bytes, work, std::exchange(inner.b, b.bytes), call.source_type);
      if (part.scalar != 0) {
        MapCall one = part;
        one.count = 1;
        convert(one, reinterpret_cast<uint8_t*>(&inner.scalar), work, reinterpret_cast<const uint8_t*>(&part.scalar),
                call.source_type);
      }
    }
    if (work == call.type) return routine(inner);
    if (isa::reads_destination(call.op)) convert(part, d.bytes, work, part.dst, call.type);
    inner.dst = d.bytes;
    routine(inner);
    if (work == DType::f32 && call.source_type == DType::f16 && !isa::is_float(call.type)) {
      convert(part, a.bytes, DType::f16, d.bytes, work);
      return convert(part, part.dst, call.type, a.bytes, DType::f16);
    }
    convert(part, part.dst, call.type, d.bytes, work);
  });
}

void dequantize(const MapCall& call) {
  for_each_chunk(call, [&](const MapCall& part) {
    Chunk values;
    const auto apply = [&](MapOp op, DType type, const uint8_t* a, const uint8_t* b) {
      MapCall step = part;
      step.dst = values.bytes;
      step.a = a;
      step.b = b;
      step.scalar = __builtin_bit_cast(uint32_t, call.parameter);
      map_routines.at(op, type)(step);
    };
    const bool sum = call.op == MapOp::add_dequantize_relu;
    if (sum) apply(MapOp::add, DType::s32, part.a, part.b);
    convert(part, values.bytes, DType::f32, sum ? values.bytes : part.a, DType::s32);
    apply(MapOp::mul, DType::f32, values.bytes, nullptr);
    if (sum) apply(MapOp::relu, DType::f32, values.bytes, nullptr);
    convert(part, part.dst, DType::f16, values.bytes, DType::f32);
  });
}

void cast(const MapCall& call) { convert(call, call.dst, call.type, call.a, call.source_type); }

template <typename T>
void saturating(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    auto a = static_cast<T>(call.scalar), b = a;
    if (call.a != nullptr) std::memcpy(&a, call.a + i * sizeof(T), sizeof(T));
    if (call.b != nullptr) std::memcpy(&b, call.b + i * sizeof(T), sizeof(T));
    const int64_t exact = call.op == MapOp::add   ? int64_t{a} + b
                          : call.op == MapOp::sub ? int64_t{a} - b
                                                  : int64_t{a} * b;
    const auto result =
        static_cast<T>(std::clamp<int64_t>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    std::memcpy(call.dst + i * sizeof(T), &result, sizeof(T));
  }
}

MapRoutine routine_without_float_saturation(const MapCall& call) {
  if (call.op == MapOp::cast) return call.type != DType::none && call.source_type != DType::none ? cast : nullptr;
  if (call.op == MapOp::dequantize || call.op == MapOp::add_dequantize_relu) {
    return call.type == DType::f16 && call.source_type == DType::s32 ? dequantize : nullptr;
  }
  if (isa::is_complex(call.source_type)) return routine_in(call, call.source_type);
  if (call.type == call.source_type) {
    if (call.overflow.integers_saturate && call.op >= MapOp::add && call.op <= MapOp::mul) {
      if (call.type == DType::s16) return saturating<int16_t>;
      if (call.type == DType::s32) return saturating<int32_t>;
    }
    if (const MapRoutine direct = routine_in(call, call.type)) return direct;
  }
  return routine_in(call, working_type(call)) != nullptr ? in_working_type : nullptr;
}

void then_saturate(const MapCall& call) {
  routine_without_float_saturation(call)(call);
  map_routines.saturate(call.dst, call.count, call.type);
}

[[maybe_unused]] const bool kChosen = (choose_map_routines(), true);

}  // namespace

void choose_map_routines() {
  list_move_routines(map_routines);
  list_integer_routines(map_routines);
  list_float_routines(map_routines);
  list_cast_routines(map_routines);
  list_function_routines(map_routines);
  list_special_routines(map_routines);
  list_small_float_routines(map_routines);
  list_complex_routines(map_routines);
}

MapRoutine chained_routine(const MapCall& call) {
  const MapRoutine routine = routine_without_float_saturation(call);
  const bool saturates =
      call.overflow.floats_saturate && can_saturate(call.type) && !isa::is_move(call.op) && call.op != MapOp::compare;
  return routine != nullptr && saturates ? then_saturate : routine;
}

}  // namespace ascsim::numeric
