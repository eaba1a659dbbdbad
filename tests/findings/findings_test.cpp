#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "base/error.h"
#include "sim/findings/findings.h"
#include "sim/findings/results.h"
#include "sim/findings/text.h"

namespace ascsim::findings {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Finding race(int line, uint64_t core = 0) {
  return {.rule = isa::Rule::pipe_race,
          .severity = Severity::error,
          .location = {"sub.asc", line},
          .message = "V reads too early",
          .notes = {{{"sub.asc", 7}, "MTE2 writes here"}, {{}, "add a flag"}},
          .kernel = "sub",
          .core = "vector core " + std::to_string(core),
          .order = core};
}

class Report : public ::testing::Test {
 protected:
  void SetUp() override { ::testing::internal::CaptureStderr(); }
  void TearDown() override {
    ::testing::internal::GetCapturedStderr();
    take_all();
    unsetenv(kResultsVariable);
    std::remove(path_.c_str());
  }

  static std::string printed() {
    std::string text = ::testing::internal::GetCapturedStderr();
    ::testing::internal::CaptureStderr();
    return text;
  }
  std::string file_text() const { return (std::ostringstream() << std::ifstream(path_).rdbuf()).str(); }

  const std::string path_ = ::testing::TempDir() + "ascsim 报告 " + std::to_string(getpid());
};

TEST_F(Report, EqualFindingsPrintOnceAsTheLowestCoreSawThem) {
  for (const uint64_t core : {5, 2, 9}) add(race(12, core));
  flush();
  EXPECT_EQ(printed(),
            "sub.asc:12: error: V reads too early [pipe-race]\n"
            "sub.asc:7: note: MTE2 writes here\n"
            "sub.asc:12: note: add a flag\n"
            "sub.asc:12: note: in kernel sub, on vector core 2; seen 3 times\n"
            "sub.asc:12: note: for help, run: ascsim explain pipe-race\n");
  EXPECT_TRUE(has_errors());
}

TEST_F(Report, LaterLaunchesOnlyAddToTheCount) {
  for (int launch = 0; launch < 1000; ++launch) {
    add(race(12));
    flush();
    if (launch == 0) printed();
  }
  finish();
  EXPECT_EQ(printed(), "sub.asc:12: note: the pipe-race finding above was seen 1000 times in the whole run\n");
}

TEST_F(Report, AnAllowedRuleIsAWarningAndIfStrictNoOtherIs) {
  set_policy({rule_named("overlap")}, true);
  add({isa::Rule::overlap, Severity::error, {}, "dst meets src", {}, "", ""});
  flush();
  EXPECT_EQ(printed(),
            "ascsim: warning: dst meets src [overlap]\nascsim: note: for help, run: ascsim explain overlap\n");
  EXPECT_FALSE(has_errors());
  EXPECT_THROW(rule_named("overlaps"), Error);
  add({isa::Rule::alignment, Severity::warning});
  EXPECT_TRUE(has_errors());
  set_policy({}, false);
}

TEST_F(Report, UsersTextCannotDriveTheTerminal) {
  EXPECT_EQ(printable("算子\t\033[2J\n\xc2\x9b\xd6\xd0\xe7\xae"), "算子\t\\x1b[2J\\x0a\\xc2\\x9b\\xd6\\xd0\\xe7\\xae");
}

TEST_F(Report, ATerminalGetsColourAndTheSourceLine) {
  std::ofstream(path_) << "\xef\xbb\xbf"
                          "Add(z, x, y, n);\r\n";
  Finding finding = race(1);
  finding.location.file = path_;
  const std::string text = format_finding(finding, {.colour = true, .excerpts = true});
  EXPECT_THAT(text, HasSubstr("\033[1;31merror:\033[0m"));
  EXPECT_THAT(text, HasSubstr("\n    1 | Add(z, x, y, n);\n"));
}

TEST_F(Report, ResultsOfSeveralProcessesMergeEvenIfTheyAreKilled) {
  setenv(kResultsVariable, path_.c_str(), 1);
  std::ofstream(path_) << R"({"format":1,"finding":{"ru)";
  for (int child = 0; child < 4; ++child) {
    if (fork() != 0) continue;
    for (int launch = 0; launch < 25; ++launch) {
      add(race(12));
      add(race(12));
      flush();
      append_results(LaunchResult{"sub", 8});
    }
    raise(SIGKILL);
  }
  while (wait(nullptr) > 0) {
  }
  const Results results = read_results(path_);
  ASSERT_EQ(results.findings.size(), 1U);
  EXPECT_EQ(results.findings[0].count, 200U);
  EXPECT_EQ(results.findings[0].notes[0].location.line, 7);
  EXPECT_EQ(results.launches.size(), 100U);
  EXPECT_FALSE(results.passed());
}

TEST_F(Report, ResultsOfAnotherFormatAreRefused) {
  EXPECT_TRUE(read_results(path_).passed());
  std::ofstream(path_) << R"({"format":2})";
  EXPECT_THROW(read_results(path_), std::runtime_error);
}

TEST_F(Report, DeepNestingInTheResultsIsPassedOver) {
  std::ofstream(path_) << R"({"a":)" << std::string(200000, '[') << std::string(200000, ']') << R"(,"format":1})";
  EXPECT_TRUE(read_results(path_).passed());
}

TEST_F(Report, TheDocumentIsValidWhateverTheText) {
  Results results;
  results.launches.push_back({"a\"\xd6", 48, true, 12.5});
  write_document(path_, results);
  EXPECT_THAT(file_text(), HasSubstr(R"("verdict": "pass")"));
  EXPECT_THAT(file_text(), HasSubstr("\"kernel\": \"a\\\"\xef\xbf\xbd\""));
  EXPECT_THAT(file_text(), HasSubstr(R"("predicted_us": 12.5)"));
  EXPECT_THAT(file_text(), Not(HasSubstr("cases")));

  results.cases.emplace().push_back({.shapes = {{"x", {8, 2048}}}, .dtype = "float16"});
  write_document(path_, results);
  EXPECT_THAT(file_text(), HasSubstr("\"format\": 1,\n  \"verdict\": \"fail\""));
  EXPECT_THROW(write_document(path_ + "/no/folder", results), std::runtime_error);
}

}  // namespace
}  // namespace ascsim::findings
