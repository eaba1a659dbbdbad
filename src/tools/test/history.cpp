#include "tools/test/history.h"

#include "ascsim/isa/scalar.h"

namespace ascsim::test {
namespace {

constexpr uint64_t kMostKeptBytes = uint64_t{512} << 20;

}  // namespace

class History::Block final : public isa::BlockListener, isa::FlowSink {
 public:
  Block(History& history, const isa::CoreState& core)
      : history_(history), core_(core), name_(history.cores_.emplace_back(isa::name_of(core))) {}

  void executing(const isa::Record& record) override {
    history_.keep_results();
    if (history_.kept_bytes_ > kMostKeptBytes) return;
    footprint_.clear();
    isa::footprint(record, core_, footprint_);
    if (footprint_.begin() == footprint_.end()) return;
    Instruction& kept = history_.instructions_.emplace_back(Instruction{record, &name_});
    kept.latest_load = latest_load_;
    for (const isa::Access& access : footprint_) {
      if (isa::writes(access.use)) kept.writes.push_back({access.first(), access.pattern, {}});
    }
    if (const auto callers = findings::callers_of(record.site); !callers.empty()) kept.caller = callers.back();
    if (record.kind == isa::Kind::mmad) {
      kept.product = std::make_unique<isa::Mmad>(static_cast<const isa::Mmad&>(record));
    } else {
      isa::flows(record, core_, *this);
    }
    if (record.kind == isa::Kind::map) {
      const auto& map = static_cast<const isa::Map&>(record);
      kept.op = map.op;
      if (map.op == isa::MapOp::select && map.bits_at == isa::BitsAt::memory && map.dense != 0)
        kept.selection = std::make_unique<isa::Map>(map);
      if (map.inputs[0] == isa::Input::scalar || map.inputs[1] == isa::Input::scalar) kept.scalar = map.scalar;
    }
    if (record.kind == isa::Kind::scalar_access && kept.writes.empty()) {
      const auto& load = static_cast<const isa::ScalarAccess&>(record);
      kept.loaded = load.at.ptr;
      kept.loaded_bytes = load.bytes;
      latest_load_ = history_.instructions_.size() - 1;
    }
    history_.spend(sizeof(Instruction) + kept.flows.size() * sizeof(isa::Flow) + kept.writes.size() * sizeof(Written));
  }

  void finished() override { history_.keep_results(); }

 private:
  void add(const isa::Flow& flow) override { history_.instructions_.back().flows.push_back(flow); }
  bool follows_values() const override { return true; }

  History& history_;
  const isa::CoreState& core_;
  const std::string& name_;
  isa::Footprint footprint_;
  std::optional<size_t> latest_load_;
};

std::unique_ptr<isa::BlockListener> History::block_began(const isa::CoreState& core, uint32_t /*physical*/) {
  return std::make_unique<Block>(*this, core);
}

void History::keep_results() {
  if (with_results_ >= instructions_.size()) return;
  uint64_t total = 0;
  for (Written& written : instructions_[with_results_++].writes) {
    written.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
      written.bytes.insert(written.bytes.end(), written.first + offset, written.first + offset + bytes);
    });
    total += written.bytes.size();
  }
  spend(total);
}

void History::spend(uint64_t bytes) {
  kept_bytes_ += bytes;
  if (kept_bytes_ > kMostKeptBytes) instructions_.clear();
}

std::optional<History::Writer> History::writer_of(const uint8_t* byte, size_t end) const {
  for (size_t index = end; index-- > 0;) {
    for (const Written& written : instructions_[index].writes) {
      const uint64_t place = reinterpret_cast<uintptr_t>(byte) - reinterpret_cast<uintptr_t>(written.first);
      if (place >= written.pattern.extent() || written.bytes.empty()) continue;
      std::optional<Writer> writer;
      const uint8_t* run = written.bytes.data();
      written.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
        if (place - offset < bytes) writer = {index, {run + (place - offset), run + bytes}};
        run += bytes;
      });
      if (writer) return writer;
    }
  }
  return std::nullopt;
}

}  // namespace ascsim::test
