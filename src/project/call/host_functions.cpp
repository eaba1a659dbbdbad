// The host half of a call: choosing the combination, inference and tiling.
#include <fmt/format.h>

#include <algorithm>

#include "ascsim/host/op_common/infershape_util.h"
#include "ascsim/host/platform/platform_ascendc.h"
#include "ascsim/host/platform/platform_infos_def.h"
#include "project/loaded_operator.h"
#include "project/tiling_fields.h"
#include "vendor/op_host/log.h"
#include "vendor/op_host/node.h"

namespace ascsim::op {
namespace {

constexpr size_t kTilingCapacity = 32768, kMaxListedCombinations = 32;

using Tensors = std::vector<std::vector<Tensor>>;

// Calls visit(parameter, tensors) for the inputs and then the outputs.
template <typename Visit>
void for_parameters(const Prototype& prototype, const Call& call, Visit visit) {
  for (size_t i = 0; i < prototype.inputs.size(); ++i) visit(prototype.inputs[i], call.inputs[i]);
  for (size_t i = 0; i < prototype.outputs.size(); ++i) visit(prototype.outputs[i], call.outputs[i]);
}

bool fits(const Prototype& prototype, const Call& call, size_t combination, bool exact_formats) {
  bool all = true;
  for_parameters(prototype, call, [&](const Parameter& parameter, const std::vector<Tensor>& tensors) {
    for (const Tensor& tensor : tensors) {
      const ge::Format format = parameter.formats[combination];
      all = all && (tensor.dtype == ge::DT_UNDEFINED || tensor.dtype == parameter.dtypes[combination]) &&
            (tensor.format == format || (!exact_formats && is_plain(tensor.format) && is_plain(format)));
    }
  });
  return all;
}

std::string describe_types(const Prototype& prototype, const Call& call) {
  std::vector<std::string> parts;
  for_parameters(prototype, call, [&](const Parameter& parameter, const std::vector<Tensor>& tensors) {
    for (const Tensor& tensor : tensors) {
      const std::string format =
          tensor.format == ge::FORMAT_ND ? "" : std::string(" ") + ge::GetFormatName(tensor.format);
      const std::string part = fmt::format("{}: {}{}", parameter.name, name_of(tensor.dtype), format);
      if (parts.empty() || parts.back() != part) parts.push_back(part);
    }
  });
  return fmt::to_string(fmt::join(parts, ", "));
}

void fail(HostResult& result, std::string_view reason) {
  result.status = ge::GRAPH_FAILED;
  result.log += fmt::format("error: {}\n", reason);
  result.fault = reason;
}

// An exception that leaves the user's function would end a real program; here it fails the call.
template <typename Context>
void run_host(HostResult& result, ge::graphStatus (*function)(Context*), Context context) {
  const host::LogCapture capture(result.log);
  try {
    result.status = function(&context);
  } catch (const std::exception& exception) {
    fail(result, fmt::format("the host function threw: {}", exception.what()));
  }
}

bool is_known(const Shape& shape) {
  return std::ranges::none_of(shape, [](int64_t dim) { return dim < 0; });
}

Shape broadcast_of(const Tensors& inputs) {
  gert::Shape result;
  for (const std::vector<Tensor>& tensors : inputs) {
    for (const Tensor& tensor : tensors) {
      const gert::Shape shape = host::to_gert(tensor.shape);
      Ops::Base::BroadcastShape(&result, &shape, &result);  // A shape that does not broadcast is passed over.
    }
  }
  return host::from_gert(result);
}

std::vector<host::FlatField> fields_of(const Operator::Parts& parts, const Tiling& tiling) {
  if (const host::TilingLayout* layout = parts.kernel->layout_for(tiling.key)) return host::flatten(*layout);
  const auto in_kernel = [&](const std::string& name) { return parts.kernel->text().mentions(name); };
  const std::vector<host::FlatField> fields =
      host::plain_struct_fields(parts.host_library, tiling.data.size(), in_kernel);
  return fields.empty() ? host::word_fields(tiling.data.size()) : fields;
}

}  // namespace

void check_call(const Prototype& prototype, const Call& call) {
  if (call.inputs.size() != prototype.inputs.size() || call.outputs.size() != prototype.outputs.size() ||
      call.attributes.size() != prototype.attributes.size()) {
    throw Error(fmt::format("{} takes {} inputs, {} outputs and {} attributes", prototype.name, prototype.inputs.size(),
                            prototype.outputs.size(), prototype.attributes.size()));
  }
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    if (call.attributes[i].index() != prototype.attributes[i].value.index()) {
      throw Error(fmt::format("the attribute {} of {} has another type", prototype.attributes[i].name, prototype.name));
    }
  }
  for_parameters(prototype, call, [&](const Parameter& parameter, const std::vector<Tensor>& tensors) {
    if ((tensors.empty() && parameter.presence == Presence::required) ||
        (tensors.size() > 1 && parameter.presence != Presence::dynamic)) {
      throw Error(
          fmt::format("{} of {} takes one tensor, and is given {}", parameter.name, prototype.name, tensors.size()));
    }
    for (const Tensor& tensor : tensors) {
      if (tensor.shape.size() > gert::Shape::kMaxDimNum || tensor.elements() < 0 || !is_known(tensor.shape)) {
        throw Error(fmt::format("{} of {} cannot have the shape [{}]", parameter.name, prototype.name,
                                fmt::join(tensor.shape, ", ")));
      }
    }
  });
}

bool Operator::Parts::skips(const Call& call) const {
  size_t outputs = 0, empty = 0;
  for (const std::vector<Tensor>& tensors : call.outputs) {
    outputs += tensors.size();
    empty += std::ranges::count(tensors, 0, &Tensor::elements);
  }
  return !definition.launch_when_empty && outputs != 0 && empty == outputs;
}

Operator::Operator(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Operator::~Operator() = default;

const Prototype& Operator::prototype() const { return parts_->definition.prototype; }
const soc::Soc& Operator::soc() const { return parts_->soc; }
const fs::path& Operator::kernel_source() const { return parts_->kernel->text().files()[0]; }

const std::string& Operator::kernel_name() const { return parts_->kernel->name(); }

std::string Operator::kernel_preamble() const { return parts_->kernel->preamble_of(any_variant()); }

Call Operator::blank_call(size_t combination) const {
  const auto blanks = [&](const std::vector<Parameter>& parameters) {
    Tensors tensors;
    for (const Parameter& parameter : parameters) {
      tensors.push_back({Tensor{parameter.dtypes.at(combination), parameter.formats.at(combination), {}, nullptr}});
    }
    return tensors;
  };
  Call call = {blanks(prototype().inputs), blanks(prototype().outputs), {}};
  for (const Attribute& attribute : prototype().attributes) call.attributes.push_back(attribute.value);
  return call;
}

size_t Operator::combination_of(const Call& call) const {
  check_call(prototype(), call);
  const size_t count = prototype().combinations();
  for (const bool exact_formats : {true, parts_->definition.strict_formats}) {
    for (size_t i = 0; i < count; ++i) {
      if (fits(prototype(), call, i, exact_formats)) return i;
    }
  }
  std::string registered;
  for (size_t i = 0; i < std::min(count, kMaxListedCombinations); ++i) {
    registered += "\n  " + describe_types(prototype(), blank_call(i));
  }
  throw Error(fmt::format("{} does not take {}. On {} it registers:{}{}", prototype().name,
                          describe_types(prototype(), call), soc().family, registered,
                          count > kMaxListedCombinations ? "\n  ..." : ""));
}

bool Operator::infers_shapes() const {
  const host::Definition& definition = parts_->definition;
  return definition.functions.infer_shape != nullptr || std::ranges::count(definition.shape_of, -1) == 0;
}

HostResult Operator::infer(Call& call) const {
  const host::Definition& definition = parts_->definition;
  size_t combination = combination_of(call);
  HostResult result;

  // Where the inputs leave a choice of output types, the operator's own function makes it.
  if (definition.functions.infer_dtype != nullptr) {
    host::CallNode node(prototype(), call);
    HostResult ignored;
    run_host(ignored, definition.functions.infer_dtype, gert::InferDataTypeContext(node));
    Call inferred = call;
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      for (size_t j = 0; j < call.outputs[i].size(); ++j) {
        if (call.outputs[i][j].dtype == ge::DT_UNDEFINED)
          inferred.outputs[i][j].dtype = node.outputs.at(i, j)->GetDataType();
      }
    }
    for (size_t i = prototype().combinations(); i-- > 0;) {
      if (ignored.ok() && fits(prototype(), inferred, i, true)) combination = i;
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (Tensor& tensor : call.outputs[i]) tensor.dtype = prototype().outputs[i].dtypes[combination];
  }

  host::CallNode node(prototype(), call);
  for (gert::Tensor& output : node.outputs.present) {
    output.MutableOriginShape() = {};
    output.MutableOriginShape().ascsim_unset = true;
  }
  if (definition.functions.infer_shape != nullptr)
    run_host(result, definition.functions.infer_shape, gert::InferShapeContext(node));
  for (size_t i = 0; i < call.outputs.size() && result.ok(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      Shape& shape = call.outputs[i][j].shape;
      const gert::Shape& inferred = node.outputs.at(i, j)->GetOriginShape();
      const int followed = definition.shape_of[i];
      if (!inferred.ascsim_unset) {
        if (shape.empty() || is_known(host::from_gert(inferred))) shape = host::from_gert(inferred);
      } else if (followed >= 0 && j < call.inputs[followed].size()) {
        shape = call.inputs[followed][j].shape;
      } else if (shape.empty()) {
        shape = broadcast_of(call.inputs);
      }
      if (!is_known(shape)) {
        fail(result, fmt::format("the shape of {} is inferred as [{}], so the caller must give it",
                                 prototype().outputs[i].name, fmt::join(shape, ", ")));
        result.fault.clear();  // A graph may leave sizes open; it is the caller who must then give them.
      }
    }
  }
  return result;
}

Tiling Operator::tile(const Call& call) const {
  check_call(prototype(), call);
  Tiling tiling;
  if (parts_->skips(call)) return tiling;
  const host::Functions& functions = parts_->definition.functions;
  if (functions.tiling == nullptr) {
    throw Error(
        fmt::format("{} has no tiling function: give one to AICore().SetTiling or IMPL_OP_OPTILING", prototype().name));
  }

  host::CallNode node(prototype(), call);
  host::TilingState state;
  fe::PlatFormInfos platform(soc());
  state.platform = &platform;
  gert::TilingData data;
  state.data = &data;
  size_t workspace_sizes[host::TilingState::kMaxWorkspaces] = {};
  gert::ContinuousVector workspaces(workspace_sizes, std::size(workspace_sizes));
  workspaces.SetSize(0);
  state.workspaces = &workspaces;
  if (functions.parse != nullptr && parts_->compile_info == nullptr) {
    std::shared_ptr<void> info(functions.new_compile_info(), functions.delete_compile_info);
    state.compile_info = info.get();
    run_host(tiling, functions.parse, gert::TilingParseContext(node, state));
    if (!tiling.ok()) return tiling;
    parts_->compile_info = std::move(info);
  }
  state.compile_info = parts_->compile_info.get();
  std::vector<uint8_t>& buffer = parts_->tiling_buffer;
  buffer.assign(std::max(kTilingCapacity, functions.tiling_capacity), 0);
  data.Init(buffer.size(), buffer.data());
  run_host(tiling, functions.tiling, gert::TilingContext(node, state));
  if (!tiling.ok()) return tiling;

  tiling.blocks = state.blocks;
  tiling.key = state.key;
  tiling.dynamic_ub_bytes = state.dynamic_ub_bytes;
  for (size_t i = 0; i < workspaces.GetSize(); ++i) tiling.workspace_bytes += workspace_sizes[i];
  tiling.data.assign(buffer.data(), buffer.data() + std::min(data.GetDataSize(), buffer.size()));

  if (tiling.blocks == 0 || tiling.blocks > isa::kMaxBlocks) {
    fail(tiling, fmt::format("the tiling function asks for {} blocks; SetBlockDim takes 1 to {}", tiling.blocks,
                             isa::kMaxBlocks));
  } else if (tiling.data.empty() && std::ranges::any_of(buffer, std::identity())) {
    fail(tiling,
         "the tiling data has a size of 0, so the kernel gets none of it: call GetRawTilingData()->SetDataSize");
  } else if (const std::string objection = parts_->kernel->objection_to(tiling.key); !objection.empty()) {
    fail(tiling, objection);
  }
  return tiling;
}

std::vector<FieldValue> Operator::fields(const Call& /*call*/, const Tiling& tiling) const {
  std::vector<FieldValue> values;
  if (tiling.data.empty()) return values;
  for (const host::FlatField& field : fields_of(*parts_, tiling))
    values.push_back({field.name, host::read_field(field, tiling.data)});
  return values;
}

void Operator::set_field(const Call& /*call*/, Tiling& tiling, std::string_view name, std::string_view value) const {
  std::vector<std::string> names;
  for (const host::FlatField& field : fields_of(*parts_, tiling)) {
    if (field.name == name) return host::write_field(field, value, tiling.data);
    names.push_back(field.name);
  }
  throw Error(
      fmt::format("the tiling data of {} has no field {}; it has {}", prototype().name, name, fmt::join(names, ", ")));
}

}  // namespace ascsim::op
