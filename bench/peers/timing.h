// What the native peers share.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

// On huge pages, as ascsim's own global memory is.
template <typename T>
T* filled_array(size_t count, T value) {
  void* const memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
  std::fill_n(static_cast<T*>(memory), count, value);
  return static_cast<T*>(memory);
}

template <typename Work>
void print_best_time(Work work) {
  double best = 1e30;
  for (int run = 0; run < 7; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("seconds %.6f\n", best);
}
