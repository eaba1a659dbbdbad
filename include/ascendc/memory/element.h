// GetValue, SetValue and operator(), for both kinds of tensor. Unobserved, each is one test and one move.
#pragma once

#include "ascsim/isa/scalar.h"
#include "language/types.h"

namespace ascsim::compat {

// Tensors of different types share memory, so accesses go through memcpy.
template <typename T>
T load(const isa::Address& at, uint64_t index, Site site) {
  if (ASCSIM_UNLIKELY(!isa::running_direct)) isa::announce(at, sizeof(T), isa::ScalarUse::load, site);
  if constexpr (kBits<T> == 4) {
    return T(*at.ptr >> (index % 2 * 4));
  } else {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), at.ptr, sizeof(T));
    return value;
  }
}

template <typename T>
void store(const isa::Address& at, uint64_t index, T value, Site site) {
  if (ASCSIM_UNLIKELY(!isa::running_direct)) isa::announce(at, sizeof(T), isa::ScalarUse::store, site);
  if constexpr (kBits<T> == 4) {
    const unsigned shift = index % 2 * 4;
    *at.ptr = static_cast<uint8_t>((*at.ptr & (0xf0U >> shift)) | (value & 15U) << shift);
  } else {
    __builtin_memcpy(at.ptr, &value, sizeof(T));
  }
}

template <typename T>
T& refer(const isa::Address& at, Site site) {
  if (ASCSIM_UNLIKELY(!isa::running_direct)) isa::announce(at, sizeof(T), isa::ScalarUse::reference, site);
  return *reinterpret_cast<T*>(at.ptr);
}

}  // namespace ascsim::compat
