// The chips, as data/socs describes them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ascsim/isa/record.h"
#include "ascsim_features.h"

namespace ascsim::soc {

struct Soc {
  std::string name;      // "Ascend910B1"
  std::string family;    // "ascend910b", as operator projects register it.
  uint32_t arch = 0;     // __NPU_ARCH__
  bool coupled = false;  // One core holds both the cube and the vector unit; there are `cube_cores` of them.
  uint32_t cube_cores = 0, vector_cores = 0;
  uint32_t clock_mhz = 0;
  std::array<uint64_t, isa::kSpaces> capacity{};     // Bytes, by isa::Space.
  std::array<uint64_t, isa::kSpaces> reserved{};     // At the top of `capacity`, for the toolkit's own use.
  std::array<uint64_t, isa::kSpaces> api_scratch{};  // The part of `reserved` that only some APIs use.
  uint64_t l2_bytes = 0;
  uint32_t memory_gb_s = 0;  // Bandwidth of global memory; 0 if unpublished.
  uint32_t ub_bank_groups = 0, ub_banks_per_group = 0;
  uint32_t event_ids = 0;
  bool vector_pipe_in_order = false;     // The hardware orders dependent vector instructions.
  bool cross_core_wait_on_pipe = false;  // CrossCoreWaitFlag holds up one pipe rather than the core.
  isa::Features features = {};
  std::vector<std::string> aliases;  // Further names that find() takes for it.

  // What a kernel's own buffers may take.
  uint64_t usable(isa::Space space) const {
    return capacity[static_cast<int>(space)] - reserved[static_cast<int>(space)];
  }
  // What the platform tells a tiling function, and what a kernel that calls none of those APIs may take.
  uint64_t reported(isa::Space space) const { return usable(space) + api_scratch[static_cast<int>(space)]; }
};

inline constexpr const char* kDefault = "Ascend910B1";

const std::vector<Soc>& all();

// The chips of one file of data/socs. Throws if it is not valid.
std::vector<Soc> parse(std::string_view text);

// Takes any usual spelling: a chip, a family or an architecture. Throws Error, listing the names.
const Soc& find(std::string_view name);

}  // namespace ascsim::soc
