#include <rapidcheck.h>

#include <array>
#include <cmath>
#include <utility>

#include "vector/memory_twin.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kScoresAt = 0, kIndicesAt = 12 * 1024, kSortedAt = 20 * 1024;

bool before(float a, float b) { return std::isnan(a) ? !std::isnan(b) : a > b; }

// An item of either generation, as elements.
template <typename T, bool kProposal>
struct Item {
  std::array<T, kProposal ? 8 : 8 / sizeof(T)> fields;
  uint32_t list = 0;
  bool operator<(const Item& other) const { return before(fields[kProposal ? 4 : 0], other.fields[kProposal ? 4 : 0]); }
};

template <typename T>
std::string sort32(MemoryTwin& twin, std::mt19937& random) {
  twin.reset([&] { return random_real<T>(random, true); });
  const uint32_t repeats = random() % 5;
  for (uint32_t first = 0; first < 32 * repeats; first += 32) {
    std::vector<std::pair<T, uint32_t>> pairs;
    for (uint32_t i = first; i < first + 32; ++i)
      pairs.emplace_back(twin.get<T>(i * sizeof(T)), twin.get<uint32_t>(kIndicesAt + 4 * i));
    std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return before(a.first, b.first); });
    for (uint32_t i = 0; i < 32; ++i) {
      twin.put(kSortedAt + 8 * (first + i), uint64_t{pairs[i].second} << 32);
      twin.put(kSortedAt + 8 * (first + i), pairs[i].first);
    }
  }
  return twin.difference(
      [&] { Sort32(twin.at<T>(kSortedAt), twin.at<T>(kScoresAt), twin.at<uint32_t>(kIndicesAt), repeats); });
}

template <typename T, bool kProposal>
std::string merge(MemoryTwin& twin, std::mt19937& random) {
  using Fields = decltype(Item<T, kProposal>::fields);
  twin.reset([&] { return random_real<T>(random, true); });
  MrgSort4Info info;
  info.repeatTimes = 1 + random() % 3 / 2;
  const uint32_t lists = info.repeatTimes > 1 ? 4 : 2 + random() % 3;
  info.validBit = (1 << lists) - 1;
  info.ifExhaustedSuspension = info.repeatTimes == 1 && random() % 2 == 0;
  for (uint16_t& length : info.elementLengths) length = info.repeatTimes > 1 ? 9 : 1 + random() % 40;
  uint32_t starts[4] = {}, next = 0, written = 0;
  std::array<uint16_t, 4> taken, reported;
  for (uint32_t repeat = 0; repeat < info.repeatTimes; ++repeat) {
    std::vector<Item<T, kProposal>> all;
    for (uint32_t list = 0; list < lists; ++list) {
      if (repeat == 0) starts[list] = next;
      std::vector<Item<T, kProposal>> items(info.elementLengths[list]);
      for (uint32_t i = 0; i < items.size(); ++i) items[i] = {twin.get<Fields>(next + i * sizeof(Fields)), list};
      std::stable_sort(items.begin(), items.end());
      for (const auto& item : items) twin.set(std::exchange(next, next + sizeof(Fields)), item.fields);
      all.insert(all.end(), items.begin(), items.end());
    }
    std::stable_sort(all.begin(), all.end());
    taken = {};
    for (const auto& item : all) {
      twin.put(kSortedAt + sizeof(Fields) * written++, item.fields);
      if (++taken[item.list] == info.elementLengths[item.list] && info.ifExhaustedSuspension) break;
    }
  }
  const std::string difference = twin.difference([&] {
    const MrgSortSrcList<T> src(twin.at<T>(starts[0]), twin.at<T>(starts[1]), twin.at<T>(starts[2]),
                                twin.at<T>(starts[3]));
    kProposal ? MrgSort4(twin.at<T>(kSortedAt), src, info) : MrgSort(twin.at<T>(kSortedAt), src, info);
    GetMrgSortResult(reported[0], reported[1], reported[2], reported[3]);
  });
  return taken == reported ? difference : "GetMrgSortResult is wrong";
}

template <typename T>
std::string proposals(MemoryTwin& twin, std::mt19937& random) {
  twin.reset([&] { return random_real<T>(random, true); });
  const uint32_t repeats = random() % 4, field = random() % 6, api = random() % 3;
  for (uint32_t first = 0; first < 16 * repeats; first += 16) {
    std::vector<Item<T, true>> items;
    for (uint32_t i = first; i < first + 16; ++i) {
      if (api == 0) twin.put(kSortedAt + (8 * i + field) * sizeof(T), twin.get<T>(i * sizeof(T)));
      if (api == 1) twin.put(kSortedAt + i * sizeof(T), twin.get<T>((8 * i + field) * sizeof(T)));
      if (api == 2) items.push_back({twin.get<std::array<T, 8>>(8 * i * sizeof(T))});
    }
    std::stable_sort(items.begin(), items.end());
    for (uint32_t i = 0; i < items.size(); ++i) twin.put(kSortedAt + 8 * (first + i) * sizeof(T), items[i].fields);
  }
  return twin.difference([&] {
    if (api == 0) ProposalConcat(twin.at<T>(kSortedAt), twin.at<T>(kScoresAt), repeats, field);
    if (api == 1) ProposalExtract(twin.at<T>(kSortedAt), twin.at<T>(kScoresAt), repeats, field);
    if (api == 2) RpSort16(twin.at<T>(kSortedAt), twin.at<T>(kScoresAt), repeats);
  });
}

TEST(Sort, MatchesItsTwin) {
  MemoryTwin twin;
  EXPECT_TRUE(rc::check([&](uint32_t seed) {
    std::mt19937 random(seed);
    for (const auto test :
         {seed % 2 == 0 ? sort32<half> : sort32<float>, seed % 2 == 0 ? merge<half, false> : merge<float, false>}) {
      RC_ASSERT(test(twin, random) == "");
    }
  }));
}

TEST(Sort, ProposalsMatchTheirTwin) {
  MemoryTwin twin("ascend310p");
  EXPECT_TRUE(rc::check([&](uint32_t seed) {
    std::mt19937 random(seed);
    for (const auto test :
         {seed % 2 == 0 ? proposals<half> : proposals<float>, seed % 2 == 0 ? merge<half, true> : merge<float, true>}) {
      RC_ASSERT(test(twin, random) == "");
    }
  }));
}

TEST(Sort, MergesAreChecked) {
  const auto run = [](uint32_t dst, uint16_t valid) {
    return Chip().run([=] {
      const LocalTensor<float> src = MemoryTwin::at<float>(0);
      const uint16_t lengths[4] = {4, 4, 4, 4};
      MrgSort(src[dst], {src, src[8], src[16], src[24]}, {lengths, false, valid, 1});
    });
  };
  EXPECT_CLEAN(run(16, 3));
  EXPECT_FINDING(overlap, run(16, 7));
  EXPECT_FINDING(parameter_range, run(32, 5));
}

}  // namespace
}  // namespace ascsim::testing
