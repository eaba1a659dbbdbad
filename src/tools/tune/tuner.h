// `ascsim tune`: searches a target's configurations for the fastest one that is right.
#pragma once

#include <functional>

#include "tools/jobs/cluster.h"
#include "tools/tune/knobs.h"

namespace ascsim::tune {

inline constexpr size_t kDefaultCandidates = 200, kMostCandidates = 100'000;

struct Budget {
  size_t candidates = kDefaultCandidates;
  double seconds = 0;  // 0 is no limit.

  // "200", "90s" or "5m". Throws Error.
  static Budget parse(std::string_view text);
};

struct TuneOptions {
  std::vector<Knob> knobs;  // None: those that propose() finds.
  Budget budget;
  size_t jobs = 1, shortlist = 10;
  uint64_t seed = 0;
  bool checks = true;                // If false, only the shortlist is checked.
  bool sweep = true;                 // If false, the winner need not hold on other shapes.
  fs::path log;                      // Empty: one in the cache, which lasts until the search ends.
  jobs::Cluster* cluster = nullptr;  // If set, the candidates run there,
  std::vector<std::string> sent;     // with these files beside those that the target is seen to need.
};

struct Attempt {
  Candidate candidate;
  Trial trial;
};

struct Tuning {
  Survey survey;
  std::vector<Knob> knobs;
  bool proposed = false, exhaustive = false;
  std::vector<Attempt> ranked;  // Those that count, the baseline among them, fastest first.
  std::vector<Attempt> rejected;
  size_t tried = 0, resumed = 0;  // Of the knobs' values. The first includes the second.
  double search_seconds = 0;
  int interruption = 0;  // The signal.

  bool confirming = false;  // The search is over, and the fastest are being tried on other shapes.
  size_t other_shapes = 0;  // The cases on which the first of `ranked` has held.

  std::string patch;  // For the first of `ranked`.
  fs::path patch_folder;
  std::vector<std::string> notes;
};

// Called when the knobs are known, and after every trial, with how many there will be at most.
using Progress = std::function<void(const Tuning& so_far, size_t total)>;

// Throws Error on a wrong call, or if the unchanged target does not build.
Tuning tune(Target& target, const TuneOptions& options, const Progress& progress);

}  // namespace ascsim::tune
