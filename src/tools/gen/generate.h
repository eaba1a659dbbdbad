// `ascsim gen`: from a prototype JSON to an operator project.
#pragma once

#include "base/files.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::gen {

struct GenerateOptions {
  fs::path prototype_file;
  std::string compute_units;  // "ai_core-Ascend910B1", or several with commas between them.
  fs::path folder = ".";
  std::string only;                  // One operator of the file; empty for all.
  std::string starter = "elements";  // Or rows, broadcast or matmul.
  bool append = false;               // To an existing project, whose shared files stay as they are.
};

// Returns the files that it wrote. It never replaces one: it throws Error, and then has written nothing.
std::vector<fs::path> generate_project(const GenerateOptions& options);

}  // namespace ascsim::gen
