// A core gains a listener when it sets its first watchpoint, so that other kernels pay nothing.
#include <optional>

#include "ascsim/isa/footprint.h"
#include "ascsim/isa/watch.h"
#include "sim/machine/core.h"

namespace ascsim::machine {
namespace {

class Watcher : public isa::BlockListener {
 public:
  void set(uint32_t index, const isa::Watchpoint& watchpoint) { watchpoints_[index] = watchpoint; }

  void executing(const isa::Record& record) override {
    footprint_.clear();
    isa::footprint(record, isa::core(), footprint_);
    for (const isa::Access& access : footprint_) {
      if (access.base.space != isa::Space::ub) continue;
      for (const auto& watchpoint : watchpoints_) {
        if (watchpoint) check(*watchpoint, record, access);
      }
    }
  }

 private:
  static void check(const isa::Watchpoint& watchpoint, const isa::Record& record, const isa::Access& access) {
    const bool writes = isa::writes(access.use);
    if (((writes ? watchpoint.writes : watchpoint.reads) >> static_cast<int>(record.pipe) & 1) == 0) return;
    access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
      const uint64_t begin = access.base.offset() + access.start + offset;
      if (begin >= watchpoint.end || begin + bytes <= watchpoint.begin) return;
      isa::trap(isa::Rule::assertion, record.site,
                "%s %s bytes %u to %u of the Unified Buffer, which CheckLocalMemoryIA watches\nsince line %d of %s",
                record.api, writes ? "writes within" : "reads within", watchpoint.begin, watchpoint.end - 1,
                watchpoint.site.line, watchpoint.site.file);
    });
  }

  std::optional<isa::Watchpoint> watchpoints_[isa::kWatchpoints];
  isa::Footprint footprint_;
};

struct Attached {
  static constexpr char kKey = 0;
  Watcher* watcher;
};

}  // namespace
}  // namespace ascsim::machine

namespace ascsim::isa {

void set_watchpoint(uint32_t index, const Watchpoint& watchpoint) {
  machine::Watcher*& watcher = registers<machine::Attached>().watcher;
  if (watcher == nullptr) {
    auto made = std::make_unique<machine::Watcher>();
    watcher = made.get();
    machine::current_core().add_listener(std::move(made));
    machine::current_core().choose_path();
  }
  watcher->set(index % kWatchpoints, watchpoint);
}

uint32_t physical_core() { return machine::current_core().physical; }

}  // namespace ascsim::isa
