// An operator project, built and called as the framework would. Nothing is written into the project's folder.
//
//   Project project(folder, options);                 // Builds and loads the host code.
//   Operator& op = project.only_operator();
//   Call call = op.blank_call(combination);           // Then set the inputs' shapes.
//   op.infer(call);                                   // The user's code. It may crash or hang: fork first.
//   Tiling tiling = op.tile(call);                    // The same.
//   op.build({op.variant_of(call, tiling.key)});      // Compiles and loads; a forked child inherits the result.
//   op.launch(call, tiling);                          // With every Tensor::data in device memory.
//
// Only launch() starts the runtime and its threads, so a process may fork at any time before that.
#pragma once

#include <compare>
#include <memory>
#include <span>

#include "base/files.h"
#include "project/call/coverage.h"
#include "sim/soc/soc.h"
#include "vendor/op_host/call.h"

namespace ascsim::op {

// How one of the user's host functions ended.
struct HostResult {
  ge::graphStatus status = ge::GRAPH_SUCCESS;
  // Its OP_LOGE and OP_LOGW lines, each as "file:line: error: text\n".
  std::string log;
  // Set if it did not refuse the call itself: it threw, or its results are unusable.
  std::string fault;

  bool ok() const { return status == ge::GRAPH_SUCCESS; }
};

// A caller may change any of it before launch().
struct Tiling : HostResult {
  uint32_t blocks = 0;
  uint64_t key = 0;
  uint64_t workspace_bytes = 0;  // With the system's part.
  uint32_t dynamic_ub_bytes = 0;
  std::vector<uint8_t> data;
};

struct FieldValue {
  std::string name;   // "tileNum", "matmul.baseM"
  std::string value;  // "8", "0.5", "[1, 2, 3]"
};

// One compilation of the kernel. Calls that the source cannot tell apart have equal variants.
struct Variant {
  uint32_t combination = 0;
  uint64_t key = 0;

  auto operator<=>(const Variant&) const = default;
};

struct BuildOptions {
  std::string soc;                 // Empty: the project's own choice, Ascend910B1 if it registers that.
  std::vector<std::string> flags;  // -D, -I, -O and -g, for the host code and the kernel.
  bool pinned = false;             // Kernels that are built after an edit come from the sources as they were loaded.
  bool coverage = false;           // Kernels record which lines they run, at a small cost.
  bool allow_dialect = false;      // As compiler::CompileOptions has it.
};

struct LaunchOptions {
  void* workspace = nullptr;  // Null: one is allocated for the call.
  void* stream = nullptr;
  // The outputs are new allocations, and there is no `workspace`. Both then start as poison (isa/poison.h), apart from
  // outputs that are in place or have an InitValue, and the system's part of the workspace.
  bool poisoned = false;
};

// Not thread-safe. Its functions throw Error.
class Operator {
 public:
  struct Parts;
  explicit Operator(std::unique_ptr<Parts> parts);
  ~Operator();

  // For the project's chip, whose configuration may override the inputs and outputs.
  const Prototype& prototype() const;
  const soc::Soc& soc() const;
  const fs::path& kernel_source() const;
  const std::string& kernel_name() const;
  // What stands before the kernel's source when any_variant() is compiled: its macros and tiling structs.
  std::string kernel_preamble() const;

  // One tensor of no dimensions for every parameter, with the dtypes and formats of that combination, and the
  // attributes' defaults.
  Call blank_call(size_t combination) const;
  // The first that fits. Outputs whose dtype is DT_UNDEFINED fit any. The error lists those that are registered.
  size_t combination_of(const Call& call) const;

  bool infers_shapes() const;
  // Sets the outputs' shapes, and those of their dtypes that are DT_UNDEFINED. An output that the operator gives no
  // shape keeps the one it has; if that is empty and nothing is inferred at all, it takes the inputs' broadcast shape.
  HostResult infer(Call& call) const;

  // If every output is empty, as on a card nothing runs: the tiling then has no blocks, and launch() does nothing.
  Tiling tile(const Call& call) const;
  // A plain struct is known if the host passes it to GetTilingData; if not, the fields are 32-bit words named by their
  // offsets. Slow: use it to report.
  std::vector<FieldValue> fields(const Call& call, const Tiling& tiling) const;
  // For a scalar field, by its name in fields().
  void set_field(const Call& call, Tiling& tiling, std::string_view name, std::string_view value) const;

  Variant variant_of(const Call& call, uint64_t key) const;
  Variant variant_of(size_t combination, uint64_t key) const;
  // One that the kernel has code for, to check that it compiles without running the tiling.
  Variant any_variant() const;
  // Compiles, in parallel, those that the cache lacks, and loads them all.
  void build(std::span<const Variant> variants);
  void build(std::initializer_list<Variant> variants) { build({variants.begin(), variants.size()}); }

  // Runs the kernel to its end on the runtime's device, building it if need be. Findings go to the report, and a
  // failure becomes the stream's error. Sets the shapes of outputs that are shape_from_kernel.
  void launch(Call& call, const Tiling& tiling, const LaunchOptions& options = {});
  // Of the variants that have been built. Empty without BuildOptions::coverage.
  const Coverage& coverage() const;

 private:
  std::unique_ptr<Parts> parts_;
};

// Whether the folder, or one not far below it, has op_host/ and op_kernel/. Builds nothing.
bool is_project(const fs::path& folder);

struct Layout;
struct SourceArchive;

class Project {
 public:
  // Throws Error, also if no operator registers the chip that the options name.
  explicit Project(const fs::path& folder, const BuildOptions& options = {});
  Project(const Layout& layout, const BuildOptions& options);
  ~Project();

  // launch() needs the runtime's session to be for this chip.
  const soc::Soc& soc() const;
  // Those that register the chip and have a kernel. Never empty.
  const std::vector<std::unique_ptr<Operator>>& operators() const;
  // By its type or its kernel's name. The errors list the project's operators.
  Operator& find(std::string_view name) const;
  Operator& only_operator() const;
  // Null unless it is pinned.
  const SourceArchive* archive() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ascsim::op
