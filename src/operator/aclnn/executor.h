// One aclnn call, between its two stages.
#pragma once

#include "operator/aclnn/objects.h"
#include "operator/aclnn/signature.h"

namespace ascsim::op {

// A refusal, with the status that the aclnn function returns.
struct AclnnError : Error {
  AclnnError(aclnnStatus code, const std::string& message) : Error(message), status(code) {}
  aclnnStatus status;
};

}  // namespace ascsim::op

struct aclOpExecutor {
 public:
  // Reads the arguments (see ascsim/package/package.h), runs the tiling and builds the kernel. Throws op::Error.
  aclOpExecutor(ascsim::op::Operator& op, uint32_t version, const void* const* arguments);

  uint64_t workspace_bytes() const { return tiling_.workspace_bytes; }
  void run(void* workspace, uint64_t workspace_bytes, void* stream);
  // False if the call has no such tensor.
  bool move_tensor(aclTensor* tensor, void* data);

  bool repeatable = false;

 private:
  // Where a tensor of the call gets its elements.
  struct Source {
    bool is_output;
    size_t parameter, member;
    aclTensor* handle = nullptr;            // Null for values from the host.
    aclTensor view = {};                    // As it was in the first stage.
    std::vector<long double> numbers = {};  // From the host, until the combination gives them a type.
    std::vector<uint8_t> bytes = {};
  };

  ascsim::op::Tensor& tensor_of(const Source& source);
  void add_tensor(bool is_output, size_t parameter, const aclTensor* tensor);
  void add_numbers(size_t parameter, std::vector<long double> numbers, ascsim::op::Shape shape, ge::DataType dtype);
  void bind(const ascsim::op::AclnnParameter& parameter, const void* argument);
  void settle_types();

  ascsim::op::Operator& op_;
  ascsim::op::Call call_;
  ascsim::op::Tiling tiling_;
  std::vector<Source> sources_;
};
