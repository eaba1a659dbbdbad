// The options that several commands share.
#pragma once

#include "base/process/child.h"
#include "compiler/build.h"
#include "tools/cli/command.h"

namespace ascsim::cli {

struct SharedOptions {
  std::string soc;  // Empty if not given.
  std::vector<std::string> defines, include_folders, libraries, library_folders, compiler_flags;
  std::string optimisation;
  bool debug = false;

  bool no_check = false, strict = false;
  std::vector<std::string> allowed;
  double timeout_seconds = 0;
  uint64_t threads = 0, seed = 0;
  std::string json;

  // --soc, -D, -I, -O, -g, -l, -L, --flag
  std::vector<Option> build_options();
  // --no-check, --allow, --strict, --timeout, --threads, --seed, --json
  std::vector<Option> run_options();

  // Throws on an unknown chip or rule: call it before any slow work.
  void validate() const;

  // For the default chip, unless --soc or ASCSIM_SOC names another.
  compiler::CompileOptions compile_options() const;
  compiler::LinkOptions link_options() const;
  // The ASCSIM_* variables, for the options that were given.
  process::Environment environment() const;
};

}  // namespace ascsim::cli
