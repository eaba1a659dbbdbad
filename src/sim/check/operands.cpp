#include "sim/check/operands.h"

#include "sim/check/undefined_results.h"

namespace ascsim::check {
namespace {

// Calls visit(begin, end) for what the entry touches of the bytes, as offsets into them.
template <typename Visit>
void for_each_part(const GlobalTouch& touch, std::span<const uint8_t> bytes, Visit&& visit) {
  const uint8_t *const begin = bytes.data(), *const end = begin + bytes.size();
  if (touch.begin >= end || touch.end <= begin) return;
  touch.pattern.for_each_run([&](uint64_t offset, uint64_t length) {
    const uint8_t *const from = std::max(touch.begin + offset, begin), *const to =
                                                                           std::min(touch.begin + offset + length, end);
    if (from < to) visit(from - begin, to - begin);
  });
}

// Values from before the launch are defined, and still no result. Only the logs tell them from new ones.
void add_bytes_left_alone(const LaunchState& launch, std::span<const uint8_t> bytes, UndefinedResults& results) {
  Bitmap stored(bytes.size());
  for (const GlobalTouch& touch : launch.touches) {
    if (!isa::writes(touch.use)) continue;
    for_each_part(touch, bytes, [&](uint64_t begin, uint64_t end) { stored.assign<true>(begin, end); });
  }
  stored.for_each_gap(0, bytes.size(), [&](uint64_t begin, uint64_t end) { results.add({}, begin, end); });
}

}  // namespace

void check_inputs(const isa::Operands& operands, const LaunchState& launch) {
  for (const GlobalTouch& touch : launch.touches) {
    if (!isa::writes(touch.use)) continue;
    for (const isa::Operands::Input& input : operands.inputs) {
      uint64_t first = input.bytes.size();
      for_each_part(touch, input.bytes, [&](uint64_t begin, uint64_t /*end*/) { first = std::min(first, begin); });
      if (first == input.bytes.size()) continue;
      findings::Finding finding = findings::modified_input(touch.api, input.name, first);
      finding.location = touch.site;
      finding.kernel = launch.kernel.name;
      finding.core = touch.core_name();
      finding.order = touch.rank;
      findings::add(std::move(finding));
    }
  }
}

void check_outputs(const isa::Operands& operands, const LaunchState& launch) {
  for (const isa::Operands::Output& output : operands.outputs) {
    const std::span<const uint8_t> bytes = output.bytes();
    Region* const region = bytes.empty() ? nullptr : launch.global.holding(bytes.data(), bytes.size());
    if (region == nullptr) continue;
    UndefinedResults results(*region, bytes, output.poison_unit);
    const bool logs_tell = launch.touches_are_complete && !launch.kernel.has_unseen_stores() && !region->referenced;
    if (logs_tell && !output.preset && region->poison.empty() && !results.has_unwritten_bytes()) {
      add_bytes_left_alone(launch, bytes, results);
    }
    results.report_in_output(output, {launch.kernel.name, launch.last_call});
    // Once is enough: the host will probably copy it.
    const uint64_t start = bytes.data() - region->begin;
    if (!region->all_defined) region->shadow.defined.assign<true>(start, start + bytes.size());
  }
}

}  // namespace ascsim::check
