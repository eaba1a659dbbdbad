#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "compiler/build.h"
#include "sim/soc/api_table.h"
#include "sim/soc/names.h"
#include "sim/soc/soc.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

std::string types_of(const soc::ApiRow& row) {
  std::vector<std::string> names;
  for (const soc::TypePair& pair : row.types) {
    const std::string source = pair.source_type == isa::DType::none ? "" : isa::name_of(pair.source_type);
    names.push_back((source.empty() ? "" : source + " to ") + isa::name_of(pair.type));
  }
  return names.empty() ? "yes" : fmt::format("{}", fmt::join(names, ", "));
}

class ApiCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "api",
            .summary = "Show what is implemented, for each architecture",
            .examples = "  ascsim api\n  ascsim api Cast --soc ascend310b\n  ascsim api reduce",
            .options = {{"NAME", "NAME", "An API, for its types and forms; or a part of a name or of a family", &name_},
                        {"--soc", "NAME", "Only this chip's architecture", &soc_},
                        {"--markdown", "", "Print the whole reference page", &markdown_}}};
  }

  int run() override {
    for (const soc::Soc& chip : soc_.empty() ? soc::all() : std::vector{soc::find(soc_)})
      architectures_.insert(chip.arch);
    if (name_.starts_with("AscendC::")) name_.erase(0, name_.find("::") + 2);
    if (markdown_) return print_page();
    if (soc::is_listed(name_)) return describe();
    if (const std::string_view family = soc::family_of(soc::missing_names(), name_); !family.empty()) {
      fmt::print(stderr, "ascsim does not implement {} ({})\n", name_, family);
      return kFailed;
    }
    if (const std::string_view family = soc::family_of(soc::untyped_names(), name_); !family.empty()) {
      fmt::print("{} is implemented ({})\n", name_, family);
      return print_forms();
    }

    std::map<std::string, std::set<std::string>> families;
    for (const soc::ApiRow& row : soc::api_table()) {
      if (matches(row.name, row.family) && architectures_.contains(row.arch)) families[row.family].insert(row.name);
    }
    soc::NameList others;
    for (soc::NameFamily family : soc::untyped_names()) {
      std::erase_if(family.names, [&](std::string_view name) { return !matches(name, family.family); });
      if (!family.names.empty()) others.push_back(std::move(family));
    }
    if (families.empty() && others.empty()) {
      fmt::print(stderr, "ascsim does not implement an API named {}; `ascsim api` lists those that it does\n", name_);
      return kFailed;
    }
    for (const auto& [family, names] : families) list(family, names);
    for (const auto& [family, names] : others) {
      // The whole of these lists would drown the table.
      if (name_.empty()) {
        fmt::print("\n{}: {} names, which `ascsim api '{}'` lists\n", family, names.size(), family);
      } else {
        fmt::print("\n{}\n  {}\n", family, fmt::join(names, "\n  "));
      }
    }
    return kPassed;
  }

 private:
  bool matches(std::string_view name, std::string_view family) const {
    return lower_cased(fmt::format("{}\n{}", name, family)).find(lower_cased(name_)) != std::string::npos;
  }

  static void print_names(std::string_view heading, const soc::NameList& list) {
    fmt::print("\n## {}\n\n| Family | Names |\n|---|---|\n", heading);
    for (const auto& [family, names] : list) fmt::print("| {} | {} |\n", family, fmt::join(names, ", "));
  }

  int describe() const {
    fmt::print("{}\n", name_);
    for (const uint32_t arch : architectures_) {
      const soc::ApiRow* row = soc::find_api(name_, arch);
      fmt::print("  dav-{}  {}\n", arch, row != nullptr ? types_of(*row) : "no");
    }
    return print_forms();
  }

  int print_forms() const {
    const std::string forms = compiler::declarations_of(name_, soc_.empty() ? std::string(soc::kDefault) : soc_);
    if (!forms.empty()) fmt::print("\n{}", forms);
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
    print_names("Also implemented", soc::untyped_names());
    print_names("Not implemented", soc::missing_names());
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

std::unique_ptr<Command> api_command() { return std::make_unique<ApiCommand>(); }

}  // namespace ascsim::cli
