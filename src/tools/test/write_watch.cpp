#include "tools/test/write_watch.h"

#include <fmt/format.h>

#include "ascsim/isa/footprint.h"

namespace ascsim::test {

class WriteWatch::Block final : public isa::BlockListener {
 public:
  Block(WriteWatch& watch, const isa::CoreState& core) : watch_(watch), core_(core) {}

  void executing(const isa::Record& record) override {
    footprint_.clear();
    isa::footprint(record, core_, footprint_);
    for (const isa::Access& access : footprint_) {
      if (access.base.space == isa::Space::gm && isa::writes(access.use) && holds_byte(access)) note(record);
    }
  }

 private:
  bool holds_byte(const isa::Access& access) const {
    const uint64_t place = reinterpret_cast<uintptr_t>(watch_.byte_) - reinterpret_cast<uintptr_t>(access.first());
    if (place >= access.pattern.extent()) return false;
    bool holds = false;
    access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) { holds |= place - offset < bytes; });
    return holds;
  }

  void note(const isa::Record& record) {
    const uint32_t number = core_.block * core_.sub_blocks + core_.sub_block;
    const char* const kind = core_.unit == isa::Unit::both ? "" : core_.unit == isa::Unit::cube ? "cube " : "vector ";
    const std::lock_guard lock(watch_.mutex_);
    watch_.writers_[{number, core_.unit}] = {record.site,
                                             fmt::format("{} wrote it here, on {}core {}", record.api, kind, number)};
  }

  WriteWatch& watch_;
  const isa::CoreState& core_;
  isa::Footprint footprint_;
};

std::vector<findings::Note> WriteWatch::writers() const {
  std::vector<findings::Note> notes;
  notes.reserve(writers_.size());
  for (const auto& [core, note] : writers_) notes.push_back(note);
  return notes;
}

std::unique_ptr<isa::BlockListener> WriteWatch::block_began(const isa::CoreState& core, uint32_t /*physical*/) {
  return std::make_unique<Block>(*this, core);
}

}  // namespace ascsim::test
