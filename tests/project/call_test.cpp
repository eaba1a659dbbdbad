// The operators of tests/project/fixture, built and called.
#include <gmock/gmock.h>

#include <numeric>

#include "base/files.h"
#include "project/call/device_memory.h"
#include "project/operator.h"
#include "sim/findings/findings.h"
#include "tools/test/case_file.h"

namespace ascsim::op {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::filesystem::path kFolder = std::filesystem::path(ASCSIM_TESTS_DIR) / "project/fixture";

const Project& project() {
  static const Project built(kFolder);
  return built;
}

Operator& named(const char* name) { return project().find(name); }

template <typename T>
void* on_device(CallMemory& memory, const std::vector<T>& values) {
  return memory.copy_of(values.data(), values.size() * sizeof(T));
}

std::string fields_of(const Operator& op, const Call& call, const Tiling& tiling) {
  std::string text;
  for (const FieldValue& field : op.fields(call, tiling)) text += field.name + "=" + field.value + " ";
  return text;
}

Call scale_call(const Shape& shape) {
  Call call = named("Scale").blank_call(0);
  call.inputs[0][0].shape = call.inputs[1][0].shape = shape;
  EXPECT_TRUE(named("Scale").infer(call).ok());
  return call;
}

Call count_call(const std::vector<int64_t>& weights, int64_t step) {
  Call call = named("CountList").blank_call(0);
  call.inputs[1] = {{ge::DT_INT64, ge::FORMAT_ND, {std::ssize(weights)}, const_cast<int64_t*>(weights.data())}};
  call.attributes[0] = step;
  EXPECT_TRUE(named("CountList").infer(call).ok());
  return call;
}

TEST(CallMemory, ShowsNothingOfAnEarlierCall) {
  const std::vector<uint8_t> ones(4096, 1);
  const void* const earlier = [&] {
    CallMemory memory;
    return on_device(memory, ones);
  }();
  CallMemory memory;
  const uint8_t* const again = memory.allocate(32, false);
  ASSERT_EQ(again, earlier);
  EXPECT_EQ(std::count(again, again + ones.size(), 0), ones.size());
}

TEST(CallMemory, CanBeTakenAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto use = [] {
    CallMemory memory;
    *memory.allocate(32, true) = 1;
  };
  EXPECT_EXIT((use(), std::atexit(use), std::exit(0)), testing::ExitedWithCode(0), "");
}

TEST(Call, ThePrototypeComesFromTheOpDef) {
  const Prototype& prototype = named("scale").prototype();
  EXPECT_EQ(named("Scale").soc().name, "Ascend910B1");
  EXPECT_THAT(prototype.chips, ElementsAre("ascend310b", "ascend910b"));
  EXPECT_EQ(prototype.inputs[1].presence, Presence::optional);
  EXPECT_THAT(prototype.outputs[0].dtypes, ElementsAre(ge::DT_FLOAT, ge::DT_FLOAT16));
  EXPECT_EQ(std::get<float>(prototype.attributes[0].value), 2.0F);
}

TEST(Call, ACaseFileGivesTheOrderOfAxesToAnOperatorOfNd) {
  const TemporaryFolder folder;
  write_file(folder.path() / "cases.json", R"([{"op": "Scale", "case_name": "image",
      "input_desc": [{"format": "NHWC", "type": "float", "shape": [1, 2, 2, 8]}],
      "output_desc": [{"format": "ND", "type": "float", "shape": [1, 2, 2, 8]}]}])");
  const test::CaseFile file = test::read_case_file(folder.path() / "cases.json", project(), {});
  Call call = file.cases.at(0).second.call;
  EXPECT_EQ(call.inputs[0][0].format, ge::FORMAT_NHWC);
  EXPECT_TRUE(named("Scale").infer(call).ok());
}

TEST(CaseFile, AnUnknownOperatorIsRefusedWithItsPosition) {
  const TemporaryFolder folder;
  write_file(folder.path() / "cases.json", "[\n{\"op\": \"Add\"}]");
  EXPECT_THAT([&] { test::read_case_file(folder.path() / "cases.json", project(), {}); },
              ThrowsMessage<Error>(HasSubstr("cases.json:2:8: the project has no operator Add")));
}

TEST(Call, AChipOrATypeThatIsNotRegisteredIsNamed) {
  EXPECT_THAT(
      [] {
        Project(kFolder, {"ascend950", {}});
      },
      ThrowsMessage<Error>(HasSubstr("does not register ascend950")));
  Call call = scale_call({32});
  call.inputs[0][0].dtype = ge::DT_INT8;
  EXPECT_THAT([&] { named("Scale").combination_of(call); },
              ThrowsMessage<Error>(testing::AllOf(HasSubstr("x: int8"), HasSubstr("x: float16, bias: float16"))));
}

TEST(Call, TilingFieldsHaveNamesAndCanBeChanged) {
  Operator& op = named("Scale");
  const Call call = scale_call({3, 64});
  Tiling tiling = op.tile(call);
  EXPECT_EQ(tiling.blocks, 6);
  EXPECT_EQ(tiling.key, 2);
  EXPECT_EQ(tiling.data.size(), 24);  // 1 + 1 + 6, the struct's 8, and 4 padded to 8.
  op.set_field(call, tiling, "factor.value", "0.5");
  EXPECT_EQ(fields_of(op, call, tiling), "rank=2 dims=[3, 64, -1] factor.value=0.5 perBlock=32 ");
  EXPECT_THAT([&] { op.set_field(call, tiling, "rank", "256"); }, ThrowsMessage<Error>(HasSubstr("cannot hold 256")));
}

TEST(Call, NoBlocksIsAFailureButNoElementsIsNot) {
  EXPECT_THAT(named("Scale").tile(scale_call({5})).log, HasSubstr("asks for 0 blocks"));
  Call empty = scale_call({4, 0});
  const Tiling tiling = named("Scale").tile(empty);
  EXPECT_TRUE(tiling.ok());
  EXPECT_NO_THROW(named("Scale").launch(empty, tiling));
}

TEST(Call, TheKeyChoosesTheBranchForAnOptionalInput) {
  Operator& op = named("Scale");
  std::vector<float> x(64);
  std::iota(x.begin(), x.end(), 0.0F);
  for (const bool with_bias : {true, false}) {
    CallMemory memory;
    Call call = scale_call({64});
    call.attributes[0] = 3.0F;
    call.inputs[0][0].data = on_device(memory, x);
    call.inputs[1][0].data = on_device(memory, std::vector<float>(64, 100));
    if (!with_bias) call.inputs[1].clear();
    call.outputs[0][0].data = memory.allocate(64 * sizeof(float), false);
    op.launch(call, op.tile(call));
    EXPECT_THAT(findings::take_all(), testing::IsEmpty());
    for (int i = 0; i < 64; ++i)
      ASSERT_EQ(static_cast<float*>(call.outputs[0][0].data)[i], 3 * i + (with_bias ? 100 : 0));
  }
}

TEST(Call, ATemplateKernelReadsAListAndReportsItsShape) {
  Operator& op = named("CountList");
  const std::vector<int64_t> weights = {100, 1000};
  Call call = count_call(weights, 20);
  EXPECT_EQ(call.outputs[0][0].shape, Shape{2});
  CallMemory memory;
  call.inputs[0] = {{ge::DT_INT32, ge::FORMAT_ND, {}, on_device(memory, std::vector<int32_t>{7})},
                    {ge::DT_INT32, ge::FORMAT_ND, {1, 2}, on_device(memory, std::vector<int32_t>{1, 9})}};
  call.outputs[0][0].data = memory.allocate(8, false);

  const Tiling tiling = op.tile(call);
  EXPECT_EQ(tiling.key, 3 | 1 << 8);  // DT_INT32, and the second step.
  EXPECT_EQ(fields_of(op, call, tiling), "weights=[100, 1000] options.negate=0 ");
  op.launch(call, tiling);
  EXPECT_THAT(findings::take_all(), testing::IsEmpty());
  EXPECT_EQ(*static_cast<int32_t*>(call.outputs[0][0].data), 5 + 2 * 20 + 100 * 2 + 1000 * (7 + 1));
  EXPECT_EQ(call.outputs[0][0].shape, Shape{1});
}

TEST(Call, AFailedTilingKeepsItsLog) {
  const Operator& op = named("CountList");
  EXPECT_THAT(op.tile(count_call({1, 2, 3}, 10)).log,
              testing::ContainsRegex("count_list.cpp:[0-9]+: error: 3 weights"));
  EXPECT_THAT(op.tile(count_call({1, 2}, 11)).log, HasSubstr("STEP is 11, and its declared values are 10, 20, 30"));
  EXPECT_THAT(op.tile(count_call({1, 2}, 30)).log, HasSubstr("no ASCENDC_TPL_ARGS_SEL lists T = 3, STEP = 30"));
}

TEST(Call, VariantsDifferOnlyInWhatTheKernelReads) {
  const Operator &scale = named("Scale"), &count = named("CountList");
  EXPECT_NE(scale.variant_of(scale.blank_call(0), 1), scale.variant_of(scale.blank_call(1), 1));
  EXPECT_NE(scale.variant_of(scale.blank_call(0), 1), scale.variant_of(scale.blank_call(0), 2));
  EXPECT_EQ(count.variant_of(count.blank_call(0), 3), count.variant_of(count.blank_call(1), 3));
}

}  // namespace
}  // namespace ascsim::op
