#include "operator/kernel/device_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/per_thread.h"
#include "language/float16.h"
#include "operator/prototype.h"
#include "runtime/session.h"

namespace ascsim::op {
namespace {

constexpr size_t kMostSpares = 16;

// Each holds zeros, unless a kernel wrote past its tensor.
std::vector<std::unique_ptr<machine::Mapping>>& spare_memory() {
  static const isa::PerThread<std::vector<std::unique_ptr<machine::Mapping>>> spares;
  return spares.get();
}

// Calls visit with a value of the C++ type.
template <typename Visit>
void with_type(ge::DataType dtype, Visit visit) {
  switch (dtype) {
    // clang-format off
    case ge::DT_FLOAT: return visit(float{});
    case ge::DT_DOUBLE: return visit(double{});
    case ge::DT_FLOAT16: return visit(half{});
    case ge::DT_BF16: return visit(bfloat16_t{});
    case ge::DT_BOOL: return visit(bool{});
    case ge::DT_INT8: return visit(int8_t{});
    case ge::DT_UINT8: return visit(uint8_t{});
    case ge::DT_INT16: return visit(int16_t{});
    case ge::DT_UINT16: return visit(uint16_t{});
    case ge::DT_INT32: return visit(int32_t{});
    case ge::DT_UINT32: return visit(uint32_t{});
    case ge::DT_INT64: return visit(int64_t{});
    case ge::DT_UINT64: return visit(uint64_t{});
    // clang-format on
    default:
      throw Error(fmt::format("a number cannot be converted to or from {}", name_of(dtype)));
  }
}

}  // namespace

std::shared_ptr<machine::Mapping> borrow_memory(uint64_t bytes) {
  std::unique_ptr<machine::Mapping> memory;
  if (auto& spares = spare_memory(); bytes <= kRecycledBytes && !spares.empty()) {
    memory = std::move(spares.back());
    spares.pop_back();
  } else {
    memory = std::make_unique<machine::Mapping>(machine::Mapping::global(std::max(bytes, kRecycledBytes)));
    if (!*memory) throw Error(fmt::format("out of memory for {} bytes on the device", bytes));
  }
  if (bytes > kRecycledBytes) return memory;
  return {memory.release(), [bytes](machine::Mapping* returned) {
            std::unique_ptr<machine::Mapping> spare(returned);
            if (spare_memory().size() == kMostSpares) return;
            std::memset(spare->data(), 0, isa::round_up(bytes, isa::kBlockBytes));
            spare_memory().push_back(std::move(spare));
          }};
}

CallMemory::CallMemory() : device_(runtime::Session::current().device()) {}

CallMemory::~CallMemory() {
  for (; !allocations_.empty(); allocations_.pop_back()) device_.release(allocations_.back()->data());
}

uint8_t* CallMemory::allocate(uint64_t bytes, bool initialised) {
  uint8_t* const begin = allocations_.emplace_back(borrow_memory(bytes))->data();
  device_.adopt(begin, bytes, initialised);
  return begin;
}

uint8_t* CallMemory::copy_of(const void* data, uint64_t bytes, uint64_t capacity) {
  uint8_t* const begin = allocate(std::max({bytes, capacity, uint64_t{1}}), true);
  device_.copy(begin, data, bytes);
  return begin;
}

long double load_number(ge::DataType dtype, const void* element) {
  long double number = 0;
  with_type(dtype, [&]<typename T>(T value) {
    std::memcpy(&value, element, sizeof(T));
    number = static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(value);
  });
  return number;
}

void store_number(ge::DataType dtype, long double value, void* element) {
  with_type(dtype, [&]<typename T>(T converted) {
    converted = static_cast<T>(value);
    std::memcpy(element, &converted, sizeof(T));
  });
}

}  // namespace ascsim::op
