#include "tools/tune/space.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "base/files.h"

namespace ascsim::tune {
namespace {

bool is_knob_name(std::string_view text) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 && std::ranges::all_of(text, fits);
}

// Stops one value beyond the limit.
void add_range(std::string_view item, std::vector<std::string>& values) {
  const size_t dots = item.find(".."), colon = item.find(':', dots);
  std::string_view step_text = colon == std::string_view::npos ? "1" : item.substr(colon + 1);
  const bool multiplies = step_text.starts_with('x') || step_text.starts_with('*');
  if (multiplies) step_text.remove_prefix(1);
  const auto first = integer_of(item.substr(0, dots)), last = integer_of(item.substr(dots + 2, colon - dots - 2));
  const auto step = integer_of(step_text);
  if (!first || !last || !step || *first > *last || *step < (multiplies ? 2 : 1) || (multiplies && *first < 1)) {
    throw Error(fmt::format("{} is not a rising range such as 1..48, 32..512:32 or 64..8192:x2", item));
  }
  for (int64_t value = *first; value <= *last && values.size() <= kMostValues;) {
    values.push_back(std::to_string(value));
    if (multiplies ? __builtin_mul_overflow(value, *step, &value) : __builtin_add_overflow(value, *step, &value)) break;
  }
}

std::vector<std::string> parse_values(std::string_view list) {
  std::vector<std::string> given, values;
  for (const std::string& piece : split(list, ',')) {
    const std::string item(trimmed(piece));
    if (item.empty() || item.find_first_of("\n\r;\\") != std::string::npos) {
      throw Error("a value is a number, a name or an expression, on one line");
    }
    item.find("..") != std::string::npos ? add_range(item, given) : given.push_back(item);
    if (given.size() > kMostValues) throw Error(fmt::format("more than {} values", kMostValues));
  }
  if (given.empty()) throw Error("no values");
  for (const std::string& value : given) {
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
  }
  if (std::ranges::all_of(values, [](const std::string& value) { return integer_of(value).has_value(); })) {
    std::ranges::stable_sort(values, {}, [](const std::string& value) { return integer_of(value); });
  }
  return values;
}

}  // namespace

double Trial::total_us() const { return std::accumulate(times_us.begin(), times_us.end(), 0.0); }

std::optional<int64_t> integer_of(std::string_view text) {
  std::string digits(text.substr(0, text.find_last_not_of("uUlL") + 1));
  std::erase(digits, '\'');
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const int base = hexadecimal ? 16 : digits.starts_with('0') ? 8 : 10;
  const char* const end = digits.data() + digits.size();
  int64_t value = 0;
  const auto parsed = std::from_chars(digits.data() + (hexadecimal ? 2 : 0), end, value, base);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

Knob parse_knob(std::string_view option) {
  const size_t equals = option.find('=');
  try {
    std::string name(trimmed(option.substr(0, equals)));
    if (equals == std::string_view::npos || !is_knob_name(name)) {
      throw Error("give NAME=A,B,C, or a range such as NAME=1..48");
    }
    return {std::move(name), parse_values(option.substr(equals + 1))};
  } catch (const Error& error) {
    throw Error(fmt::format("--vary {}: {}", option.substr(0, 80), error.what()));
  }
}

double size_of(const std::vector<Knob>& knobs) {
  double size = 1;
  for (const Knob& knob : knobs) size *= static_cast<double>(knob.values.size());
  return size;
}

Candidate baseline_of(const std::vector<Knob>& knobs) {
  Candidate candidate;
  for (const Knob& knob : knobs) candidate.push_back(knob.current);
  return candidate;
}

Changes changes_of(const std::vector<Knob>& knobs, const Candidate& candidate) {
  Changes changes;
  for (size_t i = 0; i < knobs.size(); ++i) {
    const Knob& knob = knobs[i];
    const std::string& value = candidate[i];
    // Blocks and fields are set even to their present values, from which a changed constant may have moved them.
    if (value.empty() || (knob.needs_build() && value == knob.current)) continue;
    if (knob.kind == Knob::Kind::blocks) {
      changes.blocks = static_cast<uint32_t>(integer_of(value).value_or(0));
    } else if (knob.kind == Knob::Kind::field) {
      changes.fields[knob.field()] = value;
    } else {
      (knob.kind == Knob::Kind::macro ? changes.macros : changes.constants)[knob.name] = value;
    }
  }
  return changes;
}

std::vector<std::string> flags_for(const Values& macros) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : macros) flags.push_back(fmt::format("-D{}={}", name, value));
  return flags;
}

Values values_of(const std::vector<Knob>& knobs, const Candidate& candidate) {
  Values values;
  for (size_t i = 0; i < knobs.size(); ++i) {
    if (!candidate[i].empty()) values[knobs[i].name] = candidate[i];
  }
  return values;
}

}  // namespace ascsim::tune
