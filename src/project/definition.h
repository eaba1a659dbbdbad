// An operator on one chip: its OpDef, that chip's configuration and its registered functions, merged.
#pragma once

#include "sim/soc/soc.h"
#include "vendor/op_host/registry.h"

namespace ascsim::host {

struct Definition {
  op::Prototype prototype;
  Functions functions;
  std::vector<int> shape_of;  // For each output, the input whose shape it follows, or -1.
  // By parameter, inputs first, and combination. DataTypeForBinQuery makes these differ from the prototype's.
  std::vector<std::vector<ge::DataType>> kernel_dtypes;
  // By output and combination; empty where there is none.
  std::vector<std::vector<double>> initial_values;
  std::string kernel_file, kernel_name;  // The file's stem; empty if not stated.
  bool launch_when_empty = false, strict_formats = false;
};

// Whether `chip`, as a project spells it, names the family of `soc`.
bool is_family(std::string_view chip, const soc::Soc& soc);
bool has_family(const std::vector<std::string>& chips, const soc::Soc& soc);

// The chips that the operator registers, as it spells them.
std::vector<std::string> chips_of(const Registry& registry, const ops::OpDef& def);

// Throws Error if its lists do not fit together.
Definition define(const Registry& registry, const ops::OpDef& def, const soc::Soc& soc);

}  // namespace ascsim::host
