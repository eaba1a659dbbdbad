// The arithmetic of isa::Map, over contiguous lanes.
#pragma once

#include "ascsim/isa/function.h"
#include "ascsim/isa/map.h"

namespace ascsim::numeric {

// A source may be the destination, or lie above it.
using MapCall = isa::MapRun;
using MapRoutine = void (*)(const MapCall&);

using isa::kTypes;

// The routines of one Highway target. Null where there is none.
struct MapRoutines {
  MapRoutine plain[isa::kMapOps][kTypes];  // The sources have the destination's type.
  MapRoutine casts[kTypes][kTypes];        // To, from.
  MapRoutine functions[isa::kFunctions];   // Of floats, but for Function::integer_power.
  // Overflow::floats_saturate, for elements of a 16-bit float that were computed without it.
  void (*saturate)(uint8_t* elements, uint64_t count, isa::DType type);

  MapRoutine& at(isa::MapOp op, isa::DType type) { return plain[static_cast<int>(op)][static_cast<int>(type)]; }
  MapRoutine& function(isa::Function which) { return functions[static_cast<int>(which)]; }
  MapRoutine& cast(isa::DType to, isa::DType from) { return casts[static_cast<int>(to)][static_cast<int>(from)]; }
};
extern MapRoutines map_routines __attribute__((visibility("hidden")));

// Fills map_routines for the best target that Highway reports. It runs when the library loads.
void choose_map_routines();

constexpr bool can_saturate(isa::DType type) { return type == isa::DType::f16 || type == isa::DType::bf16; }

// Any other combination of operation, types and modes, as a chain of those routines. Null if there is none.
MapRoutine chained_routine(const MapCall& call);

// It reads only the call's operation, types and modes.
inline MapRoutine routine_for(const MapCall& call) {
  const bool usual = !(call.overflow.floats_saturate && can_saturate(call.type)) && !call.overflow.integers_saturate &&
                     !call.overflow.casts_wrap;
  const MapRoutine direct = call.op == isa::MapOp::cast     ? map_routines.cast(call.type, call.source_type)
                            : call.type == call.source_type ? map_routines.at(call.op, call.type)
                                                            : nullptr;
  return usual && direct != nullptr ? direct : chained_routine(call);
}

// One lane of MapOp::quantize. The descriptor's layout is in 类型转换辅助配置接口/SetDeqScale.md.
uint8_t quantize(int16_t value, uint64_t descriptor);

// The parts of the table.
void list_float_routines(MapRoutines& routines);
void list_integer_routines(MapRoutines& routines);
void list_cast_routines(MapRoutines& routines);
void list_move_routines(MapRoutines& routines);
void list_function_routines(MapRoutines& routines);
void list_special_routines(MapRoutines& routines);
void list_small_float_routines(MapRoutines& routines);
void list_complex_routines(MapRoutines& routines);

// Defines one of those as the function `list` of the best Highway target.
#define ASCSIM_EXPORT_ROUTINES(name, list)                                   \
  namespace ascsim::numeric {                                                \
  HWY_EXPORT(list);                                                          \
  void name(MapRoutines& routines) { HWY_DYNAMIC_DISPATCH(list)(routines); } \
  }

// MapOp::cast between any two types, a lane at a time.
void cast_exactly(const MapCall& call);

}  // namespace ascsim::numeric
