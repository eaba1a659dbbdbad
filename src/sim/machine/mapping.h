// Host address space for the chip's memories. Whatever lies around a mapping is unmapped, so wild accesses fault.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace ascsim::machine {

class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  // Each is zero-filled, and empty if the host refuses.
  static Mapping local(uint64_t bytes);   // At a multiple of 4 GiB.
  static Mapping global(uint64_t bytes);  // With isa::kGlobalSlack on both sides.
  static Mapping stack(uint64_t bytes);   // Above a guard.

  // Whether the address lies among those of global mappings. Under a sanitizer they may lie elsewhere.
  static bool is_global(const void* address);
  // Moves the memory to where the host keeps its own, far beyond the reach of a kernel's wrong index.
  void move_to_host();

  uint8_t* data() const { return data_; }
  std::span<uint8_t> pages() const { return {begin_, bytes_}; }
  explicit operator bool() const { return data_ != nullptr; }

  static constexpr uint64_t kStackGuard = 1 << 20;

 private:
  Mapping(uint8_t* begin, uint64_t bytes, uint64_t skip)
      : begin_(begin), bytes_(bytes), data_(begin == nullptr ? nullptr : begin + skip) {}

  uint8_t* begin_ = nullptr;
  uint64_t bytes_ = 0;
  uint8_t* data_ = nullptr;
};

}  // namespace ascsim::machine
