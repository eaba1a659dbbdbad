#include "timing/report/json_text.h"

#include <nlohmann/json.hpp>

namespace ascsim::timing {
namespace {

std::string dump(const nlohmann::json& value) {
  std::string text;
  for (const char c : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string json_text(std::string_view text) { return dump(text); }

std::string json_text(const Profile& profile) { return dump(to_document(profile)); }

}  // namespace ascsim::timing
