// Replays measured launches under changed constants.
#pragma once

#include <memory>
#include <mutex>

#include "sim/timing/costs.h"
#include "sim/timing/recording.h"

namespace ascsim::calibrate {

struct Launch {
  std::shared_ptr<const timing::Recording> recording;
  double measured_us = 0;  // 0 for one that only warms the chip up.
  std::string name;
  std::string source;  // Launches of one source are left out together.
  // The measured launch did this many times the recorded work after its start-up, on this many times the data.
  double parts = 1, data_parts = 1;
};

// The launches of one process, in order: each finds the caches as the one before left them.
using Run = std::vector<Launch>;

struct Prediction {
  const Launch* launch;
  double us;
  std::string kind;  // As timing::Accuracy::kind.
};

// For each measured launch.
std::vector<Prediction> predict(const Run& run, timing::Costs costs);

// For each constant, the logarithm of a factor on it.
using Moves = std::vector<double>;

// The fits that leave out one source each ask mostly the same questions, and a launch feels few of the constants. So
// this keeps the answers. Thread-safe.
class Predictor {
 public:
  // It drops the names that no launch feels.
  Predictor(const std::vector<Run>& runs, timing::Costs start, const std::vector<std::string>& names);

  size_t constants() const { return names_.size(); }
  timing::Costs costs_at(const Moves& moves) const;
  // Of the measured launches of every source but that one.
  std::vector<Prediction> predict(const Moves& moves, const std::string* left_out);

 private:
  struct Known {
    const Run* run;
    std::vector<size_t> felt = {};
    std::map<Moves, std::vector<Prediction>> answers = {};
  };

  const timing::Costs start_;
  std::vector<std::string> names_;
  std::mutex mutex_;
  std::vector<Known> known_;
};

}  // namespace ascsim::calibrate
