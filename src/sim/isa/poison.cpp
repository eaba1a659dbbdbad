#include "sim/isa/poison.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace ascsim::isa {
namespace {

constexpr uint64_t kPatternBytes = 4096;

// kPatternBytes of poison, as they would lie at the address.
const uint8_t* pattern_at(const uint8_t* address) {
  static constexpr auto kPattern = [] {
    std::array<uint16_t, kPatternBytes / 2 + 1> pattern{};
    pattern.fill(kPoison);
    return pattern;
  }();
  return reinterpret_cast<const uint8_t*>(kPattern.data()) + reinterpret_cast<uintptr_t>(address) % 2;
}

template <typename Unit>
std::span<const uint8_t> find_units(std::span<const uint8_t> bytes) {
  constexpr auto kUnit = static_cast<Unit>(kPoison * uint64_t{0x0001000100010001});
  bytes = bytes.subspan(std::min(bytes.size(), -reinterpret_cast<uintptr_t>(bytes.data()) % sizeof(Unit)));
  const std::span units(reinterpret_cast<const Unit*>(bytes.data()), bytes.size() / sizeof(Unit));
  const auto first = std::find(units.begin(), units.end(), kUnit);
  const auto end = std::find_if(first, units.end(), [](Unit unit) { return unit != kUnit; });
  return bytes.subspan((first - units.begin()) * sizeof(Unit), (end - first) * sizeof(Unit));
}

}  // namespace

void fill_with_poison(std::span<uint8_t> bytes) {
  for (uint64_t at = 0; at < bytes.size(); at += kPatternBytes) {
    std::memcpy(&bytes[at], pattern_at(bytes.data()), std::min(kPatternBytes, bytes.size() - at));
  }
}

bool is_poison(std::span<const uint8_t> bytes) {
  for (uint64_t at = 0; at < bytes.size(); at += kPatternBytes) {
    if (std::memcmp(&bytes[at], pattern_at(bytes.data()), std::min(kPatternBytes, bytes.size() - at)) != 0)
      return false;
  }
  return true;
}

std::span<const uint8_t> find_poison(std::span<const uint8_t> bytes, uint32_t unit) {
  return unit == 2   ? find_units<uint16_t>(bytes)
         : unit == 4 ? find_units<uint32_t>(bytes)
                     : find_units<uint64_t>(bytes);
}

}  // namespace ascsim::isa
