// A launch of an operator by an aclnn function.
#pragma once

#include "project/operator.h"
#include "project/package/signature.h"
#include "vendor/aclnn/packages.h"

namespace ascsim::op {

class Executor final : public package::Step {
 public:
  // For a generated function.
  Executor(Operator& op, uint32_t version, const void* const* arguments);
  // For a hand-written one, whose kernel gets each tensor as it lies.
  Executor(Operator& op, const package::KernelArguments& arguments);

  uint64_t workspace_bytes() const override { return tiling_.workspace_bytes; }
  void run(void* workspace, uint64_t workspace_bytes, void* stream) override;
  size_t index_limit(Side side, bool by_parameter) const override;
  std::vector<const aclTensor*> views() const override;

 private:
  // Where a tensor of the call gets its elements.
  struct Source {
    bool is_output;
    size_t parameter, member;
    const aclTensor* handle = nullptr;      // Null for values from the host.
    aclTensor view = {};                    // As it was in the first stage.
    bool is_gathered = false;               // It has strides, and the kernel gets a contiguous copy.
    std::vector<long double> numbers = {};  // From the host, until the combination gives them a type.
    std::vector<uint8_t> bytes = {};
  };

  Tensor& tensor_of(const Source& source);
  void add_tensor(bool is_output, size_t parameter, const aclTensor* tensor);
  void add_numbers(size_t parameter, std::vector<long double> numbers, Shape shape, ge::DataType dtype);
  void bind(const AclnnParameter& parameter, const void* argument);
  void settle_types();
  void build();

  Operator& op_;
  bool is_hand_written_ = false;
  Call call_;
  Tiling tiling_;
  std::vector<Source> sources_;
};

// Gives the outputs the shapes that the operator infers.
void infer_shapes(const Operator& op, const package::KernelArguments& arguments);

}  // namespace ascsim::op
