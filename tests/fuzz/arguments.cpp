// What comes on a command line or in a variable, and printf's formats. The input's lines are the words.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "base/json/value.h"
#include "compiler/command_line.h"
#include "harness.h"
#include "project/tiling_fields.h"
#include "sim/runtime/settings.h"
#include "tools/cli/msprof_call.h"
#include "tools/test/request.h"
#include "tools/tune/tuner.h"
#include "vendor/lowering/printf.h"

namespace ascsim::fuzz {
namespace {

using Words = std::vector<std::string>;

void try_compiler(std::string_view input, Words words) {
  // A response file is read, so there must be only ours.
  std::erase_if(words, [](const std::string& word) { return word.starts_with('@'); });
  if (words.size() <= 1) words = {'@' + saved("response", input).string()};
  accepts<Error>("", [&] { soc::find(compiler::parse_command_line(words).options.soc); });
}

test::CaseOptions case_options(const Words& words) {
  test::CaseOptions options;
  const std::map<std::string, Words*> lists = {{"--shape", &options.shapes},    {"--dtype", &options.dtypes},
                                               {"--attr", &options.attributes}, {"--range", &options.ranges},
                                               {"--value", &options.values},    {"--absent", &options.absent}};
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (lists.contains(words[i])) lists.at(words[i])->push_back(words[i + 1]);
  }
  return options;
}

test::TestCase first_case(const test::Request& request) {
  test::Point point = {request.pattern().value_or(test::CasePattern::parse({"8"})), {}, request.combinations().at(0)};
  for (const std::string& symbol : point.pattern.symbols()) point.sizes[symbol] = 3;
  return request.make(point);
}

void try_request(const op::Operator& op, const Words& words) {
  Words again;
  const auto arguments_for = [&](const Words& given) {
    const test::Request request(op, case_options(given));
    return request.arguments_for(first_case(request));
  };
  if (!accepts<Error>("--", [&] { again = arguments_for(words); })) return;
  require(arguments_for(again) == again, "the arguments that are printed for a case give that case");
}

void try_values(const std::string& word) {
  using Integers = std::vector<int64_t>;
  for (const op::AttributeValue& like : std::initializer_list<op::AttributeValue>{
           false, int64_t{0}, 0.0F, std::vector<bool>(), Integers(), std::vector<float>(), std::vector<Integers>()}) {
    std::string text;
    if (!accepts<Error>("--attr", [&] { text = op::to_text(op::to_attribute(word, like, "--attr")); })) continue;
    require(op::to_text(op::to_attribute(text, like, "again")) == text, "an attribute's text reads back", text);
  }
  for (const auto& [kind, bytes] : {std::pair<char, size_t>{'i', 1}, {'u', 8}, {'f', 4}, {'b', 1}}) {
    std::vector<uint8_t> data(bytes);
    accepts<Error>("field", [&, field = host::FlatField{"n", kind, 0, bytes, 0}] {
      host::write_field(field, word, data);
      host::read_field(field, data);
    });
  }
}

void try_tuning(const std::string& word) {
  accepts<Error>("--vary", [&] {
    const size_t count = tune::parse_knob(word).values.size();
    require(count >= 1 && count <= tune::kMostValues, "a knob has a bounded number of values");
  });
  accepts<Error>("--budget", [&] { require(tune::Budget::parse(word).candidates > 0, "a budget"); });
}

void try_variable(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (!name.starts_with("ASCSIM_") || name == word || name == "ASCSIM_CACHE_DIR") return;
  setenv(name.c_str(), word.c_str() + name.size() + 1, 1);
  accepts<Error>(name, [] { runtime::Settings::from_environment(); });
  unsetenv(name.c_str());
}

void try_printf(const std::string& format) {
  using Kind = lowering::Printed::Kind;
  const auto real = [](double value) { return lowering::Printed{Kind::real, 8, std::bit_cast<uint64_t>(value)}; };
  const lowering::Printed arguments[] = {{Kind::signed_integer, 4, static_cast<uint64_t>(-7)},
                                         real(1.5),
                                         {Kind::pointer, 8, reinterpret_cast<uintptr_t>("text")},
                                         real(std::numeric_limits<double>::quiet_NaN()),
                                         {Kind::unsigned_integer, 8, UINT64_MAX},
                                         real(-1e300),
                                         {}};
  const std::string text = lowering::format_text(format, arguments);
  require(contains(format, "%") ? text.size() < 1 << 20 : text == format, "printf's text is bounded", format);
}

}  // namespace

void try_input(std::string_view input) {
  static const op::Project project(ASCSIM_TESTS_DIR "/project/fixture");
  // No argument can hold a zero byte.
  const Words words = split(input.substr(0, input.find('\0')), '\n');
  try_compiler(input, words);
  accepts<Error>("-", [&] { cli::msprof::parse(cli::msprof::Mode::application, words).wants("add"); });
  if (words.size() > 1) {
    for (const auto& op : project.operators()) try_request(*op, words);
  } else if (!words.empty()) {
    try_values(words[0]);
    try_tuning(words[0]);
    try_variable(words[0]);
    try_printf(words[0]);
  }
}

}  // namespace ascsim::fuzz
