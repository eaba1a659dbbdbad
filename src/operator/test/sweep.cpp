#include "operator/test/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "operator/json/json_file.h"

namespace ascsim::op {
namespace {

// A case's largest tensor; and the product of its sizes, which bounds the work of a matrix product.
constexpr int64_t kLargestTensor = 3'200'000;
constexpr double kMostWork = 1 << 27;

// What a tiling divides by.
struct Grain {
  int64_t block;  // Elements of the narrowest type in 32 bytes.
  int64_t cores;
};

Grain grain_of(const Operator& op, size_t combination) {
  int64_t narrowest = isa::kBlockBytes;
  for (const auto* side : {&op.prototype().inputs, &op.prototype().outputs}) {
    for (const Parameter& parameter : *side) {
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

// Each symbol takes another size, so that mixing two up shows.
Sizes base_sizes(const std::vector<std::string>& symbols, bool aligned) {
  constexpr int64_t kOdd[] = {3, 17, 5, 7, 2}, kAligned[] = {32, 64, 128};
  Sizes sizes;
  for (size_t i = 0; i < symbols.size(); ++i) {
    const size_t from_end = symbols.size() - 1 - i;
    sizes[symbols[i]] = !aligned              ? kOdd[i % 5]
                        : symbols.size() <= 3 ? kAligned[i]
                        : from_end < 2        ? kAligned[from_end]
                                              : 2 + i % 2;
  }
  return sizes;
}

std::vector<Sizes> choices_of_sizes(const std::vector<std::string>& symbols, const Grain& grain) {
  std::vector<Sizes> choices;
  const auto add_all_equal = [&](int64_t size) {
    choices.emplace_back();
    for (const std::string& symbol : symbols) choices.back()[symbol] = size;
  };
  if (symbols.size() <= 1) {
    for (const int64_t size : long_ladder(grain)) add_all_equal(size);
    return choices;
  }
  const auto count = static_cast<double>(symbols.size());
  for (const double product : {1.0, 1e6, 1e7}) {
    const auto side = static_cast<int64_t>(std::pow(product, 1 / count));
    add_all_equal(side | 1);
    if (side >= 32) add_all_equal(side / 32 * 32);
  }
  for (const std::string& symbol : symbols) {
    for (const int64_t size : short_ladder(grain)) {
      // Sizes of whole blocks keep the rest aligned too, for the tilings that take nothing else.
      choices.push_back(base_sizes(symbols, size % grain.block == 0));
      choices.back()[symbol] = size;
    }
  }
  return choices;
}

bool affordable(const Point& point) {
  double work = 1;
  for (const auto& [symbol, size] : point.sizes) work *= static_cast<double>(size);
  return work <= kMostWork && std::ranges::all_of(point.pattern.shapes, [&](const auto& entry) {
           double fixed = 1, varying = 1;
           for (const Axis& axis : entry.second) {
             fixed *= static_cast<double>(axis.factor);
             varying *= axis.symbol.empty() ? 1 : static_cast<double>(point.sizes.at(axis.symbol));
           }
           return varying <= 2 || fixed * varying <= kLargestTensor;
         });
}

// Every input with this one shape, and a symbol for each axis.
Guess alike(const Shape& shape, const Pattern& like = {}) {
  Guess guess = {like, {}};
  std::vector<Axis>& axes = guess.pattern.shapes[""] = {};
  for (size_t i = 0; i < shape.size(); ++i) {
    const char letter = static_cast<char>('N' + 1 - shape.size() + i);
    guess.sizes[axes.emplace_back(Axis{1, {letter}}).symbol] = shape[i];
  }
  return guess;
}

bool sounds_per_column(const Parameter& input) {
  const std::string name = lower_cased(input.name);
  return name == "gamma" || name == "beta" || name == "weight" || name == "bias";
}

std::vector<Guess> guess_shapes(const Prototype& prototype) {
  std::vector<const Parameter*> inputs;
  for (const Parameter& input : prototype.inputs) {
    if (!input.value_depend && !input.scalar && !input.scalar_list) inputs.push_back(&input);
  }
  std::vector<Guess> guesses = {alike({16384}), alike({8, 2048}), alike({4, 32, 128}), alike({2, 8, 32, 32})};
  guesses[0].any_rank = true;
  // The shape of each input in turn; the last also stands for the rest.
  const auto with_shapes = [&](const std::vector<std::string>& shapes) {
    std::vector<std::string> options;
    options.reserve(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      options.push_back(inputs[i]->name + '=' + shapes[std::min(i, shapes.size() - 1)]);
    const Pattern pattern = Pattern::parse(options);
    return Guess{pattern, base_sizes(pattern.symbols(), true)};
  };
  if (inputs.size() < 2) return guesses;
  const Guess product = with_shapes({"M,K", "K,N", "N"});
  guesses.insert(guesses.end(), {product, with_shapes({"M,K", "N,K", "N"}), with_shapes({"M,N", "N"}),
                                 with_shapes({"M,N", "M"}), with_shapes({"N", "1"})});
  if (inputs.size() > 2)
    guesses.insert(guesses.end(), {with_shapes({"M,N", "M,N", "N"}), with_shapes({"N", "N", "1"})});

  std::vector<std::string> by_name;
  by_name.reserve(inputs.size());
  for (const Parameter* input : inputs) by_name.emplace_back(sounds_per_column(*input) ? "N" : "M,N");
  if (by_name[0] != "N" && std::ranges::count(by_name, "N") > 0) guesses.insert(guesses.begin(), with_shapes(by_name));
  if (lower_cased(prototype.name).find("matmul") != std::string::npos) guesses.insert(guesses.begin(), product);
  return guesses;
}

}  // namespace

std::vector<Guess> guesses_for(const Request& request) {
  const Prototype& prototype = request.op().prototype();
  const std::optional<Pattern>& given = request.pattern();
  std::vector<Guess> guesses =
      given ? std::vector<Guess>{{*given, base_sizes(given->symbols(), true)}} : guess_shapes(prototype);
  const auto add_variation = [&](const auto& change) {
    for (size_t i = 0, count = guesses.size(); i < count; ++i) change(guesses.emplace_back(Guess(guesses[i])).pattern);
  };
  if (!request.unknowns().empty()) add_variation([](Pattern& pattern) { pattern.guess = 1; });
  std::set<std::string> optional;
  for (const Parameter& input : prototype.inputs) {
    if (input.presence == Presence::optional) optional.insert(input.name);
  }
  if (!given && !optional.empty()) add_variation([&](Pattern& pattern) { pattern.absent = optional; });
  return guesses;
}

int64_t elements_of(const Call& call) { return elements_of(call.inputs.empty() ? call.outputs : call.inputs); }

std::vector<Point> sweep(const Request& request, const Guess& family, size_t combination) {
  const Grain grain = grain_of(request.op(), combination);
  std::vector<Sizes> choices = choices_of_sizes(family.pattern.symbols(), grain);
  choices.push_back(family.sizes);
  std::multimap<int64_t, Point> by_size;
  const auto add = [&](const Point& point) {
    if (affordable(point)) by_size.emplace(elements_of(request.make(point).call), point);
  };
  for (const Sizes& sizes : std::set(choices.begin(), choices.end())) add({family.pattern, sizes, combination});
  if (family.any_rank) {
    for (const Shape& shape : std::initializer_list<Shape>{{1, 1},
                                                           {3, 5},
                                                           {grain.cores + 1, grain.block + 1},
                                                           {8, 2048},
                                                           {127, 257},
                                                           {2, 3, 7},
                                                           {4, 32, 128},
                                                           {2, 3, 5, 7},
                                                           {2, 8, 32, 32},
                                                           {2, 1, 3, 2, 5}}) {
      const Guess other = alike(shape, family.pattern);
      add({other.pattern, other.sizes, combination});
    }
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
    const Guess flat = alike({length}, failing.pattern);
    if (const Point point = {flat.pattern, flat.sizes, failing.combination}; fails(point)) failing = point;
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

}  // namespace ascsim::op
