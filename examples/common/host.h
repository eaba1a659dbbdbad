// The host code that the examples share.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

namespace example {

inline void expect_success(aclError status, const char* what) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with %d\n", what, status);
  std::exit(1);
}

// Device 0, for as long as it lives.
struct Device {
  Device() {
    expect_success(aclInit(nullptr), "aclInit");
    expect_success(aclrtSetDevice(0), "aclrtSetDevice");
  }
  ~Device() {
    aclrtResetDevice(0);
    aclFinalize();
  }
};

// Whole numbers from -2 to 2, so that results are exact in any order of summation.
inline int element(size_t index, size_t seed) { return static_cast<int>(((index + seed) * 2654435761U >> 11) % 5) - 2; }

// A tensor in global memory.
template <typename T>
class Buffer {
 public:
  explicit Buffer(size_t count) : count_(count) {
    expect_success(aclrtMalloc(&memory_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
  }
  // Filled with element(index, seed).
  Buffer(size_t count, size_t seed) : Buffer(count) {
    T values[5];
    for (int i = 0; i < 5; ++i) values[i] = static_cast<T>(static_cast<float>(i - 2));
    std::vector<T> host(count);
    for (size_t i = 0; i < count; ++i) host[i] = values[element(i, seed) + 2];
    expect_success(aclrtMemcpy(memory_, bytes(), host.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { aclrtFree(memory_); }

  T* get() const { return static_cast<T*>(memory_); }

  // Waits for the kernel, and compares every `stride`th element with expected(index), within a relative `tolerance`.
  // Prints the verdict.
  template <typename Expected>
  bool holds(const char* name, Expected expected, size_t stride = 1, float tolerance = 0) const {
    expect_success(aclrtSynchronizeStream(nullptr), name);
    std::vector<T> host(count_);
    expect_success(aclrtMemcpy(host.data(), bytes(), memory_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
    for (size_t i = 0; i < count_; i += stride) {
      const float actual = static_cast<float>(host[i]);
      const float wanted = static_cast<float>(static_cast<T>(static_cast<float>(expected(i))));
      if (actual == wanted || std::fabs(actual - wanted) <= tolerance * std::fabs(wanted)) continue;
      std::printf("%s: element %zu is %g, and should be %g\n", name, i, actual, wanted);
      return false;
    }
    std::printf("%s: ok\n", name);
    return true;
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  size_t count_;
  void* memory_ = nullptr;
};

}  // namespace example
