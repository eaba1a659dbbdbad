#include "sim/isa/permute_walk.h"
#include "sim/isa/sort_walk.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {

void footprint_of(const Sort& sort, const CoreState& core, Footprint& out) {
  const uint32_t bytes = sort.item_bytes();
  uint64_t items = sort.repeats * sort.items_per_repeat();
  uint32_t alignment = kBlockBytes;
  if (sort.op == Sort::Op::pairs) {
    out.add("src0", sort.src[0], Use::read, kBlockBytes, Pattern(items * sort.score_bytes()));
    out.add("src1", sort.src[1], Use::read, kBlockBytes, Pattern(items * sizeof(uint32_t)));
  } else if (sort.op == Sort::Op::proposals) {
    out.add("src", sort.src[0], Use::read, kBlockBytes, Pattern(items * bytes));
  } else {
    constexpr const char* kNames[Sort::kLists] = {"src1", "src2", "src3", "src4"};
    bool known = true;
    for (uint32_t list = 0; list < Sort::kLists; ++list) {
      const uint64_t length = uint64_t{sort.lengths[list]} * bytes;
      out.add(kNames[list], sort.src[list], Use::read, bytes,
              Pattern(length).repeat(sort.repeats, sort.items_per_repeat() * bytes));
      known &= length == 0 || readable(sort.src[list], length, core);
    }
    if (sort.stops_early && items != 0) {
      items = 0;
      if (known) for_each_merged(sort, 0, [&](const uint8_t* /*dst*/, const uint8_t* /*src*/) { ++items; });
    }
    if (sort.of_proposals) alignment = bytes;
  }
  out.add("dst", sort.dst, Use::write, alignment, Pattern(items * bytes));
}

void flows_of(const Sort& sort, const CoreState& /*core*/, FlowSink& out) {
  const uint32_t bytes = sort.item_bytes(), size = sort.score_bytes();
  for (uint64_t repeat = 0; repeat < sort.repeats; ++repeat) {
    if (sort.op == Sort::Op::merge) {
      for_each_merged(sort, repeat, [&](const uint8_t* dst, const uint8_t* src) { out.move(dst, src, bytes); });
      continue;
    }
    for_each_ranked(sort, repeat, [&](uint64_t item, uint64_t place) {
      const uint8_t* const dst = sort.dst.ptr + place * bytes;
      if (sort.of_proposals) return out.move(dst, sort.src[0].ptr + item * bytes, bytes);
      out.move(dst, sort.src[0].ptr + item * size, size);
      out.move(dst + 4, sort.src[1].ptr + item * 4, 4);
    });
  }
}

}  // namespace ascsim::isa
