#include "tools/calibrate/predictor.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parallel.h"
#include "sim/timing/accuracy.h"

namespace ascsim::calibrate {
namespace {

// A launch feels a constant if this move, either way, changes its time by this part.
constexpr double kWideMove = 1.1, kLeastEffect = 0.01;

}  // namespace

std::vector<Prediction> predict(const Run& run, timing::Costs costs) {
  costs.memory.l2_share /= run[0].data_parts;
  const timing::Machine machine = {*run[0].recording->soc, costs};
  timing::Caches caches = {timing::L2Cache(machine)};
  std::vector<Prediction> predictions;
  std::set<std::string> kernels;
  for (const Launch& launch : run) {
    const timing::Trace& trace = launch.recording->trace;
    const timing::Pricing pricing = timing::price_all(trace, machine);
    const bool is_first = kernels.insert(launch.recording->kernel).second;
    caches.has_code = !is_first;
    const double fixed = costs.launch.overhead_us + timing::start_up_us(trace, machine, caches.has_code);
    const double us = fixed + launch.parts * (timing::replay(trace, pricing, machine, caches) - fixed);
    if (launch.measured_us > 0)
      predictions.push_back({&launch, us, accuracy_of(trace, pricing, machine, us, is_first, launch.parts).kind});
  }
  return predictions;
}

Predictor::Predictor(const std::vector<Run>& runs, timing::Costs start, const std::vector<std::string>& names)
    : start_(std::move(start)), names_(names) {
  for (const Run& run : runs) known_.push_back({&run});
  in_parallel(runs.size(), [&](size_t index) {
    const std::vector<Prediction> before = calibrate::predict(runs[index], start_);
    const auto is_same = [](const Prediction& a, const Prediction& b) {
      return std::abs(a.us / b.us - 1) < kLeastEffect;
    };
    for (size_t i = 0; i < names.size(); ++i) {
      const auto changes_it = [&](double move) {
        Moves moves(names.size());
        moves[i] = move;
        return !std::ranges::equal(calibrate::predict(runs[index], costs_at(moves)), before, is_same);
      };
      if (changes_it(kWideMove) || changes_it(-kWideMove)) known_[index].felt.push_back(i);
    }
  });
  std::map<size_t, size_t> kept;
  for (Known& known : known_) {
    for (size_t& i : known.felt) i = kept.try_emplace(i, kept.size()).first->second;
  }
  names_.resize(kept.size());
  for (const auto& [from, to] : kept) names_[to] = names[from];
}

timing::Costs Predictor::costs_at(const Moves& moves) const {
  timing::Costs costs = start_;
  costs.for_each([&](const std::string& name, double& constant) {
    const auto found = std::ranges::find(names_, name);
    if (found != names_.end()) constant *= std::exp(moves[found - names_.begin()]);
  });
  return costs;
}

std::vector<Prediction> Predictor::predict(const Moves& moves, const std::string* left_out) {
  const auto is_out = [&](const Launch& launch) { return left_out != nullptr && launch.source == *left_out; };
  std::vector<Prediction> all;
  for (Known& known : known_) {
    if (std::ranges::all_of(*known.run, is_out)) continue;
    Moves felt(moves.size());
    for (const size_t i : known.felt) felt[i] = moves[i];
    std::unique_lock lock(mutex_);
    if (!known.answers.contains(felt)) {
      lock.unlock();
      std::vector<Prediction> answer = calibrate::predict(*known.run, costs_at(felt));
      lock.lock();
      known.answers.try_emplace(felt, std::move(answer));
    }
    std::ranges::copy_if(known.answers[felt], std::back_inserter(all),
                         [&](const Prediction& one) { return !is_out(*one.launch); });
  }
  return all;
}

}  // namespace ascsim::calibrate
