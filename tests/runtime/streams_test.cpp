// The host and its streams: each wrong program beside its nearest right one.
#include <gmock/gmock.h>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "sim/runtime/session.h"
#include "vendor/acl/launch.h"

namespace ascsim::runtime {
namespace {

using isa::Rule;

class Streams : public ::testing::Test {
 protected:
  static constexpr size_t kBytes = 8192;

  void SetUp() override {
    Session::configure({});
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    for (aclrtStream* const stream : {&first_, &second_}) ASSERT_EQ(aclrtCreateStream(stream), ACL_SUCCESS);
    for (uint8_t** const memory : {&x_, &y_, &z_}) *memory = zeros();
    ASSERT_EQ(aclrtMallocHost(reinterpret_cast<void**>(&pinned_), kBytes), ACL_SUCCESS);
  }
  void TearDown() override {
    for (aclrtStream stream : {first_, second_}) aclrtDestroyStream(stream);
    for (uint8_t* const memory : {x_, y_, z_}) aclrtFree(memory);
    aclrtFreeHost(pinned_);
    aclrtResetDevice(0);
    EXPECT_TRUE(findings::take_all().empty());
  }

  static uint8_t* zeros() {
    void* memory = nullptr;
    aclrtMalloc(&memory, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(memory, kBytes, 0, kBytes);
    return static_cast<uint8_t*>(memory);
  }

  // Copies four rows of 32 bytes, which lie 64 bytes apart.
  static void launch(aclrtStream stream, uint8_t* to, uint8_t* from) {
    const std::array arguments = {to, from};
    const auto entry = [](const void* given) {
      const auto [dst, src] = *static_cast<const std::array<uint8_t*, 2>*>(given);
      AscendC::GlobalTensor<uint8_t> in, out;
      in.SetGlobalBuffer(src);
      out.SetGlobalBuffer(dst);
      const AscendC::LocalTensor<uint8_t> rows(AscendC::TPosition::VECCALC, 0, 128);
      AscendC::DataCopy(rows, in, AscendC::DataCopyParams{4, 1, 1, 0});
      AscendC::PipeBarrier<PIPE_ALL>();
      AscendC::DataCopy(out, rows, AscendC::DataCopyParams{4, 1, 0, 1});
    };
    acl::launch({.kernel = {.name = "rows"}, .stream = stream, .entry = entry, .arguments = &arguments});
  }

  // `program(true)` must break the rule, and `program(false)` none. Returns the message.
  static std::string expect_pair(Rule rule, const std::function<void(bool)>& program) {
    std::vector<findings::Finding> found;
    for (const bool wrong : {false, true}) {
      program(wrong);
      aclrtSynchronizeDevice();
      found = findings::take_all();
      EXPECT_EQ(found.size(), wrong ? 1 : 0) << (found.empty() ? "" : found[0].message);
    }
    EXPECT_TRUE(!found.empty() && found[0].rule == rule && found[0].is_error());
    return found.empty() ? "" : found[0].message;
  }

  void read_back(const uint8_t* from) { aclrtMemcpy(plain_.data(), kBytes, from, 32, ACL_MEMCPY_DEVICE_TO_HOST); }

  const findings::Withholding quiet_;
  aclrtStream first_ = nullptr, second_ = nullptr;
  uint8_t *x_ = nullptr, *y_ = nullptr, *z_ = nullptr, *pinned_ = nullptr;
  std::array<uint8_t, kBytes> plain_{};
};

TEST_F(Streams, TheHostWaitsForTheRightStreamBeforeItCopiesBack) {
  EXPECT_EQ(expect_pair(Rule::stream_race,
                        [&](bool wrong) {
                          launch(first_, y_, x_);
                          aclrtSynchronizeStream(wrong ? second_ : first_);
                          read_back(y_);
                        }),
            "aclrtMemcpy reads memory that the kernel rows may still be writing");
}

TEST_F(Streams, AnInputMayBeReadButNotRewrittenOrReleased) {
  expect_pair(Rule::stream_race, [&](bool wrong) {
    launch(first_, y_, x_);
    read_back(x_);
    aclrtMemset(x_ + (wrong ? 64 : 32), 32, 1, 32);
  });
  EXPECT_EQ(expect_pair(Rule::stream_race,
                        [&](bool wrong) {
                          uint8_t* const input = zeros();
                          launch(first_, y_, input);
                          wrong ? aclrtFree(input) : aclrtFreeWithDevSync(input);
                        }),
            "aclrtFree releases memory that the kernel rows may still be reading");
}

TEST_F(Streams, AReleaseUnderALaunchIsHarmlessIfTheProgramOnlyEnds) {
  uint8_t* const input = zeros();
  launch(first_, y_, input);
  aclrtFree(input);
  aclrtDestroyStream(std::exchange(first_, nullptr));
  aclrtResetDevice(0);
  const std::vector<findings::Finding> found = findings::take_all();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].rule, Rule::stream_race);
  EXPECT_FALSE(found[0].is_error());
}

TEST_F(Streams, TwoStreamsMayShareAnAllocationButNoByte) {
  expect_pair(Rule::stream_race, [&](bool wrong) {
    launch(first_, y_, x_);
    launch(second_, y_ + (wrong ? 64 : 32), x_);
  });
}

TEST_F(Streams, AnEventOrANotifyCoversOnlyWhatCameBeforeIt) {
  aclrtEvent event = nullptr;
  aclrtNotify notify = nullptr;
  aclrtCreateEvent(&event);
  aclrtCreateNotify(&notify, 0);
  for (const bool by_event : {true, false}) {
    expect_pair(Rule::stream_race, [&](bool wrong) {
      if (!wrong) launch(first_, y_, x_);
      by_event ? aclrtRecordEvent(event, first_) : aclrtRecordNotify(notify, first_);
      if (wrong) launch(first_, y_, x_);
      by_event ? aclrtStreamWaitEvent(second_, event) : aclrtWaitAndResetNotify(notify, second_, 0);
      launch(second_, z_, y_);
    });
  }
  expect_pair(Rule::stream_race, [&](bool wrong) {
    launch(first_, y_, x_);
    aclrtRecordEvent(event, first_);
    launch(first_, z_, x_);
    aclrtSynchronizeEvent(event);
    read_back(wrong ? z_ : y_);
  });
  aclrtDestroyEvent(event);
  aclrtDestroyNotify(notify);
}

TEST_F(Streams, ARaceSurvivesThousandsOfLaunchesBetween) {
  expect_pair(Rule::stream_race, [&](bool wrong) {
    launch(first_, wrong ? y_ : z_, x_);
    for (int i = 0; i < 5000; ++i) launch(first_, z_, x_);
    read_back(y_);
  });
}

TEST_F(Streams, AQueuedCopyKeepsPinnedMemoryUntilItsStreamHasEnded) {
  volatile uint8_t* const bytes = pinned_;
  EXPECT_EQ(expect_pair(Rule::stream_race,
                        [&](bool wrong) {
                          aclrtMemcpyAsync(pinned_, kBytes, x_, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, first_);
                          if (!wrong) aclrtSynchronizeStream(first_);
                          EXPECT_EQ(+bytes[100], 0);
                        }),
            "the host uses memory that aclrtMemcpyAsync may still be writing");
  expect_pair(Rule::stream_race, [&](bool wrong) {
    aclrtMemcpyAsync(x_, kBytes, pinned_, kBytes / 2, ACL_MEMCPY_HOST_TO_DEVICE, first_);
    bytes[wrong ? 0 : kBytes / 2] = bytes[1];
  });
}

TEST_F(Streams, AQueuedCopyOfOtherMemoryWaitsForItsStream) {
  expect_pair(Rule::stream_race, [&](bool wrong) {
    launch(first_, y_, x_);
    aclrtMemcpyAsync(wrong ? pinned_ : plain_.data(), kBytes, x_, 32, ACL_MEMCPY_DEVICE_TO_HOST, first_);
    read_back(y_);
  });
}

TEST_F(Streams, TheHostCannotTouchDeviceMemoryButOnA310B) {
  const auto touch = [&](bool wrong) {
    uint8_t* const memory = zeros();
    launch(first_, memory, memory + 1024);
    aclrtSynchronizeStream(first_);
    if (wrong) static_cast<volatile uint8_t*>(memory)[40] = 1;
    aclrtFree(memory);
  };
  EXPECT_THAT(expect_pair(Rule::global_bounds, touch),
              ::testing::HasSubstr("at offset 40 of an allocation of 8192 bytes"));
  Settings settings;
  settings.soc = &soc::find("ascend310b");
  Session::configure(settings);
  touch(true);
}

TEST_F(Streams, AKernelCannotReachTheHostsMemory) {
  expect_pair(Rule::global_bounds, [&](bool wrong) { launch(first_, y_, wrong ? pinned_ : x_); });
}

TEST_F(Streams, AnEventServesOnlyWhatItWasMadeFor) {
  aclrtEvent timer = nullptr, extended = nullptr;
  aclrtCreateEventWithFlag(&timer, ACL_EVENT_TIME_LINE);
  aclrtCreateEventExWithFlag(&extended, ACL_EVENT_SYNC);
  aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  EXPECT_EQ(aclrtQueryEventStatus(extended, &status), ACL_SUCCESS);
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_EQ(aclrtStreamWaitEvent(first_, extended), ACL_SUCCESS);
  EXPECT_EQ(aclrtResetEvent(extended, first_), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  EXPECT_EQ(aclrtStreamWaitEvent(first_, timer), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  aclrtDestroyEvent(timer);
  aclrtDestroyEvent(extended);
}

TEST_F(Streams, SomeCopiesAndSettingsAreRefused) {
  EXPECT_EQ(aclrtMemcpyAsync(pinned_, 8, plain_.data(), 8, ACL_MEMCPY_HOST_TO_HOST, first_),
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  EXPECT_EQ(aclrtMemcpy2d(y_, 64, x_, 64, 32, 2, ACL_MEMCPY_DEVICE_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpy2dAsync(y_, 64, x_, 64, 32, 2, ACL_MEMCPY_DEVICE_TO_DEVICE, first_), ACL_SUCCESS);
  EXPECT_EQ(aclrtSetStreamFailureMode(first_, ACL_STOP_ON_FAILURE), ACL_SUCCESS);
  EXPECT_NE(aclrtSetStreamFailureMode(first_, ACL_CONTINUE_ON_FAILURE), ACL_SUCCESS);
  int64_t value = 0;
  EXPECT_EQ(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), ACL_ERROR_RT_SYSPARAMOPT_NOT_SET);
}

// The figures are those of 24_other_APIs.md.
TEST(Float16, KnowsNoInfinityAndNoNan) {
  EXPECT_EQ(aclFloat16ToFloat(0xfc00), -65536);
  EXPECT_EQ(aclFloat16ToFloat(0x7e00), 98304);
  EXPECT_EQ(aclFloatToFloat16(-INFINITY), 0xfbff);
  EXPECT_EQ(aclFloatToFloat16(NAN), 0x7bff);
}

}  // namespace
}  // namespace ascsim::runtime
