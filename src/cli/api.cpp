#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/command.h"
#include "soc/api_table.h"
#include "soc/missing.h"
#include "soc/soc.h"

namespace ascsim::cli {
namespace {

std::string lower(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string types_of(const soc::ApiRow& row) {
  std::vector<std::string> names;
  for (const soc::TypePair& pair : row.types) {
    const std::string source = pair.source_type == isa::DType::none ? "" : isa::name_of(pair.source_type);
    names.push_back((source.empty() ? "" : source + " to ") + isa::name_of(pair.type));
  }
  return names.empty() ? "yes" : fmt::format("{}", fmt::join(names, ", "));
}

class Api : public Command {
 public:
  Syntax syntax() override {
    return {.name = "api",
            .summary = "Show what is implemented, for each architecture",
            .examples = "  ascsim api\n  ascsim api Cast --soc ascend310b\n  ascsim api reduce",
            .options = {{"NAME", "NAME", "An API, for its types; or a part of a name or of a family", &name_},
                        {"--soc", "NAME", "Only this chip's architecture", &soc_},
                        {"--markdown", "", "Print the whole reference page", &markdown_}}};
  }

  int run() override {
    for (const soc::Soc& chip : soc_.empty() ? soc::all() : std::vector{soc::find(soc_)})
      architectures_.insert(chip.arch);
    if (name_.starts_with("AscendC::")) name_.erase(0, name_.find("::") + 2);
    if (markdown_) return print_page();
    if (soc::is_listed(name_)) return describe();
    if (const std::string_view family = soc::missing_family_of(name_); !family.empty()) {
      fmt::print(stderr, "ascsim does not implement {} ({})\n", name_, family);
      return kFailed;
    }

    std::map<std::string, std::set<std::string>> families;
    for (const soc::ApiRow& row : soc::api_table()) {
      const bool matches = lower(row.name + "\n" + row.family).find(lower(name_)) != std::string::npos;
      if (matches && architectures_.contains(row.arch)) families[row.family].insert(row.name);
    }
    if (families.empty()) {
      fmt::print(stderr, "ascsim does not implement an API named {}; `ascsim api` lists those that it does\n", name_);
      return kFailed;
    }
    for (const auto& [family, names] : families) list(family, names);
    return kPassed;
  }

 private:
  int describe() const {
    fmt::print("{}\n", name_);
    for (const uint32_t arch : architectures_) {
      const soc::ApiRow* row = soc::find_api(name_, arch);
      fmt::print("  dav-{}  {}\n", arch, row != nullptr ? types_of(*row) : "no");
    }
    return kPassed;
  }

  static int print_page() {
    fmt::print(
        "# API reference\n\n`ascsim api --markdown` writes this page from `data/api/`, which the checker reads too. "
        "It lists the\ninstructions and composite APIs; an architecture that is not named lacks the API.\n");
    // By family, name and types: the architectures.
    std::map<std::string, std::map<std::pair<std::string, std::string>, std::set<uint32_t>>> families;
    for (const soc::ApiRow& row : soc::api_table()) families[row.family][{row.name, types_of(row)}].insert(row.arch);
    for (const auto& [family, rows] : families) {
      fmt::print("\n## {}\n\n| API | Architectures | Types |\n|---|---|---|\n", family);
      for (const auto& [key, archs] : rows) {
        fmt::print("| `{}` | {} | {} |\n", key.first, fmt::join(archs, ", "), key.second == "yes" ? "" : key.second);
      }
    }
    fmt::print("\n## Not implemented\n\n| Family | Names |\n|---|---|\n");
    for (const auto& [family, names] : soc::missing_names())
      fmt::print("| {} | {} |\n", family, fmt::join(names, ", "));
    return kPassed;
  }

  void list(const std::string& family, const std::set<std::string>& names) const {
    fmt::print("{:<40}{:>6}\n", family, fmt::join(architectures_, ""));
    for (const std::string& name : names) {
      fmt::print("  {:<38}", name);
      for (const uint32_t arch : architectures_)
        fmt::print("{:>6}", soc::find_api(name, arch) != nullptr ? "yes" : "-");
      fmt::print("\n");
    }
  }

  std::string name_, soc_;
  bool markdown_ = false;
  std::set<uint32_t> architectures_;
};

}  // namespace

std::unique_ptr<Command> api_command() { return std::make_unique<Api>(); }

}  // namespace ascsim::cli
