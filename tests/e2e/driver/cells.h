// A row of integers in global memory, a cache line apart, for kernels to leave their marks in.
#pragma once

#include <cstdint>
#include <cstdio>

#include "acl/acl.h"

constexpr int kCells = 8, kCellStride = 16;

struct Cells {
  int32_t* device = nullptr;

  Cells() {
    static const aclError started = aclInit(nullptr) + aclrtSetDevice(0);
    (void)started;
    aclrtMalloc(reinterpret_cast<void**>(&device), kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(device, kBytes, 0, kBytes);
  }

  // Prints the label and the cells that are not 0, and clears them.
  void print(const char* label) {
    int32_t host[kCells * kCellStride];
    aclrtSynchronizeDevice();
    aclrtMemcpy(host, kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%s", label);
    for (int i = 0; i < kCells; ++i) {
      if (host[i * kCellStride] != 0) std::printf(" %d", host[i * kCellStride]);
    }
    std::printf("\n");
    aclrtMemset(device, kBytes, 0, kBytes);
  }

  static constexpr size_t kBytes = kCells * kCellStride * sizeof(int32_t);
};
