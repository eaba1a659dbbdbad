// Constraints of reductions, permutations and sorts.
#include <cinttypes>
#include <unordered_map>

#include "ascsim/isa/sort.h"
#include "base/per_thread.h"
#include "sim/check/constraints.h"
#include "sim/isa/permute_walk.h"
#include "sim/isa/reduce_walk.h"

namespace ascsim::check {
namespace {

using isa::Permute;
using isa::Rule;

bool any_overlap(const isa::Footprint& footprint) {
  for (const isa::Access& written : footprint) {
    if (written.use != isa::Use::write) continue;
    for (const isa::Access& read : footprint) {
      if (!isa::writes(read.use) && intersect(written, read)) return true;
    }
  }
  return false;
}

// A result may replace sources that have been read, but not those of a later repeat (SIMD-API/通用说明和约束.md).
void check_later_repeats(const isa::Reduce& reduce) {
  const uint64_t repeats = reduce.repeats(), stride = uint64_t{reduce.src.repeat_stride} * isa::kBlockBytes;
  isa::for_each_part(reduce, [&](const isa::ReducePart& part) {
    if (part.first != 0) return;
    for (uint64_t repeat = 0; repeat + 1 < repeats; ++repeat) {
      const int64_t at = reduce.result(repeat, 0) - reduce.src.at.ptr;
      const uint64_t reader = stride == 0 ? repeat + 1 : at / stride;
      if (at < 0 || reader <= repeat || reader >= repeats) continue;
      for (uint32_t lane = 0; lane < reduce.per_repeat(); ++lane) {
        if (!part.active(lane) || reduce.src.offset(reader, lane) != static_cast<uint64_t>(at)) continue;
        return isa::error(Rule::overlap, reduce.site,
                          "repeat %" PRIu64 " of %s writes its result where repeat %" PRIu64
                          " has yet to read\nlet dst start no later than src, or give it a buffer of its own",
                          repeat, reduce.api, reader);
      }
    }
  });
}

void check_offsets(const Permute& permute, const soc::Soc& soc) {
  if (!isa::readable(permute.table, isa::table_extent(permute), isa::core())) return;
  const uint32_t size = isa::indexed_bytes(permute), origin = isa::indexed_side(permute).offset();
  // 离散与聚合/Gather.md
  const uint32_t largest = soc.features.short_gather_offsets && size <= 2 ? (size << 16) - 1 : UINT32_MAX;
  const uint32_t start = origin + (isa::indexes_elements(permute) ? permute.base : 0);
  bool reported = origin % size != 0;
  isa::for_each_entry(permute, [&](uint64_t entry, const uint8_t* /*plain*/, uint32_t offset) {
    if (ASCSIM_LIKELY((offset & (size - 1)) == 0 && offset - start <= largest) || reported) return;
    reported = true;
    isa::expect_range(permute.site, permute.api, "an offset", offset - start, 0, largest);
    if (offset % size == 0) return;
    isa::error(Rule::alignment, permute.site,
               "offset %" PRIu64
               " of %s comes to %u bytes, which is no multiple of %u\n"
               "offsets count bytes: multiply each index by %u",
               entry, permute.api, offset - origin, size, size);
  });
}

bool scatters_unequal_values(const Permute& permute) {
  std::unordered_map<uint32_t, const uint8_t*> first;
  bool unequal = false;
  isa::for_each_entry(permute, [&](uint64_t /*entry*/, const uint8_t* value, uint32_t offset) {
    unequal |= std::memcmp(first.try_emplace(offset, value).first->second, value, permute.element_bytes()) != 0;
  });
  return unequal;
}

void check_distinct_targets(const Permute& permute, const isa::Footprint& footprint) {
  uint64_t offsets = 0, written = 0;
  for (const isa::Access& access : footprint) {
    access.pattern.for_each_run([&](uint64_t /*offset*/, uint64_t bytes) {
      if (access.use == isa::Use::index) offsets += bytes / sizeof(uint32_t);
      if (access.use == isa::Use::write) written += bytes / permute.element_bytes();
    });
  }
  if (written == 0 || written >= offsets) return;
  (scatters_unequal_values(permute) ? isa::error : isa::warning)(
      Rule::overlap, permute.site,
      "the %" PRIu64 " offsets of %s name only %" PRIu64 " places, and the chip may keep any of the values for one",
      offsets, permute.api, written);
}

// Leaves out the table, which a gather may overwrite as it goes.
void forbid_overlap_of_data(const Permute& permute, const isa::Footprint& footprint) {
  static const PerThread<isa::Footprint> scratch;
  isa::Footprint& data = scratch.get();
  data.clear();
  for (const isa::Access& a : footprint) {
    if (a.use != isa::Use::index && a.use != isa::Use::scratch)
      data.add(a.operand, a.base, a.use, 1, a.pattern, a.start);
  }
  forbid_overlap(permute, data);
}

// Each repeat of a sort reads `bytes` of the source before it writes its items.
void check_sort_source(const isa::Sort& sort, const isa::Address& source, uint64_t bytes) {
  const uint64_t written = sort.items_per_repeat() * sort.item_bytes();
  for (uint32_t done = 1; done < sort.repeats; ++done) {
    if (sort.dst.ptr + done * written <= source.ptr + done * bytes || sort.dst.ptr >= source.ptr + sort.repeats * bytes)
      continue;
    return isa::error(Rule::overlap, sort.site,
                      "%s writes its result where a later repeat has yet to read\ngive dst a buffer of its own",
                      sort.api);
  }
}

}  // namespace

void check_constraints(const isa::Reduce& reduce, const isa::Footprint& footprint, const soc::Soc& soc) {
  if (reduce.internal || reduce.span == isa::Reduce::Span::all) return;
  if (reduce.dst.ptr >= reduce.src.at.ptr && any_overlap(footprint)) check_later_repeats(reduce);
  if (reduce.span != isa::Reduce::Span::repeat || reduce.op == isa::ReduceOp::sum) return;
  // Memory矢量计算/归约计算/ReduceRepeat.md
  if ((soc.features.reduce_orders >> static_cast<int>(reduce.output) & 1) == 0) {
    constexpr const char* kNames[] = {"VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX"};
    isa::error(Rule::parameter_range, reduce.site,
               "%s of %s has no ORDER_%s\nevery chip has ORDER_VALUE_INDEX, which writes a value and then an index for "
               "each repeat",
               reduce.api, soc.name.c_str(), kNames[static_cast<int>(reduce.output)]);
  }
}

void check_constraints(const Permute& permute, const isa::Footprint& footprint, const soc::Soc& soc) {
  if (permute.internal) return;
  switch (permute.op) {
    case Permute::Op::scatter:
      check_distinct_targets(permute, footprint);
      [[fallthrough]];
    case Permute::Op::gather:
    case Permute::Op::gather_blocks:
    case Permute::Op::interpolate:
      check_offsets(permute, soc);
      [[fallthrough]];
    case Permute::Op::spread:
      // The pages of Brcb and the gathers forbid any sharing, even in one repeat.
      if (permute.repeats() > 1 || permute.op != Permute::Op::scatter) forbid_overlap_of_data(permute, footprint);
      return;
    case Permute::Op::compress:
      // Packing towards lower addresses reads each element before it is overwritten.
      if (permute.dst.at.ptr > permute.src.at.ptr) forbid_overlap_of_data(permute, footprint);
      return;
    case Permute::Op::rearrange:
      // Only the transposition of one 16 x 16 square works in place.
      if (permute.repeats() > 2 || permute.dst.at.ptr != permute.src.at.ptr) forbid_overlap(permute, footprint);
      return;
    default:
      return;
  }
}

void check_constraints(const isa::Sort& sort, const isa::Footprint& footprint, const soc::Soc& /*soc*/) {
  if (sort.op == isa::Sort::Op::merge) return forbid_overlap(sort, footprint);
  const uint64_t items = sort.items_per_repeat();
  check_sort_source(sort, sort.src[0], items * (sort.of_proposals ? sort.item_bytes() : sort.score_bytes()));
  if (!sort.of_proposals) check_sort_source(sort, sort.src[1], items * sizeof(uint32_t));
}

}  // namespace ascsim::check
