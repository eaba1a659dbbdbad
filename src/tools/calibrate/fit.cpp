#include "tools/calibrate/fit.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parallel.h"
#include "base/text.h"

namespace ascsim::calibrate {
namespace {

using Vector = std::vector<double>;

constexpr double kPriceOfMoving = 0.1;  // Of a constant by a factor of e, in the errors of launches.
constexpr double kLongestStep = 0.7, kFinestMove = 0.01, kSmallest = 1e-3;  // All are logarithms.
// A time is the longest of several, so a constant may matter only further off, and only on one side.
constexpr double kProbes[] = {0.4, -0.4, 0.15, -0.15, 0.05, -0.05};
constexpr int kHalvings = 3, kReweightings = 40, kSweeps = 30;

// So that different fits ask the Predictor the same questions.
double on_grid(double move) { return std::round(move / kFinestMove) * kFinestMove; }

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

class Fitter {
 public:
  Fitter(Predictor& predictor, const std::string* left_out)
      : predictor_(predictor), left_out_(left_out), moves_(predictor.constants()), errors_(errors_at(moves_)) {}

  timing::Costs run() {
    for (const double probe : kProbes) improve(probe);
    return predictor_.costs_at(moves_);
  }

 private:
  Vector errors_at(const Moves& moves) const {
    const std::vector<Prediction> predictions = predictor_.predict(moves, left_out_);
    // The launches of one source share its faults, so many of them count for less than as many sources.
    std::map<std::string_view, double> launches;
    for (const Prediction& one : predictions) ++launches[one.launch->source];
    Vector errors(predictions.size());
    std::ranges::transform(predictions, errors.begin(), [&](const Prediction& one) {
      return std::log(one.us / one.launch->measured_us) / std::sqrt(launches[one.launch->source]);
    });
    return errors;
  }

  std::vector<Vector> measure_slopes(double probe) const {
    std::vector<Vector> slopes;
    for (size_t i = 0; i < moves_.size(); ++i) {
      Moves probed = moves_;
      probed[i] = on_grid(probed[i] + probe);
      Vector& row = slopes.emplace_back(errors_at(probed));
      for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - errors_[j]) / probe;
    }
    return slopes;
  }

  // Takes the joint step that the slopes call for, or a part of it. Failing that, it takes the probes that help.
  void improve(double probe) {
    const std::vector<Vector> slopes = measure_slopes(probe);
    const Moves best = solve_linear(errors_, slopes, moves_);
    for (int halving = 0; halving <= kHalvings; ++halving) {
      Moves next = moves_;
      for (size_t i = 0; i < next.size(); ++i)
        next[i] += std::ldexp(std::clamp(best[i] - moves_[i], -kLongestStep, kLongestStep), -halving);
      if (take_if_better(next)) return;
    }
    for (size_t i = 0; i < moves_.size(); ++i) {
      Moves next = moves_;
      next[i] += probe;
      take_if_better(next);
    }
  }

  bool take_if_better(Moves next) {
    const auto loss = [](const Vector& errors, const Moves& moves) {
      return sum_of_sizes(errors) + kPriceOfMoving * sum_of_sizes(moves);
    };
    for (double& move : next) move = on_grid(move);
    Vector errors = errors_at(next);
    if (loss(errors, next) >= loss(errors_, moves_)) return false;
    moves_ = std::move(next);
    errors_ = std::move(errors);
    return true;
  }

  Predictor& predictor_;
  const std::string* left_out_;
  Moves moves_;
  Vector errors_;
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
  Predictor predictor(runs, start, names);
  const std::vector<Prediction> before = predictor.predict(Moves(predictor.constants()), nullptr);
  std::set<std::string> distinct;
  for (const Prediction& one : before) distinct.insert(one.launch->source);
  const std::vector<std::string> sources(distinct.size() > 1 ? distinct.begin() : distinct.end(), distinct.end());
  // One without each source, and last the one with all.
  std::vector<timing::Costs> fitted(sources.size() + 1);
  in_parallel(fitted.size(),
              [&](size_t i) { fitted[i] = Fitter(predictor, i < sources.size() ? &sources[i] : nullptr).run(); });

  Fit result = {constants_of(fitted.back()), {}, {}};
  for (const auto& [name, value] : constants_of(start)) {
    if (result.constants[name] == value) result.constants.erase(name);
  }
  for (const Run& run : runs) {
    const std::vector<Prediction> after = predict(run, fitted.back());
    for (size_t i = 0; i < after.size(); ++i) {
      const size_t without = std::ranges::find(sources, after[i].launch->source) - sources.begin();
      result.launches.push_back({after[i].launch, after[i].kind, before[result.launches.size()].us, after[i].us,
                                 sources.empty() ? 0 : predict(run, fitted[without])[i].us});
    }
  }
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
