#include <gmock/gmock.h>

#include <thread>

#include "base/cache.h"
#include "base/installation.h"
#include "compiler/command_line.h"
#include "compiler/messages.h"
#include "compiler/prelude.h"

namespace ascsim::compiler {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

TEST(Process, PassesWordsAsTheyAre) {
  const process::Exit exit =
      process::run({.arguments = {"sh", "-c", "printf '%s|%s|%s' \"$0\" \"$V\" \"$PWD\" >&2; exit 3", "a $b"},
                    .environment = {{"V", "c"}},
                    .directory = "/",
                    .capture = true});
  EXPECT_EQ(exit.output, "a $b|c|/");
  EXPECT_EQ(exit.code, 3);
  EXPECT_EQ(process::run({.arguments = {"sh", "-c", "printf %s " + shell_quoted("it's $x")}, .capture = true}).output,
            "it's $x");
}

TEST(Process, AMissingProgramIsAnError) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "its vfork does not wait for the child";
#endif
  EXPECT_THROW(process::run({.arguments = {"/no/such/program"}}), std::runtime_error);
}

TEST(Process, ATimeoutEndsDescendantsToo) {
  const TemporaryFolder folder;
  const process::Exit exit = process::run({.arguments = {"sh", "-c", "(sleep 0.4; touch late) & sleep 60"},
                                           .directory = folder.path(),
                                           .timeout_seconds = 0.1});
  EXPECT_TRUE(exit.timed_out);
  std::this_thread::sleep_for(500ms);
  EXPECT_FALSE(fs::exists(folder.path() / "late"));
}

TEST(Cache, KeysKeepTheirPartsApart) {
  EXPECT_NE(Key("k").add("ab").add("c").name(), Key("k").add("a").add("bc").name());
}

TEST(Cache, TrimmingDropsTheOldestAndSparesThoseInUse) {
  const TemporaryFolder folder;
  for (const auto& [name, age] : {std::pair{"old", 90min}, {"middle", 60min}, {"fresh", 1min}}) {
    fs::create_directory(folder.path() / name);
    write_file(folder.path() / name / "file", std::string(100, 'x'));
    fs::last_write_time(folder.path() / name, fs::file_time_type::clock::now() - age);
  }
  trim_cache(folder.path(), 200);
  EXPECT_FALSE(fs::exists(folder.path() / "old"));
  EXPECT_TRUE(fs::exists(folder.path() / "middle"));
  trim_cache(folder.path(), 0);
  EXPECT_FALSE(fs::exists(folder.path() / "middle"));
  EXPECT_TRUE(fs::exists(folder.path() / "fresh"));
}

TEST(CommandLine, ReadsTheDeviceCompilersFlags) {
  const CommandLine command =
      parse_command_line({"--npu-soc=Ascend910B3", "--npu-arch", "dav-2201", "-xcce", "a.cpp", "-mllvm", "-x",
                          "--cce-auto-sync=off", "-D", "A=1", "-Werror", "-dc"});
  EXPECT_EQ(command.options.soc, "Ascend910B3");
  EXPECT_FALSE(command.options.auto_sync);
  EXPECT_THAT(command.options.flags, ElementsAre("-DA=1"));
  EXPECT_EQ(command.goal, CommandLine::Goal::objects);
  EXPECT_EQ(command.inputs.at(0).language, Language::ascend_c);
  EXPECT_EQ(parse_command_line({"--soc=310b", "--cce-aicore-arch=dav-c220-vec"}).options.soc, "Ascend910B1");
}

TEST(CommandLine, AResponseFileMayHaveAByteOrderMark) {
  const TemporaryFolder folder;
  write_file(folder.path() / "flags", "\xef\xbb\xbf-DA\r\n-DB\r\n");
  EXPECT_THAT(parse_command_line({"@" + (folder.path() / "flags").string()}).options.flags, ElementsAre("-DA", "-DB"));
}

TEST(Prelude, ReadsDependencies) {
  EXPECT_THAT(parse_dependencies("t: a\\ b.h \\\n c$$.h\nd.h:\n"), ElementsAre("a b.h", "c$.h"));
}

TEST(Messages, OurAssertionsMoveToTheUsersLine) {
  const std::string header = installation() / "include/ascsim/a.h";
  EXPECT_EQ(condensed(header + ": In instantiation of 'f':\nk.asc:7:3:   required from here\n" + header +
                      ":2:1: error: static assertion failed: no int [unsupported-type]\n    2 | x:1: y\n"),
            "k.asc:7: error: no int [unsupported-type]\n");
  EXPECT_EQ(condensed(header + ":2:1: error: static_assert failed due to requirement 'a<int>' \"no int\"\n" +
                      "k.asc:7:3: note: in instantiation of function\n"),
            "k.asc:7: error: no int\n");
  const std::string own = "k.asc:1:1: error: static assertion failed: mine\n";
  EXPECT_EQ(condensed(own), own);
}

}  // namespace
}  // namespace ascsim::compiler
