// BEGIN_TILING_DATA_DEF: tiling data as the host fills it.
//
// A class holds nothing but its fields, laid out as the kernel sees them: each at a multiple of its size, nested
// structs and the total at a multiple of 8. It also describes itself, and the kernel's struct is generated from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "ascsim/api/tiling_data/tiling_struct.h"
#include "ascsim/host/graph/types.h"

namespace ascsim::host {

struct TilingLayout;

struct TilingField {
  const char* name;
  char kind;  // 'i' signed, 'u' unsigned, 'f' floating, 'b' bool, 's' a nested struct.
  size_t offset, element_bytes;
  size_t count;  // Of an array; otherwise 0.
  const TilingLayout* nested;
};

struct TilingLayout {
  const char* name;
  size_t bytes;
  bool in_library;  // kernel_tiling/kernel_tiling.h has the kernel's struct.
  std::vector<TilingField> fields;
};

template <typename T>
TilingField tiling_field(const char* name, size_t offset, size_t count = 0) {
  static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value, "a tiling field must be an integer or a float");
  const char kind = std::is_same<T, bool>::value       ? 'b'
                    : std::is_floating_point<T>::value ? 'f'
                    : std::is_signed<T>::value         ? 'i'
                                                       : 'u';
  return {name, kind, offset, sizeof(T), count, nullptr};
}

// Fields are numbered with __COUNTER__. Each has an overload for its number, which calls the one before it.
template <int number>
struct FieldNumber {};

// Too small a buffer is logged and left alone.
void save_tiling(const char* name, const void* data, size_t bytes, void* buffer, size_t capacity);

// `op_type` is an operator's name, perhaps followed by `_` and a tiling key.
bool register_tiling_layout(const char* op_type, const TilingLayout& layout);

}  // namespace ascsim::host

namespace optiling {

// The toolkit's base of every tiling class. Here each converts to a reference to one.
class TilingDef {
 public:
  // It lasts until another object at that address is converted.
  static TilingDef& ascsim_view_of(const char* name, const void* data, size_t bytes);

  size_t GetDataSize() const { return bytes_; }
  void SaveToBuffer(void* buffer, size_t capacity) const {
    ::ascsim::host::save_tiling(name_, data_, bytes_, buffer, capacity);
  }

 private:
  const char* name_ = nullptr;
  const void* data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace optiling

#define ASCSIM_TILING_FUNCTIONS(Name)                                                                                  \
  operator ::optiling::TilingDef&() const { return ::optiling::TilingDef::ascsim_view_of(#Name, this, sizeof(Name)); } \
  size_t GetDataSize() const { return sizeof(Name); }                                                                  \
  void SaveToBuffer(void* ascsim_buffer, size_t ascsim_capacity) const {                                               \
    ::ascsim::host::save_tiling(#Name, this, sizeof(Name), ascsim_buffer, ascsim_capacity);                            \
  }

// clang-format off
#define BEGIN_TILING_DATA_DEF(Name)                                                                   \
  class alignas(8) Name {                                                                             \
   public:                                                                                            \
    using AscsimSelf = Name;                                                                          \
    static constexpr const char* kAscsimName = #Name;                                                 \
    ASCSIM_TILING_FUNCTIONS(Name)                                                                     \
    static void ascsim_describe(::ascsim::host::TilingLayout&, ::ascsim::host::FieldNumber<__COUNTER__>) {}

#define ASCSIM_DESCRIBE_FIELD(number, ...)                                                            \
    static void ascsim_describe(::ascsim::host::TilingLayout& layout, ::ascsim::host::FieldNumber<number>) { \
      ascsim_describe(layout, ::ascsim::host::FieldNumber<number - 1>());                             \
      layout.fields.push_back(__VA_ARGS__);                                                           \
    }

#define TILING_DATA_FIELD_DEF(type, name)                                                             \
    type name##_ = {};                                                                                \
    void set_##name(type ascsim_value) { name##_ = ascsim_value; }                                    \
    type get_##name() const { return name##_; }                                                       \
    ASCSIM_DESCRIBE_FIELD(__COUNTER__, ::ascsim::host::tiling_field<type>(#name, offsetof(AscsimSelf, name##_)))

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                                  \
    type name##_[count] = {};                                                                         \
    void set_##name(const type* ascsim_values) { std::memmove(name##_, ascsim_values, sizeof(name##_)); } \
    type* get_##name() const { return const_cast<type*>(name##_); }                                   \
    ASCSIM_DESCRIBE_FIELD(__COUNTER__, ::ascsim::host::tiling_field<type>(#name, offsetof(AscsimSelf, name##_), count))

#define TILING_DATA_FIELD_DEF_STRUCT(type, name)                                                      \
    alignas(8) type name;                                                                             \
    ASCSIM_DESCRIBE_FIELD(__COUNTER__, {#name, 's', offsetof(AscsimSelf, name), sizeof(type), 0, &type::ascsim_layout()})

#define END_TILING_DATA_DEF                                                                           \
    static const ::ascsim::host::TilingLayout& ascsim_layout() {                                      \
      static ::ascsim::host::TilingLayout layout = {kAscsimName, sizeof(AscsimSelf), false, {}};      \
      if (layout.fields.empty()) ascsim_describe(layout, ::ascsim::host::FieldNumber<__COUNTER__ - 1>()); \
      return layout;                                                                                  \
    }                                                                                                 \
  };

#define REGISTER_TILING_DATA_CLASS(op_type, Name)                                                     \
  [[maybe_unused]] static const bool ascsim_registered_##op_type##_##Name =                           \
      ::ascsim::host::register_tiling_layout(#op_type, Name::ascsim_layout());

#define ASCSIM_HOST_ACCESSORS(type, name)                                                             \
    void set_##name(type ascsim_value) { name = ascsim_value; }                                       \
    type get_##name() const { return name; }
#define ASCSIM_HOST_DESCRIPTION(type, name) ::ascsim::host::tiling_field<type>(#name, offsetof(Plain, name)),

// See api/tiling_data/tiling_struct.h.
#define ASCSIM_HOST_TILING(Name)                                                                      \
  namespace optiling {                                                                                \
  class alignas(8) Name : public ::AscendC::tiling::Name {                                            \
   public:                                                                                            \
    ASCSIM_TILING_FUNCTIONS(Name)                                                                     \
    ASCSIM_FIELDS_##Name(ASCSIM_HOST_ACCESSORS)                                                       \
    static const ::ascsim::host::TilingLayout& ascsim_layout() {                                      \
      using Plain = ::AscendC::tiling::Name;                                                          \
      static const ::ascsim::host::TilingLayout layout = {                                            \
          #Name, sizeof(Name), true, {ASCSIM_FIELDS_##Name(ASCSIM_HOST_DESCRIPTION)}};                \
      return layout;                                                                                  \
    }                                                                                                 \
  };                                                                                                  \
  }
// clang-format on
