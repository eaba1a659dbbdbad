#include "tools/tune/search.h"

#include <algorithm>
#include <cmath>

namespace ascsim::tune {
namespace {

constexpr int kRandomTries = 64;

// The index of the value nearest to `factor` times `value`; 0 if these are not numbers.
size_t nearest(const Knob& knob, const std::string& value, double factor) {
  const double wanted = factor * static_cast<double>(integer_of(value).value_or(0));
  const auto distance = [&](const std::string& other) {
    return factor == 1 && other == value ? -1 : std::abs(static_cast<double>(integer_of(other).value_or(0)) - wanted);
  };
  return std::ranges::min_element(knob.values, {}, distance) - knob.values.begin();
}

}  // namespace

Search::Search(std::vector<Knob> knobs, bool exhaustive, size_t samples, uint64_t seed)
    : knobs_(std::move(knobs)),
      exhaustive_(exhaustive),
      samples_(samples),
      random_(seed),
      cursor_(Point(knobs_.size())) {}

std::vector<Candidate> Search::next(size_t count) {
  std::vector<Candidate> candidates;
  while (candidates.size() < count) {
    std::optional<Point> point;
    if (!exhaustive_ && given_.empty()) {
      point.emplace();
      for (const Knob& knob : knobs_) point->push_back(nearest(knob, knob.current, 1));
    } else if (!exhaustive_) {
      if (given_.size() > samples_) point = next_near_the_best();
      if (!point) point = next_at_random();
    }
    if (!point) point = next_in_order();
    if (!point) break;
    given_.insert(*point);
    Candidate& candidate = candidates.emplace_back();
    for (size_t i = 0; i < knobs_.size(); ++i) candidate.push_back(knobs_[i].values[(*point)[i]]);
  }
  return candidates;
}

void Search::record(const Candidate& candidate, double time_us) {
  Point point;
  for (size_t i = 0; i < knobs_.size(); ++i) {
    point.push_back(std::ranges::find(knobs_[i].values, candidate[i]) - knobs_[i].values.begin());
  }
  open_.emplace(time_us, std::move(point));
}

std::optional<Search::Point> Search::next_in_order() {
  while (cursor_) {
    Point point = *cursor_;
    size_t axis = 0;
    for (; axis < knobs_.size() && ++(*cursor_)[axis] == knobs_[axis].values.size(); ++axis) (*cursor_)[axis] = 0;
    if (axis == knobs_.size()) cursor_.reset();
    if (!given_.contains(point)) return point;
  }
  return std::nullopt;
}

std::optional<Search::Point> Search::next_at_random() {
  for (int tries = 0; tries < kRandomTries; ++tries) {
    Point point;
    for (const Knob& knob : knobs_) point.push_back(random_() % knob.values.size());
    if (!given_.contains(point)) return point;
  }
  return std::nullopt;
}

std::optional<Search::Point> Search::next_near_the_best() {
  for (; !open_.empty(); open_.erase(open_.begin())) {
    if (centre_ != open_.begin()->second) {
      centre_ = open_.begin()->second;
      around_ = neighbours_of(centre_);
    }
    for (const Point& point : around_) {
      if (!given_.contains(point)) return point;
    }
  }
  return std::nullopt;
}

// The likeliest first. Sizes often have to divide each other, and trade against each other in a buffer, so doubling
// and halving come before small steps, alone and in pairs.
std::vector<Search::Point> Search::neighbours_of(const Point& point) const {
  struct Move {
    size_t axis, index;
  };
  std::vector<Move> scalings, steps;
  for (size_t axis = 0; axis < point.size(); ++axis) {
    const Knob& knob = knobs_[axis];
    const auto scaled = [&](double factor) { return Move{axis, nearest(knob, knob.values[point[axis]], factor)}; };
    for (const double factor : {2.0, 0.5}) scalings.push_back(scaled(factor));
    for (const double factor : {3.0 / 2, 2.0 / 3, 4.0 / 3, 3.0 / 4}) steps.push_back(scaled(factor));
  }
  for (size_t stride = 1; stride < kMostValues; stride += stride < 4 ? 1 : stride) {
    for (size_t axis = 0; axis < point.size(); ++axis) {
      if (point[axis] + stride < knobs_[axis].values.size()) steps.push_back({axis, point[axis] + stride});
      if (point[axis] >= stride) steps.push_back({axis, point[axis] - stride});
    }
  }
  std::vector<Point> points;
  const auto add = [&](Move first, Move second) {
    Point& moved = points.emplace_back(point);
    moved[first.axis] = first.index;
    moved[second.axis] = second.index;
  };
  for (const Move move : scalings) add(move, move);
  for (const Move first : scalings) {
    for (const Move second : scalings) {
      if (first.axis < second.axis) add(first, second);
    }
  }
  for (const Move move : steps) add(move, move);
  return points;
}

}  // namespace ascsim::tune
