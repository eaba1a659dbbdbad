#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/command.h"
#include "soc/api_table.h"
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
                        {"--soc", "NAME", "Only this chip's architecture", &soc_}}};
  }

  int run() override {
    for (const soc::Soc& chip : soc_.empty() ? soc::all() : std::vector{soc::find(soc_)})
      architectures_.insert(chip.arch);
    if (name_.starts_with("AscendC::")) name_.erase(0, name_.find("::") + 2);
    if (soc::is_listed(name_)) return describe();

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
  std::set<uint32_t> architectures_;
};

}  // namespace

std::unique_ptr<Command> api_command() { return std::make_unique<Api>(); }

}  // namespace ascsim::cli
