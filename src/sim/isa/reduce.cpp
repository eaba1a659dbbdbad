#include "sim/isa/reduce_walk.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

// The result may lie in the work buffer, and is then no scratch.
void add_work(const Reduce& reduce, Footprint& out) {
  const auto clamp = [&](const uint8_t* at) {
    return static_cast<uint64_t>(std::clamp<int64_t>(at - reduce.work.ptr, 0, reduce.work_bytes));
  };
  const uint64_t before = clamp(reduce.dst.ptr), after = clamp(reduce.dst.ptr + reduce.result_bytes());
  out.add("sharedTmpBuffer", reduce.work, Use::scratch, kBlockBytes, Pattern(before));
  out.add("sharedTmpBuffer", reduce.work, Use::scratch, kBlockBytes, Pattern(reduce.work_bytes - after), after);
}

}  // namespace

void footprint_of(const Reduce& reduce, const CoreState& /*core*/, Footprint& out) {
  add_lanes(out, "src", reduce.src, Use::read, reduce.lanes, reduce.per_repeat());
  const uint32_t size = reduce.result_bytes(), alignment = std::min(reduce.repeat_bytes(), kBlockBytes);
  const uint32_t results = reduce.per_repeat() / reduce.group();
  for_each_part(reduce, [&](const ReducePart& part) {
    if (reduce.span == Reduce::Span::all) {
      if (part.first != 0 || reduce.dst.ptr == nullptr) return;
      add_work(reduce, out);
      out.add("dst", reduce.dst, Use::write, alignment, Pattern(size));
      return;
    }
    const uint64_t written[2] = {reduce.fills_idle ? ones(results) : busy_results(reduce, part), 0};
    for_each_stretch(written, results, results, [&](uint32_t first, uint32_t count) {
      Pattern pattern(count * size);
      pattern.repeat(part.repeats, uint64_t{reduce.dst_stride} * reduce.repeat_bytes());
      out.add("dst", reduce.dst, Use::write, alignment, pattern, reduce.result(part.first, first) - reduce.dst.ptr);
    });
  });
}

void flows_of(const Reduce& reduce, const CoreState& /*core*/, FlowSink& out) {
  if (reduce.dst.ptr == nullptr) return;
  const uint32_t per_repeat = reduce.per_repeat(), group = reduce.group(), bits = reduce.src.bits;
  const uint32_t result_bits = 8 * reduce.result_bytes();
  for_each_run(reduce.lanes, {&reduce.src, 1}, per_repeat, [&](uint64_t repeat, uint32_t lane, uint64_t count) {
    const uint8_t* const src = reduce.src.lane(repeat, lane);
    if (reduce.span == Reduce::Span::all) {
      return out.add({reduce.dst.ptr, src, 1, result_bits, static_cast<uint32_t>(count * bits), true});
    }
    for (uint64_t done = 0; done < count;) {
      const uint64_t at = lane + done;
      const auto lanes = static_cast<uint32_t>(std::min(count - done, group - at % group));
      out.add({reduce.result(repeat + at / per_repeat, at % per_repeat / group), src + done * bits / 8, 1, result_bits,
               lanes * bits, true});
      done += lanes;
    }
  });
}

}  // namespace ascsim::isa
