#include <gmock/gmock.h>

#include <cmath>

#include "base/files.h"
#include "tools/tune/log.h"
#include "tools/tune/overlay.h"
#include "tools/tune/search.h"
#include "tools/tune/workers.h"

namespace ascsim::tune {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

Texts texts_of(const std::vector<SourceSpan>& places) {
  Texts texts;
  for (const SourceSpan& place : places) texts.push_back(place.text);
  return texts;
}

TEST(Space, ReadsListsAndRanges) {
  EXPECT_EQ(parse_knob("N=8, 1..3,2").values, (Texts{"1", "2", "3", "8"}));
  EXPECT_EQ(parse_knob("N=32..100:32").values, (Texts{"32", "64", "96"}));
  EXPECT_EQ(parse_knob("N=3..24:x2").values, (Texts{"3", "6", "12", "24"}));
  EXPECT_EQ(parse_knob("T=half,float").values, (Texts{"half", "float"}));
  EXPECT_EQ(parse_knob("N=1..9223372036854775807:x2").values.size(), 63);
  for (const char* bad : {"N", "=1", "N=", "N=4..1", "N=0..8:x2", "N=1..8:0", "N=1..99999999999", "N=1;2", "a b=1"}) {
    EXPECT_THROW(parse_knob(bad), Error) << bad;
  }
}

TEST(Sources, FindsDefinitionsAndNothingElse) {
  const Sources sources(Files{{"/a.cpp", R"(
#define TILE (8 * 32)  // constexpr int IN_COMMENT = 1;
#define CALL(x) x
constexpr uint32_t A = 1, B = pick<2, 3>::value, C{4};
DECLARE(x) const std::size_t D = f(5, 6);
const char* text = "const int IN_STRING = 1;";
template <const int PARAMETER = 7> void g(const int argument = 8) const noexcept { uint32_t blockDim = 9; other = 10; }
void h() { k<<<blockDim, 0, s>>>(); c->SetBlockDim(min(a, b)); t.set_rows(n / 2); t->cols = 3; if (t.cols == 4) {} }
)"}});
  Values found;
  for (const auto& [name, places] : sources.definitions()) found[name] = places.at(0).text;
  EXPECT_EQ(found, (Values{{"TILE", "(8 * 32)"},
                           {"A", "1"},
                           {"B", "pick<2, 3>::value"},
                           {"C", "4"},
                           {"D", "f(5, 6)"},
                           {"blockDim", "9"}}));
  EXPECT_EQ(texts_of(sources.block_counts()), (Texts{"blockDim", "min(a, b)"}));
  EXPECT_EQ(texts_of(sources.assignments("rows")), Texts{"n / 2"});
  EXPECT_EQ(texts_of(sources.assignments("outer.cols")), Texts{"3"});
}

TEST(Sources, EditsEveryDefinitionAndKeepsLines) {
  const Sources sources(Files{{"/a.h", "const int N = 1 +\r\n  2;\r\nint x;"}, {"/b.h", "#define N 3"}});
  const Files edited = sources.edited(sources.edits_for({{"N", "64"}}));
  EXPECT_EQ(edited, (Files{{"/a.h", "const int N = 64\r\n;\r\nint x;"}, {"/b.h", "#define N 64"}}));
  EXPECT_THAT(unified_diff(sources.files(), edited),
              testing::EndsWith("--- a/b.h\n+++ b/b.h\n@@ -1,1 +1,1 @@\n-#define N 3\n\\ No newline at end of file\n"
                                "+#define N 64\n\\ No newline at end of file\n"));
}

// A bowl with its lowest point at 24 x 2048. Two thirds of the points do not count.
TEST(Search, ClimbsThroughRejectionsWithoutRepeating) {
  std::vector<Knob> knobs = {parse_knob("a=1..48"), parse_knob("b=32..8192:32")};
  knobs[0].current = "3";
  knobs[1].current = "64";
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Search search(knobs, false, 32, seed);
    std::set<Candidate> seen;
    double best = INFINITY;
    for (int round = 0; round < 25; ++round) {
      for (const Candidate& candidate : search.next(8)) {
        EXPECT_TRUE(seen.insert(candidate).second);
        const int a = std::stoi(candidate[0]), b = std::stoi(candidate[1]);
        if (a % 3 != 0) continue;
        const double time = a / 24.0 + 24.0 / a + b / 2048.0 + 2048.0 / b;
        search.record(candidate, time);
        best = std::min(best, time);
      }
    }
    EXPECT_LT(best, 4 * 1.01);
  }
}

TEST(Search, EndsAfterEveryCandidate) {
  for (const bool exhaustive : {true, false}) {
    Search search({parse_knob("a=1..7"), parse_knob("b=x,y,z")}, exhaustive, 4, 0);
    const std::vector<Candidate> all = search.next(100);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), 21);
    EXPECT_EQ(all.size(), 21);
  }
}

TEST(Workers, LoseOnlyTheTrialThatDies) {
  Texts results(4);
  run_in_workers({{{0, 1, 2}, {3}},
                  [](size_t trial, size_t /*slot*/) {
                    return trial == 1 ? _exit(7), Trial() : Trial{"", "", {1.0}};
                  },
                  [&](size_t trial, const Trial& result) { results[trial] = result.counts() ? "ok" : result.reason; },
                  [] { return false; }},
                 2);
  EXPECT_THAT(results, ElementsAre("ok", "its host code called exit(7)", "ok", "ok"));
}

TEST(Log, RefusesOtherFilesAndLeavesThemAlone) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "log";
  for (const char* text : {"notes", R"({"format":2,"search":"s"})", R"({"format":1,"search":"other","build":"b"})"}) {
    write_file(path, text);
    EXPECT_THROW(Log(path, "s", "b"), std::runtime_error);
    EXPECT_EQ(read_file(path), text);
  }
}

TEST(Log, KeepsEachBuildsTrialsApart) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "log";
  const Values one = {{"n", "1"}}, two = {{"n", "2"}}, three = {{"n", "3"}};
  Log(path, "s", "old").add(one, {.times_us = {1}});
  EXPECT_EQ(Log(path, "t", "new").find(one), nullptr);
  Log(path, "t", "new").add(one, {.times_us = {2}});
  Log(path, "s", "old").add(two, {.times_us = {3}});
  Log(path, "t", "new").add(three, {kUnjudged, "No space left on device"});

  const Log old_log(path, "s", "old"), new_log(path, "t", "new");
  EXPECT_EQ(old_log.find(one)->total_us(), 1);
  EXPECT_EQ(old_log.find(two)->total_us(), 3);
  EXPECT_EQ(new_log.find(one)->total_us(), 2);
  EXPECT_EQ(new_log.find(two), nullptr);
  EXPECT_EQ(new_log.find(three), nullptr);
}

}  // namespace
}  // namespace ascsim::tune
