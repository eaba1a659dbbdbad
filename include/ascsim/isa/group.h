// What the cores of one block share. They run on one thread, so they need no lock among themselves.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

// Like block_local, but the same for every core of the block. It lasts for the launch, so keep it small.
void* group_local(const void* key, size_t bytes);

// Which of the launch's groups of cores runs this block. Later waves of blocks reuse the numbers.
uint32_t physical_group();

// Registers of a vector core. While a cube core serves it, its TSCM is an L1 of its own, which the server reads.
struct Served {
  static constexpr char kKey = 0;
  bool keeps_l1;
};

}  // namespace ascsim::isa
