#include "tools/jobs/task.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/json/value.h"
#include "base/process/environment.h"

namespace ascsim::jobs {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr const char* kVariables[] = {"ASCSIM_SOC",    "ASCSIM_CHECK", "ASCSIM_ALLOW",
                                      "ASCSIM_STRICT", "ASCSIM_SEED",  "ASCSIM_TIMEOUT"};

}  // namespace

std::string pack_task(const std::string& kind, const Json& request, const Bundle& files) {
  Json task = {{"format", kFormat}, {"kind", kind}, {"request", request}, {"files", files.pack()}};
  task["folder"] = fs::current_path().string();
  for (const char* const name : kVariables) task["variables"][name] = process::variable(name);
  std::string bytes;
  Json::to_cbor(task, bytes);
  return bytes;
}

Task::Task(const std::string& bytes) {
  const Json task = Json::from_cbor(bytes, true, false);
  if (!task.is_object() || task.value("format", Json()) != kFormat) {
    throw Error(fmt::format("the input is no task in format {}; --ray sends those", kFormat));
  }
  kind_ = task.at("kind");
  request_ = task.at("request");
  root_ = Bundle::unpack(task.at("files"));
  fs::current_path(root_ + task.at("folder").get<std::string>());
  for (const char* const name : kVariables) process::set_variables({{name, task.at("variables").value(name, "")}});
}

std::string Task::local(const std::string& word) const {
  const size_t slash = word.find('/');
  const std::string_view option = std::string_view(word).substr(0, slash);
  const bool is_absolute = slash != std::string::npos && (slash == 0 || option == "-I" || option == "-L" ||
                                                          option == "-isystem" || option == "-iquote");
  if (!is_absolute) return word;
  const std::string path = word.substr(slash), script = file_of_reference(path);
  std::error_code missing;
  const bool was_sent = fs::exists(root_ + (script.empty() ? path : script), missing);
  return was_sent ? std::string(option) + root_ + path : word;
}

std::vector<std::string> Task::local(std::vector<std::string> words) const {
  for (std::string& word : words) word = local(word);
  return words;
}

std::string Task::for_sender(std::string json) const {
  const std::string quoted = dump(Json(root_));
  const std::string root = quoted.substr(1, quoted.size() - 2);
  for (size_t at = 0; (at = json.find(root, at)) != std::string::npos;) json.erase(at, root.size());
  return json;
}

}  // namespace ascsim::jobs
