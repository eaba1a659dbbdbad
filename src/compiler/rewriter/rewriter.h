// Turns preprocessed Ascend C into C++ for the host compiler, with every token on its original line.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace ascsim::compiler::rewriter {

// What the code that a kernel can reach does.
struct Usage {
  bool cube = false, vector = false;
  bool matmul_client = false;  // The Matmul class, whose cores depend on ASCENDC_CUBE_ONLY.
  bool cross_core = false;
  bool raw_global_stores = false;
};

// A source that needs its unit at compile time is compiled once for each.
enum class Image : uint8_t { only, host_and_vector, cube };

struct RewriteOptions {
  std::string soc = "Ascend910B1";
  uint32_t arch = 2201;
  bool auto_sync = true;
  bool cube_only = false;  // ASCENDC_CUBE_ONLY is defined, even if the text does not show it.
  bool launch_functions = false;
  std::function<bool(const std::string& file)> is_ours = {};
  Image image = Image::only;
  std::string unit_id = {};                       // The same for both images, and for no other source.
  std::map<std::string, Usage> other_image = {};  // By kernel.
};

struct Rewritten {
  std::string text;
  std::map<std::string, Usage> usage;                 // By kernel.
  std::map<std::string, std::string> launch_headers;  // By file name.
};

// Takes any bytes. What it cannot make sense of stays as it is, for the compiler to report.
Rewritten rewrite(std::string_view text, const RewriteOptions& options);

}  // namespace ascsim::compiler::rewriter
