// Fits the timing model's constants to measured launches.
#pragma once

#include "tools/calibrate/predictor.h"

namespace ascsim::calibrate {

struct Judged {
  const Launch* launch;
  std::string kind;  // As timing::Accuracy::kind.
  double before_us, fitted_us;
  double left_out_us;  // By a fit without its source; 0 if there is no other source.
};

struct KindErrors {
  timing::Costs::Errors errors;
  size_t launches, sources;
  double worst;
};

struct Fit {
  std::map<std::string, double> constants;  // Those that moved.
  std::vector<Judged> launches;
  std::map<std::string, KindErrors> kinds;  // Those that have enough launches for a figure.
};

// Minimises the sum of the absolute errors in the logarithm of time. Moving a constant has a price too, so one that the
// measurements do not call for stays as in `start`. All runs are of one architecture.
Fit fit(const std::vector<Run>& runs, const timing::Costs& start, const std::vector<std::string>& names);

// Of the launches, by one of their predictions.
double median_error(const std::vector<Judged>& launches, double Judged::*predicted);

// The constants that a card's timings may correct: all that are rates or times.
std::vector<std::string> adjustable(timing::Costs costs);

}  // namespace ascsim::calibrate
