#include "tools/report/json_text.h"

#include <nlohmann/json.hpp>

#include "base/json/value.h"

namespace ascsim::report {
namespace {

std::string script_safe(const nlohmann::json& value) {
  std::string text;
  for (const char c : dump(value)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string json_text(std::string_view text) { return script_safe(text); }

std::string json_text(const timing::Profile& profile) { return script_safe(timing::to_document(profile)); }

}  // namespace ascsim::report
