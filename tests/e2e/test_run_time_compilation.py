"""aclrtc, and the loading of what it makes."""

from conftest import ROOT

PROGRAM = r"""
#include <cassert>
#include <cstring>
#include <string>
#include <vector>
#include "acl/acl_rt_compile.h"
#include "host.h"

const char* const kSource = R"(#include "kernel_operator.h"
#include "parts/step.h"
extern "C" __global__ __vector__ void ramp(__gm__ float* y, uint8_t count, Step step) {
  for (int i = 0; i < count; ++i) y[i] = step.first + i * step.size * SCALE;
}
namespace shapes {
template <typename T, int kValue> __global__ __vector__ void mark(__gm__ T* y) { y[1] = kValue; }
})";

int main(int argc, char**) {
  const example::Device device;
  const example::Buffer<float> y(16);
  const char *header = "struct Step { float first, size; };", *name = "parts/step.h", *outside = "../step.h";
  aclrtcProg program;
  assert(aclrtcCreateProg(&program, kSource, "k", 1, &header, &outside) == ACL_ERROR_RTC_INVALID_INPUT);
  assert(aclrtcCreateProg(&program, kSource, "my ramp", 1, &header, &name) == ACL_SUCCESS);
  const char *mark = "shapes::mark<float, -4>", *lowered = nullptr;
  assert(aclrtcAddNameExpr(program, mark) == ACL_SUCCESS);
  assert(aclrtcGetLoweredName(program, mark, &lowered) == ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION);

  const char* options[] = {"--npu-arch=dav-2201", "-DSCALE=2"};
  size_t size = 0;
  assert(aclrtcCompileProg(program, 1, options) == ACL_ERROR_RTC_COMPILATION);
  aclrtcGetCompileLogSize(program, &size);
  std::vector<char> bytes(size);
  aclrtcGetCompileLog(program, bytes.data());
  assert(std::strstr(bytes.data(), "my ramp:4:") && std::strstr(bytes.data(), "SCALE"));
  assert(aclrtcCompileProg(program, 2, options) == ACL_SUCCESS);
  aclrtcGetBinDataSize(program, &size);
  bytes.resize(size);
  aclrtcGetBinData(program, bytes.data());
  assert(aclrtcGetLoweredName(program, "other", &lowered) == ACL_ERROR_RTC_NAME_EXPR_NOT_VALID);
  assert(aclrtcGetLoweredName(program, mark, &lowered) == ACL_SUCCESS);

  aclrtBinHandle binary;
  aclrtFuncHandle ramp, marker;
  assert(aclrtBinaryLoadFromData("for a card", 10, nullptr, &binary) == ACL_ERROR_INVALID_FILE);
  assert(aclrtBinaryLoadFromData(bytes.data(), size, nullptr, &binary) == ACL_SUCCESS);
  assert(aclrtBinaryGetFunction(binary, "mark", &marker) == ACL_ERROR_RT_KERNEL_LOOKUP);
  assert(aclrtBinaryGetFunction(binary, "ramp", &ramp) == ACL_SUCCESS);
  assert(aclrtBinaryGetFunction(binary, lowered, &marker) == ACL_SUCCESS);
  void* memory = y.get();
  uint8_t count = argc > 1 ? 200 : 16;
  float step[] = {5, 0.5};
  void* arguments[] = {&memory, &count, step};
  assert(aclrtLaunchKernelWithArgsArray(ramp, 1, nullptr, nullptr, nullptr) == ACL_ERROR_INVALID_PARAM);
  aclrtLaunchKernelWithArgsArray(ramp, 1, nullptr, nullptr, arguments);
  aclrtLaunchKernelWithArgsArray(marker, 1, nullptr, nullptr, arguments);
  const bool right = y.holds("y", [](size_t i) { return i == 1 ? -4.0 : 5.0 + i; });

  assert(aclrtBinaryUnLoad(binary) == ACL_SUCCESS && aclrtcDestroyProg(&program) == ACL_SUCCESS);
  assert(aclrtLaunchKernelWithArgsArray(ramp, 1, nullptr, nullptr, arguments) == ACL_ERROR_RT_INVALID_HANDLE);
  assert(aclrtcDestroyProg(&program) == ACL_ERROR_RTC_INVALID_PROG);
  return !right;
}
"""


def test_a_program_compiles_loads_and_launches_its_kernels(ascsim):
    ascsim.write("main.cpp", PROGRAM)
    command = ("run", "-I", ROOT / "examples/common", "--flag=-UNDEBUG", "main.cpp")
    ascsim(*command)
    overrun = ascsim(*command, "--", "too long", status=1).stderr
    assert "my ramp:4: error:" in overrun
    assert "[global-bounds]" in overrun
