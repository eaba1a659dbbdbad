// Stands in for `msopst run`: `ascsim test --cases` on the sources of the installed package that has the operator.
#include <dlfcn.h>
#include <fmt/core.h>

#include "base/installation.h"
#include "project/operator.h"
#include "project/package/contents.h"
#include "tools/cli/command.h"
#include "tools/test/case_file.h"
#include "vendor/aclnn/installed.h"
#include "vendor/aclnn/packages.h"

namespace ascsim::cli {
namespace {

op::Unpacked package_with(const std::string& op_type) {
  for (const fs::path& library : package::installed_libraries()) {
    void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr || dlsym(handle, ("aclnn" + op_type).c_str()) == nullptr) continue;
    if (const auto* archive = static_cast<const package::Archive* const*>(dlsym(handle, package::kArchivePointerName)))
      return op::unpack({(*archive)->bytes, (*archive)->size});
  }
  throw Error(fmt::format("no installed package has the operator {}: run its installer first", op_type));
}

class MsopstCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        .name = "msopst",
        .summary = "Run a case file on an installed operator",
        .examples = "  msopst run -i AddCustom_case.json -soc Ascend910B1 -out st",
        .options = {{"COMMAND", "run", "The only one", &verb_, true},
                    {"-i,--input", "FILE", "The case file", &cases_, true},
                    {"--soc,--soc_version", "NAME", "The chip", &soc_, true},
                    {"--out,--output", "DIR", "Receives st_report.json, in the form of `ascsim test --json`", &folder_},
                    {"-c,--case_name", "NAMES", "Only these cases, with commas between them", &names_},
                    {"--err_thr,--error_threshold", "[TOLERANCE,SHARE]", "No share of wrong elements is forgiven",
                     &threshold_},
                    {"-d,--device_id", "ID", "Accepted", &unused_},
                    {"--conf,--config_file", "FILE", "Accepted", &unused_},
                    {"--err_report,--error_report", "BOOL", "Accepted", &unused_}},
        .program_names = {"msopst"},
        .hidden = true};
  }

  int run() override {
    if (verb_ != "run") throw Error(fmt::format("ascsim stands in for `msopst run` only, not for '{}'", verb_));
    const op::Unpacked package = package_with(test::first_operator_in(cases_));
    fs::create_directories(folder_);
    std::vector<std::string> command = {installation() / "bin/ascsim", "test", package.layout.root, "--cases", cases_};
    append(command, package.options);
    append(command, {"--soc", soc_, "--json", fs::path(folder_) / "st_report.json"});
    for (const std::string& name : split(names_ == "all" ? "" : names_, ',')) append(command, {"--case", name});
    if (const size_t comma = threshold_.find(','); threshold_.starts_with('[') && comma != std::string::npos) {
      const std::string tolerance = threshold_.substr(1, comma - 1);
      append(command, {"--rtol", tolerance, "--atol", tolerance});
    } else if (!threshold_.empty()) {
      throw Error(fmt::format("-err_thr is '{}', and must be like [0.01,0.05]", threshold_));
    }
    return process::run({.arguments = command}).code;
  }

 private:
  std::string verb_, cases_, soc_, folder_ = ".", names_, threshold_, unused_;
};

}  // namespace

std::unique_ptr<Command> msopst_command() { return std::make_unique<MsopstCommand>(); }

}  // namespace ascsim::cli
