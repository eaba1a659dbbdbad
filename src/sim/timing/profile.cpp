#include "sim/timing/profile.h"
#include "base/error.h"
#include "base/json/value.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

namespace ascsim::isa {
NLOHMANN_JSON_SERIALIZE_ENUM(Unit, {{Unit::vector, "vector"}, {Unit::cube, "cube"}, {Unit::both, "both"}})
}  // namespace ascsim::isa

namespace ascsim::timing {

using Json = nlohmann::json;

static void from_json(const Json& json, Span& span) {
  span = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
}

static void to_json(Json& json, const Advice& advice) {
  json = {{"kind", advice.kind}, {"file", advice.file}, {"line", advice.line}, {"message", advice.message}};
  if (advice.gain_us) json["gain_us"] = *advice.gain_us;
}
static void from_json(const Json& json, Advice& advice) {
  advice = {json.at("kind"), json.at("file"), json.at("line"), json.at("message")};
  if (json.contains("gain_us")) advice.gain_us = json["gain_us"].get<double>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Caller, file, line, share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Buffer, file, line, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LineTime, file, line, api, instructions, busy_us, callers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlockTime, block, sub_block, start_us, end_us, busy_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, read_bytes, written_bytes, l2_read_hit_bytes, l2_write_hit_bytes,
                                   cube_operations, vector_operations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreTime, unit, index, start_us, end_us, busy_us, instructions, moved_bytes,
                                   bank_conflict_us, traffic, blocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Roofline, memory_gb_s, l2_gb_s, cube_gops, vector_gops, memory_us, cube_us,
                                   vector_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Accuracy, calibrated, family, kind, error, low, high, composite,
                                                unmodelled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, kernel, soc, arch, clock_mhz, chip_cube_cores, chip_vector_cores, blocks,
                                   cubes_per_block, vectors_per_block, task_us, accuracy, traffic, roofline, cores,
                                   lines, advice)

namespace {

// Spans are many, so they are written directly: each is an array, with its times in tenths of a nanosecond.
void append_spans(std::string& text, const std::vector<Span>& spans) {
  const auto append = [&](int64_t number, std::string_view after) {
    const fmt::format_int digits(number);
    text.append(digits.data(), digits.size()).append(after);
  };
  text += '[';
  for (const Span& span : spans) {
    text += &span == spans.data() ? "[" : ",[";
    for (const double us : {span.start_us, span.end_us, span.busy_us}) append(std::llrint(us * 1e4), "e-4,");
    append(span.line, ",");
    append(span.instructions, "]");
  }
  text += ']';
}

// An object with members, left open for more.
std::string open_object(const Json& object) {
  std::string text = dump(object);
  text.back() = ',';
  return text;
}

std::string to_text(const Profile& profile) {
  Json document = profile;
  document["format"] = kProfileFormat;
  if (profile.first_us > 0) document["first_us"] = profile.first_us;
  document["ub_bytes"] = profile.ub_bytes;
  document["buffers"] = profile.buffers;
  const Json cores = std::move(document["cores"]);
  document.erase("cores");
  std::string text = open_object(document) + R"("cores":[)";
  for (size_t core = 0; core < cores.size(); ++core) {
    text += (core == 0 ? "" : ",") + open_object(cores[core]) + R"("timeline":)";
    char separator = '[';
    for (const std::vector<Span>& spans : profile.cores[core].timeline) {
      text += std::exchange(separator, ',');
      append_spans(text, spans);
    }
    text += "]}";
  }
  text += "]}";
  return text;
}

}  // namespace

Json to_document(const Profile& profile) { return Json::parse(to_text(profile)); }

Profile from_document(const Json& document) {
  try {
    const int format = document.at("format");
    if (format != kProfileFormat) {
      throw Error(fmt::format("the profile has format {}, and this version reads {}", format, kProfileFormat));
    }
    auto profile = document.get<Profile>();
    profile.first_us = document.value("first_us", 0.0);
    profile.ub_bytes = document.value("ub_bytes", 0U);
    profile.buffers = document.value("buffers", std::vector<Buffer>());
    for (size_t core = 0; core < profile.cores.size(); ++core)
      document["cores"][core].at("timeline").get_to(profile.cores[core].timeline);
    return profile;
  } catch (const Json::exception& error) {
    throw Error(fmt::format("this is not a profile: {}", error.what()));
  }
}

// The newline comes first, so that an unfinished line cannot swallow this one.
std::string to_line(const Profile& profile) { return '\n' + to_text(profile); }

void append_profile(const std::string& path, const std::string& line) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const bool written = file >= 0 && write(file, line.data(), line.size()) == static_cast<ssize_t>(line.size());
  const int cause = errno;
  if (file >= 0) close(file);
  if (!written) throw MachineFault(fmt::format("cannot write the profile to {}: {}", path, std::strerror(cause)));
}

std::vector<Profile> read_profiles(const std::string& path) {
  std::vector<Profile> profiles;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const Json document = Json::parse(line, nullptr, false);
    if (!document.is_discarded()) profiles.push_back(from_document(document));
  }
  return profiles;
}

}  // namespace ascsim::timing
