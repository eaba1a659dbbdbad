// A context whose inputs and outputs are untyped pointers.
#pragma once

#include <cstddef>
#include <vector>

namespace gert {

// Every getter returns null past the end.
class KernelContext {
 public:
  KernelContext(const std::vector<void*>& inputs, const std::vector<void*>& outputs)
      : inputs_(&inputs), outputs_(&outputs) {}

  size_t GetInputNum() const { return inputs_->size(); }
  size_t GetOutputNum() const { return outputs_->size(); }
  template <typename T>
  T* MutableInputPointer(size_t index) const {
    return index < GetInputNum() ? static_cast<T*>((*inputs_)[index]) : nullptr;
  }
  template <typename T>
  const T* GetInputPointer(size_t index) const {
    return MutableInputPointer<T>(index);
  }
  const char* GetInputStrPointer(size_t index) const { return GetInputPointer<char>(index); }
  template <typename T>
  T* GetOutputPointer(size_t index) const {
    return index < GetOutputNum() ? static_cast<T*>((*outputs_)[index]) : nullptr;
  }

 private:
  const std::vector<void*>*inputs_, *outputs_;
};

}  // namespace gert
