#include "tools/tune/knobs.h"

#include <fmt/format.h>

#include <algorithm>

#include "ascsim/isa/kernel.h"

namespace ascsim::tune {
namespace {

constexpr int64_t kLargestProposal = 1 << 17, kProposedReach = 64, kReachOfCounts = 16;
constexpr size_t kMostProposals = 6;

std::optional<std::string> macro_in(const std::vector<std::string>& flags, const std::string& name) {
  std::optional<std::string> value;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with("-D")) continue;
    const std::string macro = flags[i] == "-D" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(2);
    if (macro.substr(0, macro.find('=')) == name) value = macro == name ? "1" : macro.substr(name.size() + 1);
  }
  return value;
}

// Empty unless they all have the same.
std::string value_at(const std::vector<SourceSpan>& places) {
  const auto value = [](const SourceSpan& place) {
    const std::optional<int64_t> number = integer_of(place.text);
    return number ? std::to_string(*number) : place.text;
  };
  const auto agrees = [&](const SourceSpan& place) { return value(place) == value(places[0]); };
  return std::ranges::all_of(places, agrees) ? value(places[0]) : "";
}

std::vector<std::string> block_counts(const soc::Soc& soc, int64_t current) {
  const int64_t cores = std::max(soc.vector_cores, soc.cube_cores);
  std::set<int64_t> counts = {cores, soc.cube_cores, current};
  for (int64_t count = 1; count < cores; count *= 2) counts.insert(count);
  std::vector<std::string> values;
  for (const int64_t count : counts) {
    if (count > 0) values.push_back(std::to_string(count));
  }
  return values;
}

// None if the name or the value is not that of something to tune.
std::vector<std::string> values_for(const std::string& name, const std::string& value, const soc::Soc& soc) {
  const int64_t current = integer_of(value).value_or(0);
  if (current < 1 || current > kLargestProposal ||
      contains_any(lower_cased(name), {"align", "total", "tail", "last", "final", "key"})) {
    return {};
  }
  if (contains_any(lower_cased(name),
                   {"blockdim", "block_dim", "numblocks", "num_blocks", "core_num", "corenum", "cores", "blocks"})) {
    return block_counts(soc, current);
  }
  if (contains_any(lower_cased(name), {"buffer", "buf_num", "bufnum"}) && current <= 2) return {"1", "2"};
  if (!contains_any(lower_cased(name), {"tile", "chunk", "basem", "basen", "basek", "base_m", "base_n", "base_k"}))
    return {};
  int64_t lowest = current;
  while (lowest % 2 == 0 && lowest * kProposedReach > current) lowest /= 2;
  const bool is_count = current <= kProposedReach &&
                        contains_any(lower_cased(name), {"num", "count", "cnt", "tiles"}) &&
                        !contains_any(lower_cased(name), {"data"});
  const int64_t highest =
      std::min(current * (is_count ? kReachOfCounts : kProposedReach * kProposedReach), kLargestProposal);
  return parse_knob(fmt::format("n={}..{}:x2", lowest, highest)).values;
}

// The definition of the constant that is the whole expression, if nothing else uses it.
const SourceSpan* sole_source(const SourceSpan& place, const Sources& sources) {
  const auto found = sources.definitions().find(place.text);
  if (found == sources.definitions().end() || found->second.size() != 1 || sources.mentions(place.text) != 2) {
    return nullptr;
  }
  return found->second.data();
}

void resolve_one(Knob& knob, const Sources& sources, const Survey& survey) {
  const std::optional<std::string> macro = macro_in(survey.flags, knob.name);
  const auto definition = sources.definitions().find(knob.name);
  const auto set = [&](Knob::Kind kind, const std::string& current) {
    knob.kind = kind;
    knob.current = current;
  };
  if (macro) return set(Knob::Kind::macro, *macro);
  if (definition != sources.definitions().end()) return set(Knob::Kind::constant, value_at(definition->second));
  if (knob.name == kBlocks) return set(Knob::Kind::blocks, survey.blocks);
  if (survey.fields.contains(knob.field())) return set(Knob::Kind::field, survey.fields.at(knob.field()));
  // A macro that the sources only test, and that a build would define.
  const bool is_capitals = std::ranges::none_of(knob.name, [](unsigned char c) { return std::islower(c) != 0; });
  if (is_capitals && sources.mentions(knob.name) > 0) return set(Knob::Kind::macro, "");

  std::vector<std::string> names = {std::string(kBlocks)};
  for (const auto& [name, value] : survey.fields) names.push_back(name);
  for (const auto& [name, places] : sources.definitions()) {
    if (integer_of(places[0].text)) names.push_back(name);
  }
  names.resize(std::min<size_t>(names.size(), 30));
  throw Error(fmt::format("--vary {}: no macro, constant or tiling field has that name; there are {}", knob.name,
                          fmt::join(names, ", ")));
}

}  // namespace

void resolve(std::vector<Knob>& knobs, const Sources& sources, const Survey& survey) {
  std::set<std::string> seen;
  for (Knob& knob : knobs) {
    resolve_one(knob, sources, survey);
    if (!seen.insert(knob.kind == Knob::Kind::field ? fmt::format(".{}", knob.field()) : knob.name).second) {
      throw Error(fmt::format("--vary {} is given twice; list its values together", knob.name));
    }
    for (const std::string& value : knob.values) {
      const int64_t count = integer_of(value).value_or(0);
      if (knob.kind == Knob::Kind::blocks && (count < 1 || count > isa::kMaxBlocks)) {
        throw Error(fmt::format("--vary blocks: {} is not a number from 1 to {}", value, isa::kMaxBlocks));
      }
    }
  }
}

std::vector<Knob> propose(const Sources& sources, const Survey& survey) {
  std::vector<Knob> knobs;
  std::set<std::string> covered;  // Constants that only feed a knob which needs no build.
  const auto add = [&](std::string name, std::vector<std::string> values, const std::vector<SourceSpan>& places) {
    if (values.size() < 2 || knobs.size() == kMostProposals) return;
    knobs.push_back({std::move(name), std::move(values)});
    for (const SourceSpan& place : places) {
      if (sole_source(place, sources) != nullptr) covered.insert(place.text);
    }
  };
  // A constant that also divides the work has to change with the launch.
  const std::vector<SourceSpan> launches = sources.block_counts();
  const auto is_shared_constant = [&](const SourceSpan& place) {
    const auto found = sources.definitions().find(place.text);
    return found != sources.definitions().end() && sole_source(place, sources) == nullptr &&
           !values_for(place.text, value_at(found->second), *survey.soc).empty();
  };
  if (!survey.blocks.empty() && std::ranges::none_of(launches, is_shared_constant) &&
      !sources.definitions().contains(std::string(kBlocks))) {
    add(std::string(kBlocks), block_counts(*survey.soc, integer_of(survey.blocks).value_or(0)), launches);
  }
  for (const auto& [name, value] : survey.fields) {
    const std::vector<SourceSpan> places = sources.assignments(name);
    if (std::ranges::any_of(places, is_shared_constant)) continue;
    add(fmt::format("{}{}", sources.definitions().contains(name) ? kFieldPrefix : "", name),
        values_for(name, value, *survey.soc), places);
  }
  for (const auto& [name, places] : sources.definitions()) {
    if (covered.contains(name) || sources.mentions(name) <= places.size()) continue;
    add(name, values_for(name, macro_in(survey.flags, name).value_or(value_at(places)), *survey.soc), {});
  }
  resolve(knobs, sources, survey);
  return knobs;
}

Adoption adopt(const Changes& changes, const Sources& sources, const Survey& survey) {
  Adoption adoption;
  adoption.macros = changes.macros;
  adoption.edits = sources.edits_for(changes.constants);
  const auto set = [&](const std::string& name, const std::string& value, const std::string& current,
                       const std::vector<SourceSpan>& places) {
    if (value == current && !changes.needs_build()) return;
    if (places.empty() && value != current) adoption.by_hand.push_back(fmt::format("{}={}", name, value));
    for (const SourceSpan& place : places) {
      const SourceSpan* const definition =
          changes.constants.contains(place.text) ? nullptr : sole_source(place, sources);
      const SourceSpan& chosen = definition != nullptr ? *definition : place;
      if (integer_of(chosen.text) && integer_of(chosen.text) == integer_of(value)) continue;
      (places.size() > 1 || value == current ? adoption.doubtful : adoption.edits).push_back({chosen, value});
    }
  };
  if (changes.blocks != 0) {
    set(std::string(kBlocks), std::to_string(changes.blocks), survey.blocks, sources.block_counts());
  }
  for (const auto& [name, value] : changes.fields) set(name, value, survey.fields.at(name), sources.assignments(name));

  return adoption;
}

}  // namespace ascsim::tune
