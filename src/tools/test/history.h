// How one element of an output was made: the instructions that it passed through, back to the inputs.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "ascsim/isa/cube.h"
#include "ascsim/isa/footprint.h"
#include "ascsim/isa/listener.h"
#include "ascsim/isa/map.h"
#include "sim/findings/findings.h"

namespace ascsim::test {

// Keeps every instruction of a launch with what it wrote. The launch must run on one thread and on the reference path,
// so that each record takes effect before the next arrives.
class History final : public isa::Listener {
 public:
  struct Written {
    const uint8_t* first;
    isa::Pattern pattern;
    std::vector<uint8_t> bytes;  // The pattern's runs, one after the other.
  };
  struct Instruction {
    isa::Record record;
    const std::string* core;
    isa::MapOp op = isa::MapOp::copy;     // Of a map.
    std::optional<uint64_t> scalar = {};  // The bits of a map's scalar operand.
    findings::Location caller = {};       // The outermost call of a function that has several.
    // The whole record, where flows do not say all that a result comes from.
    std::unique_ptr<isa::Map> selection = {};
    std::unique_ptr<isa::Mmad> product = {};
    std::vector<Written> writes = {};
    std::vector<isa::Flow> flows = {};
    const uint8_t* loaded = nullptr;  // By the scalar unit, and that many bytes.
    uint32_t loaded_bytes = 0;
    std::optional<size_t> latest_load = {};  // On its core.
  };

  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& core, uint32_t physical) override;

  // Empty if the launch was too long to keep.
  const std::deque<Instruction>& instructions() const { return instructions_; }
  // The last instruction before `end` that wrote the byte, and where it keeps the value.
  struct Writer {
    size_t index;
    std::span<const uint8_t> bytes;  // To the end of their run.
  };
  std::optional<Writer> writer_of(const uint8_t* byte, size_t end) const;

 private:
  class Block;

  void keep_results();
  void spend(uint64_t bytes);

  std::deque<Instruction> instructions_;
  std::deque<std::string> cores_;
  size_t with_results_ = 0;
  uint64_t kept_bytes_ = 0;
};

}  // namespace ascsim::test
