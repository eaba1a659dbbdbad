#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "tools/report/terminal.h"

namespace ascsim::timing {
namespace {

TEST(Profiles, OfRelease02OpenWhole) {
  const char* const file = ASCSIM_TESTS_DIR "/release-0.2/profiles.jsonl";
  const std::vector<Profile> profiles = read_profiles(file);
  ASSERT_EQ(profiles.size(), 1U);
  const nlohmann::json stored = nlohmann::json::parse(read_file(file));
  for (const auto& change : nlohmann::json::diff(stored, to_document(profiles[0])))
    EXPECT_EQ(change["op"], "add") << change;
  EXPECT_THAT(report::format_run({"", {{profiles[0]}}}), ::testing::HasSubstr("sub_custom"));
}

}  // namespace
}  // namespace ascsim::timing
