#include "compiler/flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "ascsim/isa/rules.h"
#include "base/installation.h"

namespace ascsim::compiler {
namespace {

// 架构规格/NPU架构版本3510.md
constexpr std::string_view kSimt = "--enable-simt", kReleasesStack = "--cce-disable-vf-stack-reserved-ubuf",
                           kReleasesScratch = "--cce-disable-asc-reserved-ubuf",
                           kNoFusion = "--cce-simd-vf-fusion=false";

std::string directive_for(const std::string& flag) {
  const size_t equals = flag.find('=');
  const std::string head = flag.substr(2, equals - 2), name = head.substr(0, head.find('('));
  if (flag[1] == 'U') return fmt::format("#undef {}\n", name);
  const std::string value = equals == std::string::npos ? "1" : flag.substr(equals + 1);
  // The blank line ends the directive even if the value ends in a backslash.
  return fmt::format("#undef {}\n#define {} {}\n\n", name, head, value.substr(0, value.find('\n')));
}

}  // namespace

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view one) { return text.starts_with(one); });
}

bool allows_dialect(std::string_view rules) { return contains(rules, isa::name_of(isa::Rule::device_dialect)); }

bool is_device_flag(std::string_view flag) {
  return flag == kSimt || flag == kReleasesStack || flag == kReleasesScratch || flag == kNoFusion;
}

Flags::Flags(const std::vector<std::string>& flags)
    : code({"-O1", "-g1", "-fPIC", "-fno-plt", "-fno-semantic-interposition"}) {
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (starts_with_one_of(flag, {"-D", "-U"})) {
      const bool early = starts_with_one_of(flag.substr(2), {"_GLIBCXX", "_LIBCPP", "_FILE_OFFSET", "_TIME_BITS"});
      (early ? early_macros : late_macros) += directive_for(flag);
    } else if (is_device_flag(flag)) {
      continue;
    } else if (starts_with_one_of(flag, {"-I", "-i"})) {
      search.push_back(flag);
      if (i + 1 < flags.size() && !flags[i + 1].starts_with("-")) search.push_back(flags[++i]);
    } else {
      (starts_with_one_of(flag, {"-W", "-w", "-pedantic", "-fdiagnostics"}) ? warnings : code).push_back(flag);
    }
  }
  const auto has = [&](std::string_view flag) { return std::ranges::count(flags, flag) != 0; };
  simt = has(kSimt);
  fuses = !has(kNoFusion);
  released_ub = (has(kReleasesStack) ? 6 << 10 : 0) + (has(kReleasesScratch) ? 2 << 10 : 0);
  append(code, {"-fno-strict-aliasing", "-ffp-contract=off", "-isystem", installation() / "include/vendor", "-isystem",
                installation() / "include", "-isystem", installation() / "share/ascsim/toolkit/include"});
}

}  // namespace ascsim::compiler
