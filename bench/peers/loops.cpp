// Plain loops on two threads. Usage: loops sub|sub-half|scalar|scalar-add ELEMENTS, or loops product SIDE
#include <string>
#include <thread>

#include "timing.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace {

template <typename T, typename Loop>
void measure(size_t count, Loop loop) {
  const T *x = filled_array<T>(count, 3), *y = filled_array<T>(count, 1);
  T* const z = filled_array<T>(count, 0);
  const size_t half = count / 2;
  print_best_time([&] {
    std::thread other(loop, x, y, z, half);
    loop(x + half, y + half, z + half, count - half);
    other.join();
  });
}

void sub(const float* __restrict x, const float* __restrict y, float* __restrict z, size_t count) {
  for (size_t i = 0; i < count; ++i) z[i] = x[i] - y[i];
}

#ifdef __F16C__
// g++ 12 does not vectorise _Float16, which would make the peer far too easy to beat.
using Half = uint16_t;
void sub_half(const Half* x, const Half* y, Half* z, size_t count) {
  const auto load = [](const Half* at) {
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at)));
  };
  for (size_t i = 0; i + 8 <= count; i += 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(z + i), _mm256_cvtps_ph(load(x + i) - load(y + i), 0));
  }
}
#elif defined(__FLT16_MAX__)
using Half = _Float16;
void sub_half(const Half* __restrict x, const Half* __restrict y, Half* __restrict z, size_t count) {
  for (size_t i = 0; i < count; ++i) z[i] = x[i] - y[i];
}
#else
#error "the half peer needs F16C or _Float16"
#endif

void scalar(const float* x, const float* /*y*/, float* z, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    float value = 2 * x[i] + 1;
    // Keeps the loop from being vectorised, at no cost.
    asm("" : "+x"(value));
    z[i] = value;
  }
}

void scalar_add(const float* x, const float* y, float* z, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    float value = x[i] + y[i];
    asm("" : "+x"(value));
    z[i] = value;
  }
}

void measure_product(size_t n) {
  const float *a = filled_array<float>(n * n, 3), *b = filled_array<float>(n * n, 1);
  auto* const c = filled_array<float>(n * n, 0);
  const auto rows = [=](size_t first) {
    for (size_t i = first; i < n; i += 2) {
      for (size_t j = 0; j < n; ++j) {
        float sum = 0;
        for (size_t k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
        asm("" : "+x"(sum));
        c[i * n + j] = sum;
      }
    }
  };
  print_best_time([&] {
    std::thread other(rows, 0);
    rows(1);
    other.join();
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string name = argv[1];
  const size_t count = std::stoull(argv[2]);
  if (name == "product") return measure_product(count), 0;
  name == "sub-half" ? measure<Half>(count, sub_half)
                     : measure<float>(count, name == "sub"      ? sub
                                             : name == "scalar" ? scalar
                                                                : scalar_add);
}
