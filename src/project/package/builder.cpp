// What a program's aclnn calls need of projects.
#include "project/host_code.h"
#include "project/package/contents.h"
#include "project/package/executor.h"
#include "sim/runtime/session.h"

namespace ascsim::op {
namespace {

Layout layout_in(const package::Archive& archive) { return open_package({archive.bytes, archive.size}); }

Operator& operator_in(const package::Archive& archive, const char* op_type) {
  static auto& projects = *new std::map<const package::Archive*, Project>;
  if (!projects.contains(&archive)) {
    projects.try_emplace(&archive, layout_in(archive), BuildOptions{runtime::Session::chip().name, {}, true});
  }
  return projects.at(&archive).find(op_type);
}

template <typename... Arguments>
std::unique_ptr<package::Step> prepare(const package::Archive& archive, const char* op_type, Arguments... arguments) {
  return std::make_unique<Executor>(operator_in(archive, op_type), arguments...);
}

void infer(const package::Archive& archive, const char* op_type, const package::KernelArguments& arguments) {
  infer_shapes(operator_in(archive, op_type), arguments);
}

const host::Registry& host_code_of(const package::Archive& archive) {
  return *load_host_code(layout_in(archive), {}).registry;
}

}  // namespace
}  // namespace ascsim::op

const ascsim::package::Builder ascsim_package_builder = {ascsim::op::prepare, ascsim::op::prepare, ascsim::op::infer,
                                                         ascsim::op::host_code_of};
