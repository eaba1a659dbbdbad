#include "sim/check/bitmap.h"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

namespace ascsim::check {
namespace {

// Larger maps come straight from the system, so that parts never touched cost nothing.
constexpr uint64_t kMappedBytes = 256 << 10;

}  // namespace

Bitmap::Bitmap(uint64_t bits) : bytes_((bits / 64 + 1) * sizeof(uint64_t)) {
  void* const memory = bytes_ < kMappedBytes ? std::calloc(bytes_, 1)
                                             : mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == nullptr || memory == MAP_FAILED) throw std::bad_alloc();
  if (bytes_ >= kMappedBytes) madvise(memory, bytes_, MADV_HUGEPAGE);
  words_ = static_cast<uint64_t*>(memory);
}

Bitmap::~Bitmap() {
  if (bytes_ < kMappedBytes) {
    std::free(words_);
  } else {
    munmap(words_, bytes_);
  }
}

// A range equal to itself one word on is all one value, and memcmp runs on the widest vectors.
bool Bitmap::all_words_set(uint64_t first, uint64_t end) const {
  return word(first) == kOnes && std::memcmp(words_ + first, words_ + first + 1, (end - first - 1) * 8) == 0;
}

void Bitmap::fill_words(uint64_t first, uint64_t end, bool value) {
  std::memset(words_ + first, value ? 0xff : 0, (end - first) * 8);
}

uint64_t Bitmap::find(bool value, uint64_t begin, uint64_t end) const {
  for (uint64_t at = begin; at < end; at = (at / 64 + 1) * 64) {
    const uint64_t hits = (value ? word(at / 64) : ~word(at / 64)) & from(at);
    if (hits != 0) return std::min(end, at / 64 * 64 + std::countr_zero(hits));
  }
  return end;
}

}  // namespace ascsim::check
