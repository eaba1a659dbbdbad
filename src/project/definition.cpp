#include "project/definition.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim::host {
namespace {

constexpr size_t kMaxCombinations = 65536;

ops::OpAICoreConfig config_for(const Registry& registry, const ops::OpDef& def, const soc::Soc& soc) {
  for (const auto& [chip, config] : def.ascsim_core.ascsim_configs) {
    if (is_family(chip, soc)) return config;
  }
  for (const Registry::Config& config : registry.configs) {
    if (config.op_type == def.ascsim_type && is_family(config.soc, soc)) return config.make();
  }
  return {};
}

void override_with(ParameterDef& base, const ParameterDef& chip) {
  if (chip.presence != ops::IGNORE) base.presence = chip.presence;
  if (!chip.dtypes.empty() || !chip.dtype_of.empty()) {
    base.dtypes = chip.dtypes;
    base.binary_dtypes = chip.binary_dtypes;
    base.dtype_list = chip.dtype_list;
    base.dtype_of = chip.dtype_of;
  }
  if (!chip.formats.empty() || !chip.format_of.empty()) {
    base.formats = chip.formats;
    base.format_list = chip.format_list;
    base.format_of = chip.format_of;
  }
  if (!chip.initial_values.empty()) base.initial_values = chip.initial_values;
  base.value_depend |= chip.value_depend;
  base.auto_contiguous |= chip.auto_contiguous;
  base.ignore_contiguous |= chip.ignore_contiguous;
  base.shape_from_kernel |= chip.shape_from_kernel;
}

std::vector<ParameterDef> merged(const std::list<ops::OpParamDef>& common, const std::list<ops::OpParamDef>& on_chip) {
  std::vector<ParameterDef> defs;
  for (const ops::OpParamDef& def : common) defs.push_back(def.ascsim_def);
  for (const ops::OpParamDef& def : on_chip) {
    const auto same = std::ranges::find(defs, def.ascsim_def.name, &ParameterDef::name);
    if (same == defs.end()) {
      defs.push_back(def.ascsim_def);
    } else {
      override_with(*same, def.ascsim_def);
    }
  }
  return defs;
}

// Plain lists advance together. Each DataTypeList or FormatList multiplies the combinations.
class Combinations {
 public:
  Combinations(std::string op_type, const std::vector<ParameterDef>& defs) : op_type_(std::move(op_type)) {
    for (const ParameterDef& def : defs) {
      if (!def.dtype_list) rows_ = std::max(rows_, def.dtypes.size());
    }
    // Formats count only where no list of types is plain: a surplus format is a common, harmless slip.
    if (std::ranges::none_of(defs, [](const ParameterDef& def) { return !def.dtype_list && !def.dtypes.empty(); })) {
      for (const ParameterDef& def : defs) rows_ = std::max(rows_, def.format_list ? 0 : def.formats.size());
    }
    count_ = next_stride_ = rows_;
    for (const ParameterDef& def : defs) {
      if (def.dtype_list) count_ *= std::max<size_t>(def.dtypes.size(), 1);
      if (def.format_list) count_ *= std::max<size_t>(def.formats.size(), 1);
      if (count_ > kMaxCombinations) {
        throw Error(fmt::format("{} has more than {} combinations of types and formats", op_type_, kMaxCombinations));
      }
    }
  }

  size_t count() const { return count_; }

  // For each combination, the index into a list of `size` items.
  std::vector<size_t> indices(size_t size, bool crossed) {
    std::vector<size_t> result(count_);
    for (size_t i = 0; i < count_; ++i) result[i] = crossed ? i / next_stride_ % size : std::min(i % rows_, size - 1);
    if (crossed) next_stride_ *= size;
    return result;
  }

  void check(const ParameterDef& def) const {
    if (def.dtypes.empty()) throw Error(fmt::format("{} gives no DataType for {}", op_type_, def.name));
    if (!def.dtype_list && def.dtypes.size() != 1 && def.dtypes.size() != rows_) {
      throw Error(fmt::format("{} lists {} types for {} and {} for another parameter; the lists must be equally long",
                              op_type_, def.dtypes.size(), def.name, rows_));
    }
  }

 private:
  std::string op_type_;
  size_t rows_ = 1, count_ = 1, next_stride_ = 1;
};

template <typename T>
std::vector<T> picked(const std::vector<T>& items, const std::vector<size_t>& indices) {
  std::vector<T> result;
  result.reserve(indices.size());
  for (const size_t index : indices) result.push_back(items[std::min(index, items.size() - 1)]);
  return result;
}

int followed_input(const op::Prototype& prototype, const ParameterDef& def, const std::string& name) {
  const auto input = std::ranges::find(prototype.inputs, name, &op::Parameter::name);
  if (input == prototype.inputs.end()) {
    throw Error(fmt::format("{} of {} follows {}, which is no earlier input", def.name, prototype.name, name));
  }
  return static_cast<int>(input - prototype.inputs.begin());
}

void add_parameter(Definition& definition, Combinations& combinations, const ParameterDef& def, bool is_input) {
  op::Prototype& prototype = definition.prototype;
  op::Parameter parameter;
  parameter.name = def.name;
  parameter.presence = def.presence == ops::OPTIONAL  ? op::Presence::optional
                       : def.presence == ops::DYNAMIC ? op::Presence::dynamic
                                                      : op::Presence::required;
  parameter.version = def.version;

  std::vector<size_t> dtype_indices(combinations.count());
  if (def.dtype_of.empty()) {
    combinations.check(def);
    dtype_indices = combinations.indices(def.dtypes.size(), def.dtype_list);
    parameter.dtypes = picked(def.dtypes, dtype_indices);
    definition.kernel_dtypes.push_back(
        picked(def.binary_dtypes.empty() ? def.dtypes : def.binary_dtypes, dtype_indices));
  } else {
    const int input = followed_input(prototype, def, def.dtype_of);
    parameter.dtypes = prototype.inputs[input].dtypes;
    definition.kernel_dtypes.push_back(definition.kernel_dtypes[input]);
  }

  if (!def.format_of.empty()) {
    parameter.formats = prototype.inputs[followed_input(prototype, def, def.format_of)].formats;
  } else if (def.formats.empty()) {
    parameter.formats.assign(combinations.count(), ge::FORMAT_ND);
  } else {
    parameter.formats = picked(def.formats, combinations.indices(def.formats.size(), def.format_list));
  }

  std::vector<op::Parameter>& list = is_input ? prototype.inputs : prototype.outputs;
  const uint64_t bit = list.size() < 64 ? uint64_t{1} << list.size() : 0;
  if (is_input) {
    parameter.value_depend = def.value_depend || (definition.functions.value_depend & bit) != 0;
    parameter.auto_contiguous = def.auto_contiguous;
    parameter.ignore_contiguous = def.ignore_contiguous;
    parameter.host_array = def.value_depend && !def.scalar && !def.scalar_list;
    parameter.scalar = def.scalar || def.scalar_list;
    parameter.scalar_list = def.scalar_list;
  } else {
    parameter.shape_from_kernel = def.shape_from_kernel || (definition.functions.shape_from_kernel & bit) != 0;
    definition.shape_of.push_back(def.shape_of.empty() ? -1 : followed_input(prototype, def, def.shape_of));
    std::vector<double>& values = definition.initial_values.emplace_back();
    if (!def.initial_values.empty()) {
      for (const ops::ScalarVar& value : picked(def.initial_values, dtype_indices)) values.push_back(value.value);
      parameter.initial_value = values[0];
    }
  }
  list.push_back(std::move(parameter));
}

}  // namespace

bool is_family(std::string_view chip, const soc::Soc& soc) {
  try {
    return soc::find(chip).family == soc.family;
  } catch (const Error&) {
    return false;  // Projects also register chips that ascsim does not model.
  }
}

bool has_family(const std::vector<std::string>& chips, const soc::Soc& soc) {
  return std::ranges::any_of(chips, [&](const std::string& chip) { return is_family(chip, soc); });
}

std::vector<std::string> chips_of(const Registry& registry, const ops::OpDef& def) {
  std::vector<std::string> chips;
  const auto add = [&](const std::string& chip) {
    if (std::ranges::count(chips, chip) == 0) chips.push_back(chip);
  };
  for (const auto& config : def.ascsim_core.ascsim_configs) add(config.first);
  for (const Registry::Config& config : registry.configs) {
    if (config.op_type == def.ascsim_type) add(config.soc);
  }
  return chips;
}

Definition define(const Registry& registry, const ops::OpDef& def, const soc::Soc& soc) {
  Definition definition;
  op::Prototype& prototype = definition.prototype;
  prototype.name = def.ascsim_type;
  prototype.chips = chips_of(registry, def);
  for (const ops::OpAttrDef& attribute : def.ascsim_attributes) prototype.attributes.push_back(*attribute.ascsim_def);

  Functions& functions = definition.functions;
  if (const auto found = registry.functions.find(def.ascsim_type); found != registry.functions.end()) {
    functions = found->second;
  }
  if (def.ascsim_functions.infer_shape != nullptr) functions.infer_shape = def.ascsim_functions.infer_shape;
  if (def.ascsim_functions.infer_dtype != nullptr) functions.infer_dtype = def.ascsim_functions.infer_dtype;
  if (def.ascsim_core.ascsim_tiling != nullptr) functions.tiling = def.ascsim_core.ascsim_tiling;

  const ops::OpAICoreConfig config = config_for(registry, def, soc);
  definition.kernel_file = config.ascsim_kernel_file;
  definition.kernel_name = config.ascsim_kernel_name;
  definition.launch_when_empty = def.ascsim_core.ascsim_launch_when_empty;
  definition.strict_formats = def.ascsim_strict_formats;

  std::vector<ParameterDef> defs = merged(def.ascsim_inputs, config.ascsim_inputs);
  const size_t inputs = defs.size();
  std::ranges::move(merged(def.ascsim_outputs, config.ascsim_outputs), std::back_inserter(defs));
  if (defs.empty()) throw Error(fmt::format("{} declares no Input and no Output", prototype.name));
  Combinations combinations(prototype.name, defs);
  for (size_t i = 0; i < defs.size(); ++i) add_parameter(definition, combinations, defs[i], i < inputs);
  return definition;
}

}  // namespace ascsim::host
