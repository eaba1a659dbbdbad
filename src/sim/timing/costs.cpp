#include "sim/timing/costs.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "ascsim_features.h"
#include "base/embedded.h"
#include "base/json/value.h"

namespace ascsim::timing {
namespace {

using Constants = std::map<std::string, JsonValue>;

constexpr EmbeddedFile kFiles[] = {
#include "costs.inc"
};

constexpr const char* kVectorNames[kVectorClasses] = {
    "simple",       "multiply_add",  "divide", "transcendental", "cast",     "function",  "reduce_pair",
    "reduce_block", "reduce_repeat", "gather", "gather_blocks",  "compress", "transpose", "sort"};
constexpr const char* kCubeNames[kCubeClasses] = {"b4", "b8", "b16", "hf32", "b32"};
constexpr const char* kPathNames[kPaths] = {"gm_to_ub", "gm_to_l1", "ub_to_gm", "l0c_to_gm",    "to_l0a",
                                            "to_l0b",   "to_table", "from_l0c", "between_cores"};

std::optional<JsonValue> embedded_file(const std::string& name) {
  for (const EmbeddedFile& embedded : kFiles) {
    if (embedded.name != name) continue;
    JsonValue origin;
    origin.source = std::make_shared<const std::string>("data/socs/costs/" + name);
    return parse_json(embedded.text, origin);
  }
  return std::nullopt;
}

// What the files so far say. A later one overrides an earlier.
struct Layers {
  Constants constants;
  std::map<std::string, Costs::Errors> errors;
  std::vector<std::string> to_fit;

  void add(const JsonValue& file) {
    if (file.at("format").integer() != kCostsFormat) file.at("format").fail_to_be(std::to_string(kCostsFormat));
    if (const JsonValue* const like = file.find("otherwise_like")) {
      add_architecture(like->integer());
      errors.clear();
      to_fit.clear();
    }
    for (const char* basis : {"documented", "assumed", "fitted"}) {
      for (const JsonValue& group : members(file, basis)) {
        for (const JsonValue& member : group.children) constants[group.key + '.' + member.key] = member;
      }
    }
    if (const JsonValue* const validation = file.find("validation")) {
      for (const JsonValue& kind : members(*validation, "error")) errors[kind.key] = {kind.number()};
      for (const JsonValue& kind : members(*validation, "low")) errors[kind.key].low = kind.number();
      for (const JsonValue& kind : members(*validation, "high")) errors[kind.key].high = kind.number();
    }
    for (const JsonValue& name : members(file, "to_fit")) to_fit.push_back(name.word());
  }

  void add_architecture(int64_t arch) {
    const std::optional<JsonValue> file = embedded_file(fmt::format("{}.json", arch));
    if (!file) throw Error(fmt::format("data/socs/costs has no {}.json", arch));
    add(*file);
  }

  Costs take(uint32_t arch) {
    Costs costs = {};
    costs.has_functions = isa::features_of(arch).vector_functions;
    costs.for_each([&](const std::string& name, double& constant) {
      const auto node = constants.extract(name);
      if (!node) throw Error(fmt::format("data/socs/costs/{}.json lacks {}", arch, name));
      constant = node.mapped().number();
      if (is_divisor(name) && constant <= 0) node.mapped().fail_to_be("more than 0");
      if (constant < 0 || !std::isfinite(constant)) node.mapped().fail_to_be("0 or more");
    });
    for (const auto& [name, value] : constants) value.fail(fmt::format("dav-{} has no constant {}", arch, name));
    costs.errors = std::move(errors);
    costs.to_fit = std::move(to_fit);
    return costs;
  }

 private:
  static std::span<const JsonValue> members(const JsonValue& object, const char* key) {
    const JsonValue* const found = object.find(key);
    return found != nullptr ? found->children : std::span<const JsonValue>();
  }

  static bool is_divisor(std::string_view name) {
    return contains_any(name, {"bytes", "multiply_adds.", "gb_s", "efficiency", "l2_share", "group_reads",
                               "queue_depth", "member_pipe"});
  }
};

}  // namespace

void Costs::for_each(const std::function<void(const std::string&, double&)>& visit) {
  const auto group = [&](const std::string& name, std::initializer_list<std::pair<const char*, double&>> members) {
    for (const auto& [member, constant] : members) visit(name + '.' + member, constant);
  };
  group("launch", {{"overhead_us", launch.overhead_us},
                   {"dispatch_us", launch.dispatch_us},
                   {"start_us", launch.start_us},
                   {"cold_us", launch.cold_us},
                   {"full_start_us", launch.full_start_us},
                   {"next_block_us", launch.next_block_us}});
  group("scalar", {{"flag", scalar.flag},
                   {"queue_flag", scalar.queue_flag},
                   {"vector", scalar.vector},
                   {"new_mask", scalar.new_mask},
                   {"move", scalar.move},
                   {"mmad", scalar.mmad},
                   {"internal", scalar.internal},
                   {"call", scalar.call},
                   {"create_buffer", scalar.create_buffer},
                   {"local_access", scalar.local_access},
                   {"cached_access", scalar.cached_access},
                   {"global_access", scalar.global_access},
                   {"member_pipe", scalar.member_pipe},
                   {"instruction", scalar.instruction}});
  group(
      "sync",
      {{"queue_depth", sync.queue_depth}, {"flag", sync.flag}, {"barrier", sync.barrier}, {"crossing", sync.crossing}});
  if (has_functions) {
    group("registers", {{"start", registers.start},
                        {"cycle", registers.cycle},
                        {"overlap", registers.overlap},
                        {"barrier", registers.barrier}});
    group("threads", {{"start", threads.start},
                      {"warp", threads.warp},
                      {"instruction", threads.instruction},
                      {"barrier", threads.barrier},
                      {"atomic", threads.atomic},
                      {"line", threads.line},
                      {"reduction", threads.reduction},
                      {"contention", threads.contention},
                      {"reduction_contention", threads.reduction_contention}});
  }
  group("vector_unit", {{"least", vector_unit.least},
                        {"start", vector_unit.start},
                        {"ragged", vector_unit.ragged},
                        {"new_mask", vector_unit.new_mask},
                        {"fused", vector_unit.fused},
                        {"group_reads", vector_unit.group_reads},
                        {"read_write", vector_unit.read_write}});
  group("cube_unit", {{"start", cube_unit.start}, {"latency", cube_unit.latency}});
  group("memory", {{"gb_s", memory.gb_s},
                   {"efficiency", memory.efficiency},
                   {"write_cost", memory.write_cost},
                   {"l2_bytes", memory.l2_bytes},
                   {"l2_share", memory.l2_share},
                   {"miss_bytes", memory.miss_bytes},
                   {"miss_latency", memory.miss_latency},
                   {"burst", memory.burst},
                   {"reshaped_burst", memory.reshaped_burst},
                   {"missed_burst", memory.missed_burst},
                   {"line_bytes", memory.line_bytes},
                   {"burst_waste", memory.burst_waste},
                   {"straddle_waste", memory.straddle_waste},
                   {"uncached_waste", memory.uncached_waste},
                   {"same_address_vector", memory.same_address_vector},
                   {"same_address_cube", memory.same_address_cube},
                   {"atomic", memory.atomic}});
  for (int i = 0; i < kVectorClasses; ++i) {
    group(std::string("vector.") + kVectorNames[i],
          {{"b16", vector[i].b16}, {"b32", vector[i].b32}, {"latency", vector[i].latency}});
  }
  for (int i = 0; i < kCubeClasses; ++i) group("multiply_adds", {{kCubeNames[i], multiply_adds[i]}});
  for (int i = 0; i < kPaths; ++i) {
    group(std::string("path.") + kPathNames[i],
          {{"bytes", path[i].bytes}, {"least", path[i].least}, {"latency", path[i].latency}});
  }
}

Costs unfitted_costs_of(uint32_t arch) {
  Layers layers;
  layers.add_architecture(arch);
  return layers.take(arch);
}

Costs costs_of(uint32_t arch, const std::string& users_file) {
  Layers layers;
  layers.add_architecture(arch);
  if (const auto fit = embedded_file(fmt::format("{}.fit.json", arch))) layers.add(*fit);
  if (!users_file.empty()) {
    const JsonValue file = read_json_file(users_file);
    if (const JsonValue* const named = file.find("arch"); named != nullptr && named->integer() != arch)
      named->fail_to_be(fmt::format("{}, the architecture of this run", arch));
    // Our errors say nothing about other constants.
    layers.errors.clear();
    layers.add(file);
  }
  return layers.take(arch);
}

}  // namespace ascsim::timing
