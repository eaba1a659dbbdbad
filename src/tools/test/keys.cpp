#include "tools/test/keys.h"

#include <algorithm>

#include "tools/test/sweep.h"

namespace ascsim::test {
namespace {

using End = Surveyed::End;

constexpr size_t kCasesForAKey = 5, kMostBorders = 10, kMostBordersOnALine = 3, kMostCrashes = 2;
// As multiples of the usual largest case: what is surveyed, and what a key with nothing smaller gets.
constexpr double kMostSurveyed = 32, kMostForALoneKey = 6;
constexpr int64_t kAligned = 64, kLargestGrain = 2048;

struct Sample {
  Member member;
  Surveyed result = {};
};

// Samples that differ in one symbol, whose sizes are `step` apart or a multiple of that.
struct Line {
  std::string symbol;
  int64_t step;
  std::vector<Sample> samples;
};

// Two sizes on a line that get different answers.
struct Border {
  const Line* line;
  Sample low, high;

  int64_t steps() const {
    return (high.member.point.sizes.at(line->symbol) - low.member.point.sizes.at(line->symbol)) / line->step;
  }
};

// Small sizes one by one, and then two to an octave: odd, aligned to a block only, and well aligned. Tilings tell those
// apart, so a line keeps to one sort.
std::vector<std::pair<int64_t, std::vector<int64_t>>> ladders() {
  std::vector<int64_t> odd = {1, 3, 5, 7, 9, 11, 13, 15}, even = {2, 4, 6, 8, 10, 12, 16, 24, 32, 48}, blocks, aligned;
  for (int64_t power = 16; power <= int64_t{1} << 26; power *= 2) {
    for (const int64_t size : {power, power + power / 2}) {
      odd.push_back(size + 1);
      if (size % kAligned != 0) continue;
      aligned.push_back(size);
      blocks.push_back(size + 16);
    }
  }
  return {{2, odd}, {kAligned, aligned}, {kAligned, blocks}, {INT64_MAX, even}};
}

class KeySearch {
 public:
  KeySearch(const Request& request, Runner& runner, const SweepScope& scope, std::vector<Member>& members)
      : request_(request), runner_(runner), scope_(scope), members_(members) {
    for (const Member& member : members) chosen_.push_back({member});
    survey(chosen_);
  }

  void add_lines(size_t index, size_t combination) {
    const Family& family = scope_.families[index];
    const std::vector<std::string> symbols = family.pattern.symbols();
    std::set<Sizes> bases = {base_sizes(symbols, true)};
    if (family.role == Family::Role::main) {
      Sizes many = *bases.begin();
      for (auto& [symbol, size] : many) size *= symbols.size() == 2 ? 32 : symbols.size() == 3 ? 4 : 1;
      bases.insert({many, base_sizes(symbols, false)});
    } else if (symbols.size() > 2) {
      bases = {family.sizes};
    }
    for (const std::string& symbol : symbols) {
      if (family.role != Family::Role::main && symbol != symbols.back()) continue;
      for (const Sizes& base : bases) {
        for (const auto& [step, sizes] : ladders()) {
          Line& line = lines_.emplace_back(Line{symbol, step, {}});
          for (const int64_t size : sizes) {
            Point point = {family.pattern, base, combination};
            point.sizes[symbol] = size;
            if (cost_of(point) <= kMostSurveyed) line.samples.push_back({{std::move(point), index}});
          }
        }
        if (symbols.size() == 1) break;
      }
    }
  }

  std::map<uint64_t, bool> choose() {
    std::vector<Sample> all;
    for (const Line& line : lines_) all.insert(all.end(), line.samples.begin(), line.samples.end());
    survey(all);
    auto next = all.begin();
    for (Line& line : lines_) {
      for (Sample& sample : line.samples) sample.result = next++->result;
    }
    if (std::ranges::count(all, End::tiled, [](const Sample& sample) { return sample.result.end; }) > 0)
      replace_refused();
    choose_borders();

    std::ranges::stable_sort(all, {}, [](const Sample& sample) { return cost_of(sample.member.point); });
    std::map<uint64_t, std::vector<const Sample*>> by_key;
    size_t crashes = 0;
    for (const Sample& sample : all) {
      if (sample.result.end == End::tiled) by_key[sample.result.key].push_back(&sample);
      if (sample.result.end >= End::crashed && cost_of(sample.member.point) <= 1 && crashes++ < kMostCrashes)
        add(sample);
    }
    std::map<uint64_t, bool> keys;
    for (const auto& [key, samples] : by_key) {
      keys[key] = false;
      choose_for(key, samples);
    }
    for (const Sample& sample : chosen_) {
      if (sample.result.end == End::tiled) keys[sample.result.key] = true;
    }
    return keys;
  }

 private:
  void survey(std::span<Sample> samples) {
    if (samples.empty()) return;
    const std::vector<Surveyed> results =
        runner_.survey(samples.size(), [&](size_t i) { return request_.make(samples[i].member.point); });
    for (size_t i = 0; i < samples.size(); ++i) samples[i].result = results[i];
  }

  void add(const Sample& sample) {
    const auto same = [&](const Sample& other) {
      return other.member.family == sample.member.family && other.member.point.sizes == sample.member.point.sizes;
    };
    if (std::ranges::any_of(chosen_, same)) return;
    chosen_.push_back(sample);
    members_.push_back(sample.member);
  }

  // An operator that takes only multiples of some length refuses most of the sweep. Each such case is rounded up to an
  // odd multiple of the least power of two that it takes: in one symbol if that is enough, and otherwise in all.
  void replace_refused() {
    std::vector<Sample> candidates;
    std::vector<size_t> origins;
    for (size_t i = 0; i < chosen_.size(); ++i) {
      const Member& member = chosen_[i].member;
      if (chosen_[i].result.end != End::refused || scope_.families[member.family].role != Family::Role::main) continue;
      for (int64_t grain = 2; grain <= kLargestGrain; grain *= 2) {
        for (size_t only = 0; only < member.point.sizes.size() + (member.point.sizes.size() > 1); ++only) {
          Member rounded = member;
          size_t place = 0;
          for (auto& [symbol, size] : rounded.point.sizes) {
            if (place++ == only || only == member.point.sizes.size()) size = ((size + grain - 1) / grain | 1) * grain;
          }
          if (cost_of(rounded.point) > 1) continue;
          candidates.push_back({std::move(rounded)});
          origins.push_back(i);
        }
      }
    }
    survey(candidates);
    std::set<size_t> replaced;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (candidates[i].result.end == End::tiled && replaced.insert(origins[i]).second) add(candidates[i]);
    }
  }

  void choose_borders() {
    std::vector<Border> borders;
    for (const Line& line : lines_) {
      for (size_t i = 1, found = 0; i < line.samples.size() && found < kMostBordersOnALine; ++i) {
        const Sample &low = line.samples[i - 1], &high = line.samples[i];
        const bool answered = low.result.end != End::unknown && high.result.end != End::unknown;
        if (!answered || low.result == high.result || cost_of(low.member.point) > 1) continue;
        borders.push_back({&line, low, high});
        ++found;
      }
    }
    // Other lines cross the same borders again, at more cost.
    std::ranges::stable_sort(borders, {}, [](const Border& border) { return cost_of(border.low.member.point); });
    std::set<std::tuple<std::string, int64_t, End, uint64_t, End, uint64_t>> seen;
    std::erase_if(borders, [&](const Border& border) {
      const auto &low = border.low.result, &high = border.high.result;
      return !seen.emplace(border.line->symbol, border.line->step, low.end, low.key, high.end, high.key).second;
    });
    borders.erase(borders.begin() + std::min<ptrdiff_t>(std::ssize(borders), kMostBorders), borders.end());
    while (halve(borders)) continue;
    for (const Border& border : borders) {
      for (const Sample* side : {&border.low, &border.high}) {
        if (side->result.end == End::tiled && cost_of(side->member.point) <= 1) add(*side);
      }
    }
  }

  // One step of bisection for all of them. False once none is left to narrow.
  bool halve(std::vector<Border>& borders) {
    std::vector<Border*> open;
    std::vector<Sample> middles;
    for (Border& border : borders) {
      if (border.steps() < 2) continue;
      open.push_back(&border);
      middles.emplace_back(border.low).member.point.sizes.at(border.line->symbol) +=
          border.steps() / 2 * border.line->step;
    }
    survey(middles);
    for (size_t i = 0; i < open.size(); ++i)
      (middles[i].result == open[i]->low.result ? open[i]->low : open[i]->high) = middles[i];
    return !open.empty();
  }

  // `samples` has the cheapest first.
  void choose_for(uint64_t key, const std::vector<const Sample*>& samples) {
    const auto has = [&] {
      return static_cast<size_t>(std::ranges::count(chosen_, Surveyed{End::tiled, key}, &Sample::result));
    };
    const auto affordable = static_cast<size_t>(
        std::ranges::count_if(samples, [](const Sample* sample) { return cost_of(sample->member.point) <= 1; }));
    for (const double place : {0.5, 0.0, 0.99, 0.25, 0.75}) {
      if (affordable > 0 && has() < kCasesForAKey)
        add(*samples[static_cast<size_t>(place * static_cast<double>(affordable))]);
    }
    if (has() == 0 && cost_of(samples[0]->member.point) <= kMostForALoneKey) add(*samples[0]);
  }

  const Request& request_;
  Runner& runner_;
  const SweepScope& scope_;
  std::vector<Member>& members_;
  std::vector<Sample> chosen_;  // The members, with their answers.
  std::vector<Line> lines_;
};

}  // namespace

std::map<uint64_t, bool> cover_keys(const Request& request, Runner& runner, const SweepScope& scope, size_t combination,
                                    std::vector<Member>& members) {
  KeySearch search(request, runner, scope, members);
  for (size_t i = 0; i < scope.families.size(); ++i) search.add_lines(i, combination);
  return search.choose();
}

}  // namespace ascsim::test
