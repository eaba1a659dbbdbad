// `device-dialect`: C++ that the device compiler refuses. The rewriter plants these calls where its tokens suggest
// trouble, and the real types decide.
#pragma once

#include "ascsim/api/language/types.h"

namespace ascsim::lowering {

// Reports once in a block, and only on a core. Each line of `message` after the first is a note.
void report_dialect(const char* message, Site site);

constexpr void refuse(const char* message, Site site) {
  if (!__builtin_is_constant_evaluated()) report_dialect(message, site);
}

template <typename T>
inline constexpr bool kIsWideUnsigned = kDType<T> == isa::DType::u32 || kDType<T> == isa::DType::u64;

template <typename Target, typename Operand>
__attribute__((always_inline)) constexpr void check_cast([[maybe_unused]] bool constant, [[maybe_unused]] ASCSIM_SITE) {
  using To = std::decay_t<Target>;
  using From = std::decay_t<Operand>;
  if constexpr (std::is_arithmetic_v<To> && std::is_arithmetic_v<From>) {
    if (constant) return;
    if constexpr ((std::is_same_v<To, float> && kIsWideUnsigned<From>) ||
                  (kIsWideUnsigned<To> && std::is_same_v<From, float>)) {
      refuse(
          "the device compiler refuses a cast between float and an unsigned integer\n"
          "go through a signed integer, as in static_cast<float>(static_cast<int32_t>(count))",
          site);
    } else if constexpr (std::is_same_v<To, double> && !std::is_same_v<From, double>) {
      refuse("the device compiler refuses to compute in double\nuse float, or compute the value on the host", site);
    }
  }
}

template <typename Left, typename Right>
__attribute__((always_inline)) constexpr void check_arithmetic([[maybe_unused]] ASCSIM_SITE) {
  if constexpr (std::is_same_v<std::decay_t<Left>, half> && std::is_same_v<std::decay_t<Right>, half>) {
    refuse(
        "the device compiler refuses scalar arithmetic on half\n"
        "cast both operands to float, and the result back to half",
        site);
  }
}

}  // namespace ascsim::lowering
