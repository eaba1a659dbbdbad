// The contexts of an operator's tiling function, and of the function that prepares its compile info.
#pragma once

#include <type_traits>

#include "ascsim/host/context/extended_kernel_context.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

class TilingData {
 public:
  TilingData() = default;
  TilingData(const TilingData&) = delete;
  TilingData& operator=(const TilingData&) = delete;

  // Empty data, followed by room for its bytes. Null if that is more than can be allocated.
  static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity);

  void Init(size_t capacity, void* data);
  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return data_; }
  const void* GetData() const { return data_; }

  // The place of `bytes` more bytes; null if they do not fit.
  void* Expand(size_t bytes);

  template <typename T>
  ge::graphStatus Append(const T* values, size_t count) {
    static_assert(std::is_standard_layout<T>::value, "tiling data must be plain");
    void* const place = Expand(count * sizeof(T));
    if (place == nullptr) return ge::GRAPH_FAILED;
    __builtin_memcpy(place, values, count * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }
  template <typename T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  size_t capacity_ = 0, size_ = 0;
  void* data_ = nullptr;
};

template <typename T>
TilingData& operator<<(TilingData& out, const T& value) {
  out.Append(value);
  return out;
}

}  // namespace gert

namespace ascsim::host {

// What a tiling function is given beside the call, and what it decides.
struct TilingState {
  static constexpr size_t kMaxWorkspaces = 16;  // In a call of an operator.

  fe::PlatFormInfos* platform = nullptr;
  void* compile_info = nullptr;
  const char* compiled_json = "{}";
  gert::TilingData* data = nullptr;
  uint64_t key = 0;
  uint32_t blocks = 0, aicpu_blocks = 0, schedule_mode = 0, local_memory_bytes = 0, dynamic_ub_bytes = 0;
  int32_t condition = 0;
  bool need_atomic = false;
  gert::ContinuousVector* workspaces = nullptr;  // Of size_t.
};

}  // namespace ascsim::host

namespace gert {

#define ASCSIM_TILING_PROPERTY(Type, Name, member)  \
  Type Get##Name() const { return state_->member; } \
  ge::graphStatus Set##Name(Type value) {           \
    state_->member = value;                         \
    return ge::GRAPH_SUCCESS;                       \
  }

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(ascsim::host::Node& node, ascsim::host::TilingState& state)
      : ExtendedKernelContext(node), state_(&state) {}

  ASCSIM_INPUT_GETTERS(const StorageShape*, Shape, shape_of)
  ASCSIM_INPUT_GETTERS(const Tensor*, Tensor, )
  const StorageShape* GetOutputShape(size_t index) const { return shape_of(node_->outputs.at(index)); }

  // Strides are reserved in the toolkit too: a tiling function never sees them.
  bool InputIsView(size_t) const { return false; }
  bool OutputIsView(size_t) const { return false; }
  bool RequiredInputIsView(size_t) const { return false; }
  bool OptionalInputIsView(size_t) const { return false; }
  bool DynamicInputIsView(size_t, size_t) const { return false; }

  fe::PlatFormInfos* GetPlatformInfo() const { return state_->platform; }
  const void* GetCompileInfo() const { return state_->compile_info; }
  template <typename T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(state_->compile_info);
  }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }

  ASCSIM_TILING_PROPERTY(uint64_t, TilingKey, key)
  ASCSIM_TILING_PROPERTY(uint32_t, BlockDim, blocks)
  ASCSIM_TILING_PROPERTY(uint32_t, SimdNumBlocks, blocks)
  ASCSIM_TILING_PROPERTY(uint32_t, AicpuBlockDim, aicpu_blocks)
  ASCSIM_TILING_PROPERTY(uint32_t, AicpuNumBlocks, aicpu_blocks)
  ASCSIM_TILING_PROPERTY(uint32_t, ScheduleMode, schedule_mode)
  ASCSIM_TILING_PROPERTY(uint32_t, LocalMemorySize, local_memory_bytes)
  ASCSIM_TILING_PROPERTY(uint32_t, DynUBufSize, dynamic_ub_bytes)
  ASCSIM_TILING_PROPERTY(int32_t, TilingCond, condition)
  ASCSIM_TILING_PROPERTY(bool, NeedAtomic, need_atomic)
  bool NeedAtomic() const { return state_->need_atomic; }

  // Null for more than there is room for.
  size_t* GetWorkspaceSizes(size_t count);
  size_t GetWorkspaceNum() const { return state_->workspaces->GetSize(); }

  TilingData* GetRawTilingData() { return state_->data; }
  // Also sets the data's size. The struct is not constructed. Null if it does not fit.
  template <typename T>
  T* GetTilingData() {
    if (sizeof(T) > state_->data->GetCapacity()) return nullptr;
    state_->data->SetDataSize(sizeof(T));
    return static_cast<T*>(state_->data->GetData());
  }

 private:
  static const StorageShape* shape_of(const Tensor* tensor) {
    return tensor == nullptr ? nullptr : &tensor->GetShape();
  }

  ascsim::host::TilingState* state_;
};

#undef ASCSIM_TILING_PROPERTY

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(ascsim::host::Node& node, ascsim::host::TilingState& state)
      : ExtendedKernelContext(node), state_(&state) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return state_->platform; }
  const char* GetCompiledJson() const { return state_->compiled_json; }
  template <typename T>
  T* GetCompiledInfo() {
    return static_cast<T*>(state_->compile_info);
  }

 private:
  ascsim::host::TilingState* state_;
};

}  // namespace gert
