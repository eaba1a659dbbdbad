#include "acl/acl.h"

#include <gmock/gmock.h>

#include <thread>

#include "sim/runtime/session.h"
#include "tikicpulib.h"
#include "tiling/platform/platform_ascendc.h"
#include "vendor/acl/launch.h"

namespace ascsim::runtime {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

aclError launch_on(aclrtStream stream, void (*entry)(const void*), uint64_t blocks = 1,
                   isa::CoreMix mix = {0, 1, false}) {
  return acl::launch({.kernel = {.name = "probe", .mix = mix}, .blocks = blocks, .stream = stream, .entry = entry});
}
void idle(const void* /*arguments*/) {}
void trap(const void* /*arguments*/) { AscendC::Trap(); }

class Acl : public ::testing::Test {
 protected:
  void SetUp() override {
    ::testing::internal::CaptureStderr();
    Session::configure({});
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateStream(&stream_), ACL_SUCCESS);
    ASSERT_EQ(aclrtMalloc(&device_, 40, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  }
  void TearDown() override {
    aclrtFree(device_);
    aclrtDestroyStream(stream_);
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
    findings::take_all();
    ::testing::internal::GetCapturedStderr();
  }

  aclrtStream stream_ = nullptr;
  void* device_ = nullptr;
};

aclrtFloatOverflowMode overflow_mode() {
  aclrtFloatOverflowMode mode = ACL_RT_OVERFLOW_MODE_UNDEF;
  EXPECT_EQ(aclrtGetDeviceSatMode(&mode), ACL_SUCCESS);
  return mode;
}

TEST_F(Acl, TheOverflowModeHoldsForLaterStreams) {
  static bool saturated = false;
  const auto saturates = [](aclrtStream stream) {
    launch_on(stream, [](const void*) { saturated = AscendC::GetSaturationFlag<AscendC::SaturationMode::FLOAT>(); });
    return saturated;
  };
  EXPECT_EQ(overflow_mode(), ACL_RT_OVERFLOW_MODE_INFNAN);
  EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_UNDEF), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION), ACL_SUCCESS);
  EXPECT_EQ(overflow_mode(), ACL_RT_OVERFLOW_MODE_SATURATION);
  aclrtStream later = nullptr;
  ASSERT_EQ(aclrtCreateStream(&later), ACL_SUCCESS);
  EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN), ACL_SUCCESS);
  EXPECT_TRUE(saturates(later));
  EXPECT_FALSE(saturates(stream_));
  aclrtDestroyStream(later);
}

TEST_F(Acl, SomeChipsHaveOneOverflowMode) {
  constexpr aclrtFloatOverflowMode kModes[] = {ACL_RT_OVERFLOW_MODE_SATURATION, ACL_RT_OVERFLOW_MODE_INFNAN};
  for (const int only : {0, 1}) {
    Settings settings;
    settings.soc = &soc::find(only == 0 ? "ascend310b" : "ascend950");
    Session::configure(settings);
    EXPECT_EQ(aclrtSetDeviceSatMode(kModes[1 - only]), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    EXPECT_EQ(overflow_mode(), kModes[only]);
    EXPECT_EQ(aclrtSetDeviceSatMode(kModes[only]), ACL_SUCCESS);
  }
}

TEST_F(Acl, InitialisesOnceAndKnowsItsDevices) {
  EXPECT_EQ(aclInit("/no/such/acl.json"), 100003);
  EXPECT_EQ(aclInit(nullptr), 0);
  EXPECT_EQ(aclInit(nullptr), 100002);
  EXPECT_EQ(aclFinalize(), 0);
  EXPECT_EQ(aclrtSetDevice(99), 107001);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("no device 99"));
  EXPECT_STREQ(aclGetRecentErrMsg(), "");
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 107001);
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 0);
  int64_t cores = 0;
  EXPECT_EQ(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores), 0);
  EXPECT_EQ(cores, 48);
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
}

TEST_F(Acl, CopiesAndFills) {
  char text[9] = {};
  EXPECT_EQ(aclrtMemsetD32(device_, 40, 0x2e2e2e2e, 10), 0);
  EXPECT_EQ(aclrtMemsetAsync(device_, 40, '-', 3, stream_), 0);
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 0);
  EXPECT_EQ(aclrtMemcpy2d(device_, 4, "abcd", 2, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  EXPECT_EQ(aclrtMemcpyAsync(text, 8, device_, 8, ACL_MEMCPY_DEVICE_TO_HOST, nullptr), 0);
  EXPECT_STREQ(text, "ab-.cd..");
  EXPECT_FALSE(findings::has_errors());
}

TEST_F(Acl, BadMemoryArgumentsReturnTheirCodes) {
  void* pointer = nullptr;
  char host[128] = {};
  EXPECT_EQ(aclrtMalloc(&pointer, 0, ACL_MEM_MALLOC_HUGE_FIRST), 100000);
  EXPECT_EQ(aclrtMalloc(nullptr, 8, ACL_MEM_MALLOC_HUGE_FIRST), 100000);
  EXPECT_EQ(aclrtMalloc(&pointer, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), 207001);
  EXPECT_EQ(aclrtMallocHost(&pointer, SIZE_MAX), 207001);
  EXPECT_EQ(aclrtFree(nullptr), 100000);
  EXPECT_EQ(aclrtFree(host), 107000);
  EXPECT_EQ(aclrtFreeHost(device_), 107000);
  EXPECT_EQ(aclrtMemcpy(device_, 8, host, 9, ACL_MEMCPY_HOST_TO_DEVICE), 107000);
  EXPECT_EQ(aclrtMemcpy(device_, 8, nullptr, 8, ACL_MEMCPY_HOST_TO_DEVICE), 100000);
  EXPECT_EQ(aclrtMemcpy2d(device_, 2, host, 4, 4, 2, ACL_MEMCPY_HOST_TO_DEVICE), 100000);
}

TEST_F(Acl, ACopyMayPassAnAllocationOnlyWithinItsPadding) {
  char host[128] = {};
  EXPECT_EQ(aclrtMemcpy(device_, 128, host, 96, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  EXPECT_FALSE(findings::has_errors());
  EXPECT_EQ(findings::take_all().size(), 1U);
  EXPECT_EQ(aclrtMemcpy(host, 128, device_, 97, ACL_MEMCPY_DEVICE_TO_HOST), 107000);
  EXPECT_EQ(findings::take_all().at(0).location.line, __LINE__ - 1);
  EXPECT_EQ(aclrtFree(device_), 0);
  EXPECT_EQ(aclrtMemcpy(host, 128, device_, 8, ACL_MEMCPY_DEVICE_TO_HOST), 107000);
  EXPECT_THAT(findings::take_all().at(0).message, HasSubstr("aclrtFree has released"));
}

TEST_F(Acl, AFailedLaunchIsItsStreamsError) {
  EXPECT_EQ(launch_on(stream_, trap), 0);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), 0);
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 507035);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("kernel probe failed [assertion]"));
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 0);
  launch_on(nullptr, trap, 1, {1, 0, false});
  EXPECT_EQ(aclrtSynchronizeDevice(), 507015);
  launch_on(stream_, [](const void*) { AscendC::WaitFlag<AscendC::HardEvent::V_S>(0); });
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 507034);

  EXPECT_EQ(aclrtSetStreamFailureMode(stream_, ACL_STOP_ON_FAILURE), 0);
  launch_on(stream_, trap);
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 507035);
  EXPECT_EQ(launch_on(stream_, idle), 507035);
}

TEST_F(Acl, BadLaunchesAreRefused) {
  EXPECT_EQ(launch_on(stream_, idle, 0), 107000);
  EXPECT_EQ(launch_on(stream_, idle, 65536), 107000);
  EXPECT_EQ(aclrtSynchronizeStream(stream_), 107000);
  EXPECT_EQ(aclrtDestroyStream(stream_), 0);
  EXPECT_EQ(launch_on(stream_, idle), 107003);
  EXPECT_TRUE(findings::has_errors());
}

TEST_F(Acl, EventsAndNotifiesOrderStreams) {
  aclrtEvent start = nullptr, end = nullptr;
  aclrtNotify notify = nullptr;
  float ms = -1;
  ASSERT_EQ(aclrtCreateEvent(&start) | aclrtCreateEvent(&end) | aclrtCreateNotify(&notify, 0), 0);
  EXPECT_EQ(aclrtRecordEvent(start, stream_), 0);
  EXPECT_EQ(aclrtEventElapsedTime(&ms, start, end), 107006);
  std::thread other([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    aclrtRecordNotify(notify, nullptr);
  });
  EXPECT_EQ(aclrtWaitAndResetNotify(notify, stream_, 0), 0);
  other.join();
  EXPECT_EQ(aclrtRecordEvent(end, stream_) | aclrtEventElapsedTime(&ms, start, end), 0);
  EXPECT_GE(ms, 5);
  EXPECT_EQ(aclrtDestroyEvent(start) | aclrtDestroyEvent(end) | aclrtDestroyNotify(notify), 0);
  EXPECT_EQ(aclrtSynchronizeEvent(end), 107017);
}

TEST_F(Acl, ABlockingCallbackRunsOnItsThreadBeforeLaterTasks) {
  std::vector<std::thread::id> callers;
  const aclrtCallback note = [](void* list) {
    static_cast<decltype(&callers)>(list)->push_back(std::this_thread::get_id());
  };
  EXPECT_EQ(aclrtLaunchCallback(note, &callers, ACL_CALLBACK_BLOCK, stream_), 107015);
  std::thread worker([] { aclrtProcessReport(-1); });
  EXPECT_EQ(aclrtSubscribeReport(worker.native_handle(), stream_), 0);
  EXPECT_EQ(aclrtLaunchCallback(note, &callers, ACL_CALLBACK_BLOCK, stream_), 0);
  EXPECT_EQ(aclrtLaunchHostFunc(stream_, note, &callers), 0);
  EXPECT_THAT(callers, ElementsAre(worker.get_id(), std::this_thread::get_id()));
  worker.join();
}

void square(GM_ADDR value) {
  AscendC::GlobalTensor<int32_t> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<int32_t*>(value));
  tensor.SetValue(0, tensor.GetValue(0) * tensor.GetValue(0));
}

TEST_F(Acl, HostThreadsWorkAtOnceEachWithItsOwnContext) {
  std::vector<int32_t> values = {2, 3, 4, 5};
  std::vector<std::jthread> threads;
  threads.reserve(values.size());
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  for (int32_t& value : values) {
    threads.emplace_back([&value] {
      void* memory = nullptr;
      EXPECT_EQ(aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST), 107002);
      EXPECT_EQ(aclrtSetDevice(1) | aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST), 0);
      aclrtMemcpy(memory, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
      for (int i = 0; i < 2; ++i) ICPU_RUN_KF(square, 1, static_cast<uint8_t*>(memory));
      aclrtMemcpy(&value, 4, memory, 4, ACL_MEMCPY_DEVICE_TO_HOST);
      EXPECT_EQ(aclrtFree(memory) | aclrtResetDevice(1), 0);
    });
  }
  threads.clear();
  EXPECT_THAT(values, ElementsAre(16, 81, 256, 625));
}

TEST_F(Acl, GmAllocMemoryCountsAsWritten) {
  auto* const value = static_cast<int32_t*>(AscendC::GmAlloc(4));
  *value = 7;
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(square, 1, reinterpret_cast<uint8_t*>(value));
  EXPECT_EQ(*value, 49);
  AscendC::GmFree(value);
  EXPECT_TRUE(findings::take_all().empty());
  AscendC::GmFree(value);
  EXPECT_TRUE(findings::has_errors());
}

TEST_F(Acl, DescribesTensors) {
  const int64_t dims[] = {8, 3};
  const aclTensorDesc* const desc = aclCreateTensorDesc(ACL_BF16, 2, dims, ACL_FORMAT_ND);
  EXPECT_EQ(aclGetTensorDescSize(desc), 48U);
  EXPECT_EQ(aclGetTensorDescDim(desc, 2), -1);
  aclDestroyTensorDesc(desc);
  EXPECT_EQ(aclFloatToFloat16(-2), 0xc000);
  EXPECT_EQ(aclFloat16ToFloat(0x3555), 0.333251953125F);
}

TEST_F(Acl, ThePlatformDescribesTheEmulatedChip) {
  using namespace platform_ascendc;
  PlatformAscendC platform(nullptr);
  uint64_t bytes = 0;
  platform.GetCoreMemSize(CoreMemType::UB, bytes);
  EXPECT_EQ(bytes, 192U * 1024 - 256);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  platform.GetCoreMemSize(CoreMemType::UB, bytes);
  EXPECT_EQ(bytes, 176U * 1024 - 256);
  EXPECT_EQ(platform.GetCoreNum(), 48U);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 20, 40), 20U);
  EXPECT_EQ(platform.GetLibApiWorkSpaceSize(), AscendC::RESERVED_WORKSPACE);

  EXPECT_EQ(PlatformAscendCManager::GetInstance("no chip"), nullptr);
  const PlatformAscendC* const other = PlatformAscendCManager::GetInstance("Ascend310P3");
  EXPECT_EQ(other->GetSocVersion(), SocVersion::ASCEND310P);
  EXPECT_EQ(other->GetCoreNumAiv(), 8U);
  EXPECT_EQ(other->GetCoreNumVector(), 7U);
}

}  // namespace
}  // namespace ascsim::runtime
