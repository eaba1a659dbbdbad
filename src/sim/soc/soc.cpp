#include "sim/soc/soc.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/error.h"

namespace ascsim::soc {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr EmbeddedFile kChipFiles[] = {
#include "socs.inc"
};

std::array<uint64_t, isa::kSpaces> read_sizes(const Json& sizes) {
  constexpr const char* kKeys[isa::kSpaces] = {"gm",   "ub",     "l1",    "l0a",        "l0b",       "l0c",
                                               "bias", "fixbuf", "ssbuf", "l0a_scales", "l0b_scales"};
  std::array<uint64_t, isa::kSpaces> bytes{};
  for (int space = 0; space < isa::kSpaces; ++space) bytes[space] = sizes.value(kKeys[space], uint64_t{0});
  return bytes;
}

void read_aliases(const Json& owner, Soc& soc) {
  if (!owner.contains("aliases")) return;
  for (const Json& alias : owner["aliases"]) soc.aliases.push_back(alias.get<std::string>());
}

std::vector<Soc> read_architecture(const Json& file) {
  if (file.at("format").get<int>() != kFormat) throw Error("unknown format");
  Soc shared;
  file.at("arch").get_to(shared.arch);
  file.at("coupled").get_to(shared.coupled);
  file.at("vector_pipe_in_order").get_to(shared.vector_pipe_in_order);
  file.at("cross_core_wait_on_pipe").get_to(shared.cross_core_wait_on_pipe);
  file.at("event_ids").get_to(shared.event_ids);
  file.at("ub_bank_groups").get_to(shared.ub_bank_groups);
  file.at("ub_banks_per_group").get_to(shared.ub_banks_per_group);
  shared.capacity = read_sizes(file.at("capacity"));
  shared.reserved = read_sizes(file.at("reserved"));
  shared.api_scratch = read_sizes(file.value("api_scratch", Json::object()));
  shared.features = isa::features_of(shared.arch);

  std::vector<Soc> socs;
  for (const Json& chip : file.at("chips")) {
    Soc& soc = socs.emplace_back(shared);
    chip.at("name").get_to(soc.name);
    chip.at("family").get_to(soc.family);
    chip.at("cube_cores").get_to(soc.cube_cores);
    chip.at("vector_cores").get_to(soc.vector_cores);
    chip.at("clock_mhz").get_to(soc.clock_mhz);
    chip.at("l2_bytes").get_to(soc.l2_bytes);
    chip.at("memory_bytes").get_to(soc.capacity[static_cast<int>(isa::Space::gm)]);
    soc.memory_gb_s = chip.value("memory_gb_s", 0U);
    read_aliases(chip, soc);
  }
  socs.at(0).aliases.push_back(fmt::format("dav-{}", shared.arch));
  read_aliases(file, socs[0]);
  return socs;
}

// One spelling for "ai_core-Ascend910B1" and "910b1", and another for "DAV_C220_VEC" and "dav-c220".
std::string canonical(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (c != '-' && c != '_' && c != ' ') letters += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  std::string_view rest = letters;
  for (const std::string_view prefix : {"aicore", "vectorcore", "ascend", "dav"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"vec", "cube"}) {
    if (rest.ends_with(suffix)) rest.remove_suffix(suffix.size());
  }
  return std::string(rest);
}

}  // namespace

std::vector<Soc> parse(std::string_view text) { return read_architecture(Json::parse(text)); }

const std::vector<Soc>& all() {
  // Never destroyed: handlers that run at exit still use a chip.
  static const auto& socs = *new std::vector<Soc>([] {
    std::vector<Soc> result;
    for (const EmbeddedFile& file : kChipFiles) {
      try {
        std::ranges::move(parse(file.text), std::back_inserter(result));
      } catch (const std::exception& error) {
        throw Error(fmt::format("data/socs/{}: {}", file.name, error.what()));
      }
    }
    return result;
  }());
  return socs;
}

const Soc& find(std::string_view name) {
  const auto matches = [wanted = canonical(name)](const std::string& known) { return canonical(known) == wanted; };
  for (const Soc& soc : all()) {
    if (matches(soc.name) || matches(soc.family) || std::ranges::any_of(soc.aliases, matches)) return soc;
  }
  std::vector<std::string_view> names;
  for (const Soc& soc : all()) names.push_back(soc.name);
  throw Error(fmt::format("unknown chip '{}'; name a family (ascend910b), an architecture (dav-2201) or one of {}",
                          name, fmt::join(names, ", ")));
}

}  // namespace ascsim::soc
