// Follows undefined values through one core's instructions. They are reported only where they matter: in the scalar
// unit, as an index, or (by GlobalMemory) when the host reads them.
#pragma once

#include <span>

#include "ascsim/isa/scalar.h"
#include "sim/check/bounds.h"

namespace ascsim::check {

class Definedness final : private isa::FlowSink {
 public:
  Definedness(Reporter& reporter, const isa::CoreState& core) : reporter_(reporter), core_(core) {}

  // `places` has an entry for each access.
  void execute(const isa::Record& record, const isa::Footprint& footprint, const Residence* places) {
    bool inputs_defined = true;
    const Residence* place = places;
    for (const isa::Access& access : footprint) {
      if (access.use != isa::Use::write && access.use != isa::Use::scratch)
        inputs_defined &= runs_are_defined(access, *place);
      ++place;
    }
    if (ASCSIM_UNLIKELY(!inputs_defined)) trace(record, footprint, places);
    for (const isa::Access& access : footprint) {
      if (isa::writes(access.use)) define_runs(access, *places);
      ++places;
    }
    if (ASCSIM_UNLIKELY(!inputs_defined)) apply_taints();
  }

  // For one run that lies within this core's memory, or within the region.
  [[gnu::always_inline]] bool is_defined(const isa::Address& at, uint64_t bytes, const Region* region) {
    if (region == nullptr) return local(at.space).defined.all_set(at.offset(), at.offset() + bytes);
    return region->all_defined.load(std::memory_order_relaxed) ||
           region->shadow.defined.all_set(at.ptr - region->begin, at.ptr - region->begin + bytes);
  }
  [[gnu::always_inline]] void define(const isa::Address& at, uint64_t bytes, Region* region) {
    if (region == nullptr) return local(at.space).defined.assign<true>(at.offset(), at.offset() + bytes);
    if (region->all_defined.load(std::memory_order_relaxed)) return;
    region->shadow.defined.assign<true, true>(at.ptr - region->begin, at.ptr - region->begin + bytes);
  }

  // AllocTensor: the contents are garbage (资源管理/TQue/AllocTensor.md).
  void forget(const isa::Address& buffer);
  bool forgets(const isa::Address& buffer) const {
    return buffer.space != isa::Space::gm && !escaped_[buffer.buffer % isa::kMaxBuffers];
  }
  Shadow& unified_buffer() { return local(isa::Space::ub); }
  // The kernel holds a raw pointer to these bytes, and may write them unseen from now on.
  void escape(const isa::Address& at);
  void assume_defined(const isa::Address& at, uint64_t bytes, const GlobalMemory& global);
  // An API leaves its scratch data in these bytes of the Unified Buffer.
  void overwrite(const isa::Record& call, uint64_t begin, uint64_t end) {
    unified_buffer().taint(begin, end, {call.site, call.api, true, isa::Space::ub, true});
  }
  // Another core wrote them.
  void receive(isa::Space space, const uint8_t* begin, const isa::Pattern& pattern);

 private:
  struct Taint {
    const uint8_t* begin;
    const uint8_t* end;
    Origin origin;
  };
  // The shadow of an address, and the part of a range that lies in it.
  struct View {
    Shadow* shadow = nullptr;
    Region* region = nullptr;
    const uint8_t* base = nullptr;
    uint64_t begin = 0, end = 0;
    isa::Space space = isa::Space::gm;
  };

  Shadow& local(isa::Space space) {
    auto& shadow = locals_[static_cast<int>(space)];
    return ASCSIM_LIKELY(shadow) ? *shadow : create_local(space);
  }
  [[gnu::cold]] Shadow& create_local(isa::Space space);
  View view(const uint8_t* begin, uint64_t bytes, isa::Space space, Region* region);
  View view_in_record(const uint8_t* begin, uint64_t bytes);
  template <typename Visit>
  void for_each_undefined(const View& view, Visit&& visit);
  // Calls visit(begin, end, origin, space) for the undefined stretches of a source of the record.
  template <typename Visit>
  void for_each_undefined(const uint8_t* src, uint64_t bytes, Visit&& visit);

  bool runs_are_defined(const isa::Access& access, const Residence& place);
  void define_runs(const isa::Access& access, const Residence& place);
  void trace(const isa::Record& record, const isa::Footprint& footprint, const Residence* places);
  void add(const isa::Flow& flow) override;
  Defined defined(const uint8_t* src, uint64_t bytes) override;
  void add_taint(const uint8_t* begin, const uint8_t* end, Origin origin, isa::Space from, bool computed);
  void apply_taints();
  void report_use(const isa::Access& access, const View& view, uint64_t begin, const Origin& origin);

  Reporter& reporter_;
  const isa::CoreState& core_;
  std::array<std::unique_ptr<Shadow>, isa::kSpaces> locals_;
  std::array<bool, isa::kMaxBuffers> escaped_{};

  // Of the record being traced.
  const isa::Record* record_ = nullptr;
  std::vector<std::pair<isa::Space, Region*>> memories_;
  std::span<const uint8_t> padding_;  // What it reads after the end of an allocation.
  std::vector<Taint> taints_;
};

}  // namespace ascsim::check
