#include "sim/check/block_checker.h"

#include <bit>

#include "sim/check/constraints.h"
#include "sim/isa/visit.h"
#include "sim/soc/api_table.h"

namespace ascsim::check {
namespace {

using isa::Access;
using isa::Kind;
using isa::Record;
using isa::ScalarUse;
using isa::Use;
using Role = GlobalTouch::Role;

// The largest store that counts as a flag, and the largest read that counts as a poll for such flags.
constexpr uint64_t kFlagBytes = 64, kPollBytes = 2048;
constexpr uint32_t kCounterLimit = 15;
constexpr uint64_t kWindowBytes = 512, kWindowGrowth = 8;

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
      tiles_(races_, definedness_, core),
      log_(core, launch.log_limit) {}

BlockChecker::~BlockChecker() {
  bounds_.finish();
  std::vector<GlobalTouch> touches = log_.take();
  const std::lock_guard lock(launch_.mutex);
  std::ranges::move(touches, std::back_inserter(launch_.touches));
  launch_.touches_are_complete &= !log_.has_dropped_entries();
  if (last_call_.file == nullptr || isa::rank_of(core_) > launch_.first_rank) return;
  launch_.first_rank = isa::rank_of(core_);
  launch_.last_call = last_call_;
}

void BlockChecker::queue_set(uint32_t token, Pipe from, Site site) { order_.queue_set(token, from, site); }

void BlockChecker::queue_waited(uint32_t token, Pipe to) { order_.queue_wait(token, to); }

[[gnu::always_inline]] inline void BlockChecker::buffer_allocated(const isa::Address& buffer) {
  begin_instruction();
  if (definedness_.forgets(buffer)) tiles_.forget(buffer);
}

isa::Address BlockChecker::queue_allocated(const isa::Address& buffer, uint32_t token, Pipe to) {
  if (to != Pipe::all) order_.queue_wait(token, to);
  buffer_allocated(buffer);
  return buffer;
}

// Every path ends in a jump, so that a flag costs no stack frame.
void BlockChecker::executing(const Record& record) {
  if (ASCSIM_UNLIKELY(poll_.begin != nullptr)) return finish_poll(record);
  if (ASCSIM_LIKELY(record.site.file != nullptr)) assign(last_call_, record.site);
  if (record.kind == Kind::copy) {
    const auto& copy = static_cast<const isa::Copy&>(record);
    return copy.pipe == Pipe::mte2 ? check_tile_copy<true>(copy) : check_tile_copy<false>(copy);
  }
  if (record.kind == Kind::map) return check_tile_map(static_cast<const isa::Map&>(record));
  if (record.kind == Kind::set) return order_.set(static_cast<const isa::Flag&>(record));
  if (record.kind == Kind::wait) return order_.wait(static_cast<const isa::Flag&>(record));
  if (record.kind == Kind::scalar_access) return check_scalar(static_cast<const isa::ScalarAccess&>(record));
  dispatch(record);
}

[[gnu::noinline]] void BlockChecker::dispatch(const Record& record) {
  switch (record.kind) {
    case Kind::barrier:
      return order_.barrier(record.pipe);
    case Kind::signal:
    case Kind::await:
      return cross(static_cast<const isa::Crossing&>(record));
    case Kind::buffer_event: {
      const auto& event = static_cast<const isa::BufferEvent&>(record);
      if (event.step == isa::BufferEvent::Step::allocated) return buffer_allocated(event.buffer);
      begin_instruction();
      tiles_.dissolve_all();
      return bounds_.created(event);
    }
    case Kind::scalar_work:
      return check_types(record);
    case Kind::cache_op:
      cache_invalidated_ = true;
      begin_instruction();
      log_.cut();
      return order_.write_back();
    case Kind::read_register:
      return order_.order(static_cast<const isa::ReadRegister&>(record).from, Pipe::scalar);
    default:
      return check_memory(record);
  }
}

[[gnu::always_inline]] inline void BlockChecker::log_global(const Record& record, const Reach& reach, Region& region,
                                                            Tick tick) {
  const bool write = isa::writes(reach.use);
  if (write && !region.written.load(std::memory_order_relaxed)) region.written = true;
  if (!launch_.several_cores && !write) return;
  // Flags between cores are small integers.
  if (record.pipe == Pipe::scalar || (!isa::is_float(record.type) && reach.extent() <= kPollBytes)) {
    return log_possible_signal(record, reach, region, tick);
  }
  log_.add(record, reach, region, {tick, 0, Role::data}, knowledge_);
}

[[gnu::noinline]] void BlockChecker::check_memory(const Record& record) {
  check_types(record);
  bounds_.settle_capacity();
  begin_instruction();
  footprint_.clear();
  isa::footprint(record, core_, footprint_);
  const size_t count = footprint_.end() - footprint_.begin();
  if (ASCSIM_UNLIKELY(places_.size() < count)) places_.resize(count);
  const Access* const accesses = footprint_.begin();
  Residence* const places = places_.data();

  for (size_t i = 0; i < count; ++i) {
    places[i] = bounds_.check(record, accesses[i]);
    tiles_.dissolve(accesses[i].first(), places[i].extent);
    if (places[i].tracked) races_.check(record, accesses[i], Reach::of(accesses[i], places[i].extent));
  }
  if (!record.internal) {
    isa::visit(record, [&](const auto& instruction) { check_constraints(instruction, footprint_, launch_.soc); });
  }
  const Tick tick = order_.issue(record.pipe);
  for (size_t i = 0; i < count; ++i) {
    if (ASCSIM_LIKELY(places[i].tracked)) {
      const Reach reach = Reach::of(accesses[i], places[i].extent);
      races_.remember(record, record.pipe, accesses[i].base.space, reach, tick);
      if (places[i].region != nullptr) log_global(record, reach, *places[i].region, tick);
    } else if (places[i].region == nullptr && isa::writes(accesses[i].use)) {
      launch_.order.deliver(accesses[i]);
    }
  }
  definedness_.execute(record, footprint_, places);
}

[[gnu::always_inline]] inline bool BlockChecker::is_plain(const Record& record) {
  return types_are_known(record) && !bounds_.capacity_is_unsettled();
}

[[gnu::always_inline]] inline bool BlockChecker::is_harmless(Pipe pipe, Contiguous& run, Use use, uint32_t alignment) {
  const isa::Address& at = run.at;
  if (at.space == isa::Space::ub) {
    if (pipe != Pipe::scalar && tiles_.find_ready(pipe, at, run.bytes, use) != nullptr) return true;
    tiles_.dissolve(at.ptr, run.bytes);
  }
  if (at.space == isa::Space::gm ? (run.region = bounds_.holder(at, run.bytes)) == nullptr
                                 : !bounds_.holds(at, run.bytes, alignment)) {
    return false;
  }
  return at.buffer != isa::kRawPointer && races_.is_clear(pipe, at.space, {at.ptr, at.ptr + run.bytes, use}) &&
         (use == Use::write || definedness_.is_defined(at, run.bytes, run.region));
}

[[gnu::always_inline]] inline void BlockChecker::commit(const Record& record, const Contiguous& run, Use use,
                                                        Tick tick) {
  if (run.at.space == isa::Space::ub && record.pipe != Pipe::scalar &&
      tiles_.keep(record, run.at, run.bytes, use, tick)) {
    return;
  }
  const Reach reach{run.at.ptr, run.at.ptr + run.bytes, use};
  races_.remember(record, record.pipe, run.at.space, reach, tick);
  if (run.region != nullptr) log_global(record, reach, *run.region, tick);
  if (use == Use::write) definedness_.define(run.at, run.bytes, run.region);
}

[[gnu::noinline]] void BlockChecker::check_copy(const isa::Copy& copy) {
  begin_instruction();
  Contiguous src{copy.src, copy.bytes}, dst{copy.dst, copy.bytes};
  if (copy.depth > 0 || copy.padded || copy.atomic != isa::AtomicOp::none || copy.bytes == 0 ||
      copy.src.space == copy.dst.space || !is_plain(copy) ||
      !is_harmless(copy.pipe, src, Use::read, isa::kBlockBytes) ||
      !is_harmless(copy.pipe, dst, Use::write, isa::kBlockBytes)) {
    return check_memory(copy);
  }
  const Tick tick = order_.issue(copy.pipe);
  commit(copy, src, Use::read, tick);
  commit(copy, dst, Use::write, tick);
}

[[gnu::noinline]] void BlockChecker::check_map(const isa::Map& map) {
  begin_instruction();
  const auto run_of = [&](const isa::VectorOperand& operand) {
    return Contiguous{operand.at, isa::divide_up(map.dense * operand.bits, 8)};
  };
  Contiguous dst = run_of(map.dst()), a = run_of(map.source(0)), b = run_of(map.source(1));
  const bool reads_a = map.inputs[0] == isa::Input::tensor, reads_b = map.inputs[1] == isa::Input::tensor;
  const auto harmless = [&](Contiguous & run, Use use) __attribute__((always_inline)) {
    return run.at.space == isa::Space::ub && is_harmless(Pipe::vector, run, use, isa::kBlockBytes);
  };
  if (!map.is_plain() || !is_plain(map) || (reads_a && !harmless(a, Use::read)) ||
      (reads_b && !harmless(b, Use::read)) || !harmless(dst, Use::write)) {
    return check_memory(map);
  }
  if (!map.internal) check_constraints(map, footprint_, launch_.soc);
  const Tick tick = order_.issue(Pipe::vector);
  if (reads_a) commit(map, a, Use::read, tick);
  if (reads_b) commit(map, b, Use::read, tick);
  commit(map, dst, Use::write, tick);
}

template <bool kLoad>
[[gnu::noinline]] void BlockChecker::check_tile_copy(const isa::Copy& copy) {
  constexpr Pipe kPipe = kLoad ? Pipe::mte2 : Pipe::mte3;
  constexpr Use kLocalUse = kLoad ? Use::write : Use::read, kGlobalUse = kLoad ? Use::read : Use::write;
  const isa::Address &local = kLoad ? copy.dst : copy.src, &global = kLoad ? copy.src : copy.dst;
  const uint64_t bytes = copy.bytes;
  if (copy.depth > 0 || copy.padded || copy.atomic != isa::AtomicOp::none || copy.pipe != kPipe || in_scalar_run_ ||
      global.space != isa::Space::gm || global.buffer == isa::kRawPointer || !types_are_known(copy)) {
    return check_copy(copy);
  }
  Tiles::Tile* const tile = tiles_.find_ready(kPipe, local, bytes, kLocalUse);
  Region* const region = bounds_.holder(global, bytes);
  const Reach reach{global.ptr, global.ptr + bytes, kGlobalUse};
  if (tile == nullptr || region == nullptr || !races_.is_clear(kPipe, isa::Space::gm, reach) ||
      (kLoad && !definedness_.is_defined(global, bytes, region))) {
    return check_copy(copy);
  }
  const Tick tick = order_.issue(kPipe);
  tiles_.note(*tile, copy, kPipe, kLocalUse, tick);
  races_.remember(copy, kPipe, isa::Space::gm, reach, tick);
  log_global(copy, reach, *region, tick);
  if (!kLoad) definedness_.define(global, bytes, region);
}

// A source of no bytes is not read.
[[gnu::always_inline]] inline bool BlockChecker::take_in_tiles(const Record& record, const Contiguous& dst,
                                                               const Contiguous& a, const Contiguous& b) {
  if (in_scalar_run_ || !types_are_known(record)) return false;
  Tiles::Tile *const written = tiles_.find_ready(Pipe::vector, dst.at, dst.bytes, Use::write), *first = nullptr,
                     *second = nullptr;
  if (written == nullptr ||
      (a.bytes != 0 && (first = tiles_.find_ready(Pipe::vector, a.at, a.bytes, Use::read)) == nullptr) ||
      (b.bytes != 0 && (second = tiles_.find_ready(Pipe::vector, b.at, b.bytes, Use::read)) == nullptr)) {
    return false;
  }
  const Tick tick = order_.issue(Pipe::vector);
  if (first != nullptr) tiles_.note(*first, record, Pipe::vector, Use::read, tick);
  if (second != nullptr) tiles_.note(*second, record, Pipe::vector, Use::read, tick);
  tiles_.note(*written, record, Pipe::vector, Use::write, tick);
  return true;
}

[[gnu::noinline]] void BlockChecker::check_tile_map(const isa::Map& map) {
  const auto run_of = [&](const isa::VectorOperand& operand, isa::Input input) {
    return Contiguous{operand.at, input == isa::Input::tensor ? isa::divide_up(map.dense * operand.bits, 8) : 0};
  };
  if (!map.is_plain() || !take_in_tiles(map, run_of(map.dst(), isa::Input::tensor),
                                        run_of(map.source(0), map.inputs[0]), run_of(map.source(1), map.inputs[1]))) {
    return check_map(map);
  }
  if (!map.internal) check_constraints(map, footprint_, launch_.soc);
}

// Tiles coincide or lie apart, and the operations up to bit_not have no other constraint in the count form.
bool BlockChecker::admit(const isa::PlainMap& map) {
  if (map.run.op > isa::MapOp::bit_not || isa::reads_destination(map.run.op) || map.type != map.source_type ||
      poll_.begin != nullptr) {
    return false;
  }
  const uint64_t bytes = isa::divide_up(map.run.count * isa::bits_of(map.type), 8);
  return take_in_tiles(map, {map.dst, bytes}, {map.a, map.a.ptr != nullptr ? bytes : 0},
                       {map.b, map.b.ptr != nullptr ? bytes : 0});
}

// The machine may not have looked at the window, or the store may lie beyond its front.
[[gnu::noinline]] void BlockChecker::check_scalar(const isa::ScalarAccess& scalar) {
  const bool store = scalar.use == ScalarUse::store;
  if (scalar.use > ScalarUse::reference || !window(store, scalar.at.buffer).holds(scalar.at, scalar.bytes)) {
    return check_scalar_in_full(scalar);
  }
  if (store) definedness_.define(scalar.at, scalar.bytes, nullptr);
}

// The compiler orders a window's stores, so only their definedness is kept.
void BlockChecker::open_window(const isa::ScalarAccess& scalar) {
  const bool store = scalar.use == ScalarUse::store;
  isa::Window& opened = window(store, scalar.at.buffer);
  const auto try_open = [&](const uint8_t* begin, const uint8_t* end) {
    isa::Address at = scalar.at;
    at.ptr = const_cast<uint8_t*>(begin);
    at.room = static_cast<uint32_t>(end - begin);
    Contiguous run{at, at.room};
    if (!is_harmless(Pipe::scalar, run, store ? Use::write : Use::read, 1)) return false;
    const uint64_t offset = at.offset();
    const uint64_t defined =
        store ? definedness_.unified_buffer().defined.find(false, offset, offset + at.room) - offset : at.room;
    opened = {begin, end, begin + defined, at.buffer};
    if (store) unmarked_[at.buffer % kWindowPairs] = opened.front;
    open_windows_ |= 1U << (&opened - windows_);
    return true;
  };
  const auto ahead = [&](uint64_t bytes) { return scalar.at.ptr + std::min<uint64_t>(scalar.at.room, bytes); };
  if (scalar.at.room < scalar.bytes) return;
  // A window that was too small grows, whichever way the accesses go.
  if (opened.begin != nullptr && opened.buffer == scalar.at.buffer &&
      try_open(std::min<const uint8_t*>(opened.begin, scalar.at.ptr),
               std::max<const uint8_t*>(opened.end, ahead(kWindowGrowth * (opened.end - opened.begin))))) {
    return;
  }
  if (!try_open(scalar.at.ptr, ahead(kWindowBytes))) try_open(scalar.at.ptr, ahead(isa::kBlockBytes));
}

void BlockChecker::define_filled() {
  constexpr uint32_t kStoreWindows = 0xaaaaaaaa;
  for (uint32_t open = open_windows_ & kStoreWindows; open != 0; open &= open - 1) {
    const isa::Window& filled = windows_[std::countr_zero(open)];
    const uint8_t* const begin = std::exchange(unmarked_[std::countr_zero(open) / 2], filled.front);
    if (begin == filled.front) continue;
    definedness_.define({const_cast<uint8_t*>(begin), 0, filled.buffer, isa::Space::ub, 0}, filled.front - begin,
                        nullptr);
  }
}

[[gnu::noinline]] void BlockChecker::end_scalar_run() {
  define_filled();
  for (; open_windows_ != 0; open_windows_ &= open_windows_ - 1) windows_[std::countr_zero(open_windows_)] = {};
  released_region_ = nullptr;
  in_scalar_run_ = false;
}

[[gnu::noinline]] void BlockChecker::check_scalar_in_full(const isa::ScalarAccess& scalar) {
  define_filled();
  // The second of two accesses in a row suggests a loop, so it looks ahead.
  if (scalar.at.space == isa::Space::ub && scalar.use <= ScalarUse::reference && launch_.kernel.auto_sync &&
      std::exchange(in_scalar_run_, true)) {
    open_window(scalar);
    if (window(scalar.use == ScalarUse::store, scalar.at.buffer).admit(scalar.at, scalar.bytes)) return;
  }
  Contiguous run{scalar.at, scalar.bytes};
  if ((scalar.use == ScalarUse::load || scalar.use == ScalarUse::reference) && !scalar.bypasses_cache &&
      is_harmless(Pipe::scalar, run, Use::read, 1)) {
    if (run.region == nullptr) return;
    if (scalar.use == ScalarUse::reference) run.region->note_reference();
    commit(scalar, run, Use::read, order_.issue(Pipe::scalar));
  } else if (scalar.use == ScalarUse::store && !scalar.bypasses_cache &&
             is_harmless(Pipe::scalar, run, Use::write, 1)) {
    commit(scalar, run, Use::write, order_.issue(Pipe::scalar));
  } else if (scalar.use == ScalarUse::escape) {
    tiles_.dissolve(scalar.at.ptr, scalar.at.room);
    definedness_.escape(scalar.at);
  } else {
    tiles_.dissolve(scalar.at.ptr, scalar.bytes);
    // A reference may be there to be written through, so what it holds counts as defined.
    if (scalar.use == ScalarUse::reference) definedness_.assume_defined(scalar.at, scalar.bytes, launch_.global);
    check_memory(scalar);
  }
}

BlockChecker::Signature& BlockChecker::signature_of(const Record& record) {
  return signatures_[(reinterpret_cast<uintptr_t>(record.api) + 7 * static_cast<size_t>(record.type)) %
                     signatures_.size()];
}

[[gnu::always_inline]] inline bool BlockChecker::types_are_known(const Record& record) {
  const Signature& seen = signature_of(record);
  return (seen.api == record.api && seen.type == record.type && seen.source_type == record.source_type) ||
         record.internal;
}

void BlockChecker::check_types(const Record& record) {
  if (types_are_known(record)) return;
  signature_of(record) = {record.api, record.type, record.source_type};
  bounds_.calling(record.api);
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
  begin_instruction();
  if (crossing.kind == Kind::await) {
    knowledge_ = merge(knowledge_, launch_.order.await(crossing));
    unanswered_sets_ = {};
    // A round that this core signalled in vouches for its own pipes too.
    if (const Progress* own = find_progress(knowledge_, isa::rank_of(core_))) order_.learn(crossing.pipe, own->clock);
    for (const auto& [begin, pattern, space] : launch_.order.take_deliveries(core_)) {
      tiles_.dissolve(begin, pattern.extent());
      definedness_.receive(space, begin, pattern);
    }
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

Role BlockChecker::role_of(const Record& record, const Reach& reach) {
  const bool write = isa::writes(reach.use);
  if (record.kind == Kind::scalar_access) {
    if (write) return reach.use == isa::Use::atomic ? Role::poll : Role::flag;
    const bool fresh =
        std::exchange(cache_invalidated_, false) || static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
    return fresh ? Role::poll : Role::data;
  }
  if (record.kind != Kind::copy) return Role::data;
  if (write) return reach.extent() <= kFlagBytes ? Role::flag : Role::data;
  SmallRead& earlier = small_reads_[record.site.line % small_reads_.size()];
  if (!same(earlier.site, record.site)) earlier = {record.site, nullptr, in_open_ended_loop(record.site)};
  // It also polls if it repeats itself with no other instruction between.
  earlier.polls |= earlier.address == reach.begin && earlier.tick + 1 == order_.issued(record.pipe);
  earlier.address = reach.begin;
  earlier.tick = order_.issued(record.pipe);
  return earlier.polls ? Role::poll : Role::data;
}

[[gnu::noinline]] void BlockChecker::log_possible_signal(const Record& record, Reach reach, Region& region, Tick tick) {
  const bool write = isa::writes(reach.use);
  const bool cached =
      write && record.kind == Kind::scalar_access && !static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
  const Role role = launch_.several_cores ? role_of(record, reach) : Role::data;
  log_.add(record, reach, region, {tick, cached ? order_.write_backs() + 1 : 0, role}, knowledge_);
  if (ASCSIM_LIKELY(role == Role::data)) return;

  const uint8_t* const first = reach.begin;
  if (role == Role::poll) poll_ = {first, first + reach.extent()};
  if (!write) return;
  if (!cached)
    return launch_.order.release(physical_, region, first, first + reach.extent(), progress(record.pipe), knowledge_);
  // A run of cached stores is released once, as the write-back that must follow it would.
  if (std::exchange(released_region_, &region) == &region) return;
  in_scalar_run_ = true;
  Progress own = progress(Pipe::scalar);
  ++own.clock.ticks[Clock::kCache];
  launch_.order.release(physical_, region, region.begin, region.begin + region.bytes, own, knowledge_);
}

[[gnu::noinline]] void BlockChecker::finish_poll(const Record& next) {
  Knowledge learned = launch_.order.acquire(physical_, poll_.begin, poll_.end, knowledge_);
  poll_ = {};
  if (learned != knowledge_) log_.cut();
  knowledge_ = std::move(learned);
  executing(next);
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
