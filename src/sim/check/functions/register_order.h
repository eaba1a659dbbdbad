// The order of loads and stores within a function on registers (Reg矢量计算/同步控制/LocalMemBar.md). Two accesses of
// the same bytes are unordered unless a barrier lies between them, or a register links them.
//
// A kernel loads whole registers and masks off what it does not want. So a load of bytes that a store may not have
// written yet only marks those lanes, and is reported if they reach a store.
#pragma once

#include <array>

#include "sim/check/reporter.h"
#include "sim/isa/vector_functions.h"

namespace ascsim::check {

class RegisterOrder {
 public:
  using Touch = isa::FunctionWatcher::Touch;

  void begin(Reporter& reporter, const isa::CoreState& core);
  void load(const Touch& touch, const void* to, uint32_t first, isa::reg::Taint& taint);
  void store(const Touch& touch, const void* from, const isa::reg::Bits& written, const isa::reg::Taint& taint);
  void order(uint8_t from, uint8_t to);

 private:
  // As the bits of isa::reg::kVectorStores and its kin are numbered.
  enum Kind : uint8_t { kVectorStore, kVectorLoad, kScalarStore, kScalarLoad };
  struct Last {
    const isa::Source* source;
    const void* reg;  // Null for the scalar unit.
    uint64_t time;
    uint32_t bytes;  // Of the block, as bits. Of a load only its first, which is sure to matter.
  };
  struct Block {
    Last store, load;
  };
  struct Suspect {
    const isa::Source *load, *store;
  };

  bool is_ordered(const Last& earlier, bool was_store, const void* reg, bool is_store) const;
  void report(const isa::Source& later, bool is_store, const isa::Source& earlier, bool was_store, bool has_scalar);

  Reporter* reporter_ = nullptr;
  const uint8_t* memory_ = nullptr;
  uint64_t time_ = 0, began_ = 0, loaded_until_ = 0;
  std::array<std::array<uint64_t, 4>, 4> ordered_until_ = {};  // By the earlier kind and the later.
  std::vector<Block> blocks_;
  std::vector<Suspect> suspects_;
};

}  // namespace ascsim::check
