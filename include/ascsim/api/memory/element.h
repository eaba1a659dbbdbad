// One element of either kind of tensor.
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/isa/compiled.h"
#include "ascsim/isa/scalar.h"

namespace ascsim::lowering {

// Tensors of different types share memory, so accesses go through memcpy. `index` picks the half of a 4-bit byte.
template <typename T>
T load(const uint8_t* at, uint64_t index) {
  if constexpr (kDType<T> == isa::DType::s4) {
    return T(*at >> (index % 2 * 4));
  } else {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), at, sizeof(T));
    return value;
  }
}

template <typename T>
void store(uint8_t* at, uint64_t index, T value) {
  if constexpr (kDType<T> == isa::DType::s4) {
    const unsigned shift = index % 2 * 4;
    *at = static_cast<uint8_t>((*at & (0xf0U >> shift)) | (value & 15U) << shift);
  } else {
    __builtin_memcpy(at, &value, sizeof(T));
  }
}

// For composite APIs, which have an address rather than a tensor.
template <typename T>
T load(const isa::Address& at, uint64_t index, Site site) {
  if (isa::must_announce()) isa::announce(at, sizeof(T), isa::ScalarUse::load, site);
  return load<T>(at.ptr, index);
}
template <typename T>
void store(const isa::Address& at, uint64_t index, T value, Site site) {
  if (isa::must_announce()) isa::announce(at, sizeof(T), isa::ScalarUse::store, site);
  store(at.ptr, index, value);
}

// Under ascsim's compiler the access that follows announces itself, and so is known to be a load or a store.
inline void announce_reference(const isa::Address& at, [[maybe_unused]] uint32_t bytes, [[maybe_unused]] Site site) {
#ifdef ASCSIM_TRANSLATOR
  isa::note_reference(at);
#else
  isa::announce(at, bytes, isa::ScalarUse::reference, site);
#endif
}

template <typename T>
T& refer(const isa::Address& at, Site site) {
  if (isa::must_announce()) isa::announce(at, sizeof(T), isa::ScalarUse::reference, site);
  return *reinterpret_cast<T*>(at.ptr);
}

}  // namespace ascsim::lowering
