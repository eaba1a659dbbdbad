// The device half of a call: building a variant, and laying out the kernel's arguments.
#include "ascsim/api/language/launch.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "ascsim/host/platform/platform_ascendc.h"
#include "ascsim/host/platform/platform_infos_def.h"
#include "compiler/request.h"
#include "project/call/device_memory.h"
#include "project/call/operands.h"
#include "project/host_code.h"
#include "project/loaded_operator.h"

namespace ascsim::op {
namespace {

constexpr Variant kNoKernel = {UINT32_MAX, 0};  // For a call that is skipped.

// A kernel may read a larger struct than its key's, and on a card it finds other data there rather than a fault.
constexpr uint64_t kTilingSlack = 4096;

constexpr size_t kShapeWords = 9;  // A rank and 8 dimensions.
constexpr uint64_t kRankMask = 0x7fffffff;

// See memory/tensor_list.h.
uint8_t* list_of(const std::vector<Tensor>& tensors, CallMemory& memory) {
  std::vector<uint64_t> words(1);
  for (uint64_t i = 0; i < tensors.size(); ++i) {
    const Shape& shape = tensors[i].shape;
    words.push_back(i << 32 | shape.size());
    words.insert(words.end(), shape.begin(), shape.end());
    if (shape.empty()) words.push_back(UINT32_MAX);
  }
  words[0] = words.size() * sizeof(uint64_t);
  for (const Tensor& tensor : tensors) words.push_back(reinterpret_cast<uintptr_t>(tensor.data));
  return memory.copy_of(words.data(), words.size() * sizeof(uint64_t));
}

void add_arguments(const std::vector<Parameter>& parameters, const std::vector<std::vector<Tensor>>& given,
                   CallMemory& memory, std::vector<uint8_t*>& arguments) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].presence == Presence::dynamic) {
      arguments.push_back(list_of(given[i], memory));
    } else {
      arguments.push_back(given[i].empty() ? nullptr : static_cast<uint8_t*>(given[i][0].data));
    }
  }
}

// What get_para_base() points to.
uint8_t* argument_block(const std::vector<uint8_t*>& arguments, const Tiling& tiling, CallMemory& memory) {
  const auto* const first = reinterpret_cast<const uint8_t*>(arguments.data());
  std::vector<uint8_t> bytes(first, first + arguments.size() * sizeof(uint8_t*));
  bytes.insert(bytes.end(), tiling.data.begin(), tiling.data.end());
  return memory.copy_of(bytes.data(), bytes.size(), bytes.size() + kTilingSlack);
}

void fill_with(const Tensor& tensor, double value, machine::Device& device) {
  const auto held = device.hold();
  device.fill(tensor.data, 0, tensor.bytes());
  if (value == 0) return;
  const int bytes = ge::GetSizeByDataType(tensor.dtype);
  for (int64_t i = 0; i < tensor.elements(); ++i)
    store_number(tensor.dtype, value, static_cast<uint8_t*>(tensor.data) + i * bytes);
}

void read_shapes(const Prototype& prototype, const uint64_t* words, Call& call) {
  for (size_t i = 0; i < prototype.outputs.size(); ++i) {
    if (!prototype.outputs[i].shape_from_kernel) continue;
    const uint64_t rank = words[0] & kRankMask;
    if (rank < kShapeWords && call.outputs[i].size() == 1) call.outputs[i][0].shape.assign(words + 1, words + 1 + rank);
    words += kShapeWords;
  }
}

// A missing function goes by its name in the source, and without the library's place in the cache.
std::string load_error() {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  std::string error = dlerror();
  const size_t at = error.find(kUndefined);
  if (at == std::string::npos) return error;
  const char* const symbol = error.c_str() + at + kUndefined.size();
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return fmt::format("{}{}", kUndefined, name ? name.get() : symbol);
}

std::vector<fs::path> build_from(const fs::path& file, const KernelSource& kernel, std::span<const Variant> variants,
                                 const compiler::CompileOptions& options) {
  std::vector<fs::path> sources;
  for (const Variant& variant : variants)
    sources.push_back(generated_source("variant.cpp", kernel.source_of(variant, file)));
  return compiler::build_libraries(sources, options);
}

// The user's own files are built while they are unchanged, since the cache may have that from another command.
std::vector<fs::path> libraries_of(const Operator::Parts& parts, std::span<const Variant> variants) {
  const fs::path& file = parts.kernel->text().files()[0];
  const auto edited = [&] { return parts.archive != nullptr && !parts.archive->changed_files().empty(); };
  try {
    if (!edited()) {
      std::vector<fs::path> libraries = build_from(file, *parts.kernel, variants, parts.compile_options);
      if (!edited()) return libraries;
    }
  } catch (const std::runtime_error&) {
    if (!edited()) throw;
  }
  const fs::path copy = parts.archive->unpack(SourceArchive::Naming::originals);
  compiler::CompileOptions options = parts.compile_options;
  options.flags = moved_below(copy, options.flags);
  return build_from(moved_below(copy, file), *parts.kernel, variants, options);
}

// The kernel gets the part after the system's. A workspace too small to hold that is the user's alone.
uint64_t system_bytes(const soc::Soc& soc) {
  fe::PlatFormInfos platform(soc);
  return platform_ascendc::PlatformAscendC(&platform).GetLibApiWorkSpaceSize();
}

}  // namespace

Variant Operator::variant_of(const Call& call, uint64_t key) const {
  const size_t combination = combination_of(call);
  return parts_->skips(call) ? kNoKernel : parts_->kernel->variant_of(combination, key);
}

Variant Operator::variant_of(size_t combination, uint64_t key) const {
  return parts_->kernel->variant_of(combination, key);
}

Variant Operator::any_variant() const { return parts_->kernel->variant_of(0, parts_->kernel->any_key()); }

void Operator::build(std::span<const Variant> variants) {
  std::vector<Variant> missing;
  try {
    for (const Variant& variant : variants) {
      if (variant == kNoKernel || parts_->entries.contains(variant) || std::ranges::count(missing, variant) != 0)
        continue;
      missing.push_back(variant);
    }
    if (missing.empty()) return;
    isa::built_for(soc().name.c_str());
    const std::vector<fs::path> libraries = libraries_of(*parts_, missing);
    for (size_t i = 0; i < missing.size(); ++i) {
      void* const handle = dlopen(libraries[i].c_str(), RTLD_NOW | RTLD_LOCAL);
      void* const entry = handle == nullptr ? nullptr : dlsym(handle, compiler::kExportedKernel);
      if (entry == nullptr)
        throw Error(fmt::format("cannot load the kernel of {}: {}", prototype().name, load_error()));
      parts_->coverage.add(handle);
      parts_->entries[missing[i]] = static_cast<const lowering::KernelImage*>(entry);
    }
  } catch (const Error& failure) {
    throw BuildError(failure.what());
  }
}

const Coverage& Operator::coverage() const { return parts_->coverage; }

void Operator::launch(Call& call, const Tiling& tiling, const LaunchOptions& options) {
  const size_t combination = combination_of(call);
  if (parts_->skips(call)) return;
  const Variant variant = parts_->kernel->variant_of(combination, tiling.key);
  build({variant});

  CallMemory memory;
  if (memory.device().soc().arch != soc().arch) {
    throw Error(fmt::format("{} was built for {}, and the device is {}", prototype().name, soc().name,
                            memory.device().soc().name));
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const std::vector<double>& values = parts_->definition.initial_values[i];
    if (values.empty()) continue;
    for (const Tensor& tensor : call.outputs[i]) fill_with(tensor, values[combination], memory.device());
  }

  std::vector<uint8_t*> arguments;
  add_arguments(prototype().inputs, call.inputs, memory, arguments);
  add_arguments(prototype().outputs, call.outputs, memory, arguments);
  uint64_t* shapes = nullptr;
  if (const size_t count = std::ranges::count_if(prototype().outputs, &Parameter::shape_from_kernel); count != 0) {
    const std::vector<uint64_t> unwritten(count * kShapeWords, UINT64_MAX);
    arguments.push_back(memory.copy_of(unwritten.data(), unwritten.size() * sizeof(uint64_t)));
    shapes = reinterpret_cast<uint64_t*>(arguments.back());
  }
  // Never null: kernels take a null workspace as a reason to return.
  auto* const base = options.workspace != nullptr
                         ? static_cast<uint8_t*>(options.workspace)
                         : memory.allocate(std::max<uint64_t>(tiling.workspace_bytes, 1), false);
  uint8_t* const user_workspace = tiling.workspace_bytes < system_bytes(soc()) ? base : base + system_bytes(soc());
  arguments.push_back(user_workspace);
  arguments.push_back(memory.copy_of(tiling.data.data(), tiling.data.size(), tiling.data.size() + kTilingSlack));

  const auto settle_shapes = [&] {
    if (shapes != nullptr) read_shapes(prototype(), shapes, call);
  };
  isa::Operands operands = operands_of(parts_->definition, call, settle_shapes);
  if (options.poisoned) poison(operands, call, {user_workspace, base + tiling.workspace_bytes});

  const std::optional<uint64_t> kernel_type = parts_->kernel->selected_kernel_type(tiling.key);
  const isa::CoreMix mix = lowering::cores_of(static_cast<int>(kernel_type.value_or(0)));
  lowering::LaunchConfiguration configuration = {tiling.blocks, tiling.dynamic_ub_bytes, options.stream};
  configuration.system_workspace =
      reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(user_workspace) - system_bytes(soc()));
  configuration.operands = &operands;
  configuration.mix = kernel_type ? &mix : nullptr;
  if (parts_->kernel->reads_argument_block()) configuration.argument_block = argument_block(arguments, tiling, memory);
  lowering::launch(*parts_->entries.at(variant), static_cast<void*>(arguments.data()), configuration);
  settle_shapes();
}

}  // namespace ascsim::op
