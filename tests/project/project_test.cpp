// What is told of a project without building it.
#include <gmock/gmock.h>

#include "base/files.h"
#include "base/json/value.h"
#include "op_common/op_host/infershape_util.h"
#include "op_common/op_host/util/math_util.h"
#include "project/definition.h"
#include "project/json_values.h"
#include "project/kernel_source.h"
#include "project/package/contents.h"
#include "project/package/signature.h"
#include "project/sources/cmake_text.h"
#include "project/sources/source_text.h"
#include "vendor/op_host/log.h"
#include "vendor/op_host/templates.h"

namespace ascsim::op {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Folder : public testing::Test {
 protected:
  fs::path write(const fs::path& name, std::string_view text = "") {
    fs::create_directories((root_ / name).parent_path());
    write_file(root_ / name, text);
    return root_ / name;
  }

  TemporaryFolder scratch_;
  fs::path root_ = fs::canonical(scratch_.path()) / "我的 project";
};

TEST_F(Folder, StaleTreesAreIgnored) {
  const fs::path host = write("Add/op_host/add.cpp"), kernel = write("Add/op_kernel/add.cpp");
  for (const char* stale : {"Add/op_host/.ipynb_checkpoints/add-checkpoint.cpp", "Add/op_host/op_api/aclnn_add.cpp",
                            "build_out/op_host/add.cpp", "build_out/op_kernel/add.cpp", "out/CMakeCache.txt",
                            "out/op_host/add.cpp", "out/op_kernel/add.cpp"}) {
    write(stale);
  }
  const Layout layout = find_layout(root_);
  EXPECT_THAT(layout.host_sources, ElementsAre(host));
  EXPECT_THAT(layout.kernel_sources, ElementsAre(kernel));
  EXPECT_EQ(find_layout(root_ / "Add/op_kernel").root, root_ / "Add");
}

TEST_F(Folder, NoProjectAndSeveralAreRefused) {
  write("notes.txt");
  EXPECT_THAT([&] { find_layout(root_); }, ThrowsMessage<Error>(HasSubstr("holds no operator project")));
  for (const char* file : {"A/op_host/a.cpp", "A/op_kernel/a.cpp", "B/op_host/b.cpp", "B/op_kernel/b.cpp"}) write(file);
  EXPECT_THAT([&] { find_layout(root_); }, ThrowsMessage<Error>(HasSubstr("holds 2 operator projects")));
}

TEST_F(Folder, SettingsAreReadHoweverTheyWereSaved) {
  write("op_host/add.cpp");
  write("CMakePresets.json",
        "\xef\xbb\xbf{\"configurePresets\": [{\"cacheVariables\": {\r\n"
        "\"ASCEND_COMPUTE_UNIT\": {\"value\": \"ascend310b;ascend910b\"}, \"vendor_name\": \"mine\"}}]}");
  write(
      "op_kernel/CMakeLists.txt",
      "\xef\xbb\xbf"
      "add_ops_compile_options(ALL OPTIONS -DTILE=8 --save-temp-files) # \xd7\xa2 (\r\n"
      "if (\"${CMAKE_BUILD_TYPE}x\" STREQUAL \"Debugx\")\r\n add_ops_compile_options(ALL OPTIONS -DSLOW)\r\nendif()\r\n"
      "NPU_OP_KERNEL_OPTIONS(k Add COMPUTE_UNIT Ascend310B1 OPTIONS \"-I${CMAKE_CURRENT_SOURCE_DIR}/inc\")\r\n");
  const Layout layout = find_layout(root_);
  EXPECT_THAT(layout.chips, ElementsAre("ascend310b", "ascend910b"));
  EXPECT_EQ(layout.vendor, "mine");
  ASSERT_EQ(layout.kernel_flags.size(), 2);
  EXPECT_EQ(layout.kernel_flags[0].value, "-DTILE=8");
  EXPECT_EQ(layout.kernel_flags[1].value, "-I" + (root_ / "op_kernel/inc").string());
  EXPECT_TRUE(layout.kernel_flags[1].applies("Add", soc::find("ascend310b")));
  EXPECT_FALSE(layout.kernel_flags[1].applies("Add", soc::find("ascend910b")));
}

TEST_F(Folder, CMakesQuotesAndCommentsHideParentheses) {
  const CMakeText text(write("CMakeLists.txt", "message(\"(\" #[[ ) ]] a)\nset(b c)\n"), root_);
  ASSERT_EQ(text.commands().size(), 2);
  EXPECT_THAT(text.commands()[0].arguments, ElementsAre("(", "a"));
  EXPECT_THAT(text.commands()[1].arguments, ElementsAre("b", "c"));
}

TEST_F(Folder, KernelsAreFoundThroughCommentsAndIncludes) {
  write("k.h", "// __global__ void old(int a);\r\n#define USES DTYPE_X\r\n");
  const SourceText text(
      write("k.cpp",
            "\xef\xbb\xbf#include \"k.h\" /* DTYPE_Y \xd7\xa2 */\ntemplate <int N>\n"
            "__global__ __mix__(1, 2) void k(GM_ADDR x, __gm__ uint8_t *tiling) { f(\"DTYPE_Z\", 1'000); }"));
  ASSERT_EQ(text.kernels().size(), 1);
  EXPECT_EQ(text.kernels()[0].name, "k");
  EXPECT_TRUE(text.kernels()[0].is_template);
  EXPECT_THAT(text.kernels()[0].parameters, ElementsAre("x", "tiling"));
  EXPECT_EQ(text.file_of("DTYPE_X"), root_ / "k.h");
  EXPECT_FALSE(text.mentions("DTYPE_Y") || text.mentions("DTYPE_Z"));
}

TEST_F(Folder, WordsInRawStringsAndContinuedCommentsAreNotCode) {
  const SourceText text(write("k.cpp", "auto s = R\"x(\" DTYPE_A \n)\" )x\"; // \\\n DTYPE_B\n#define C \\\nDTYPE_C"));
  EXPECT_FALSE(text.mentions("DTYPE_A") || text.mentions("DTYPE_B"));
  EXPECT_TRUE(text.mentions("DTYPE_C"));
}

TEST_F(Folder, HeadersAreFoundThroughFlags) {
  write("far/away/keys.h", "TILING_KEY_IS(2)");
  const fs::path source = write("k.cpp", "#include <away//keys.h>");
  EXPECT_FALSE(SourceText(source).mentions("TILING_KEY_IS"));
  EXPECT_TRUE(SourceText(source, {}, {"-I" + (root_ / "far").string()}).mentions("TILING_KEY_IS"));
}

TEST_F(Folder, APackageKeepsTheSourcesThatItWasBuiltFrom) {
  write("op_host/add.cpp");
  write("op_kernel/add.cpp", "#include \"../common/add.h\"");
  write("common/add.h", "// \xd7\xa2");
  const std::string archive = pack(find_layout(root_));
  EXPECT_EQ(unpack(archive).layout.root, root_);

  write("common/add.h", "// ed");
  EXPECT_EQ(read_source(unpack(archive).layout.root / "common/add.h"), "// \xd7\xa2");
  EXPECT_EQ(unpack(archive).changed, std::vector{(root_ / "common/add.h").string()});
  EXPECT_THAT([&] { unpack(archive.substr(0, 40)); }, ThrowsMessage<Error>(HasSubstr("build it again")));
}

TEST(Archive, ADamagedOneIsRefused) {
  std::string archive = pack({});
  archive[archive.find("root")] = 'b';
  for (const std::string& damaged : {archive, archive.substr(0, 9)}) {
    EXPECT_THAT([&] { unpack(damaged); }, ThrowsMessage<Error>(HasSubstr("damaged")));
  }
}

TEST(Attributes, AListsTextReadsBack) {
  const AttributeValue list = std::vector{0.5F, -std::numeric_limits<float>::infinity()};
  EXPECT_EQ(to_attribute(to_text(list), list, "--attr"), list);
}

TEST(Attributes, ZeroKeepsItsSignOnlyAsAFloat) {
  EXPECT_EQ(to_text(to_attribute("-0,0", std::vector<float>(), "--attr")), "[-0,0]");
  EXPECT_EQ(to_text(to_attribute("-0,0", std::vector<int64_t>(), "--attr")), "[0,0]");
}

TEST_F(Folder, AChipsOwnKernelComesFirst) {
  write("op_host/add.cpp");
  for (const char* name : {"op_kernel/add.cpp", "op_kernel/add_arch22.cpp", "op_kernel/add_apt.cpp"}) {
    write(name, "__global__ void add(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}");
  }
  const auto kernel_for = [&](const char* chip) {
    ops::OpDef def("Add");
    def.Output("y").DataType({ge::DT_FLOAT});
    const host::Registry registry;
    const host::Definition definition = host::define(registry, def, soc::find(chip));
    return KernelSource::find(find_layout(root_), registry, definition, soc::find(chip), {})
        ->text()
        .files()[0]
        .filename();
  };
  EXPECT_EQ(kernel_for("ascend910b"), "add_arch22.cpp");
  EXPECT_EQ(kernel_for("ascend950"), "add_apt.cpp");
  EXPECT_EQ(kernel_for("ascend310b"), "add.cpp");
}

TEST(Names, FollowTheDocumentedTable) {
  EXPECT_EQ(snake_case("Conv2DCustom"), "conv2_d_custom");
  EXPECT_EQ(snake_case("AbcAAc"), "abc_a_ac");
  EXPECT_EQ(snake_case("HTTPServerCustom"), "http_server_custom");
  EXPECT_EQ(snake_case("GatherV2Custom"), "gather_v2_custom");
}

Prototype prototype_of(const ops::OpDef& def, const char* chip = "ascend910b") {
  return host::define({}, def, soc::find(chip)).prototype;
}

TEST(Definition, ListsMultiplyAndAChipOverrides) {
  ops::OpDef def("Op");
  def.Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
  def.Input("index").DataTypeList({ge::DT_INT32, ge::DT_INT64});
  def.Output("y").Follow("x");
  ops::OpAICoreConfig small;
  small.Input("x").DataType({ge::DT_FLOAT16});
  def.AICore().AddConfig("ascend910b").AddConfig("ascend310b", small);

  const Prototype large = prototype_of(def);
  EXPECT_THAT(large.inputs[1].dtypes, ElementsAre(ge::DT_INT32, ge::DT_INT32, ge::DT_INT64, ge::DT_INT64));
  EXPECT_THAT(large.outputs[0].dtypes, ElementsAre(ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_FLOAT16));
  EXPECT_THAT(prototype_of(def, "Ascend310B1").outputs[0].dtypes, ElementsAre(ge::DT_FLOAT16, ge::DT_FLOAT16));

  def.Output("z").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT});
  EXPECT_THAT([&] { prototype_of(def); }, ThrowsMessage<Error>(HasSubstr("lists 2 types for x and 3")));
}

TEST(Aclnn, SignaturesFollowVersionsAndSharedNames) {
  ops::OpDef def("Op");
  def.Input("var").DataType({ge::DT_FLOAT});
  def.Input("alpha").DataType({ge::DT_FLOAT}).Scalar();
  def.Output("var").DataType({ge::DT_FLOAT});
  def.Attr("eps").AttrType(ops::OPTIONAL).Float(0).Version(1);
  std::string header = aclnn_header(prototype_of(def));
  std::erase_if(header, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_THAT(header, HasSubstr("aclnnOpGetWorkspaceSize(constaclTensor*varRef,constaclScalar*alphaIn,uint64_t*"));
  EXPECT_THAT(
      header,
      HasSubstr("aclnnOpV1GetWorkspaceSize(constaclTensor*varRef,constaclScalar*alphaIn,doubleepsAttr,uint64_t*"));
}

TEST(TilingKeys, EveryDeclaredValueRoundTrips) {
  const host::TemplateDeclaration declaration = {
      {ASCENDC_TPL_BOOL_DECL(SPLIT, 0, 1), ASCENDC_TPL_UINT_DECL(N, 4, ASCENDC_TPL_UI_MIX, 2, 0, 2, 3, 5, 10, 12, 9)},
      {}};
  const std::vector<uint64_t> documented = {0, 1, 2, 3, 4, 5, 10, 12, 9};
  for (uint64_t place = 0; place < documented.size(); ++place) {
    const uint64_t key = host::encode_tiling_key(declaration, {true, documented[place]}, nullptr, 0);
    EXPECT_EQ(key, place << 1 | 1);
    EXPECT_THAT(host::decode_tiling_key(declaration, key)->arguments, ElementsAre(1, documented[place]));
  }
  EXPECT_FALSE(host::decode_tiling_key(declaration, 9 << 1));
  EXPECT_FALSE(host::decode_tiling_key(declaration, 1 << 5));
}

TEST(OpsBase, ErrorMacrosTakeStringsAndNumbers) {
  std::string text;
  const host::LogCapture capture(text);
  OP_LOGE_FOR_INVALID_LISTSIZE("Pool", "pads", std::to_string(3), "4");
  OP_LOGE_FOR_INVALID_TENSORNUM("Pool", "xs", 9, "at most 8");
  OP_LOGE_WITH_INVALID_INPUT_SHAPE("Pool", 1, "[2]", "[3]");
  OP_LOGE_FOR_FILE_OPEN("Pool", "a.json", "no such file");
  for (const char* const line : {"the length of pads is 3: 4", "the tensor count of xs is 9: at most 8",
                                 "the shape of input 1 is [2]: [3]", "cannot open a.json: no such file"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
}

TEST(OpsBase, RoundsAndInfersAsDocumented) {
  using namespace Ops::Base;
  EXPECT_EQ(CeilDiv(5000, 4096), 2);
  EXPECT_EQ(CeilDiv(7, 0), 7);
  EXPECT_EQ(CeilDiv(-7, 2), -3);
  EXPECT_EQ(CeilAlign(1000, 64), 1024);
  EXPECT_EQ(FloorAlign(9, 0), 0);

  const gert::Shape left = {4, 1, 3}, right = {5, 1}, odd = {2};
  gert::Shape result;
  EXPECT_TRUE(BroadcastShape(&left, &right, &result));
  EXPECT_EQ(ToString(result), "[4, 5, 3]");
  EXPECT_FALSE(BroadcastShape(&left, &odd, &result));
  const int32_t axis = -1;
  EXPECT_EQ(ReduceDimsWithoutKeepDims(&left, &axis, 1, &result), ge::GRAPH_SUCCESS);
  EXPECT_EQ(ToString(result), "[4, 1]");
}

}  // namespace
}  // namespace ascsim::op
