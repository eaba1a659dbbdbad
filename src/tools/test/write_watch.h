// Finds the instructions that write one byte of global memory.
#pragma once

#include <map>
#include <mutex>

#include "ascsim/isa/listener.h"
#include "sim/findings/findings.h"

namespace ascsim::test {

class WriteWatch final : public isa::Listener {
 public:
  void watch(const uint8_t* byte) { byte_ = byte; }
  // The last write of each core that has one, in the order of the cores.
  std::vector<findings::Note> writers() const;

  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& core, uint32_t physical) override;

 private:
  class Block;

  const uint8_t* byte_ = nullptr;
  std::mutex mutex_;
  std::map<std::pair<uint32_t, isa::Unit>, findings::Note> writers_;
};

}  // namespace ascsim::test
