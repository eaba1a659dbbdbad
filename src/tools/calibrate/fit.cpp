#include "tools/calibrate/fit.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "sim/timing/accuracy.h"

namespace ascsim::calibrate {
namespace {

using Vector = std::vector<double>;

constexpr double kPriceOfMoving = 0.1;  // Of a constant by a factor of e, in the errors of launches.
constexpr double kProbe = 0.03, kLongestStep = 0.7, kLeastMove = 0.01, kSmallest = 1e-3;  // All are logarithms.
constexpr int kRounds = 6, kHalvings = 3, kReweightings = 40, kSweeps = 30;

struct Prediction {
  const Launch* launch;
  double us;
  std::string kind;
};

// For each measured launch that `wanted` takes.
std::vector<Prediction> predict(const std::vector<Run>& runs, const timing::Costs& costs,
                                const std::function<bool(const Launch&)>& wanted) {
  const auto counts = [&](const Launch& launch) { return launch.measured_us > 0 && wanted(launch); };
  std::vector<Prediction> predictions;
  for (const Run& run : runs) {
    if (std::ranges::none_of(run, counts)) continue;
    const timing::Machine machine = {*run[0].recording->soc, costs};
    timing::Caches caches = {timing::L2Cache(machine)};
    std::set<std::string> kernels;
    for (const Launch& launch : run) {
      const timing::Trace& trace = launch.recording->trace;
      const timing::Pricing pricing = timing::price_all(trace, machine);
      const bool is_first = kernels.insert(launch.recording->kernel).second;
      caches.has_code = !is_first;
      const double us = timing::replay(trace, pricing, machine, caches);
      if (counts(launch)) predictions.push_back({&launch, us, accuracy_of(trace, pricing, machine, us, is_first).kind});
    }
  }
  return predictions;
}

double sum_of_sizes(const Vector& values) {
  double sum = 0;
  for (const double value : values) sum += std::abs(value);
  return sum;
}

// The best moves if errors were linear in them, by reweighted least squares. `slopes` has a row for each move.
Vector solve_linear(Vector errors, const std::vector<Vector>& slopes, Vector moves) {
  for (int pass = 0; pass < kReweightings; ++pass) {
    // It starts as plain least squares, and sharpens.
    const double floor = std::max(kSmallest, std::pow(0.7, pass));
    const auto weight_of = [&](double value) { return 1 / std::max(std::abs(value), floor); };
    Vector weights(errors.size()), prices(moves.size());
    std::ranges::transform(errors, weights.begin(), weight_of);
    std::ranges::transform(moves, prices.begin(), [&](double move) { return kPriceOfMoving * weight_of(move); });
    for (size_t turn = 0; turn < kSweeps * moves.size(); ++turn) {
      const size_t i = turn % moves.size();
      double slope = prices[i] * moves[i], curvature = prices[i];
      for (size_t j = 0; j < errors.size(); ++j) {
        slope += weights[j] * slopes[i][j] * errors[j];
        curvature += weights[j] * slopes[i][j] * slopes[i][j];
      }
      moves[i] -= slope / curvature;
      for (size_t j = 0; j < errors.size(); ++j) errors[j] -= slopes[i][j] * slope / curvature;
    }
  }
  return moves;
}

// One fit. A move is the logarithm of a factor on a constant.
class Fitter {
 public:
  Fitter(const std::vector<Run>& runs, const timing::Costs& start, std::vector<std::string> names,
         const std::string* left_out)
      : runs_(runs), start_(start), names_(std::move(names)), left_out_(left_out), moves_(names_.size()) {}

  timing::Costs run() {
    errors_ = errors_at(moves_);
    for (int round = 0; round < kRounds && improve();) ++round;
    for (double& move : moves_) move = std::abs(move) < kLeastMove ? 0 : move;
    return costs_at(moves_);
  }

 private:
  timing::Costs costs_at(const Vector& moves) const {
    timing::Costs costs = start_;
    costs.for_each([&](const std::string& name, double& constant) {
      const auto found = std::ranges::find(names_, name);
      if (found != names_.end()) constant *= std::exp(moves[found - names_.begin()]);
    });
    return costs;
  }

  Vector errors_at(const Vector& moves) const {
    const auto is_in = [&](const Launch& launch) { return left_out_ == nullptr || launch.source != *left_out_; };
    const std::vector<Prediction> predictions = predict(runs_, costs_at(moves), is_in);
    // The launches of one source share its faults, so many of them count for less than as many sources.
    std::map<std::string_view, double> launches;
    for (const Prediction& one : predictions) ++launches[one.launch->source];
    Vector errors(predictions.size());
    std::ranges::transform(predictions, errors.begin(), [&](const Prediction& one) {
      return std::log(one.us / one.launch->measured_us) / std::sqrt(launches[one.launch->source]);
    });
    return errors;
  }

  // It also drops the constants that no launch feels.
  std::vector<Vector> measure_slopes() {
    std::vector<Vector> slopes;
    while (slopes.size() < moves_.size()) {
      const auto i = static_cast<ptrdiff_t>(slopes.size());
      Vector probed = moves_;
      probed[i] += kProbe;
      Vector row = errors_at(probed);
      for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - errors_[j]) / kProbe;
      if (moves_[i] != 0 || sum_of_sizes(row) > 0) {
        slopes.push_back(std::move(row));
      } else {
        names_.erase(names_.begin() + i);
        moves_.erase(moves_.begin() + i);
      }
    }
    return slopes;
  }

  bool improve() {
    const auto loss = [](const Vector& errors, const Vector& moves) {
      return sum_of_sizes(errors) + kPriceOfMoving * sum_of_sizes(moves);
    };
    const std::vector<Vector> slopes = measure_slopes();
    Vector next = solve_linear(errors_, slopes, moves_);
    for (size_t i = 0; i < next.size(); ++i)
      next[i] = std::clamp(next[i], moves_[i] - kLongestStep, moves_[i] + kLongestStep);
    for (int halving = 0; halving <= kHalvings; ++halving) {
      Vector errors = errors_at(next);
      if (const double gain = loss(errors_, moves_) - loss(errors, next); gain > 0) {
        moves_ = std::move(next);
        errors_ = std::move(errors);
        return gain > kSmallest * static_cast<double>(errors_.size());
      }
      for (size_t i = 0; i < next.size(); ++i) next[i] = (next[i] + moves_[i]) / 2;
    }
    return false;
  }

  const std::vector<Run>& runs_;
  const timing::Costs& start_;
  std::vector<std::string> names_;
  const std::string* left_out_;
  Vector moves_, errors_;
};

// It sorts them.
double median_of(Vector& values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::map<std::string, KindErrors> errors_by_kind(const std::vector<Judged>& launches) {
  constexpr size_t kSourcesForMedian = 2, kSourcesForRange = 3, kLaunchesForRange = 5;
  std::map<std::string, Vector> all_ratios;
  std::map<std::string, std::set<std::string>> sources;
  for (const Judged& one : launches) {
    if (one.left_out_us == 0) continue;
    all_ratios[one.kind].push_back(one.launch->measured_us / one.left_out_us);
    sources[one.kind].insert(one.launch->source);
  }
  std::map<std::string, KindErrors> kinds;
  for (auto& [kind, ratios] : all_ratios) {
    const size_t count = ratios.size(), source_count = sources[kind].size();
    if (source_count < kSourcesForMedian) continue;
    Vector errors(count);
    std::ranges::transform(ratios, errors.begin(), [](double ratio) { return std::abs(1 / ratio - 1); });
    std::ranges::sort(ratios);
    KindErrors& figures = kinds[kind] = {{median_of(errors)}, count, source_count, std::ranges::max(errors)};
    if (source_count < kSourcesForRange || count < kLaunchesForRange) continue;
    figures.errors.low = std::min(1.0, ratios[count / 10]);
    figures.errors.high = std::max(1.0, ratios[count - 1 - count / 10]);
  }
  return kinds;
}

std::map<std::string, double> constants_of(timing::Costs costs) {
  std::map<std::string, double> constants;
  costs.for_each([&](const std::string& name, double& constant) { constants[name] = constant; });
  return constants;
}

}  // namespace

Fit fit(const std::vector<Run>& runs, const timing::Costs& start, const std::vector<std::string>& names) {
  const timing::Costs fitted = Fitter(runs, start, names, nullptr).run();
  Fit result = {constants_of(fitted), {}, {}};
  for (const auto& [name, before] : constants_of(start)) {
    if (result.constants[name] == before) result.constants.erase(name);
  }

  const auto any = [](const Launch& /*launch*/) { return true; };
  const std::vector<Prediction> before = predict(runs, start, any), after = predict(runs, fitted, any);
  std::set<std::string> sources;
  for (const Prediction& one : after) sources.insert(one.launch->source);
  std::map<const Launch*, double> left_out_us;
  for (const std::string& source : sources) {
    if (sources.size() == 1) break;
    const auto is_out = [&](const Launch& launch) { return launch.source == source; };
    for (const Prediction& one : predict(runs, Fitter(runs, start, names, &source).run(), is_out))
      left_out_us[one.launch] = one.us;
  }
  for (size_t i = 0; i < after.size(); ++i)
    result.launches.push_back(
        {after[i].launch, after[i].kind, before[i].us, after[i].us, left_out_us[after[i].launch]});
  result.kinds = errors_by_kind(result.launches);
  return result;
}

double median_error(const std::vector<Judged>& launches, double Judged::*predicted) {
  Vector errors(launches.size());
  std::ranges::transform(launches, errors.begin(),
                         [&](const Judged& one) { return std::abs(one.*predicted / one.launch->measured_us - 1); });
  return median_of(errors);
}

std::vector<std::string> adjustable(timing::Costs costs) {
  std::vector<std::string> names;
  costs.for_each([&](const std::string& name, double& constant) {
    // These are counts, but for gb_s, which memory.efficiency multiplies.
    if (constant > 0 && !contains_any(name, {"line_bytes", "queue_depth", "group_reads", "gb_s"}))
      names.push_back(name);
  });
  return names;
}

}  // namespace ascsim::calibrate
