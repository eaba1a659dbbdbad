#include "timing/report/json_text.h"

#include <nlohmann/json.hpp>

#include "report/json_dump.h"

namespace ascsim::timing {
namespace {

std::string script_safe(const nlohmann::json& value) {
  std::string text;
  for (const char c : report::dump(value)) {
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

std::string json_text(const Profile& profile) { return script_safe(to_document(profile)); }

}  // namespace ascsim::timing
