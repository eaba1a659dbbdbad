#include "tools/test/sweep.h"

#include <algorithm>
#include <cmath>

namespace ascsim::test {
namespace {

// A case's largest tensor; and the product of its sizes, which bounds the work of a matrix product.
constexpr int64_t kLargestTensor = 3'200'000;
constexpr double kMostWork = 1 << 27;

// What a tiling divides by.
struct Grain {
  int64_t block;  // Elements of the narrowest type in 32 bytes.
  int64_t cores;
};

Grain grain_of(const op::Operator& op, size_t combination) {
  int64_t narrowest = isa::kBlockBytes;
  for (const auto* side : {&op.prototype().inputs, &op.prototype().outputs}) {
    for (const op::Parameter& parameter : *side) {
      narrowest = std::clamp<int64_t>(ge::GetSizeInBytes(1, parameter.dtypes[combination]), 1, narrowest);
    }
  }
  return {isa::kBlockBytes / narrowest, op.soc().coupled ? op.soc().cube_cores : op.soc().vector_cores};
}

// For one of several symbols: around a block, the core count and 255 repeats, and some primes.
std::set<int64_t> short_ladder(const Grain& grain) {
  const auto [block, cores] = grain;
  std::set<int64_t> sizes = {1, 2, block - 1, block, block + 1, cores, cores + 1, 127, 256, 257, 1009, 4096, 65537};
  sizes.erase(0);
  return sizes;
}

// For a lone symbol: also around a block on every core and a vector repeat, and past 16 bits and the Unified Buffer.
std::set<int64_t> long_ladder(const Grain& grain) {
  const auto [block, cores] = grain;
  std::set<int64_t> sizes = short_ladder(grain);
  sizes.insert({cores - 1, 8 * block + 1, cores * block - 1, cores * block, cores * block + 1, (cores + 1) * block,
                2048, 2049, 16384, 256 * 8 * block + 1, 262144, 1'000'003, 3 << 20});
  sizes.erase(0);
  return sizes;
}

// Sizes that break a loop nest: `row` is the last axis of the largest input, and `rows` its first.
class Choices {
 public:
  Choices(const Request& request, const Family& family, size_t combination)
      : grain_(grain_of(request.op(), combination)), symbols_(family.pattern.symbols()), all_({family.sizes}) {
    for (const Dimension& axis : leading_axes(request.op().prototype(), family.pattern)) {
      if (rows_.empty()) rows_ = axis.symbol;
      if (!axis.symbol.empty()) row_ = axis.symbol;
    }
    if (symbols_.empty()) return;
    if (row_.empty()) row_ = symbols_.back();
    add_few();
    if (family.role != Family::Role::main) return;
    if (symbols_.size() == 1) {
      for (const int64_t size : long_ladder(grain_)) all_.insert({{symbols_[0], size}});
    } else {
      add_each_in_turn();
      add_large();
    }
  }

  const std::set<Sizes>& all() const { return all_; }

 private:
  void add(Sizes sizes, std::initializer_list<std::pair<std::string, int64_t>> changes) {
    for (const auto& [symbol, size] : changes) {
      if (!symbol.empty()) sizes[symbol] = size;
    }
    all_.insert(std::move(sizes));
  }
  Sizes odd() const { return base_sizes(symbols_, false); }
  Sizes aligned() const { return base_sizes(symbols_, true); }
  void add_all_equal(int64_t size) {
    Sizes sizes;
    for (const std::string& symbol : symbols_) sizes[symbol] = size;
    all_.insert(std::move(sizes));
  }

  void add_few() {
    add_all_equal(1);
    // A mix-up of two axes can hide behind a refusal unless they are equal.
    add_all_equal(symbols_.size() <= 3 ? 16 : 4);
    add(odd(), {});
    add(odd(), {{rows_, 19}, {row_, 203}});
    add(odd(), {{rows_, grain_.cores + 1}, {row_, grain_.block + 1}});
    if (symbols_.size() <= 3) add(odd(), {{rows_, 2}, {row_, 20011}});
  }

  void add_each_in_turn() {
    for (const std::string& symbol : symbols_) {
      // Sizes of whole blocks keep the rest aligned too, for the tilings that take nothing else.
      for (const int64_t size : short_ladder(grain_))
        add(size % grain_.block == 0 ? aligned() : odd(), {{symbol, size}});
    }
  }

  void add_large() {
    const auto count = static_cast<double>(symbols_.size());
    for (const double product : {1e6, 1e7}) {
      const auto side = static_cast<int64_t>(std::pow(product, 1 / count));
      add_all_equal(side | 1);
      if (side >= 32) add_all_equal(side / 32 * 32);
    }
    // Rows of several tiles, and more of them than cores, so that what one leaves behind spoils the next.
    const int64_t rows = 2 * grain_.cores + 3;
    add(odd(), {{rows_, rows}, {row_, 12289}});
    add(odd(), {{rows_, grain_.cores + 1}, {row_, 50257}});
    add(base_sizes(symbols_, symbols_.size() <= 2), {{rows_, rows}, {row_, 16384}});
    // As in models.
    add(aligned(), {{rows_, 512}, {row_, 768}});
    add(aligned(), {{rows_, 128}, {row_, 4096}});
  }

  Grain grain_;
  std::vector<std::string> symbols_;
  std::string rows_, row_;
  std::set<Sizes> all_;
};

}  // namespace

double cost_of(const Point& point) {
  double cost = 1 / kMostWork;
  for (const auto& [symbol, size] : point.sizes) cost *= static_cast<double>(size);
  for (const auto& [name, axes] : point.pattern.shapes) {
    double fixed = 1, varying = 1;
    for (const Dimension& axis : axes) {
      fixed *= static_cast<double>(axis.factor);
      varying *= axis.symbol.empty() ? 1 : static_cast<double>(point.sizes.at(axis.symbol));
    }
    // Whoever gives a large size in numbers gets it.
    if (varying > 2) cost = std::max(cost, fixed * varying / kLargestTensor);
  }
  return cost;
}

int64_t elements_of(const op::Call& call) { return elements_of(call.inputs.empty() ? call.outputs : call.inputs); }

std::vector<Point> sweep(const Request& request, const Family& family, size_t combination) {
  std::multimap<int64_t, Point> by_size;
  const Choices choices(request, family, combination);
  for (const Sizes& sizes : choices.all()) {
    const Point point = {family.pattern, sizes, combination};
    const bool vast = family.role != Family::Role::main && sizes != family.sizes && cost_of(point) > 0.1;
    if (cost_of(point) <= 1 && !vast) by_size.emplace(elements_of(request.make(point).call), point);
  }
  std::vector<Point> points;
  points.reserve(by_size.size());
  for (const auto& [size, point] : by_size) points.push_back(point);
  return points;
}

Point shrink(const Request& request, Point failing, bool any_rank, const std::function<bool(const Point&)>& fails) {
  if (any_rank && failing.sizes.size() > 1) {
    int64_t length = 1;
    for (const auto& [symbol, size] : failing.sizes) length *= size;
    const Family flat = alike({length}, failing.pattern);
    if (const Point point = {flat.pattern, flat.sizes, failing.combination, failing.kinds}; fails(point))
      failing = point;
  }
  const Grain grain = grain_of(request.op(), failing.combination);
  for (const std::string& symbol : failing.pattern.symbols()) {
    int64_t passing = 0;
    const auto attempt = [&](int64_t size) {
      Point point = failing;
      point.sizes[symbol] = size;
      if (fails(point)) {
        failing = point;
      } else {
        passing = size;
      }
    };
    for (const int64_t size : long_ladder(grain)) {
      if (size < failing.sizes[symbol]) attempt(size);
    }
    while (passing + 1 < failing.sizes[symbol]) attempt((passing + failing.sizes[symbol]) / 2);
  }
  return failing;
}

}  // namespace ascsim::test
