// What the generated code of an operator package calls. It also compiles as C++11.
#pragma once

#include "ascsim/host/aclnn/acl_meta.h"

namespace ascsim {
namespace package {

// The project's sources and settings, which the package carries with it.
struct Archive {
  const char* bytes;
  size_t size;
};

// Makes the chip the program's default.
bool prefer_soc(const char* name);

// Lets hand-written aclnn functions launch the operator.
bool offer(const Archive& archive, const char* op_type);

// `arguments` are those of the aclnn function, in its order: handles and strings as they are, numbers by address.
aclnnStatus prepare(const Archive& archive, const char* op_type, uint32_t version, const void* const* arguments,
                    uint64_t* workspace_bytes, aclOpExecutor** executor);

aclnnStatus run(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, aclrtStream stream);

}  // namespace package
}  // namespace ascsim
