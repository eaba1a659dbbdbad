#pragma once

#include <cstdint>

enum Fault : int64_t {
  kNone,
  kPrints,
  kNullPointer,
  kFullStack,
  kDivision,
  kTrap,
  kFarOverrun,
  kEndlessLoop,
  kLostTail,
  kClearsInput,
  kRawStoreToInput,
  kPassesInput,
  kTrustsWorkspace,
};

struct CopyTiling {
  int64_t bytes;
  int64_t fault;
};
