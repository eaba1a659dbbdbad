#include "sim/check/constraints/cast.h"

#include <string>

#include "ascsim/isa/rules.h"
#include "sim/isa/map_layout.h"
#include "sim/soc/api_table.h"

namespace ascsim::check {
namespace {

using isa::DType;
using isa::Rule;

// Sets of modes, with a bit for each.
constexpr uint32_t kNone = 1, kRint = 2, kTrunc = 0x20, kDirected = 0x3e, kOdd = 0x40, kRound = 0x10, kHybrid = 0x80;
constexpr const char* kModeNames[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};

struct PairModes {
  DType from, to;
  uint32_t modes;
};
// Where the tables of dav-1001 and dav-2002 differ from the later ones.
constexpr PairModes kFewerModes[] = {
    {DType::s16, DType::f16, kNone},
    {DType::s32, DType::f32, kNone},
    {DType::f16, DType::s4, kNone},
    {DType::f16, DType::s8, kNone | (kDirected & ~kRint)},
    {DType::f16, DType::u8, kNone | (kDirected & ~kRint)},
    {DType::f16, DType::s16, kRint},
    {DType::f32, DType::f16, kNone | kOdd},
};

// Whether no value is rounded, so that every mode would give the same result.
bool never_rounds(DType to, DType from) {
  if (!isa::is_float(to)) return !isa::is_float(from);
  return isa::bits_of(to) > isa::bits_of(from);
}

uint32_t modes_of(DType to, DType from, const isa::Features& features) {
  if (features.casts_in_few_modes) {
    for (const PairModes& pair : kFewerModes) {
      if (pair.from == from && pair.to == to) return pair.modes;
    }
  }
  if (never_rounds(to, from)) return kNone;
  if (to == DType::hif8) return kRound | kHybrid;
  if (isa::is_small_float(to)) return isa::bits_of(to) == 4 ? kDirected : kRint;
  if ((from == DType::f32 && to == DType::f16) || to == DType::c32) return kNone | kDirected | kOdd;
  if (from == DType::f64 && !isa::is_float(to)) return kTrunc;
  return isa::bits_of(to) <= 8 || from == DType::s16 || from == DType::s32 ? kNone | kDirected : kDirected;
}

// Names a mode as the repair only if it gives the result that `asked` stands for.
std::string repair_of(const isa::Map& map, uint32_t asked, uint32_t modes) {
  if (map.type == map.source_type && asked == kNone)
    return "copy the tensor, or skip the cast: between equal types every other mode rounds to whole numbers";
  if (never_rounds(map.type, map.source_type)) return "use CAST_NONE: this cast rounds nothing";
  if (asked == kNone && (modes & kRint) != 0) return "use CAST_RINT, which rounds as CAST_NONE does";
  if (asked == kRint && (modes & kNone) != 0) return "use CAST_NONE, which rounds as CAST_RINT does";
  std::string offered;
  for (size_t mode = 0; mode < std::size(kModeNames); ++mode) {
    if ((modes >> mode & 1) != 0) offered += (offered.empty() ? "CAST_" : ", CAST_") + std::string(kModeNames[mode]);
  }
  return "no mode that it offers rounds in the same way; it has " + offered;
}

[[gnu::noinline]] void report_rounding(const isa::Map& map, uint32_t modes, bool harmless, const soc::Soc& soc) {
  const soc::ApiRow* const row = soc::find_api(map.api, soc.arch);
  // An unsupported pair of types has its own finding, and a cast that changes nothing does no harm.
  if (row == nullptr || !soc::accepts(*row, {map.type, map.source_type})) return;
  const size_t mode = static_cast<size_t>(map.rounding) % std::size(kModeNames);
  if (mode == 0 && isa::same_layout(map.dst(), map.source(0)) && map.type == map.source_type) return;
  (harmless ? isa::warning : isa::error)(Rule::parameter_range, map.site,
                                         "%s from %s to %s does not offer CAST_%s on %s\n%s", map.api,
                                         isa::name_of(map.source_type), isa::name_of(map.type), kModeNames[mode],
                                         soc.name.c_str(), repair_of(map, 1U << mode, modes).c_str());
}

// dav-3510's table leaves CAST_NONE out, but the same page defines it as CAST_RINT.
bool is_undocumented(isa::Rounding rounding, uint32_t modes, const soc::Soc& soc) {
  return !soc.features.cast_none_rounds && rounding == isa::Rounding::none && modes == (kNone | kDirected);
}

void check_whole_bytes(const isa::Map& map) {
  constexpr uint64_t kEven = 0x5555555555555555;
  const uint64_t *const mask = map.lanes.mask, split = ((mask[0] ^ mask[0] >> 1) | (mask[1] ^ mask[1] >> 1)) & kEven;
  if (map.lanes.counted ? mask[0] % 2 != 0 : split != 0) {
    isa::error(Rule::parameter_range, map.site,
               "Cast works on only one of the two 4-bit elements of a byte\nmake the count or the mask even");
  }
}

}  // namespace

bool is_plain_cast(DType to, DType from, isa::Rounding rounding, const soc::Soc& soc) {
  const uint32_t modes = modes_of(to, from, soc.features);
  return isa::bits_of(to) >= 8 && isa::bits_of(from) >= 8 && (modes >> static_cast<int>(rounding) & 1) != 0 &&
         !is_undocumented(rounding, modes, soc);
}

void check_cast(const isa::Map& map, const soc::Soc& soc) {
  const uint32_t modes = modes_of(map.type, map.source_type, soc.features);
  if ((modes >> static_cast<int>(map.rounding) & 1) == 0) {
    report_rounding(map, modes, false, soc);
  } else if (is_undocumented(map.rounding, modes, soc)) {
    report_rounding(map, kDirected, true, soc);
  }
  if (isa::bits_of(map.type) == 4 || isa::bits_of(map.source_type) == 4) check_whole_bytes(map);
}

}  // namespace ascsim::check
