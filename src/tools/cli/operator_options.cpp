#include "tools/cli/operator_options.h"

namespace ascsim::cli {

std::vector<Option> OperatorOptions::options(bool sweeps_symbols) {
  return {{"--ref", "REF", "The expected outputs: a NumPy expression, or FILE.py:FUNCTION", &reference},
          {"--shape", "[NAME=]AXES",
           sweeps_symbols ? "For all inputs, or one tensor: 8,2048 or x=M,16*K. Symbols are swept"
                          : "For all inputs, or one tensor, in numbers: 8,2048 or x=64,32",
           &shapes},
          {"--dtype", "[NAME=]DTYPE", "Of the first input, or that tensor (all registered ones, by default)", &dtypes},
          {"--attr", "NAME=VALUE", "An attribute (its declared default, by default)", &attributes},
          {"--range", "[NAME=]LOW,HIGH", "The domain of the random inputs (any value, by default)", &ranges},
          {"--value", "NAME=A,B", "An input's elements, repeated as needed", &values},
          {"--absent", "NAME", "Leave out an optional input or output", &absent},
          {"--inputs", "[NAME=]KIND", "Only one kind of values: ordinary, large, tiny, zeros, ties, nan...", &inputs},
          {"--finite", "", "No case has an infinite or NaN input", &finite},
          {"--rtol", "X", "Relative tolerance (by dtype, by default)", &rtol},
          {"--atol", "X", "Absolute tolerance (by dtype, by default)", &atol},
          {"--op", "TYPE", "One operator of the project", &op}};
}

test::CaseOptions OperatorOptions::case_options(const SharedOptions& shared) const {
  test::CaseOptions options = {shapes,    dtypes, attributes,  ranges, values, absent,
                               reference, {},     shared.seed, inputs, finite};
  if (rtol >= 0) options.tolerance.relative = rtol;
  if (atol >= 0) options.tolerance.absolute = atol;
  return options;
}

op::BuildOptions project_options(const SharedOptions& shared) {
  op::BuildOptions options = {shared.soc, shared.compiler_flags};
  for (const std::string& macro : shared.defines) options.flags.push_back("-D" + macro);
  for (const std::string& folder : shared.include_folders) options.flags.push_back("-I" + folder);
  if (!shared.optimisation.empty()) options.flags.push_back("-O" + shared.optimisation);
  if (shared.debug) options.flags.emplace_back("-g");
  return options;
}

}  // namespace ascsim::cli
