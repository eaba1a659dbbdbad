#include "tools/tune/tuner.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/cache.h"
#include "base/installation.h"
#include "base/process/pool.h"
#include "sim/runtime/settings.h"
#include "sim/timing/costs.h"
#include "tools/tune/derived.h"
#include "tools/tune/log.h"
#include "tools/tune/offer.h"
#include "tools/tune/remote.h"
#include "tools/tune/search.h"
#include "tools/tune/workers.h"

namespace ascsim::tune {
namespace {

constexpr size_t kRound = 8;          // Of a guided search: the least number of candidates between two decisions.
constexpr size_t kLongRound = 4096;   // Of an exhaustive one.
constexpr size_t kMostSamples = 64;   // Taken at random before a guided search starts to climb.
constexpr size_t kLongestBatch = 64;  // Trials that share a process.

using process::Interruption;

struct Interrupted {};

class Tuner {
 public:
  Tuner(Target& target, const TuneOptions& options, const Progress& progress)
      : target_(target), options_(options), progress_(progress) {}

  Tuning run() {
    process::set_variables({{"ASCSIM_CHECK", ""}});
    tuning_.survey = target_.survey();
    sources_ = Sources(tuning_.survey.files);
    choose_knobs();
    if (!tuning_.survey.can_judge) return tuning_;

    const Interruption guard;
    const fs::path log = open_log();
    follow_constants();
    start_ = seconds_now();
    search();
    tuning_.search_seconds = seconds_now() - start_;
    choose_winner();
    tuning_.interruption = Interruption::received();
    if (options_.log.empty() && tuning_.interruption == 0) fs::remove(log);
    return tuning_;
  }

 private:
  void choose_knobs() {
    tuning_.proposed = options_.knobs.empty();
    tuning_.knobs = tuning_.proposed ? propose(sources_, tuning_.survey) : options_.knobs;
    resolve(tuning_.knobs, sources_, tuning_.survey);
    if (tuning_.knobs.empty() && tuning_.survey.can_judge) {
      throw Error("found nothing to vary: name a macro, a constant or a tiling field with --vary");
    }
  }

  void follow_constants() {
    find_derived_fields(tuning_.knobs, attempts_, options_.cluster == nullptr ? options_.jobs : 1);
    if (tuning_.proposed) std::erase_if(tuning_.knobs, [](const Knob& knob) { return !knob.comes_from.empty(); });
  }

  fs::path open_log() {
    const std::string search = identify(), &build = build_identity();
    if (!options_.log.empty()) {
      log_.emplace(options_.log, search, build);
      return options_.log;
    }
    fs::path log = cache_folder() / (Key("tune").add(search).add(build).name() + ".jsonl");
    try {
      log_.emplace(log, search, build);
    } catch (const std::runtime_error&) {
      fs::remove(log);  // Like any damaged part of the cache.
      log_.emplace(log, search, build);
    }
    return log;
  }

  // All that a trial's result depends on, apart from its values and the build of ascsim.
  std::string identify() const {
    const Survey& survey = tuning_.survey;
    Key key("tune");
    for (const auto& [file, text] : survey.files) key.add(file.string()).add(text);
    key.add(survey.flags).add(survey.cases).add(survey.soc->name).add(survey.judge).add(survey.inputs);
    for (const char* name : {"ASCSIM_ALLOW", "ASCSIM_SEED", "ASCSIM_TIMEOUT"}) key.add(process::variable(name));
    if (const std::string costs = process::variable(timing::kCostsVariable); !costs.empty()) key.add(read_file(costs));
    if (runtime::Settings::from_environment().strict) key.add("strict");
    return key.digest();
  }

  bool out_of_time() const { return options_.budget.seconds > 0 && seconds_now() - start_ > options_.budget.seconds; }

  void search() {
    const double size = size_of(tuning_.knobs);
    const size_t most = options_.budget.candidates;
    total_ = size < static_cast<double>(most) ? static_cast<size_t>(size) : most;
    // Against the clock the order matters, however small the space.
    const bool in_order = size <= static_cast<double>(most) && options_.budget.seconds == 0;
    Search search(tuning_.knobs, in_order, std::min(total_ / 4, options_.budget.seconds > 0 ? kRound : kMostSamples),
                  options_.seed);
    const Candidate baseline = baseline_of(tuning_.knobs);
    file({baseline, tuning_.survey.baseline});
    std::map<Candidate, Trial> done = {{baseline, tuning_.survey.baseline}};
    progress_(tuning_, total_);

    while (tuning_.tried < total_ && !out_of_time() && Interruption::received() == 0) {
      const size_t round = in_order ? kLongRound : std::max(kRound, options_.jobs);
      // Points of the space that differ only in derived fields are one candidate.
      std::map<Candidate, std::vector<Candidate>> points;
      const auto note = [&](const Candidate& candidate, const Trial& trial) {
        for (const Candidate& point : std::exchange(points[candidate], {})) {
          ++tuning_.tried;
          if (trial.counts()) search.record(point, trial.total_us());
        }
        if (done.emplace(candidate, trial).second) file({candidate, trial});
        progress_(tuning_, total_);
      };
      std::vector<Candidate> fresh;
      for (const Candidate& point : search.next(std::min(round, total_ - tuning_.tried))) {
        Candidate candidate = without_derived_fields(tuning_.knobs, point);
        points[candidate].push_back(point);
        if (const auto known = done.find(candidate); known != done.end()) {
          note(candidate, known->second);
        } else if (const Trial* const logged = log_->find(values_of(tuning_.knobs, candidate))) {
          ++tuning_.resumed;
          note(candidate, *logged);
        } else if (points[candidate].size() == 1) {
          fresh.push_back(std::move(candidate));
        }
      }
      evaluate(fresh, options_.checks, note, [&] { return out_of_time(); });
    }
    tuning_.exhaustive = static_cast<double>(tuning_.tried) == size;
    std::ranges::sort(tuning_.rejected, {}, [&](const Attempt& entry) { return order_of(entry.candidate); });
  }

  // Nearest to the baseline first. It makes the report independent of which worker was quickest.
  std::vector<size_t> order_of(const Candidate& candidate) const {
    std::vector<size_t> order = {0};
    for (size_t i = 0; i < candidate.size(); ++i) {
      const Knob& knob = tuning_.knobs[i];
      order[0] += candidate[i] != knob.current;
      order.push_back(std::ranges::find(knob.values, candidate[i]) - knob.values.begin());
    }
    return order;
  }

  void file(Attempt entry) {
    const Trial& baseline = tuning_.survey.baseline;
    std::vector<std::string> hints;
    std::ranges::set_symmetric_difference(entry.trial.unmodelled, baseline.unmodelled, std::back_inserter(hints));
    if (entry.trial.counts() && baseline.counts() && !hints.empty()) {
      entry.trial = {"not-modelled",
                     fmt::format("the timing model ignores {}, so only a card can rank it", fmt::join(hints, " and "))};
    }
    if (!entry.trial.counts()) return tuning_.rejected.push_back(std::move(entry));
    const auto before = [&](const Attempt& a, const Attempt& b) {
      const double first = a.trial.total_us(), second = b.trial.total_us();
      return first != second ? first < second : order_of(a.candidate) < order_of(b.candidate);
    };
    const auto at = std::ranges::upper_bound(tuning_.ranked, entry, before);
    tuning_.ranked.insert(at, std::move(entry));
  }

  // Candidates with the same build share a process, as far as that leaves no worker idle. On a cluster so do those
  // that need no build, for each batch must first run the baseline there.
  std::vector<std::vector<size_t>> batches_of(const std::vector<Changes>& changes) const {
    std::map<std::pair<Values, Values>, std::vector<size_t>> builds;
    for (size_t i = 0; i < changes.size(); ++i) builds[{changes[i].constants, changes[i].macros}].push_back(i);
    std::vector<std::vector<size_t>> batches;
    for (const auto& [build, trials] : builds) {
      const size_t share = std::clamp<size_t>((changes.size() + options_.jobs - 1) / options_.jobs, 1, kLongestBatch);
      const size_t length = changes[trials[0]].needs_build() || options_.cluster != nullptr ? share : 1;
      for (size_t i = 0; i < trials.size(); ++i) {
        if (i % length == 0) batches.emplace_back();
        batches.back().push_back(trials[i]);
      }
    }
    return batches;
  }

  void evaluate(const std::vector<Candidate>& candidates, bool checks,
                const std::function<void(const Candidate&, const Trial&)>& deliver,
                const std::function<bool()>& enough) {
    std::vector<Changes> changes;
    changes.reserve(candidates.size());
    for (const Candidate& candidate : candidates) changes.push_back(changes_of(tuning_.knobs, candidate));
    const auto attempt_one = [&](size_t i, size_t slot) { return attempts_.run(changes[i], checks, slot); };
    const auto deliver_one = [&](size_t i, const Trial& trial) {
      log_->add(values_of(tuning_.knobs, candidates[i]), trial);
      deliver(candidates[i], trial);
    };
    const Trials work = {batches_of(changes), attempt_one, deliver_one, enough};
    if (options_.cluster == nullptr) return run_in_workers(work, options_.jobs);
    run_on_cluster(work, {target_, options_.sent, changes, checks}, *options_.cluster);
  }

  // Until every entry of the shortlist has run with the checks on.
  void check_shortlist() {
    std::vector<Attempt>& ranked = tuning_.ranked;
    while (Interruption::received() == 0) {
      std::vector<Candidate> unchecked;
      for (size_t i = std::min(options_.shortlist, ranked.size()); i-- > 0;) {
        if (ranked[i].trial.checked) continue;
        unchecked.push_back(ranked[i].candidate);
        ranked.erase(ranked.begin() + static_cast<ptrdiff_t>(i));
      }
      if (unchecked.empty()) return;
      evaluate(
          unchecked, true,
          [&](const Candidate& candidate, const Trial& trial) {
            file({candidate, trial});
          },
          [] { return false; });
    }
    std::erase_if(ranked, [](const Attempt& entry) { return !entry.trial.checked; });
  }

  size_t find_other_shapes() {
    tuning_.confirming = true;
    try {
      return target_.find_other_shapes([&] {
        if (Interruption::received() != 0) throw Interrupted();
        progress_(tuning_, total_);
      });
    } catch (...) {
      // Ctrl-C reaches the compiler and the reference too.
      if (Interruption::received() == 0) throw;
      return 0;
    }
  }

  // Rejects the fastest until one holds on the other shapes, or is the baseline.
  void choose_winner() {
    std::vector<Attempt>& ranked = tuning_.ranked;
    std::optional<Offers> offers;
    size_t other_shapes = 0;
    for (check_shortlist(); !ranked.empty() && ranked[0].candidate != baseline_of(tuning_.knobs); check_shortlist()) {
      if (!offers) {
        if (options_.sweep && Interruption::received() == 0) other_shapes = find_other_shapes();
        offers.emplace(tuning_.survey, sources_, attempts_, other_shapes);
      }
      progress_(tuning_, total_);
      Offer offer = offers->make(changes_of(tuning_.knobs, ranked[0].candidate), ranked[0].trial);
      if (Interruption::received() != 0) {
        tuning_.notes = {"there is no patch: the search was interrupted before it could be tried"};
        return;
      }
      if (offer.objection.counts()) {
        tuning_.other_shapes = other_shapes;
        tuning_.patch = std::move(offer.patch);
        tuning_.patch_folder = std::move(offer.patch_folder);
        tuning_.notes = std::move(offer.notes);
        return;
      }
      offer.objection.reason =
          fmt::format("predicted at {:.2f} us, but {}", ranked[0].trial.total_us(), offer.objection.reason);
      tuning_.rejected.push_back({std::move(ranked[0].candidate), std::move(offer.objection)});
      ranked.erase(ranked.begin());
    }
  }

  Target& target_;
  const TuneOptions& options_;
  const Progress& progress_;
  Tuning tuning_;
  Sources sources_;
  Attempts attempts_{target_, sources_, options_.jobs == 1};
  std::optional<Log> log_;
  size_t total_ = 0;
  double start_ = 0;
};

}  // namespace

Budget Budget::parse(std::string_view text) {
  const int64_t unit = text.ends_with('s') ? 1 : text.ends_with('m') ? 60 : 0;
  const int64_t number = integer_of(text.substr(0, text.size() - (unit != 0))).value_or(0);
  if (number < 1 || number > static_cast<int64_t>(kMostCandidates)) {
    throw Error(fmt::format("--budget {}: give a number of candidates from 1 to {}, or a time such as 90s or 5m", text,
                            kMostCandidates));
  }
  return unit == 0 ? Budget{static_cast<size_t>(number)} : Budget{kMostCandidates, static_cast<double>(number * unit)};
}

Tuning tune(Target& target, const TuneOptions& options, const Progress& progress) {
  return Tuner(target, options, progress).run();
}

}  // namespace ascsim::tune
