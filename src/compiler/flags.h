// The user's flags, by what they bear on.
#pragma once

#include <string>
#include <vector>

namespace ascsim::compiler {

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> prefixes);

// Whether the rules of --allow or ASCSIM_ALLOW let the device's dialect be broken.
bool allows_dialect(std::string_view rules);

// Whether it is one of the device compiler's own that Flags reads.
bool is_device_flag(std::string_view flag);

struct Flags {
  explicit Flags(const std::vector<std::string>& flags);

  std::vector<std::string> code;      // On the precompiled header too. They include our own.
  std::vector<std::string> search;    // On preprocessing alone.
  std::vector<std::string> warnings;  // On messages alone.
  // -D and -U as directives. Those that configure the standard library precede the prelude. The others follow it: they
  // would spoil it for other sources, and -DN=8 would break its templates.
  std::string early_macros, late_macros;
  bool simt = false;
  bool fuses = true;
  uint32_t released_ub = 0;  // Bytes.
};

}  // namespace ascsim::compiler
