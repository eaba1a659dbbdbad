// Which candidates to try next.
#pragma once

#include <random>
#include <set>

#include "tools/tune/space.h"

namespace ascsim::tune {

// An exhaustive search gives every candidate, in order. A guided one samples the space, and then works outwards from
// the fastest candidates so far. The same seed and results give the same candidates, so a log can be replayed.
class Search {
 public:
  Search(std::vector<Knob> knobs, bool exhaustive, size_t samples, uint64_t seed);

  // At most `count` that have not been given yet; none at the end.
  std::vector<Candidate> next(size_t count);
  // For one from next() that counts.
  void record(const Candidate& candidate, double time_us);

 private:
  using Point = std::vector<size_t>;  // An index into each knob's values.

  std::optional<Point> next_in_order();
  std::optional<Point> next_at_random();
  std::optional<Point> next_near_the_best();
  std::vector<Point> neighbours_of(const Point& point) const;

  std::vector<Knob> knobs_;
  bool exhaustive_;
  size_t samples_;
  std::mt19937_64 random_;
  std::optional<Point> cursor_;
  std::set<Point> given_;
  std::set<std::pair<double, Point>> open_;  // Those that count, and may have neighbours left.
  Point centre_;
  std::vector<Point> around_;  // Its neighbours.
};

}  // namespace ascsim::tune
