#include "compiler/predefined.h"

#include <fmt/core.h>

namespace ascsim::compiler {

std::string architecture_macros(const soc::Soc& soc) {
  const char series = soc.features.m_series ? 'M' : 'C';
  return fmt::format(
      "#define __NPU_ARCH__ {0}\n#define __CCE_AICORE__ {1}\n#define __DAV_{2}{1}__ 1\n#define __NPU_DEVICE__ 1\n",
      soc.arch, soc.features.core_version, series);
}

std::string chip_macros(const soc::Soc& soc, isa::Unit role) {
  using isa::Space;
  std::string text;
  for (const auto& [name, space] : {std::pair{"UB", Space::ub},
                                    {"L1", Space::l1},
                                    {"L0A", Space::l0a},
                                    {"L0B", Space::l0b},
                                    {"L0C", Space::l0c},
                                    {"BT", Space::bias}}) {
    text += fmt::format("#define ASC_{}_SIZE (::uint64_t{{{}}})\n", name, soc.capacity[static_cast<int>(space)]);
  }
  if (soc.coupled) return text + "#define ASCSIM_CORE_TYPE MIX\n";
  if (role == isa::Unit::both) return text;
  const bool cube = role == isa::Unit::cube;
  return text + fmt::format("#define ASCSIM_CORE_TYPE {0}\n#define __DAV_{1}__ 1\n#define __DAV_C{2}_{1}__ 1\n",
                            cube ? "AIC" : "AIV", cube ? "CUBE" : "VEC", soc.features.core_version);
}

bool depends_on_role(std::string_view text) {
  for (size_t at = 0; (at = text.find("__DAV_", at)) != std::string_view::npos; ++at) {
    const std::string_view name = text.substr(at, text.find("__", at + 2) - at);
    if (name.ends_with("_CUBE") || name.ends_with("_VEC")) return true;
  }
  return text.find("g_coreType") != std::string_view::npos;
}

}  // namespace ascsim::compiler
