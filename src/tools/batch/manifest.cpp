#include "tools/batch/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"

namespace ascsim::batch {
namespace {

using Kind = JsonValue::Kind;
using Words = std::vector<std::string>;

constexpr int64_t kManifestFormat = 1;
constexpr size_t kLargestManifest = 64 << 20;

constexpr std::string_view kKeys[] = {"project",      "name",   "ref",    "shape",  "dtype",  "attr",
                                      "range",        "value",  "absent", "rtol",   "atol",   "op",
                                      "cases",        "soc",    "flag",   "allow",  "seed",   "timeout",
                                      "case_timeout", "memory", "format", "inputs", "finite", "strict"};
constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"reference", "ref"},   {"shapes", "shape"}, {"dtypes", "dtype"}, {"attrs", "attr"},
    {"attributes", "attr"}, {"ranges", "range"}, {"values", "value"}, {"flags", "flag"}};

// As the command line would have it: a list is joined by commas, and an inner list keeps its brackets.
std::string text_of(const JsonValue& value) {
  if (value.kind == Kind::object || value.kind == Kind::null) {
    value.fail(fmt::format("\"{}\" must be a string, a number or a list here", value.key));
  }
  if (value.kind == Kind::string) return value.word();
  // Tables of data write whole numbers as 8.0.
  if (value.kind != Kind::list) return value.text.substr(0, value.text.size() - (value.text.ends_with(".0") ? 2 : 0));
  Words items;
  for (const JsonValue& item : value.children) {
    items.push_back(item.kind == Kind::list ? '[' + text_of(item) + ']' : text_of(item));
  }
  return fmt::to_string(fmt::join(items, ","));
}

// One option; or, for an object, NAME=VALUE for each member.
Words settings_of(const JsonValue& value) {
  if (value.kind != Kind::object) return {text_of(value)};
  Words settings;
  for (const JsonValue& member : value.children) {
    const bool nested = std::ranges::count(member.children, Kind::list, &JsonValue::kind) != 0;
    settings.push_back(fmt::format("{}={}{}{}", member.key, nested ? "[" : "", text_of(member), nested ? "]" : ""));
  }
  std::ranges::sort(settings);  // Members have no order.
  return settings;
}

// [8, 2048] and [-1, 1] are one value. ["8,2048", "64"], [[8], [16]] and ["x=0,1"] are lists of values.
bool is_list_of_values(const JsonValue& value) {
  return value.kind == Kind::list && std::ranges::any_of(value.children, [](const JsonValue& item) {
           return item.kind == Kind::list || item.kind == Kind::object ||
                  item.text.find_first_of(",=") != std::string::npos;
         });
}

std::span<const JsonValue> values_of(const JsonValue& value) {
  return is_list_of_values(value) ? value.items() : std::span(&value, 1);
}

Words options_of(const JsonValue& value) {
  Words options;
  for (const JsonValue& item : values_of(value)) append(options, settings_of(item));
  return options;
}

Words words_of(const JsonValue& value) {
  Words words;
  for (const JsonValue& item : value.items()) words.push_back(item.word());
  return words;
}

// Strings follow the command line's rule, and any other item is a pattern of its own.
std::vector<Words> shapes_of(const JsonValue& value) {
  const std::span<const JsonValue> items = values_of(value);
  std::vector<Words> groups;
  if (std::ranges::all_of(items, [](const JsonValue& item) { return item.kind == Kind::string; })) {
    groups = test::shape_groups(options_of(value));
  } else {
    for (const JsonValue& item : items) groups.push_back(settings_of(item));
  }
  return groups;
}

double positive(const JsonValue& value, bool or_zero = false) {
  const double number = value.number();
  if (!std::isfinite(number) || number < 0 || (number == 0 && !or_zero)) {
    value.fail(fmt::format("\"{}\" must be {}, and is {}", value.key, or_zero ? "0 or more" : "above 0", value.text));
  }
  return number;
}

// A manifest written on Windows has backslashes.
std::string path_of(const JsonValue& value) {
  std::string path = value.word();
  if (path.empty() || path.find('\0') != std::string::npos) value.fail(fmt::format("\"{}\" must be a path", value.key));
  std::ranges::replace(path, '\\', '/');
  return path;
}

void check_format(const JsonValue& value) {
  if (value.number() != kManifestFormat)
    value.fail(fmt::format("this ascsim reads format {} of the manifest", kManifestFormat));
}

class EntryReader {
 public:
  EntryReader(const JsonValue& object, const fs::path& folder, const Candidate& defaults)
      : object_(object), folder_(folder), entry_{defaults} {}

  ManifestEntry read() {
    if (object_.kind == Kind::object && object_.find("digest") != nullptr && object_.find("verdict") != nullptr) {
      object_.fail("this is a file of results, and no manifest; to resume from it, name it with --out");
    }
    const std::string project = path_of(object_.kind == Kind::string ? object_ : object_.at("project"));
    entry_.candidate.project.folder = folder_ / project;
    entry_.candidate.name = name_for(project);
    std::set<std::string_view> seen;
    for (const JsonValue& member : object_.children) {
      const std::string_view key = key_of(member);
      if (!seen.insert(key).second) member.fail(fmt::format("\"{}\" is given twice", key));
      if (member.kind == Kind::null) continue;
      try {
        read_member(key, member);
      } catch (const Error& error) {
        member.fail(error.what());
      }
    }
    return std::move(entry_);
  }

 private:
  static std::string_view key_of(const JsonValue& member) {
    const Words words = split_list(lower_cased(member.key));
    const std::string key = words.size() == 1 ? words[0] : "";
    for (const auto& [spelling, usual] : kOtherSpellings) {
      if (key == spelling) return usual;
    }
    if (const auto* const known = std::ranges::find(kKeys, key); known != std::end(kKeys)) return *known;
    member.fail(fmt::format("there is no key \"{}\"; a candidate may have {}, and keys of your own that start with _",
                            member.key, fmt::join(kKeys, ", ")));
  }

  void read_member(std::string_view key, const JsonValue& value) {
    Candidate& candidate = entry_.candidate;
    test::CaseOptions& cases = candidate.project.cases;
    if (key == "format") check_format(value);
    if (key == "name") {
      candidate.name = text_of(value);
      candidate.named = true;
      if (candidate.name.empty()) value.fail("\"name\" is empty");
    }
    if (key == "ref") {
      cases.reference = jobs::file_of_reference(value.word()).empty() ? value.word() : path_of(value);
      entry_.reference_folder = folder_;
    }
    if (key == "cases") {
      candidate.case_file = path_of(value);
      entry_.cases_folder = folder_;
    }
    if (key == "shape") read_shapes(value);
    if (key == "dtype") cases.dtypes = options_of(value);
    if (key == "attr") append(cases.attributes, options_of(value));
    if (key == "range") cases.ranges = options_of(value);
    if (key == "value") cases.values = options_of(value);
    if (key == "absent") cases.absent = words_of(value);
    if (key == "inputs") cases.inputs = options_of(value);
    if (key == "finite") cases.finite = value.boolean();
    if (key == "rtol") cases.tolerance.relative = positive(value, true);
    if (key == "atol") cases.tolerance.absolute = positive(value, true);
    if (key == "op") candidate.project.op = value.word();
    if (key == "soc") soc::find(candidate.project.build.soc = value.word());
    if (key == "flag") read_flags(value);
    if (key == "allow") read_allowed(value);
    if (key == "strict") candidate.strict = value.boolean();
    if (key == "seed") cases.seed = positive(value, true) > 0 ? value.integer() : 0;
    if (key == "timeout") candidate.limits.seconds = positive(value);
    if (key == "case_timeout") candidate.project.timeout_seconds = positive(value);
    if (key == "memory") candidate.limits.memory_bytes = parse_memory(text_of(value));
  }

  void read_shapes(const JsonValue& value) {
    for (const Words& group : entry_.candidate.shapes = shapes_of(value)) {
      try {
        test::CasePattern::parse(group);
      } catch (const Error& error) {
        value.fail(error.what());
      }
    }
  }

  void read_flags(const JsonValue& value) {
    for (const std::string& flag : words_of(value)) {
      const bool is_folder = flag.starts_with("-I") && flag.size() > 2;
      entry_.candidate.project.build.flags.push_back(is_folder ? "-I" + (folder_ / flag.substr(2)).string() : flag);
    }
  }

  void read_allowed(const JsonValue& value) {
    for (const std::string& rule : split_list(text_of(value))) {
      findings::rule_named(rule);
      entry_.candidate.allowed.push_back(rule);
    }
  }

  const JsonValue& object_;
  const fs::path& folder_;
  ManifestEntry entry_;
};

// Of {"format": 1, "candidates": [...]}, the members beside the list.
void check_envelope(const JsonValue& envelope) {
  if (const JsonValue* const format = envelope.find("format")) check_format(*format);
  for (const JsonValue& member : envelope.children) {
    if (&member == envelope.find("format") || member.kind == Kind::null) continue;
    member.fail(fmt::format("\"{}\" belongs in a candidate, or on the command line for all of them", member.key));
  }
}

}  // namespace

std::string name_for(const fs::path& folder) {
  const fs::path normal = folder.lexically_normal();
  const fs::path name = normal.has_filename() ? normal : normal.parent_path();
  return name == "." ? fs::current_path().filename() : name;
}

Manifest::Manifest(const fs::path& path, Candidate defaults, const std::function<void(const ManifestEntry&)>& visit)
    : folder_(path.has_parent_path() && fs::is_regular_file(path) ? path.parent_path() : "."),
      defaults_(std::move(defaults)) {
  const auto take = [&](const JsonValue& entry) {
    visit(EntryReader(entry, folder_, defaults_).read());
    origin_.source = entry.source;
    entries_.push_back(entry.dump());
  };
  read_json_records(path, kLargestManifest, {"candidates", take, check_envelope});
  if (size() == 0) throw Error(fmt::format("{} lists no candidate", path.string()));
}

ManifestEntry Manifest::operator[](size_t index) const {
  return EntryReader(parse_json(entries_.at(index), origin_), folder_, defaults_).read();
}

}  // namespace ascsim::batch
