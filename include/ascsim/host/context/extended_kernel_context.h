// What every context knows of a call.
//
// An `ir_index` is a place in the prototype, which may hold no tensor (optional) or several (dynamic). An `index`
// counts tensors, and as in an aclnn call an absent optional one keeps its number. A getter returns null for a tensor
// that does not exist.
#pragma once

#include <vector>

#include "ascsim/host/context/runtime_attrs.h"
#include "ascsim/host/context/tensor.h"

namespace gert {

class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo() = default;
  AnchorInstanceInfo(uint32_t start, uint32_t count) : start_(start), count_(count) {}

  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  uint32_t start_ = 0, count_ = 0;
};

}  // namespace gert

namespace ascsim::host {

// The inputs, or the outputs.
struct Tensors {
  std::vector<gert::Tensor> present;  // An absent one before the last has the type DT_MAX.
  std::vector<gert::AnchorInstanceInfo> places;

  gert::Tensor* at(size_t index);
  gert::Tensor* at(size_t ir_index, size_t relative_index);
  const gert::AnchorInstanceInfo* place(size_t ir_index) const;
};

struct Node {
  const char* type = "";
  const char* name = nullptr;  // Null for the same as the type.
  Tensors inputs, outputs;
  gert::RuntimeAttrs attributes = {nullptr, 0};
};

}  // namespace ascsim::host

namespace gert {

class ComputeNodeInfo {
 public:
  explicit ComputeNodeInfo(ascsim::host::Node& node) : node_(&node) {}

  const char* GetNodeType() const { return node_->type; }
  const char* GetNodeName() const { return node_->name != nullptr ? node_->name : node_->type; }
  const RuntimeAttrs* GetAttrs() const { return &node_->attributes; }
  size_t GetInputsNum() const { return node_->inputs.present.size(); }
  size_t GetOutputsNum() const { return node_->outputs.present.size(); }
  size_t GetIrInputsNum() const { return node_->inputs.places.size(); }
  size_t GetIrOutputsNum() const { return node_->outputs.places.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const { return node_->inputs.place(ir_index); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const { return node_->outputs.place(ir_index); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_->inputs.at(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_->outputs.at(index); }

 protected:
  ascsim::host::Node* node_;
};

// The four ways to name an input, for a getter whose result is `of(tensor or null)`.
#define ASCSIM_INPUT_GETTERS(Result, What, of)                                                       \
  Result GetInput##What(size_t index) const { return of(node_->inputs.at(index)); }                  \
  Result GetRequiredInput##What(size_t ir_index) const { return of(node_->inputs.at(ir_index, 0)); } \
  Result GetOptionalInput##What(size_t ir_index) const { return of(node_->inputs.at(ir_index, 0)); } \
  Result GetDynamicInput##What(size_t ir_index, size_t relative_index) const {                       \
    return of(node_->inputs.at(ir_index, relative_index));                                           \
  }

class ExtendedKernelContext : public ComputeNodeInfo {
 public:
  using ComputeNodeInfo::ComputeNodeInfo;

  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  const char* GetKernelName() const { return node_->type; }
  const char* GetKernelType() const { return node_->type; }
  size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const { return GetInputInstanceInfo(ir_index); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const { return GetOutputInstanceInfo(ir_index); }
  ASCSIM_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
};

}  // namespace gert
