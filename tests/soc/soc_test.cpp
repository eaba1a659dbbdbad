#include "sim/soc/soc.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "sim/soc/api_table.h"

namespace ascsim::soc {
namespace {

using isa::DType;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Soc, TakesEveryUsualSpelling) {
  const std::pair<const char*, const char*> kSpellings[] = {
      {"Ascend910B1", "Ascend910B1"},       {"ascend910b", "Ascend910B1"},
      {"ASCEND910B4", "Ascend910B4"},       {"910b4-1", "Ascend910B4-1"},
      {"dav-2201", "Ascend910B1"},          {"dav-c220-cube", "Ascend910B1"},
      {"ascend910_93", "Ascend910_9391"},   {"Ascend910_9362", "Ascend910_9362"},
      {"ascend310b", "Ascend310B1"},        {"ai_core-Ascend310B4", "Ascend310B4"},
      {"Ascend310P1", "Ascend310P3"},       {"dav-m200", "Ascend310P3"},
      {"ascend910", "Ascend910A"},          {"ascend950", "Ascend950PR"},
      {"Ascend 950DT", "Ascend950DT_9582"}, {"DAV_3510", "Ascend950PR"}};
  for (const auto& [spelling, name] : kSpellings) EXPECT_EQ(find(spelling).name, name) << spelling;
  for (const Soc& soc : all()) EXPECT_EQ(&find(soc.name), &soc);
}

TEST(Soc, AChipHasTheFeaturesOfItsArchitectureOrOfTheOneBefore) {
  const auto with = [](uint32_t arch) {
    return parse(R"({"format": 1, "coupled": true, "vector_pipe_in_order": false, "cross_core_wait_on_pipe": false,
        "event_ids": 8, "capacity": {}, "reserved": {}, "ub_bank_groups": 16, "ub_banks_per_group": 4,
        "chips": [{"name": "Mine", "family": "mine", "cube_cores": 1, "vector_cores": 1, "clock_mhz": 1,
                   "l2_bytes": 1, "memory_bytes": 1}], "arch": )" +
                 std::to_string(arch) + "}")[0];
  };
  EXPECT_TRUE(with(3002).features.half_saturates);
  EXPECT_FALSE(with(2201).features.half_saturates);
  EXPECT_EQ(with(3510).features.hf32_fraction_bits, 10U);
  EXPECT_EQ(with(2999).features.core_version, 220U);
}

TEST(Soc, AnUnknownNameListsTheChips) {
  for (const char* name : {"Ascend910B9", "", "ascend", "sm_90"}) {
    EXPECT_THAT([&] { find(name); }, ThrowsMessage<Error>(HasSubstr("Ascend310B1"))) << name;
  }
}

TEST(Soc, ChipsShareTheirArchitecturesFigures) {
  const Soc& soc = find("Ascend910B3");
  EXPECT_EQ(soc.arch, 2201U);
  EXPECT_EQ(soc.vector_cores, 40U);
  EXPECT_EQ(soc.usable(isa::Space::ub), 188160U);
  EXPECT_EQ(soc.usable(isa::Space::gm), uint64_t{64} << 30);
  EXPECT_TRUE(find("ascend310b").coupled);
  EXPECT_TRUE(find("ascend950").vector_pipe_in_order);
}

TEST(ApiTable, EveryBuiltInFileIsWellFormed) {
  ASSERT_NO_THROW(api_table());
  for (const ApiRow& row : api_table()) EXPECT_EQ(find_api(row.name, row.arch), &row);
  EXPECT_FALSE(is_listed("NoSuchApi"));
}

TEST(ApiTable, AnArrowLeadsFromSourceToDestination) {
  const auto rows = parse_api_file("vector.csv", "name,archs,types\r\nCast,2201 3510,half>float int8_t\nNop,1001,\n");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[1].family, "vector");
  EXPECT_EQ(rows[1].arch, 3510U);
  EXPECT_TRUE(accepts(rows[0], {DType::f32, DType::f16}));
  EXPECT_FALSE(accepts(rows[0], {DType::f16, DType::f32}));
  EXPECT_TRUE(accepts(rows[0], {DType::s8, DType::f32}));
  EXPECT_TRUE(accepts(rows[2], {DType::u64, DType::none}));
}

TEST(ApiTable, AMalformedRowIsNamed) {
  for (const std::string row : {"Add,2201", "Add,2200,half", "Add,2201x,half", "Add,2201,fp16", "Add,,half",
                                "Add,2201,half>", "Add,2201,half,float"}) {
    EXPECT_THAT([&] { parse_api_file("a.csv", "name,archs,types\n" + row); },
                ThrowsMessage<std::runtime_error>(HasSubstr("a.csv:2:")))
        << row;
  }
}

}  // namespace
}  // namespace ascsim::soc
