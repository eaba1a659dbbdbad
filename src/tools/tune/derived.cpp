#include "tools/tune/derived.h"

#include <algorithm>

namespace ascsim::tune {
namespace {

// The extremes get past a cap or a rounding, and the neighbours are the least likely to be refused.
std::set<std::string> probes_for(const Knob& knob) {
  const std::vector<std::string>& values = knob.values;
  const auto above = std::ranges::find_if(
      values, [&](const std::string& value) { return integer_of(value) > integer_of(knob.current); });
  const auto below = std::find_if(values.rbegin(), values.rend(), [&](const std::string& value) {
    return integer_of(value) < integer_of(knob.current);
  });
  std::set<std::string> probes = {values.front(), values.back()};
  if (above != values.end()) probes.insert(*above);
  if (below != values.rend()) probes.insert(*below);
  probes.erase(knob.current);
  return probes;
}

}  // namespace

void find_derived_fields(std::vector<Knob>& knobs, Attempts& attempts, size_t jobs) {
  if (std::ranges::count(knobs, Knob::Kind::field, &Knob::kind) == 0) return;
  Trials work;
  std::vector<std::pair<const Knob*, std::string>> probes;
  for (const Knob& knob : knobs) {
    if (!knob.needs_build()) continue;
    for (const std::string& value : probes_for(knob)) {
      work.batches.push_back({probes.size()});
      probes.emplace_back(&knob, value);
    }
  }
  // The names travel as the reason of a rejection.
  const auto name_moved_fields = [&](Target& target) {
    Trial trial = {kDerivedField};
    for (const Knob& knob : knobs) {
      if (knob.kind == Knob::Kind::field && target.has_moved(knob.field())) trial.reason += knob.name + ' ';
    }
    return trial;
  };
  work.attempt = [&](size_t i, size_t slot) {
    return attempts.run(changes_of({*probes[i].first}, {probes[i].second}), true, slot, name_moved_fields);
  };
  work.deliver = [&](size_t i, const Trial& trial) {
    if (trial.rejection != kDerivedField) return;
    const std::vector<std::string> moved = split(trial.reason, ' ');
    for (Knob& knob : knobs) {
      if (std::ranges::count(moved, knob.name) != 0) knob.comes_from.insert(probes[i].first->name);
    }
  };
  work.enough = [] { return false; };
  run_in_workers(work, jobs);
}

Candidate without_derived_fields(const std::vector<Knob>& knobs, Candidate candidate) {
  for (size_t field = 0; field < knobs.size(); ++field) {
    for (size_t i = 0; i < knobs.size(); ++i) {
      if (knobs[field].comes_from.contains(knobs[i].name) && candidate[i] != knobs[i].current) candidate[field].clear();
    }
  }
  return candidate;
}

}  // namespace ascsim::tune
