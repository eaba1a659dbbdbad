#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "tools/batch/manifest.h"
#include "tools/batch/results.h"

namespace ascsim::batch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;

class Files : public testing::Test {
 protected:
  fs::path write(const fs::path& name, std::string_view text) const {
    fs::create_directories((folder_ / name).parent_path());
    write_file(folder_ / name, text);
    return folder_ / name;
  }

  std::vector<Candidate> read(std::string_view manifest) const {
    const Candidates found = find_candidates({write("manifest", manifest)}, {}).candidates;
    std::vector<Candidate> candidates(found.size());
    for (size_t i = 0; i < found.size(); ++i) candidates[i] = found[i];
    return candidates;
  }

  const TemporaryFolder scratch_;
  const fs::path folder_ = fs::canonical(scratch_.path());
};

TEST_F(Files, AManifestHasThreeForms) {
  for (const char* text : {"\xef\xbb\xbf{\"project\": \"a\"}\r\n\r\n// b\r\n{\"Project\": \".\\\\b\\\\\", \"_id\": {}}",
                           R"(["a", {"project": "b", "ref": null}])", R"({"format": 1, "candidates": ["a", "b"]})"}) {
    const std::vector<Candidate> candidates = read(text);
    ASSERT_EQ(candidates.size(), 2U) << text;
    EXPECT_EQ(candidates[0].project.folder, folder_ / "a");
    EXPECT_EQ(candidates[1].name, "b");
  }
}

TEST_F(Files, NotesMayHoldAnythingAndOtherValuesAreLimited) {
  std::string many = "[0";
  for (size_t i = 0; i < kMostValuesInRecord; ++i) many += ",0";
  many += ']';
  const std::string entry =
      R"({"_a": {"project": [], "_": {}}, "project": "a", "attr": {"_k": 1}, "_b": )" + many + '}';
  for (const std::string& text : {entry, '[' + entry + ']', R"({"_c": )" + many + R"(, "candidates": )" + entry + '}',
                                  R"({"candidates": [)" + entry + R"(], "_c": 1, "format": 1})"}) {
    const std::vector<Candidate> candidates = read(text + R"( ["b"] {"project": "c"})");
    ASSERT_EQ(candidates.size(), 3U);
    EXPECT_THAT(candidates[0].project.cases.attributes, ElementsAre("_k=1"));
    EXPECT_EQ(candidates[2].name, "c");
  }
  EXPECT_THAT([&] { read(R"({"project": "a", "shape": )" + many + '}'); },
              ThrowsMessage<Error>(HasSubstr("65536 values at most")));
}

TEST_F(Files, AManifestsValuesBecomeOptions) {
  const auto shapes = [&](const std::string& value) {
    return read(R"({"project":"a","shape":)" + value + "}")[0].shapes;
  };
  EXPECT_THAT(shapes(R"([8, "N"])"), ElementsAre(Words{"8,N"}));
  EXPECT_THAT(shapes(R"([[8], [2, 3]])"), ElementsAre(Words{"8"}, Words{"2,3"}));
  EXPECT_THAT(shapes(R"(["a=1", "b=2", "a=3"])"), ElementsAre(Words{"a=1", "b=2"}, Words{"a=3"}));
  EXPECT_THAT(shapes(R"({"b": "3", "a": [1.0, 2]})"), ElementsAre(Words{"a=1,2", "b=3"}));

  const Candidate one = read(R"({"project": "a", "attr": {"k": [1, 2], "on": true}, "range": [-1, 1], "memory": "1.5G",
                                 "dtypes": ["fp16", "fp32"], "ref": "r.py:f"})")[0];
  EXPECT_THAT(one.project.cases.attributes, ElementsAre("k=1,2", "on=true"));
  EXPECT_THAT(one.project.cases.ranges, ElementsAre("-1,1"));
  EXPECT_THAT(one.project.cases.dtypes, ElementsAre("fp16,fp32"));
  EXPECT_EQ(one.limits.memory_bytes, 1536U << 20);
  EXPECT_EQ(one.project.cases.reference, folder_ / "a/r.py:f");
}

TEST_F(Files, AWrongManifestIsRefusedWithItsPlace) {
  write("r.py", "");
  write("a/r.py", "");
  for (const auto& [text, message] :
       {std::pair{"{\"project\":\"a\"}\n{\"project\":\"b\",\"shap\":1}", ":2:23: there is no key"},
        {"{\"project\":\"a\"}\n{\"project\":", ":2:"},
        {R"({"format": 2, "candidates": []})", "format 1"},
        {R"({"candidates": ["a"], "ref": "x"})", "belongs in a candidate"},
        {R"({"project": "a", "memory": "4 lots"})", "no size of memory"},
        {R"({"project": "a", "timeout": -1})", "above 0"},
        {R"({"project": "a", "ref": "r.py:f"})", "{project}/r.py"},
        {R"(["a", "a/"])", "two candidates are called a"},
        {"project,ref\na,x", "expected an object"}}) {
    const char* const manifest = text;
    EXPECT_THAT([&] { read(manifest); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
}

TEST_F(Files, ResultsSurviveACutAtEveryByte) {
  const fs::path path = folder_ / "results";
  Candidate first, second;
  first.name = "第一";
  second.name = "not \xff UTF-8";
  first.named = second.named = true;
  const char* const judgement = R"({"verdict":"timeout","message":""})";
  ResultsFile(path).add(first, "d", judgement);
  const size_t one = fs::file_size(path);
  ResultsFile(path).add(second, "d", judgement);
  const std::string whole = read_file(path);
  for (size_t cut = one - 1; cut <= whole.size(); ++cut) {
    write("results", whole.substr(0, cut));
    ResultsFile results(path);
    ASSERT_TRUE(results.standing(first, "d"));
    if (!results.standing(second, "d")) results.add(second, "d", judgement);
    ASSERT_EQ(split(read_file(path), '\n'), split(whole, '\n')) << cut;
  }

  const ResultsFile results(path);
  EXPECT_FALSE(results.standing(first, "another digest"));
  first.limits.memory_bytes *= 2;
  EXPECT_TRUE(results.standing(first, "d"));
  first.limits.seconds *= 2;
  EXPECT_FALSE(results.standing(first, "d"));
}

TEST_F(Files, OtherFilesAreNoResultsAndStayAsTheyAre) {
  for (const char* text : {"notes", "{\"project\":\"a\"}\n", "{\"format\":1,\"name\":\nmore"}) {
    EXPECT_THROW(ResultsFile(write("results", text)), std::runtime_error);
    EXPECT_EQ(read_file(folder_ / "results"), text);
  }
}

TEST_F(Files, ABundleKeepsLinksImportsAndData) {
  write("shared/real.h", "#include \"next.h\"");
  write("shared/next.h", "next");
  write("p/op_host/h.cpp", "#include \"../../link/real.h\"");
  write("p/op_kernel/k.cpp", "");
  write("p/build_out/stale.cpp", "");
  write("ref.py", "from lib.util import f\nload('w.npy')");
  write("lib/util.py", "util");
  write("w.npy", "weights");
  fs::create_directory_symlink("shared", folder_ / "link");
  jobs::Bundle bundle;
  bundle.add_project(folder_ / "p", {});
  bundle.add_reference(folder_ / "ref.py:f");

  setenv("ASCSIM_CACHE_DIR", (folder_ / "cache").c_str(), 1);
  const fs::path copy = jobs::Bundle::unpack(bundle.pack()) / folder_.relative_path();
  fs::remove_all(folder_ / "shared");
  EXPECT_EQ(read_file(copy / "p/op_host/../../link/next.h"), "next");
  EXPECT_EQ(read_file(copy / "lib/util.py"), "util");
  EXPECT_EQ(read_file(copy / "w.npy"), "weights");
  EXPECT_FALSE(fs::exists(copy / "p/build_out"));
}

TEST(Contain, EndsAProcessThatLeftItsSession) {
  const process::Ending ending = process::contain({0.5, 0}, {}, [](const process::Inside& inside) {
    inside.start_limits();
    if (const pid_t child = fork(); child != 0) inside.post(std::to_string(child));
    setsid();
    sleep(60);
  });
  EXPECT_EQ(ending.cause, process::Ending::Cause::time);
  EXPECT_NE(kill(std::stoi(ending.posts.at(0)), 0), 0);
}

}  // namespace
}  // namespace ascsim::batch
