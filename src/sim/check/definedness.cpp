#include "sim/check/definedness.h"

#include <algorithm>

namespace ascsim::check {

using isa::Access;
using isa::Space;
using isa::Use;

Shadow& Definedness::create_local(Space space) {
  return *(locals_[static_cast<int>(space)] = std::make_unique<Shadow>(core_.capacity[static_cast<int>(space)]));
}

Definedness::View Definedness::view(const uint8_t* begin, uint64_t bytes, Space space, Region* region) {
  const uint8_t* const base = region != nullptr ? region->begin : core_.memory[static_cast<int>(space)];
  const auto size = static_cast<int64_t>(region != nullptr ? region->bytes : core_.capacity[static_cast<int>(space)]);
  const int64_t from = std::max<int64_t>(begin - base, 0), to = std::min<int64_t>(begin + bytes - base, size);
  if (from >= to) return {};
  return {region != nullptr ? &region->shadow : &local(space),
          region,
          base,
          static_cast<uint64_t>(from),
          static_cast<uint64_t>(to),
          space};
}

Definedness::View Definedness::view_in_record(const uint8_t* begin, uint64_t bytes) {
  for (const auto& [space, region] : memories_) {
    if (const View found = view(begin, bytes, space, region); found.shadow != nullptr) return found;
  }
  return {};
}

template <typename Visit>
void Definedness::for_each_undefined(const View& view, Visit&& visit) {
  if (view.shadow == nullptr || (view.region != nullptr && view.region->all_defined)) return;
  view.shadow->for_each_undefined(view.begin, view.end, [&](uint64_t begin, uint64_t end, const Origin& origin) {
    const bool unseen_store =
        view.region != nullptr && origin.api == nullptr && view.region->may_hold_unseen_stores(begin, end);
    if (!unseen_store) visit(begin, end, origin);
  });
}

template <typename Visit>
void Definedness::for_each_undefined(const uint8_t* src, uint64_t bytes, Visit&& visit) {
  const View part = view_in_record(src, bytes);
  for_each_undefined(part, [&](uint64_t begin, uint64_t end, const Origin& origin) {
    visit(part.base + begin, part.base + end, origin, part.space);
  });
  const uint8_t *const begin = std::max(src, padding_.data()), *const end = std::min(src + bytes,
                                                                                     padding_.data() + padding_.size());
  if (begin < end) visit(begin, end, Origin(), Space::gm);
}

bool Definedness::runs_are_defined(const Access& access, const Residence& place) {
  if (place.reads_padding) return false;
  if (!place.tracked || (place.region != nullptr && place.region->all_defined)) return true;
  const auto defined = [&](uint64_t offset, uint64_t bytes) {
    const View part = view(access.first() + offset, bytes, access.base.space, place.region);
    return part.shadow == nullptr || part.shadow->defined.all_set(part.begin, part.end);
  };
  // The gaps are usually defined too, and one long test beats many short ones.
  if (place.region == nullptr && defined(0, place.extent)) return true;
  bool all = true;
  access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) { all = all && defined(offset, bytes); });
  return all;
}

void Definedness::define_runs(const Access& access, const Residence& place) {
  if (!place.tracked || (place.region != nullptr && place.region->all_defined)) return;
  access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
    const View part = view(access.first() + offset, bytes, access.base.space, place.region);
    if (part.shadow == nullptr) return;
    if (part.region != nullptr) {
      part.shadow->defined.assign<true, true>(part.begin, part.end);
    } else {
      part.shadow->defined.assign<true>(part.begin, part.end);
    }
  });
}

void Definedness::forget(const isa::Address& buffer) {
  if (!forgets(buffer)) return;
  const uint64_t begin = buffer.offset();
  const uint64_t end = std::min<uint64_t>(begin + buffer.room, core_.capacity[static_cast<int>(buffer.space)]);
  if (begin >= end) return;
  Shadow& shadow = local(buffer.space);
  shadow.defined.assign<false>(begin, end);
  shadow.forget_origins(begin, end);
}

void Definedness::escape(const isa::Address& at) {
  if (at.buffer < isa::kMaxBuffers) escaped_[at.buffer] = true;
  receive(at.space, at.ptr, isa::Pattern(at.room));
}

void Definedness::assume_defined(const isa::Address& at, uint64_t bytes, const GlobalMemory& global) {
  Region* const region = at.space == Space::gm ? global.near(at.ptr) : nullptr;
  if (region != nullptr) region->note_reference();
  const View part = view(at.ptr, bytes, at.space, region);
  if (part.shadow != nullptr) part.shadow->defined.assign<true, true>(part.begin, part.end);
}

void Definedness::receive(Space space, const uint8_t* begin, const isa::Pattern& pattern) {
  pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
    const View part = view(begin + offset, bytes, space, nullptr);
    if (part.shadow != nullptr) part.shadow->defined.assign<true>(part.begin, part.end);
  });
}

void Definedness::trace(const isa::Record& record, const isa::Footprint& footprint, const Residence* places) {
  record_ = &record;
  memories_.clear();
  padding_ = {};
  for (const Access& access : footprint) {
    const Residence& place = *places++;
    if (place.reads_padding) padding_ = {place.region->begin + place.region->bytes, access.first() + place.extent};
    if (!place.tracked) continue;
    const std::pair memory(access.base.space, place.region);
    if (std::ranges::find(memories_, memory) == memories_.end()) memories_.push_back(memory);
    const bool decides =
        access.use == Use::index ||
        ((record.pipe == isa::Pipe::scalar || record.kind == isa::Kind::function_access) && access.use == Use::read);
    if (!decides && access.use != Use::atomic) continue;
    access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
      const View part = view(access.first() + offset, bytes, access.base.space, place.region);
      for_each_undefined(part, [&](uint64_t begin, uint64_t end, const Origin& origin) {
        if (decides) return report_use(access, part, begin, origin);
        add_taint(part.base + begin, part.base + end, origin, part.space, true);
      });
    });
  }
  isa::flows(record, core_, *this);
}

isa::FlowSink::Defined Definedness::defined(const uint8_t* src, uint64_t bytes) {
  uint64_t undefined = 0;
  for_each_undefined(src, bytes,
                     [&](const uint8_t* begin, const uint8_t* end, const Origin& /*origin*/, Space /*space*/) {
                       undefined += end - begin;
                     });
  return undefined == 0 ? Defined::all : undefined == bytes ? Defined::none : Defined::some;
}

void Definedness::add(const isa::Flow& flow) {
  const uint64_t bytes = isa::divide_up(flow.lanes * flow.src_bits, 8);
  for_each_undefined(flow.src, bytes, [&](const uint8_t* begin, const uint8_t* end, const Origin& origin, Space space) {
    const uint64_t first_lane = (begin - flow.src) * 8 / flow.src_bits;
    const uint64_t end_lane = std::min(flow.lanes, isa::divide_up((end - flow.src) * 8, flow.src_bits));
    // A byte of several lanes counts as undefined only if all of them are.
    add_taint(flow.dst + isa::divide_up(first_lane * flow.dst_bits, 8), flow.dst + end_lane * flow.dst_bits / 8, origin,
              space, flow.computed);
  });
}

void Definedness::add_taint(const uint8_t* begin, const uint8_t* end, Origin origin, Space from, bool computed) {
  if (begin >= end) return;
  if (origin.api == nullptr || (computed && !origin.computed)) {
    origin = {record_->site, record_->api, computed, origin.api == nullptr ? from : origin.space};
  }
  if (!taints_.empty() && taints_.back().origin == origin && begin >= taints_.back().begin &&
      begin <= taints_.back().end) {
    taints_.back().end = std::max(taints_.back().end, end);
  } else {
    taints_.push_back({begin, end, origin});
  }
}

void Definedness::apply_taints() {
  for (const Taint& taint : taints_) {
    const View part = view_in_record(taint.begin, taint.end - taint.begin);
    if (part.shadow == nullptr) continue;
    if (part.region != nullptr) part.region->leave_all_defined();
    part.shadow->taint(part.begin, part.end, taint.origin);
  }
  taints_.clear();
}

void Definedness::report_use(const Access& access, const View& view, uint64_t begin, const Origin& origin) {
  const auto describe = [&] {
    const std::string what =
        access.use == Use::index ? fmt::format("takes an index from {}", access.operand) : "reads a value";
    Message message{fmt::format("{} {} at offset {} of {}, which {}", record_->api, what, begin,
                                view.region != nullptr ? fmt::format("an allocation of {} bytes", view.region->bytes)
                                                       : fmt::format("the {}", isa::name_of(view.space)),
                                origin.api == nullptr ? "nothing has written" : "is undefined")};
    if (origin.api != nullptr) message.notes.push_back({origin.site, origin.describe()});
    message.notes.push_back({{},
                             origin.api != nullptr || view.region != nullptr
                                 ? origin.repair()
                                 : "write it first, or stop at the elements that were loaded"});
    return message;
  };
  // Kernels copy a whole struct of tiling data through a pointer, with the members that nobody sets or uses.
  const bool may_be_unused = view.region != nullptr && origin.api == nullptr && access.base.is_raw();
  reporter_.add(origin.rule(), may_be_unused ? Severity::warning : Severity::error, record_->site, origin.site, [&] {
    Message message = describe();
    if (may_be_unused)
      view.region->put_in_doubt(reporter_.finding_of(origin.rule(), Severity::warning, record_->site, message));
    return message;
  });
}

}  // namespace ascsim::check
