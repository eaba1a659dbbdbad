// The documented constraints of the basic vector APIs and copies: each on a wrong call and on its nearest right one.
#include <gmock/gmock.h>

#include "support/kernel_test.h"

namespace ascsim::testing::constraints {
namespace {

using namespace AscendC;
using findings::Severity;
using isa::Rule;
using ::testing::HasSubstr;

constexpr const char *k910 = "Ascend910A", *k310P = "Ascend310P3", *k910B = "Ascend910B1", *k310B = "Ascend310B1",
                     *k950 = "dav-3510";
constexpr uint32_t kPartBytes = 16384, kParts = 11;

// Parts of the Unified Buffer, which start as zeros.
template <typename T = float>
LocalTensor<T> part(uint32_t index, uint32_t parts = 1) {
  return LocalTensor<uint8_t>(TPosition::VECCALC, index * kPartBytes, parts * kPartBytes).ReinterpretCast<T>();
}

uint8_t* memory = nullptr;

template <typename T = float>
GlobalTensor<T> gm(uint32_t byte = 0) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(memory + byte));
  return tensor;
}

Result run_on(const char* soc, const std::function<void()>& kernel) {
  Chip chip(soc);
  memory = chip.input(std::vector<uint8_t>(kPartBytes)).address().ptr;
  return chip.run([&] {
    Duplicate(part(0, kParts), 0.0F, kParts * kPartBytes / sizeof(float));
    PipeBarrier<PIPE_ALL>();
    kernel();
  });
}

void expect_only(const Result& result, Rule rule, const char* text, Severity severity) {
  ASSERT_NE(result.find(rule), nullptr) << result;
  EXPECT_THAT(result.find(rule)->message, HasSubstr(text));
  EXPECT_EQ(result.has_error(rule), severity == Severity::error) << result;
}

struct Pair {
  const char* soc;
  Rule rule;
  const char* text;
  void (*kernel)(bool wrong);
  Severity severity = Severity::error;
};

void expect_pairs(std::initializer_list<Pair> pairs) {
  for (const Pair& pair : pairs) {
    SCOPED_TRACE(pair.text);
    EXPECT_CLEAN(run_on(pair.soc, [&] { pair.kernel(false); }));
    expect_only(run_on(pair.soc, [&] { pair.kernel(true); }), pair.rule, pair.text, pair.severity);
  }
}

#define CALL(...) [](bool wrong) { __VA_ARGS__; }
constexpr Rule kRange = Rule::parameter_range, kType = Rule::unsupported_type;

TEST(Constraints, MasksAndStrides) {
  expect_pairs({
      {k910B, kRange, "repeat stride of src in Abs is 256",
       CALL(Abs(part(0), part(1), 64, 2, {1, 1, 8, wrong ? 256 : 255}))},
      {k910B, kRange, "repeat stride of src1",
       CALL(Add(part(0), part(1), part(2), 64, wrong ? 2 : 1, {1, 1, 1, 8, 8, 256}))},
      {k910B, kRange, "block stride of src0",
       CALL(Add(part(0), part(1), part(2), 16, 1, {1, wrong ? 256 : 255, 1, 8, 8, 8}))},
      {k310P, kRange, "in VectorPadding",
       CALL(VectorPadding(part(0), part(1), 0, false, 64, 2, {1, 1, wrong ? 264 : 8, 8}))},
      {k910B, kRange, "block stride of dst in Abs is 0", CALL(Abs(part(0), part(1), wrong ? 9 : 8, 1, {0, 1, 8, 8}))},
      {k910B, kRange, "dstBlkStride of Brcb", CALL(Brcb(part(0), part(1), 1, {!wrong, 8}))},
      {k910B, kRange, "bitwise mask of Abs",
       CALL(const uint64_t bits[] = {!wrong, 1}; Abs(part(0), part(1), bits, 1, {}))},
      {k910B, kRange, "bitwise mask of SetVectorMask",
       CALL(wrong ? SetVectorMask<half>(0, 0) : SetVectorMask<half>(0))},
      {k910B, kRange, "len of SetVectorMask", CALL(SetVectorMask<half, MaskMode::COUNTER>(wrong ? -1 : 1))},
      {k910B, kRange, "repeat count of Copy",
       CALL(SetMaskCount(); Copy(part(0), part(1), 8, wrong ? 256 : 255, {1, 1, 1, 1}); SetMaskNorm())},
      {k950, kRange, "count of Abs is 0", CALL(Abs(part(0), part(1), wrong ? 0 : 1))},
      {k950, kRange, "repeat count of Abs is 0", CALL(Abs(part(0), part(1), 64, wrong ? 0 : 1, {}))},
      {k950, kType, "only in the form with a count",
       CALL(const auto t = part<int64_t>(0); wrong ? Abs(t, t, 32, 1, {}) : Abs(t, t, 32))},
  });
}

TEST(Constraints, ElementWise) {
  expect_pairs({
      {k910B, Rule::overlap, "narrower", CALL(Axpy(part(0), part<half>(wrong ? 0 : 1), half(1), 64))},
      {k310B, kType, "MulAddDst",
       CALL(const auto h = part<half>(1); wrong ? MulAddDst(part(0), h, h, 64) : MulAddDst(part<half>(0), h, h, 64))},
      {k310B, kRange, "roundEn", CALL(ShiftRight(part<int16_t>(0), part<int16_t>(1), 1, 128, 1, {}, wrong))},
      {k950, kRange, "shift of ShiftLeft is -1",
       CALL(ShiftLeft(part<int16_t>(0), part<int16_t>(1), wrong ? -1 : 17, 128))},
      {k910B, kRange, "has not set",
       CALL(wrong ? SetDeqScale(1, 0, true) : SetDeqScale(half(1));
            Cast(part<half>(0), part<int32_t>(1), RoundMode::CAST_NONE, 64))},
      {k310B, kType, "rounding mode",
       CALL(Cast(part<half>(0), part<int32_t>(1), wrong ? RoundMode::CAST_CEIL : RoundMode::CAST_NONE, 64))},
      {k910B, kRange, "signMode",
       CALL(SetDeqScale(1, 0, !wrong); CastDequant<int8_t, int16_t, false>(part<int8_t>(0), part<int16_t>(1), 128))},
      {k910B, kType, "for this type",
       CALL(const auto t = part<int32_t>(0);
            wrong ? Compare(t, t, CMPMODE::EQ, 64, {}) : Compare(part(0), part(0), CMPMODE::EQ, 64, {}))},
      {k950, kType, "of double",
       CALL(Compares(part<uint8_t>(0), part<double>(1), 0.0, wrong ? CMPMODE::LT : CMPMODE::EQ, 32))},
      {k310B, kRange, "multiple of 64", CALL(Compare(part<uint8_t>(0), part(1), part(2), CMPMODE::LT, wrong ? 56 : 64)),
       Severity::warning},
      {k910B, kRange, "a tensor as src1",
       CALL(Select(part(0), part<uint8_t>(1), part(2), part(3),
                   wrong ? SELMODE::VSEL_TENSOR_SCALAR_MODE : SELMODE::VSEL_TENSOR_TENSOR_MODE, 64))},
      {k910B, kRange, "a scalar as src1",
       CALL(Select(part(0), part<uint8_t>(1), part(2), 0.0F,
                   wrong ? SELMODE::VSEL_CMPMASK_SPR : SELMODE::VSEL_TENSOR_SCALAR_MODE, 64))},
      {k950, Rule::overlap, "as its scalar",
       CALL(lowering::map(lowering::operation<float>("Adds", isa::MapOp::add), part(0).address(),
                          {lowering::tensor_term(part(1)), lowering::term<float>(part(wrong ? 0 : 2), true)},
                          lowering::Form::first(64), isa::Site::here()))},
  });
}

TEST(Constraints, Copies) {
  expect_pairs({
      {k910B, Rule::alignment, "src of DataCopy", CALL(DataCopy(part(0), gm(wrong ? 2 : 4), 8))},
      {k910B, Rule::alignment, "dst of DataCopy",
       CALL(DataCopy(gm<half>(wrong ? 1 : 2), part<half>(0), DataCopyParams(2, 1, 0, 1)))},
      {k310P, kType, "bfloat16_t",
       CALL(wrong ? DataCopy(part<bfloat16_t>(0), gm<bfloat16_t>(), 16) : DataCopy(part<half>(0), gm<half>(), 16))},
      {k310B, kType, "int64_t",
       CALL(const DataCopyExtParams one(1, 8, 0, 0, 0);
            wrong ? DataCopyPad(gm<int64_t>(), part<int64_t>(0), one) : DataCopyPad(gm(), part(0), one))},
      {k910B, kRange, "paddingValue",
       CALL(DataCopyPad(part<int64_t>(0), gm<int64_t>(), DataCopyExtParams(1, 8, 0, 0, 0), {true, 0, 3, wrong}))},
      {k910B, kRange, "whole piece",
       CALL(const SliceInfo slice[] = {{0, wrong ? 8U : 7U, 0, 1, 16}}; DataCopy(part(0), gm(), slice, slice))},
      {k910B, kRange, "endIndex",
       CALL(const SliceInfo slice[] = {{0, 15, 0, 1, wrong ? 8U : 16U}}; DataCopy(part(0), gm(), slice, slice))},
      {k910B, kRange, "burstLen",
       CALL(const SliceInfo slice[] = {{0, 7, 0, 1, 8}, {0, 1, 0, wrong ? 2U : 1U, 2}};
            DataCopy(part(0), gm(), slice, slice, 2))},
      {k950, kRange, "srcStride",
       CALL(lowering::Unaligned rows(DataCopyExtParams(2, 32, 0, 0, 0), PaddingMode::Normal);
            rows.srcStride = wrong ? -64 : -32;
            lowering::copy_unaligned(part(0).address(), gm(64).address(), isa::DType::f32, rows, isa::Site::here()))},
      {k910B, Rule::unreset_state, "atomic mode",
       CALL(wrong ? SetAtomicAdd<int32_t>() : SetAtomicAdd<float>(); DataCopy(gm(), part(0), 8); SetAtomicNone())},
      {k310P, kRange, "only on the Unified Buffer",
       CALL(LocalTensor<float>(wrong ? TPosition::A1 : TPosition::VECIN, 0, 8).SetValue(0, 1))},
      {k910B, kRange, "GetSize",
       CALL(auto tensor = gm(); if (!wrong) tensor.SetGlobalBuffer(tensor.GetPhyAddr(), 0); tensor.GetSize()),
       Severity::warning},
  });
}

void merge_two(bool suspends, uint16_t repeats) {
  const uint16_t lengths[] = {8, 8, 0, 0};
  MrgSort<float>(part(0), {part(1), part(2), part(3), part(4)}, {lengths, suspends, 3, repeats});
}

TEST(Constraints, AcrossLanes) {
  expect_pairs({
      {k910B, kType, "needs a dst of half",
       CALL(wrong ? WholeReduceSum(part(0), part<half>(1), 64, 1, 1, 1, 8)
                  : WholeReduceSum(part(0), part(1), 64, 1, 1, 1, 8))},
      {k910, kRange, "dstRepStride", CALL(WholeReduceSum(part<half>(0), part<half>(1), 128, 1, wrong ? 0 : 1, 1, 8))},
      {k910B, kRange, "65536",
       CALL(ReduceMax(part<half>(0), part<half>(2, 9), part<half>(1), wrong ? 65537 : 65536, true))},
      {k910B, kRange, "GetAccVal",
       CALL(wrong ? ReduceSum(part(0), part(1), part(2), 64, 2, 8) : ReduceSum(part(0), part(1), part(2), 128);
            GetAccVal<float>())},
      {k910B, kRange, "GetReduceMaxMinCount",
       CALL(WholeReduceMax(part(0), part(1), 64, 2, 1, 1, wrong ? 16 : 8); float value; float index;
            GetReduceMaxMinCount(value, index))},
      {k910B, kRange, "ifExhaustedSuspension",
       CALL(merge_two(!wrong, 1); uint16_t taken; GetMrgSortResult(taken, taken, taken, taken))},
      {k910B, kRange, "repeat count of MrgSort is 257", CALL(merge_two(false, wrong ? 257 : 1))},
      {k910B, Rule::overlap, "Sort32", CALL(Sort32(part(0), part(0)[wrong ? 0 : 32], part<uint32_t>(1), 2))},
      {k910B, Rule::overlap, "Brcb", CALL(Brcb(part(0), part(wrong ? 0 : 1), 1, {}))},
      {k910B, Rule::overlap, "GatherMask",
       CALL(uint64_t kept; GatherMask(part(0)[wrong ? 64 : 0], part(0), 1, false, 0, {1, 2, 8, 0}, kept))},
      {k910B, kRange, "counter mode",
       CALL(uint64_t kept; GatherMask(part(0), part(1), 1, true, wrong ? 0 : 1, {1, 1, 8, 0}, kept))},
      {k910B, kType, "pattern",
       CALL(uint64_t kept; wrong ? GatherMask(part(0), part(1), part<uint8_t>(2), false, 0, {1, 1, 8, 0}, kept)
                                 : GatherMask(part(0), part(1), part<uint32_t>(2), false, 0, {1, 1, 8, 0}, kept))},
      {k310B, kRange, "an offset of Gather",
       CALL(Duplicate(part<uint32_t>(1), wrong ? 65536U : 65535U, 8); PipeBarrier<PIPE_V>();
            Gather(part<uint8_t>(0), part<uint8_t>(2, 5), part<uint32_t>(1), 0, 8))},
      {k310B, Rule::overlap, "name only 1",
       CALL(CreateVecIndex(part(1), 0, 8); PipeBarrier<PIPE_V>();
            Scatter(part(0), part(1), part<uint32_t>(2), 0, wrong ? 2 : 1))},
      {k910B, kRange, "hSize",
       CALL(TransposeParamsExt square(0, 0, wrong ? 8 : 16, 16, TransposeType::TRANSPOSE_ND2ND_B16);
            Transpose(part<uint16_t>(0), part<uint16_t>(1), part<uint8_t>(2), square))},
  });
}
#undef CALL

TEST(Constraints, FormsThatOnlySomeChipsHave) {
  const struct {
    const char *has, *lacks, *text;
    void (*kernel)();
    Severity severity = Severity::error;
  } forms[] = {
      {k310P, k910, "SetMaskCount", [] { SetMaskCount(), SetMaskNorm(); }},
      {k310P, k310B, "SetDeqScale", [] { SetDeqScale(half(1)); }},
      {k910B, k310B, "SetPadValue", [] { SetPadValue(1.0F); }},
      {k910B, k310B, "ReadGmByPassDCache", [] { ReadGmByPassDCache(gm<int32_t>().GetPhyAddr()); }},
      {k310P, k310B, "compare mask", [] { Compare(part(0), part(1), CMPMODE::LT, 64, {}); }},
      {k310P, k310B, "operators", [] { part<uint8_t>(0) = part(1) < part(2); }},
      {k310P, k310B, "within the Unified Buffer", [] { DataCopy(part(0), part(1), 8); }, Severity::warning},
      {k310P, k310B, "slices",
       [] {
         const SliceInfo slice[] = {{0, 7, 0, 1, 8}};
         DataCopy(part(0), gm(), slice, slice);
       }},
      {k950, k910B, "64-bit",
       [] {
         const SliceInfo slice[] = {{0, 3, 0, 1, 4}};
         DataCopy(part<int64_t>(0), gm<int64_t>(), slice, slice);
       }},
      {k950, k910B, "Compact",
       [] { DataCopyPad<float, PaddingMode::Compact>(gm(), part(0), DataCopyExtParams(2, 4, 0, 0, 0)); }},
      {k310B, k950, "bytes with a mask",
       [] { Gather(part<uint8_t>(0), part<uint8_t>(1), part<uint32_t>(2), 0, 128, 1, 4); }},
      {k310P, k310B, "NCHW",
       [] {
         Transpose(part<half>(0), part<half>(1), part<uint8_t>(2), {1, 2, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
       }},
      {k950, k910B, "uint16_t",
       [] {
         Transpose(part<half>(0), part<half>(1), part<uint8_t>(2), {0, 0, 16, 16, TransposeType::TRANSPOSE_ND2ND_B16});
       }},
      {k310P, k910B, "without its index",
       [] {
         float value;
         WholeReduceMax(part(0), part(1), 64, 1, 1, 1, 8);
         GetReduceMaxMinCount(value);
       }},
  };
  for (const auto& form : forms) {
    SCOPED_TRACE(form.text);
    EXPECT_CLEAN(run_on(form.has, form.kernel));
    expect_only(run_on(form.lacks, form.kernel), kType, form.text, form.severity);
  }
}

template <typename To, typename From>
void expect_cast_advice(const char* soc, RoundMode wrong, RoundMode right, const char* advice,
                        Severity severity = Severity::error) {
  SCOPED_TRACE(advice);
  const auto cast = [&](RoundMode mode) { return run_on(soc, [=] { Cast(part<To>(0), part<From>(1), mode, 64); }); };
  EXPECT_CLEAN(cast(right));
  const Result result = cast(wrong);
  ASSERT_NO_FATAL_FAILURE(expect_only(result, kRange, "does not offer", severity));
  EXPECT_THAT(result.find(kRange)->notes.at(0).message, HasSubstr(advice));
}

TEST(Constraints, CastAdvisesOnlyAModeThatRoundsAlike) {
  using enum RoundMode;
  expect_cast_advice<float, float>(k910B, CAST_NONE, CAST_RINT, "copy the tensor");
  expect_cast_advice<int32_t, float>(k310B, CAST_NONE, CAST_RINT, "use CAST_RINT");
  expect_cast_advice<float, half>(k950, CAST_CEIL, CAST_NONE, "use CAST_NONE");
  expect_cast_advice<half, float>(k310P, CAST_RINT, CAST_NONE, "use CAST_NONE");
  expect_cast_advice<half, float>(k910, CAST_CEIL, CAST_ODD, "no mode that it offers");
  expect_cast_advice<int8_t, half>(k950, CAST_NONE, CAST_RINT, "use CAST_RINT", Severity::warning);
}

TEST(Constraints, WhatThePagesOrWorkingKernelsAllow) {
  EXPECT_CLEAN(run_on(k910B, [] {
    Abs(part(0), part(1), 0);
    Abs(part(0), part(1), 0, 1, {});
    Compare(part<uint8_t>(2), part(1), part(1), CMPMODE::LT, 128, 1, {});
    DataCopy(part<int4b_t>(3), gm<int4b_t>(), 32);
    uint64_t kept = 0;
    GatherMask(part(4), part(5), 1, true, 100, {1, 0, 8, 0}, kept);
    EXPECT_EQ(kept, 50);
  }));
  EXPECT_CLEAN(run_on(k950, [] {
    Adds<float, false>(part(0), part(1), 1, 1);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(part(0).GetValue(1), 0);
  }));
}

}  // namespace
}  // namespace ascsim::testing::constraints
