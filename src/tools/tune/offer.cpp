#include "tools/tune/offer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/process/pool.h"

namespace ascsim::tune {
namespace {

constexpr size_t kMostDoubtfulEdits = 12;
constexpr double kSameTime = 1e-6;  // Relative.

Trial in_a_worker(const std::function<Trial()>& attempt) {
  Trial result = {kUnjudged, "the search was interrupted"};
  run_in_workers({{{0}},
                  [&](size_t /*trial*/, size_t /*slot*/) { return attempt(); },
                  [&](size_t /*trial*/, const Trial& trial) { result = trial; },
                  [] { return false; }},
                 1);
  return result;
}

}  // namespace

Offers::Offers(const Survey& survey, const Sources& sources, Attempts& attempts, size_t other_shapes)
    : survey_(survey), sources_(sources), attempts_(attempts), order_(other_shapes) {
  std::iota(order_.begin(), order_.end(), 0);
}

Offer Offers::make(const Changes& changes, const Trial& trial) {
  const bool from_outside = changes.blocks != 0 || !changes.fields.empty();
  if (from_outside) {
    if (Trial sifted = run_unpatched(changes, sieve_); !sifted.counts()) return {std::move(sifted)};
  }
  Adoption adoption = adopt(changes, sources_, survey_);
  std::string problem;
  if (!adoption.by_hand.empty()) {
    problem = fmt::format("found no place in the sources that sets {}", fmt::join(adoption.by_hand, " or "));
  } else if (from_outside) {
    problem = settle(adoption, trial);
  }

  Offer offer;
  if (!problem.empty()) {
    offer.notes = {fmt::format("there is no patch: {}; set the winner's values by hand", problem)};
    offer.objection = run_unpatched(changes, order_);
  } else {
    offer = offer_of(adoption);
    const auto step = [&](Target& target) { return target.run_other_shapes({}, order_); };
    if (!order_.empty()) offer.objection = run_patched(adoption, step);
  }
  if (const std::optional<size_t> broken = offer.objection.broken_case) {
    std::erase(order_, *broken);
    order_.insert(order_.begin(), *broken);
    if (from_outside && run_unpatched(changes, {*broken}).broken_case) sieve_.push_back(*broken);
  }
  return offer;
}

Offer Offers::offer_of(const Adoption& adoption) const {
  const Files files = sources_.edited(adoption.edits);
  Offer offer = {{}, unified_diff(sources_.files(), files), patch_folder(sources_.files(), files)};
  if (!adoption.macros.empty()) {
    offer.notes.push_back(fmt::format("build with {}", fmt::join(flags_for(adoption.macros), " ")));
  }
  const auto drops_expression = [](const Edit& edit) { return !integer_of(edit.place.text) && integer_of(edit.value); };
  if (std::ranges::any_of(adoption.edits, drops_expression)) {
    offer.notes.push_back(
        fmt::format("the patch puts a number where there was an expression; it was {} on these inputs alone",
                    order_.empty() ? "tried" : "timed"));
  }
  return offer;
}

// Blocks and fields were set from outside, so the sources that are meant to set them have not run yet. Takes those
// of the doubtful edits that are needed to give the winner's result, or returns why that fails.
std::string Offers::settle(Adoption& adoption, const Trial& winner) {
  if (adoption.doubtful.size() > kMostDoubtfulEdits) return "the sources set its values in too many places";
  const size_t certain = adoption.edits.size();
  adoption.edits.insert(adoption.edits.end(), adoption.doubtful.begin(), adoption.doubtful.end());
  bool confirmed = false;
  for (size_t i = adoption.edits.size(); i-- > certain;) {
    Adoption fewer = adoption;
    fewer.edits.erase(fewer.edits.begin() + static_cast<ptrdiff_t>(i));
    if (!objection_to(fewer, winner).empty()) continue;
    adoption = std::move(fewer);
    confirmed = true;
  }
  return confirmed ? "" : objection_to(adoption, winner);
}

std::string Offers::objection_to(const Adoption& adoption, const Trial& winner) {
  const Trial patched = run_patched(adoption);
  if (!patched.counts()) return fmt::format("the edited sources fail ({})", patched.reason);
  if (std::abs(patched.total_us() / winner.total_us() - 1) < kSameTime) return "";
  return fmt::format("the edited sources are predicted at {:.2f} us", patched.total_us());
}

Trial Offers::run_patched(const Adoption& adoption, const Attempts::Step& step) {
  Changes changes;
  changes.macros = adoption.macros;
  return in_a_worker([&] { return attempts_.run(changes, sources_.edited(adoption.edits), true, 0, step); });
}

Trial Offers::run_unpatched(Changes changes, const std::vector<size_t>& cases) {
  if (cases.empty()) return {};
  if (std::to_string(changes.blocks) == survey_.blocks) changes.blocks = 0;
  std::erase_if(changes.fields, [&](const auto& field) { return survey_.fields.at(field.first) == field.second; });
  const auto step = [&](Target& target) { return target.run_other_shapes(changes, cases); };
  return in_a_worker([&] { return attempts_.run(changes, true, 0, step); });
}

}  // namespace ascsim::tune
