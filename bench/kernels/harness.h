// The host side of the benchmark kernels.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

namespace bench {

// Small whole numbers, exact in every type.
inline float element(size_t index, size_t seed) {
  return static_cast<float>(static_cast<int>((index * 7 + seed) % 13) - 6);
}

template <typename T>
T* allocate(size_t count) {
  void* memory = nullptr;
  if (aclrtMalloc(&memory, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) std::exit(2);
  return static_cast<T*>(memory);
}

template <typename T>
T* input(size_t count, size_t seed) {
  // A whole number of periods, so that one piece serves all along.
  std::vector<T> piece(13 << 16);
  for (size_t i = 0; i < piece.size(); ++i) piece[i] = static_cast<T>(element(i, seed));
  T* const device = allocate<T>(count);
  for (size_t done = 0; done < count; done += piece.size()) {
    const size_t bytes = std::min(piece.size(), count - done) * sizeof(T);
    aclrtMemcpy(device + done, bytes, piece.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  }
  return device;
}

// Ends the program unless a thousand samples are near expected(index).
template <typename T, typename Expected>
void verify(const T* device, size_t count, double relative, double absolute, Expected expected) {
  for (size_t i = 0; i < count; i += count / 1000 + 1) {
    T value;
    aclrtMemcpy(&value, sizeof(T), device + i, sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
    const double want = expected(i), error = static_cast<float>(value) - want;
    if (std::abs(error) <= absolute + relative * std::abs(want)) continue;
    std::fprintf(stderr, "element %zu is %g, not %g\n", i, static_cast<float>(value), want);
    std::exit(1);
  }
}
template <typename T, typename Expected>
void verify(const T* device, size_t count, double relative, Expected expected) {
  verify(device, count, relative, 0, expected);
}

struct Device {
  Device() {
    aclInit(nullptr);
    aclrtSetDevice(0);
  }
  ~Device() {
    aclrtResetDevice(0);
    aclFinalize();
  }
};

// Prints the best time of several launches. `prepare` runs before each, off the clock.
template <typename Launch, typename Prepare>
void time(Launch launch, Prepare prepare) {
  double best = 1e30;
  for (int run = 0; run < 7; ++run) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    launch();
    if (aclrtSynchronizeStream(nullptr) != ACL_SUCCESS) std::exit(1);
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("seconds %.6f\n", best);
}
template <typename Launch>
void time(Launch launch) {
  time(launch, [] {});
}

}  // namespace bench
