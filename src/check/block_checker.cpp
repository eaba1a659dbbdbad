#include "check/block_checker.h"

#include <cstring>

#include "check/constraints.h"
#include "isa/visit.h"
#include "soc/api_table.h"

namespace ascsim::check {
namespace {

using isa::Access;
using isa::Kind;
using isa::Record;
using isa::ScalarUse;
using Role = GlobalTouch::Role;

// The largest store that counts as a flag, and the largest read that counts as a poll for such flags.
constexpr uint64_t kFlagBytes = 64, kPollBytes = 2048;
constexpr uint32_t kCounterLimit = 15;

// Two samples are enough to tell whether two cores store the same tile. Never 0.
uint64_t sample_of(const Record& record) {
  if (record.kind != Kind::copy) return 0;
  const auto& copy = static_cast<const isa::Copy&>(record);
  uint64_t first = 0, last = 0;
  if (copy.bytes >= sizeof(last)) {
    std::memcpy(&first, copy.src.ptr, sizeof(first));
    std::memcpy(&last, copy.src.ptr + copy.bytes - sizeof(last), sizeof(last));
  } else {
    std::memcpy(&first, copy.src.ptr, copy.bytes);
  }
  return ((first * 0x9e3779b97f4a7c15 + last) << 1) + 1;
}

}  // namespace

BlockChecker::BlockChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical)
    : launch_(launch),
      core_(core),
      physical_(physical),
      reporter_(launch.kernel, core),
      order_(reporter_),
      bounds_(reporter_, launch.soc, core, launch.global),
      races_(order_, reporter_, launch.soc, core, launch.kernel.auto_sync),
      definedness_(reporter_, core),
      log_(core, launch.log_limit) {}

BlockChecker::~BlockChecker() {
  bounds_.settle_capacity();
  std::vector<GlobalTouch> touches = log_.take();
  const std::lock_guard lock(launch_.mutex);
  std::ranges::move(touches, std::back_inserter(launch_.touches));
}

void BlockChecker::executing(const Record& record) {
  if (ASCSIM_UNLIKELY(poll_.begin != nullptr)) finish_poll();
  if (record.kind == Kind::set) return order_.set(static_cast<const isa::Flag&>(record));
  if (record.kind == Kind::wait) return order_.wait(static_cast<const isa::Flag&>(record));
  switch (record.kind) {
    case Kind::barrier:
      return order_.barrier(record.pipe);
    case Kind::signal:
    case Kind::await:
      return cross(static_cast<const isa::Crossing&>(record));
    case Kind::buffer_event: {
      const auto& event = static_cast<const isa::BufferEvent&>(record);
      return event.step == isa::BufferEvent::Step::created ? bounds_.created(event) : definedness_.forget(event.buffer);
    }
    case Kind::scalar_access:
      return check_scalar(static_cast<const isa::ScalarAccess&>(record));
    case Kind::scalar_work:
      return check_types(record);
    case Kind::cache_op:
      cache_invalidated_ = true;
      last_instruction_ = record.sequence;
      log_.cut();
      return order_.write_back();
    case Kind::read_register:
      return order_.order(static_cast<const isa::ReadRegister&>(record).from, Pipe::scalar);
    default:
      return check_memory(record);
  }
}

void BlockChecker::check_memory(const Record& record) {
  check_types(record);
  bounds_.settle_capacity();
  last_instruction_ = record.sequence;
  footprint_.clear();
  isa::footprint(record, core_, footprint_);
  const size_t count = footprint_.end() - footprint_.begin();
  if (ASCSIM_UNLIKELY(places_.size() < count)) places_.resize(count);
  const Access* const accesses = footprint_.begin();
  Place* const places = places_.data();

  for (size_t i = 0; i < count; ++i) {
    places[i] = bounds_.check(record, accesses[i]);
    if (places[i].tracked) races_.check(record, accesses[i], places[i].extent);
  }
  if (!record.internal) {
    isa::visit(record, [&](const auto& instruction) { check_constraints(instruction, footprint_, launch_.soc); });
  }
  const Tick tick = order_.issue(record.pipe);
  for (size_t i = 0; i < count; ++i) {
    if (ASCSIM_LIKELY(places[i].tracked)) {
      races_.remember(record, accesses[i], places[i].extent, tick);
      if (places[i].region != nullptr) log_global(record, accesses[i], places[i], tick);
    } else if (places[i].region == nullptr && isa::writes(accesses[i].use)) {
      launch_.order.deliver(accesses[i]);
    }
  }
  definedness_.execute(record, footprint_, places);
}

// check_memory() for one small access, without building a footprint unless it is needed.
void BlockChecker::check_scalar(const isa::ScalarAccess& scalar) {
  if (scalar.use == ScalarUse::escape) return definedness_.escape(scalar.at);
  if (scalar.bypasses_cache) return check_memory(scalar);
  bounds_.settle_capacity();
  Access access;
  access.operand = "the tensor";
  access.base = scalar.at;
  access.use = scalar.use == ScalarUse::store ? isa::Use::write : isa::Use::read;
  access.alignment = 1;
  access.start = 0;
  access.pattern.bytes = scalar.bytes;
  const Place place = bounds_.check(scalar, access);
  if (!place.tracked) return;
  if (scalar.use == ScalarUse::load && !definedness_.is_defined(access, place)) return check_memory(scalar);

  races_.check(scalar, access, place.extent);
  const Tick tick = order_.issue(Pipe::scalar);
  races_.remember(scalar, access, place.extent, tick);
  if (place.region != nullptr) log_global(scalar, access, place, tick);
  if (scalar.use == ScalarUse::load) return;
  // A reference may be written through.
  access.use = isa::Use::write;
  definedness_.define(access, place);
}

void BlockChecker::check_types(const Record& record) {
  const size_t hash = reinterpret_cast<uintptr_t>(record.api) + 7 * static_cast<size_t>(record.type) +
                      17 * static_cast<size_t>(record.source_type);
  Signature& seen = signatures_[hash % signatures_.size()];
  if (ASCSIM_LIKELY(seen.api == record.api && seen.type == record.type && seen.source_type == record.source_type) ||
      record.internal) {
    return;
  }
  seen = {record.api, record.type, record.source_type};
  look_up_types(record);
}

void BlockChecker::look_up_types(const Record& record) {
  const soc::ApiRow* const row = soc::find_api(record.api, core_.arch);
  if (row != nullptr ? soc::accepts(*row, {record.type, record.source_type}) : !soc::is_listed(record.api)) return;
  const auto spell = [](soc::TypePair types) {
    if (types.source_type == isa::DType::none || types.source_type == types.type)
      return std::string(isa::name_of(types.type));
    return fmt::format("{} to {}", isa::name_of(types.source_type), isa::name_of(types.type));
  };
  reporter_.error(Rule::unsupported_type, record.site, [&] {
    if (row == nullptr) return Message{fmt::format("{} has no {}", launch_.soc.name, record.api)};
    std::string accepted;
    for (const soc::TypePair types : row->types) accepted += (accepted.empty() ? "" : ", ") + spell(types);
    return Message{fmt::format("{} does not take {} on {}", record.api, spell({record.type, record.source_type}),
                               launch_.soc.name),
                   {{{}, "it takes " + accepted}}};
  });
}

Progress BlockChecker::progress(Pipe pipe) {
  Progress own{isa::rank_of(core_), {}};
  order_.publish(pipe, own.clock);
  return own;
}

void BlockChecker::cross(const isa::Crossing& crossing) {
  log_.cut();
  last_instruction_ = crossing.sequence;
  if (crossing.kind == Kind::await) {
    knowledge_ = merge(knowledge_, launch_.order.await(crossing));
    unanswered_sets_ = {};
    for (const auto& [begin, pattern, space] : launch_.order.take_deliveries(core_))
      definedness_.receive(space, begin, pattern);
    return;
  }
  check_types(crossing);
  launch_.order.signal(crossing, progress(crossing.pipe), knowledge_);
  if (crossing.flag_id >= 0 && ++unanswered_sets_[crossing.flag_id % unanswered_sets_.size()] > kCounterLimit) {
    reporter_.warning(Rule::flag_misuse, crossing.site, [&] {
      return Message{
          fmt::format("cross-core flag {} is set a 16th time with no wait on this core; its counter holds 15, "
                      "so it overflows if the other core falls that far behind",
                      crossing.flag_id),
          {{{}, "have the other core answer with a flag of its own, and wait for that"}}};
    });
  }
}

Role BlockChecker::role_of(const Record& record, const Access& access, const Place& place) {
  const bool write = isa::writes(access.use);
  if (record.kind == Kind::scalar_access) {
    if (write) return access.use == isa::Use::atomic ? Role::poll : Role::flag;
    const bool fresh =
        std::exchange(cache_invalidated_, false) || static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
    return fresh ? Role::poll : Role::data;
  }
  if (isa::is_float(record.type) || record.kind != Kind::copy || place.extent > kPollBytes) return Role::data;
  if (write) return place.extent <= kFlagBytes ? Role::flag : Role::data;
  SmallRead& earlier = small_reads_[record.site.line % small_reads_.size()];
  if (!same(earlier.site, record.site)) earlier = {record.site, nullptr, in_open_ended_loop(record.site)};
  // It also polls if it repeats itself with no other instruction between.
  earlier.polls |= earlier.address == access.first() && earlier.tick + 1 == order_.issued(record.pipe);
  earlier.address = access.first();
  earlier.tick = order_.issued(record.pipe);
  return earlier.polls ? Role::poll : Role::data;
}

void BlockChecker::log_global(const Record& record, const Access& access, const Place& place, Tick tick) {
  Region& region = *place.region;
  const bool write = isa::writes(access.use);
  if (write && !region.written.load(std::memory_order_relaxed)) region.written = true;
  if (!launch_.several_cores && !write) return;
  const bool cached =
      write && record.kind == Kind::scalar_access && !static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
  const Role role = launch_.several_cores ? role_of(record, access, place) : Role::data;
  log_.add(record, access, place.extent, region,
           {tick, cached ? order_.write_backs() + 1 : 0, role, write ? sample_of(record) : 0}, knowledge_);
  if (ASCSIM_LIKELY(role == Role::data)) return;

  const uint8_t* const first = access.first();
  if (role == Role::poll) poll_ = {first, first + place.extent};
  if (!write) return;
  if (!cached)
    return launch_.order.release(physical_, region, first, first + place.extent, progress(record.pipe), knowledge_);
  // A run of cached stores is released once, as the write-back that must follow it would.
  if (std::exchange(released_region_, &region) == &region && released_sequence_ > last_instruction_) return;
  released_sequence_ = record.sequence;
  Progress own = progress(Pipe::scalar);
  ++own.clock.ticks[Clock::kCache];
  launch_.order.release(physical_, region, region.begin, region.begin + region.bytes, own, knowledge_);
}

void BlockChecker::finish_poll() {
  Knowledge learned = launch_.order.acquire(physical_, poll_.begin, poll_.end, knowledge_);
  poll_ = {};
  if (learned == knowledge_) return;
  knowledge_ = std::move(learned);
  log_.cut();
}

void BlockChecker::finished() {
  order_.finish();
  if (core_.counter_mode && core_.has(isa::Unit::vector)) {
    reporter_.error(Rule::unreset_state, core_.counter_mode_site, [] {
      return Message{"the mask is still in counter mode when the kernel ends, and the next kernel inherits it",
                     {{{}, "call SetMaskNorm() and ResetMask() after the last instruction that needs it"}}};
    });
  }
  if (core_.atomic != isa::AtomicOp::none) {
    reporter_.error(Rule::unreset_state, core_.atomic_site, [] {
      return Message{"copies are still atomic when the kernel ends, and the next kernel inherits that",
                     {{{}, "call SetAtomicNone() after the last copy that should accumulate"}}};
    });
  }
}

}  // namespace ascsim::check
