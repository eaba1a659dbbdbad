#include "sim/timing/costs.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "ascsim_features.h"
#include "base/embedded.h"
#include "base/error.h"

namespace ascsim::timing {
namespace {

using Json = nlohmann::json;
using Constants = std::map<std::string, double>;

constexpr int kFormat = 1;
constexpr EmbeddedFile kFiles[] = {
#include "costs.inc"
};

constexpr const char* kVectorNames[kVectorClasses] = {
    "simple",       "multiply_add",  "divide", "transcendental", "cast",     "function",  "reduce_pair",
    "reduce_block", "reduce_repeat", "gather", "gather_blocks",  "compress", "transpose", "sort"};
constexpr const char* kCubeNames[kCubeClasses] = {"b4", "b8", "b16", "hf32", "b32"};
constexpr const char* kPathNames[kPaths] = {"gm_to_ub", "gm_to_l1", "ub_to_gm", "l0c_to_gm",    "to_l0a",
                                            "to_l0b",   "to_table", "from_l0c", "between_cores"};

Constants read_constants(uint32_t arch) {
  const std::string name = fmt::format("{}.json", arch);
  for (const EmbeddedFile& embedded : kFiles) {
    if (embedded.name != name) continue;
    const Json file = Json::parse(embedded.text);
    if (file.at("format") != kFormat) throw Error(fmt::format("data/socs/costs/{}: unknown format", name));
    Constants constants = file.contains("otherwise_like") ? read_constants(file["otherwise_like"]) : Constants();
    for (const char* basis : {"documented", "fitted", "assumed", "validation"}) {
      for (const auto& [group, members] : file.at(basis).items()) {
        for (const auto& [member, value] : members.items()) constants[fmt::format("{}.{}", group, member)] = value;
      }
    }
    return constants;
  }
  throw Error(fmt::format("data/socs/costs has no {}", name));
}

}  // namespace

void Costs::for_each(const std::function<void(const std::string&, double&)>& visit) {
  const auto group = [&](const std::string& name, std::initializer_list<std::pair<const char*, double&>> members) {
    for (const auto& [member, constant] : members) visit(name + '.' + member, constant);
  };
  group("launch", {{"overhead_us", launch.overhead_us},
                   {"dispatch_us", launch.dispatch_us},
                   {"start_us", launch.start_us},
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
                   {"member_pipe", scalar.member_pipe}});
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
                      {"line", threads.line}});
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
  group("error", {{"vector", error.vector}, {"cube", error.cube}, {"mixed", error.mixed}});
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

Costs costs_of(uint32_t arch) {
  Constants constants = read_constants(arch);
  Costs costs = {};
  costs.has_functions = isa::features_of(arch).vector_functions;
  costs.for_each([&](const std::string& name, double& constant) {
    const auto node = constants.extract(name);
    if (!node) throw Error(fmt::format("data/socs/costs/{}.json lacks {}", arch, name));
    constant = node.mapped();
  });
  if (!constants.empty()) {
    throw Error(fmt::format("data/socs/costs/{}.json has the unknown {}", arch, constants.begin()->first));
  }
  return costs;
}

}  // namespace ascsim::timing
