"""Kernels in objects and libraries that are built by hand, and launched from several threads and streams."""

DEVICE_FUNCTION = """#include "kernel_operator.h"
__aicore__ void add_to(__ubuf__ int32_t* values, int32_t step) {
  vadds(values, values, step, 1, 1, 1, 8, 8);
  pipe_barrier(PIPE_ALL);
}
"""

# Its kernel and a variable have the names of intrinsics.
KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__aicore__ void add_to(__ubuf__ int32_t* values, int32_t step);
constexpr int vmax = 64;
static __global__ __vector__ void vadd(GM_ADDR data, int32_t step) {
  GlobalTensor<int32_t> global;
  global.SetGlobalBuffer((__gm__ int32_t*)data + GetBlockIdx() * vmax);
  LocalTensor<int32_t> local(TPosition::VECCALC, 0, vmax);
  DataCopy(local, global, vmax);
  PipeBarrier<PIPE_ALL>();
  add_to((__ubuf__ int32_t*)local.GetPhyAddr(), step * FACTOR);
  DataCopy(global, local, vmax);
}
extern "C" void LAUNCH(void* stream, void* data, int32_t step) { vadd<<<4, 0, stream>>>((uint8_t*)data, step); }
"""

# Each thread takes turns on two streams of its own, which an event orders.
MAIN = """#include <dlfcn.h>
#include <cstdio>
#include <thread>
#include <vector>
#include "acl/acl.h"
extern "C" void linked(void* stream, void* data, int32_t step);
int main() {
  aclInit(nullptr);
  const auto loaded = (decltype(&linked))dlsym(dlopen("./libplugin.so", RTLD_NOW), "loaded");
  int32_t results[4][256] = {};
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back([&, i] {
    aclrtStream first, second;
    aclrtEvent event;
    void* data;
    aclrtSetDevice(0), aclrtCreateStream(&first), aclrtCreateStream(&second), aclrtCreateEvent(&event);
    aclrtMalloc(&data, 1024, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMemsetAsync(data, 1024, 0, 1024, first);
    for (int round = 0; round < 25; ++round) {
      linked(first, data, i + 1), aclrtRecordEvent(event, first), aclrtStreamWaitEvent(second, event);
      loaded(second, data, i + 1), aclrtSynchronizeStream(second);
    }
    aclrtMemcpy(results[i], 1024, data, 1024, ACL_MEMCPY_DEVICE_TO_HOST);
  });
  for (int i = 0; i < 4; ++i) threads[i].join(), std::printf("%d ", results[i][255]);
}
"""


def test_objects_archives_and_plugins_from_many_threads(ascsim):
    ascsim.write("function.asc", DEVICE_FUNCTION)
    ascsim.write("kernel.asc", KERNEL)
    ascsim.write("main.cpp", MAIN)
    result = ascsim.shell(
        """
        bisheng -c -fPIC function.asc --npu-arch=dav-2201
        bisheng -c kernel.asc -DLAUNCH=linked -DFACTOR=1 --npu-arch=dav-2201
        ar rcs libkernels.a kernel.o function.o
        bisheng -shared -fPIC kernel.asc function.o -DLAUNCH=loaded -DFACTOR=100 -o libplugin.so
        c++ $LDFLAGS main.cpp -I"$ASCEND_HOME_PATH/include" -L. -lkernels -L"$ASCEND_HOME_PATH/lib64" \\
            -lascendcl -ldl -pthread
        ASCSIM_THREADS=2 ./a.out
        """
    )
    assert (result.stdout, result.stderr) == ("2525 5050 7575 10100 ", "")
