// Each case runs in a process of its own.
#include "sim/runtime/session.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ascsim/isa/target.h"

namespace ascsim::runtime {
namespace {

using ::testing::ExitedWithCode;

void misalign(const void* /*arguments*/) { isa::error(isa::Rule::alignment, isa::Site::here("k.asc", 7), "askew"); }

[[gnu::no_sanitize("undefined")]] void crash(const void* /*arguments*/) {
  int* volatile nowhere = nullptr;
  *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference): that is the fault.
}

// A program that sets one variable, launches a faulty kernel three times and returns `status`.
[[noreturn]] void program(const char* variable, const char* value, int status = 0, uint32_t arch = 2201) {
  setenv(variable, value, 1);
  for (int i = 0; i < 3; ++i) isa::launch({.kernel = {.name = "k", .arch = arch}, .blocks = 2, .entry = misalign});
  std::exit(status);
}

class Process : public ::testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Process, AnErrorFindingDecidesTheExitStatus) {
  EXPECT_EXIT(program("ASCSIM_THREADS", "2"), ExitedWithCode(1),
              "^k.asc:7: error: askew.*seen 6 times in the whole run");
  EXPECT_EXIT(program("ASCSIM_ALLOW", "overlap,alignment", 5), ExitedWithCode(5), "k.asc:7: warning: askew");
  EXPECT_EXIT(program("ASCSIM_CHECK", "0"), ExitedWithCode(0), "^$");
}

TEST_F(Process, ABadVariableIsNamed) {
  const std::pair<const char*, const char*> kBad[] = {{"ASCSIM_SOC", "gpu"},     {"ASCSIM_CHECK", "maybe"},
                                                      {"ASCSIM_THREADS", "-1"},  {"ASCSIM_SEED", "1x"},
                                                      {"ASCSIM_TIMEOUT", "nan"}, {"ASCSIM_ALLOW", "all"}};
  for (const auto& bad : kBad) {
    EXPECT_EXIT(program(bad.first, bad.second), ExitedWithCode(2), std::string(bad.first) + ": .*'" + bad.second + "'");
  }
}

TEST_F(Process, AKernelForAnotherChipIsRefused) {
  EXPECT_EXIT(program("ASCSIM_SOC", "ascend310b"), ExitedWithCode(2), "built for dav-2201.* is Ascend310B1");
}

TEST_F(Process, TheBuildChoosesTheChipUnlessTheEnvironmentDoes) {
  const auto cores = [](const char* chosen) {
    setenv("ASCSIM_SOC", chosen, 1);
    for (const char* soc : {"dav-2201", "dav-3510", "Ascend910B3", "dav-2201"}) isa::built_for(soc);
    std::exit(static_cast<int>(Session::current().soc().vector_cores));
  };
  EXPECT_EXIT(cores(""), ExitedWithCode(40), "");
  EXPECT_EXIT(cores("Ascend950PR"), ExitedWithCode(64), "");
}

// Handlers and static destructors run after the thread's own objects are gone.
TEST_F(Process, ACrashInAKernelLaunchedAtExitIsReported) {
  const auto launch_again_at_exit = [] {
    setenv("ASCSIM_THREADS", "1", 1);
    isa::launch({.kernel = {}, .blocks = 1, .entry = [](const void* /*arguments*/) {}});
    std::atexit([] { isa::launch({.kernel = {}, .blocks = 1, .entry = crash}); });
    std::exit(0);
  };
  EXPECT_EXIT(launch_again_at_exit(), ExitedWithCode(1), "null pointer");
}

TEST_F(Process, AForkedChildStartsAfresh) {
  const auto parent = [] {
    setenv("ASCSIM_THREADS", "2", 1);
    isa::launch({.kernel = {}, .blocks = 8, .entry = misalign});
    if (fork() == 0) program("ASCSIM_CHECK", "0", 9);
    int status = 0;
    wait(&status);
    _exit(WEXITSTATUS(status));
  };
  EXPECT_EXIT(parent(), ExitedWithCode(9), "");
}

}  // namespace
}  // namespace ascsim::runtime
