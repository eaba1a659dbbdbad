#include "ascsim/isa/listener.h"
#include "ascsim/isa/rules.h"

namespace ascsim::isa {

const char* name_of(Space space) {
  constexpr const char* kNames[kSpaces] = {"global memory", "Unified Buffer", "L1",       "L0A",    "L0B",   "L0C",
                                           "bias table",    "fixpipe buffer", "SSBuffer", "L0A_MX", "L0B_MX"};
  return kNames[static_cast<int>(space)];
}

const char* name_of(Pipe pipe) {
  constexpr const char* kNames[kPipes + 1] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[static_cast<int>(pipe)];
}

const char* name_of(DType type) {
  constexpr const char* kNames[kTypes] = {
      "none",         "bool",         "int4b_t",      "int8_t",     "uint8_t",    "int16_t",   "uint16_t", "int32_t",
      "uint32_t",     "int64_t",      "uint64_t",     "half",       "bfloat16_t", "float",     "double",   "fp8_e5m2_t",
      "fp8_e4m3fn_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t", "fp8_e8m0_t", "hifloat8_t", "complex32", "complex64"};
  return kNames[static_cast<int>(type)];
}

std::string name_of(const CoreState& core) {
  const char* const kind = core.unit == Unit::cube     ? "cube core "
                           : core.unit == Unit::vector ? "vector core "
                                                       : "core ";
  return kind + std::to_string(core.block * core.sub_blocks + core.sub_block);
}

const char* name_of(Rule rule) {
  constexpr const char* kNames[kRules] = {
      "local-overflow",     "local-bounds",     "global-bounds",  "alignment",        "parameter-range", "overlap",
      "uninitialized-read", "pipe-race",        "core-race",      "queue-misuse",     "flag-misuse",     "deadlock",
      "unreset-state",      "unsupported-type", "device-dialect", "unwritten-output", "crash",           "timeout",
      "assertion",          "not-implemented",  "input-modified", "stream-race",      "thread-race"};
  return kNames[static_cast<int>(rule)];
}

}  // namespace ascsim::isa
