// One bit for each byte of a memory, all clear at first. Threads may change different bits at once.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace ascsim::check {

class Bitmap {
 public:
  explicit Bitmap(uint64_t bits);
  ~Bitmap();
  Bitmap(const Bitmap&) = delete;
  Bitmap& operator=(const Bitmap&) = delete;

  // Ranges are [begin, end), and not empty.
  [[gnu::always_inline]] bool all_set(uint64_t begin, uint64_t end) const {
    const uint64_t first = begin / 64, last = (end - 1) / 64;
    if (first == last) return (~word(first) & from(begin) & up_to(end)) == 0;
    if (((~word(first) & from(begin)) | (~word(last) & up_to(end))) != 0) return false;
    if (last - first > kShortWords) return all_words_set(first + 1, last);
    uint64_t all = kOnes;
    for (uint64_t i = first + 1; i < last; ++i) all &= word(i);
    return all == kOnes;
  }

  template <bool kValue, bool kShared = false>
  [[gnu::always_inline]] void assign(uint64_t begin, uint64_t end) {
    const uint64_t first = begin / 64, last = (end - 1) / 64;
    if (first == last) return change<kValue, kShared>(first, from(begin) & up_to(end));
    change<kValue, kShared>(first, from(begin));
    change<kValue, kShared>(last, up_to(end));
    if (last - first > kShortWords) return fill_words(first + 1, last, kValue);
    for (uint64_t i = first + 1; i < last; ++i)
      std::atomic_ref(words_[i]).store(kValue ? kOnes : 0, std::memory_order_relaxed);
  }

  // The first position in [begin, end) that holds `value`, or `end`.
  uint64_t find(bool value, uint64_t begin, uint64_t end) const;

  // Calls visit(begin, end) for every stretch of clear bits in the range.
  template <typename Visit>
  void for_each_gap(uint64_t begin, uint64_t end, Visit&& visit) const {
    while ((begin = find(false, begin, end)) < end) {
      const uint64_t stop = find(true, begin + 1, end);
      visit(begin, stop);
      begin = stop;
    }
  }

 private:
  static constexpr uint64_t kOnes = ~uint64_t{0};
  static constexpr uint64_t kShortWords = 8;
  static uint64_t from(uint64_t begin) { return kOnes << begin % 64; }
  static uint64_t up_to(uint64_t end) { return kOnes >> (-end % 64); }

  uint64_t word(uint64_t index) const { return std::atomic_ref(words_[index]).load(std::memory_order_relaxed); }

  template <bool kValue, bool kShared>
  [[gnu::always_inline]] void change(uint64_t index, uint64_t bits) {
    const std::atomic_ref shared(words_[index]);
    if (!kShared || bits == kOnes) {
      shared.store(kValue ? word(index) | bits : word(index) & ~bits, std::memory_order_relaxed);
    } else if (kValue) {
      shared.fetch_or(bits, std::memory_order_relaxed);
    } else {
      shared.fetch_and(~bits, std::memory_order_relaxed);
    }
  }
  bool all_words_set(uint64_t first, uint64_t end) const;
  void fill_words(uint64_t first, uint64_t end, bool value);

  uint64_t bytes_;
  uint64_t* words_;
};

}  // namespace ascsim::check
