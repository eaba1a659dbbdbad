// Makes an Operator of each OpDef that a project registers.
#include <fmt/format.h>

#include <algorithm>

#include "ascsim/isa/target.h"
#include "base/files.h"
#include "project/host_code.h"
#include "project/loaded_operator.h"

namespace ascsim::op {
namespace {

compiler::CompileOptions kernel_options(const Layout& layout, const std::string& op_type, const soc::Soc& soc,
                                        const BuildOptions& options) {
  compiler::CompileOptions compile;
  compile.language = compiler::Language::ascend_c;
  compile.soc = soc.name;
  compile.device_only = true;
  compile.allow_dialect = options.allow_dialect;
  compile.coverage = options.coverage;
  compile.flags = {"-I" + (layout.root / "op_kernel").string()};
  for (const KernelSetting& flag : layout.kernel_flags) {
    if (!flag.applies(op_type, soc)) continue;
    if (flag.value.starts_with("--cce-auto-sync")) {
      compile.auto_sync = !flag.value.ends_with("=off");
    } else {
      compile.flags.push_back(flag.value);
    }
  }
  append(compile.flags, options.flags);
  for (const fs::path& folder : kernel_include_folders({.root = layout.root}))
    append(compile.flags, {"-idirafter", folder});
  return compile;
}

}  // namespace

struct Project::Parts {
  const soc::Soc* soc = nullptr;
  std::optional<SourceArchive> archive;
  std::vector<std::unique_ptr<Operator>> operators;

  std::string names() const {
    std::string text;
    for (const auto& op : operators) text += (text.empty() ? "" : ", ") + op->prototype().name;
    return text;
  }
};

bool is_project(const fs::path& folder) { return !find_projects(folder).empty(); }

Project::Project(const fs::path& folder, const BuildOptions& options) : Project(find_layout(folder), options) {}

Project::Project(const Layout& layout, const BuildOptions& options) : parts_(std::make_unique<Parts>()) {
  if (options.pinned) parts_->archive = SourceArchive::of(layout, options.flags);
  const auto [soc, library, registry] = load_host_code(layout, options);
  parts_->soc = soc;
  isa::built_for(soc->name.c_str());  // Host code may also ask PlatformAscendCManager, which knows no context.
  std::string missing;
  for (const auto make : registry->operators) {
    const ops::OpDef def = make();
    const auto is_same = [&](const auto& op) { return op->prototype().name == def.ascsim_type; };
    if (!host::has_family(host::chips_of(*registry, def), *soc) || std::ranges::any_of(parts_->operators, is_same))
      continue;
    std::unique_ptr<Operator::Parts> op(new Operator::Parts{*soc, host::define(*registry, def, *soc), library,
                                                            kernel_options(layout, def.ascsim_type, *soc, options),
                                                            archive()});
    op->kernel = KernelSource::find(layout, *registry, op->definition, *soc, options.flags);
    if (op->kernel != nullptr) parts_->operators.push_back(std::make_unique<Operator>(std::move(op)));
    missing = def.ascsim_type;
  }
  if (parts_->operators.empty()) {
    throw Error(fmt::format("{0} has no kernel for {1}: expected the __global__ function {2} in op_kernel/{2}.cpp",
                            layout.root.string(), missing, snake_case(missing)));
  }
  if (!options.pinned) return;
  if (const std::vector<std::string> changed = archive()->changed_files(); !changed.empty()) {
    throw Error(fmt::format("{} changed while the operator was being loaded: try again", changed[0]));
  }
}

Project::~Project() = default;

const SourceArchive* Project::archive() const { return parts_->archive ? &*parts_->archive : nullptr; }
const soc::Soc& Project::soc() const { return *parts_->soc; }
const std::vector<std::unique_ptr<Operator>>& Project::operators() const { return parts_->operators; }

Operator& Project::find(std::string_view name) const {
  for (const auto& op : parts_->operators) {
    if (op->prototype().name == name || snake_case(op->prototype().name) == name) return *op;
  }
  throw Error(fmt::format("the project has no operator {} for {}; it has {}", name, soc().family, parts_->names()));
}

Operator& Project::only_operator() const {
  if (parts_->operators.size() > 1)
    throw Error(fmt::format("name one of the project's operators: {}", parts_->names()));
  return *parts_->operators[0];
}

}  // namespace ascsim::op
