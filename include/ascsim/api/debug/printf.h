// printf in a kernel (api/Utils-API/调测接口/printf.md). A launch's output appears when it ends, in block order.
#pragma once

#include <cstdio>

#include "ascsim/api/language/types.h"
#include "ascsim/isa/core.h"

namespace ascsim::lowering {

// debug/settings.h may specialise these for void.
template <typename>
inline constexpr bool kPrintsInKernels = true;
template <typename>
inline constexpr bool kPrintsStamps = false;

// As on the chip, an argument keeps its own type whatever length the format states.
struct Printed {
  enum class Kind : uint8_t { missing, signed_integer, unsigned_integer, real, pointer };
  Kind kind = Kind::missing;
  uint8_t bytes = 0;
  uint64_t bits = 0;  // Sign-extended; those of a double for a real.
};

// What C's own printf can take in the value's place.
template <typename T>
auto promoted(T value) {
  if constexpr (kIsFloat16<T>) {
    return static_cast<double>(value);
  } else if constexpr (std::is_class_v<T> && std::is_convertible_v<T, int64_t>) {
    return static_cast<int64_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(value);
  } else {
    return value;
  }
}

template <typename T>
Printed printed(T value) {
  using Kind = Printed::Kind;
  if constexpr (std::is_floating_point_v<T>) {
    return {Kind::real, sizeof(double), bits_of_value(static_cast<double>(value))};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T),
            static_cast<uint64_t>(value)};
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {Kind::pointer, sizeof(T), reinterpret_cast<uintptr_t>(value)};
  } else {
    return {};
  }
}

// `arguments` ends in a missing one.
int print_on_core(const char* format, const Printed* arguments);
int print_on_host(const char* format, ...);

template <typename Settings = void, typename... Arguments>
int print(const char* format, Arguments... arguments) {
  if (isa::running_core == nullptr) return print_on_host(format, promoted(arguments)...);
  const Printed list[] = {printed(promoted(arguments))..., {}};
  return kPrintsInKernels<Settings> ? print_on_core(format, list) : 0;
}

// What the macro below turns every call of printf into.
template <typename... Arguments>
int ascsim_printf(const char* format, Arguments... arguments) {
  return print(format, arguments...);
}

}  // namespace ascsim::lowering

// An overload would not do: a call with a format alone would still reach the C library's function.
#undef printf
#define printf(...) ascsim_printf(__VA_ARGS__)

using ascsim::lowering::ascsim_printf;
namespace std {
using ::ascsim_printf;
}

namespace AscendC {

using ::ascsim_printf;
using ::printf;

template <typename... Args>
void PRINTF(const char* fmt, Args... args) {
  lower_::print(fmt, args...);
}

}  // namespace AscendC
