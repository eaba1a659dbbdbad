#include "sim/machine/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "ascsim/isa/listener.h"

namespace ascsim::machine {
namespace {

constexpr uint64_t kMiB = 1 << 20, kGiB = 1 << 30, kTiB = kGiB << 10;
constexpr uint64_t kHugePage = 2 * kMiB;

uint64_t whole_pages(uint64_t bytes) { return isa::round_up(bytes, sysconf(_SC_PAGESIZE)); }

uint8_t* map(uint64_t hint, uint64_t bytes, int protection = PROT_READ | PROT_WRITE) {
  void* const begin =
      mmap(reinterpret_cast<void*>(hint), bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return begin == MAP_FAILED ? nullptr : static_cast<uint8_t*>(begin);
}

// Addresses that Linux leaves alone, handed out in turn. Asking for them costs no address space for the gaps.
class QuietRange {
 public:
  constexpr QuietRange(uint64_t begin, uint64_t bytes) : begin_(begin), bytes_(bytes) {}
  uint64_t next(uint64_t step) { return begin_ + used_.fetch_add(step) % bytes_; }
  bool holds(uint64_t address) const { return address - begin_ < bytes_; }

 private:
  uint64_t begin_, bytes_;
  std::atomic<uint64_t> used_ = 0;
};

#ifdef __SANITIZE_THREAD__
// It leaves a program little else.
QuietRange local_range(85 * kTiB, 1536 * kGiB);
QuietRange global_range(64 * kGiB, 384 * kGiB);
#else
QuietRange local_range(24 * kTiB, 16 * kTiB);
QuietRange global_range(41 * kTiB, 32 * kTiB);
#endif

}  // namespace

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(begin_, other.begin_);
  std::swap(bytes_, other.bytes_);
  std::swap(data_, other.data_);
  return *this;
}

Mapping::~Mapping() {
  if (begin_ != nullptr) munmap(begin_, bytes_);
}

Mapping Mapping::local(uint64_t bytes) {
  constexpr uint64_t kAlignment = 4 * kGiB;
  bytes = whole_pages(bytes);
  Mapping hinted(map(local_range.next(kAlignment), bytes), bytes, 0);
  if (reinterpret_cast<uintptr_t>(hinted.data()) % kAlignment == 0) return hinted;

  // The hint was not taken, as under a sanitizer: reserve a range that holds such an address, and keep only a margin.
  constexpr uint64_t kMargin = 16 * kMiB;
  const uint64_t reserved_bytes = kAlignment + 2 * kMargin;
  uint8_t* const reserved = map(0, reserved_bytes, PROT_NONE);
  if (reserved == nullptr) return {};
  const auto address = reinterpret_cast<uintptr_t>(reserved);
  const uint64_t skipped = isa::round_up(address + kMargin, kAlignment) - kMargin - address;
  munmap(reserved, skipped);
  munmap(reserved + skipped + 2 * kMargin, kAlignment - skipped);
  mprotect(reserved + skipped + kMargin, bytes, PROT_READ | PROT_WRITE);
  return {reserved + skipped, 2 * kMargin, kMargin};
}

Mapping Mapping::global(uint64_t bytes) {
  if (bytes > kTiB) return {};
  // Equal offsets into large allocations would meet in the same sets of the host's caches, so they are staggered.
  static std::atomic<uint64_t> count = 0;
  const uint64_t skip = isa::kGlobalSlack + (bytes >= kHugePage ? count++ % 8 * 9 * 512 : 0);
  const uint64_t total = whole_pages(skip + bytes + isa::kGlobalSlack);
  const uint64_t hint = global_range.next(isa::round_up(total, kHugePage) + 256 * kMiB);
  uint8_t* const begin = map(hint, total);
  if (begin != nullptr && bytes >= kHugePage) madvise(begin, total, MADV_HUGEPAGE);
  return {begin, total, skip};
}

bool Mapping::is_global(const void* address) { return global_range.holds(reinterpret_cast<uintptr_t>(address)); }

void Mapping::move_to_host() {
  uint8_t* const reserved = map(0, bytes_ + kHugePage, PROT_NONE);
  if (reserved == nullptr) return;
  // Huge pages move whole only to the same offset into one.
  const uint64_t skipped = (reinterpret_cast<uintptr_t>(begin_) - reinterpret_cast<uintptr_t>(reserved)) % kHugePage;
  uint8_t* const target = reserved + skipped;
  if (mremap(begin_, bytes_, bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, target) == MAP_FAILED) {
    munmap(reserved, bytes_ + kHugePage);
    return;
  }
  munmap(reserved, skipped);
  munmap(target + bytes_, kHugePage - skipped);
  data_ = target + (data_ - begin_);
  begin_ = target;
}

Mapping Mapping::stack(uint64_t bytes) {
  uint8_t* const begin = map(0, kStackGuard + bytes);
  if (begin != nullptr) mprotect(begin, kStackGuard, PROT_NONE);
  return {begin, kStackGuard + bytes, kStackGuard};
}

}  // namespace ascsim::machine
