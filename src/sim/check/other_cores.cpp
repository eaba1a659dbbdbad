#include "sim/check/other_cores.h"
#include "sim/isa/vector_functions.h"

#include <cstring>

namespace ascsim::check {
namespace {

using isa::Kind;
using isa::Record;
using Role = GlobalTouch::Role;

constexpr uint64_t kFlagBytes = 64;  // The largest copy that may store a flag.
constexpr uint32_t kCounterLimit = 15;

}  // namespace

OtherCores::OtherCores(LaunchState& launch, const isa::CoreState& core, uint32_t physical, PipeOrder& order,
                       const PipeRaces& races, Reporter& reporter)
    : launch_(launch),
      core_(core),
      physical_(physical),
      order_(order),
      reporter_(reporter),
      log_(core, launch.log_room),
      cache_(reporter, races) {}

OtherCores::~OtherCores() {
  load_windows_.close(true);
  std::vector<GlobalTouch> touches = log_.take();
  cache_.place_write_backs(touches);
  const bool is_complete = log_.dropped().file == nullptr;
  if (!is_complete) {
    reporter_.warning(Rule::core_race, log_.dropped(), [] {
      return Message{
          "the host has no room for a log of all accesses to global memory; the checker forgets some from this line, "
          "and may miss a race with one",
          {{{}, "check a smaller shape too"}}};
    });
  }
  const std::lock_guard lock(launch_.mutex);
  std::ranges::move(touches, std::back_inserter(launch_.touches));
  launch_.touches_are_complete &= is_complete;
  if (last_call_.file == nullptr || isa::rank_of(core_) > launch_.first_rank) return;
  launch_.first_rank = isa::rank_of(core_);
  launch_.last_call = last_call_;
}

Progress OtherCores::progress(Pipe pipe) {
  Progress own{isa::rank_of(core_), {}};
  order_.publish(pipe, own.clock);
  return own;
}

// Another core may come to know of the accesses so far and not of later ones, so the two must not be joined.
void OtherCores::cut() {
  load_windows_.close();
  log_.end_round();
  released_region_ = nullptr;
  is_flushing_ = false;
}

// `more` includes what is known already.
void OtherCores::learn(Knowledge more) {
  if (more != knowledge_) cut();
  knowledge_ = std::move(more);
}

void OtherCores::check_shared(const isa::ScalarAccess& access) {
  const Tick tick = order_.issue(Pipe::scalar);
  Knowledge released;
  if (access.bypasses_cache && access.use == isa::ScalarUse::store) {
    cut();
    released = merge(known_to(Pipe::scalar), just(progress(Pipe::scalar)));
  }
  learn(merge(launch_.shared_scalars.check(access, core_, tick, known_to(Pipe::scalar), released, reporter_),
              knowledge_));
}

void OtherCores::write_back_cache(const isa::CacheOp& op) {
  if (!op.whole_cache && op.at.space != isa::Space::gm) return;
  load_windows_.close();
  if (op.discards) cache_.expect_clean(op);
  log_.cut();
  released_region_ = nullptr;
  cache_invalidated_ = true;
  if (!std::exchange(is_flushing_, true)) order_.write_back();
  cache_.flush(op.whole_cache ? nullptr : line_start(op.at.ptr), order_.write_backs());
}

void OtherCores::await(const isa::Crossing& await) {
  cut();
  Knowledge learned = launch_.order.await(await);
  if (await.pipe == Pipe::scalar || await.pipe == Pipe::all) {
    learned = knowledge_ = merge(knowledge_, learned);
  } else {
    if (pipe_waits_ == nullptr) pipe_waits_ = std::make_unique<PipeWaits>(order_);
    pipe_waits_->add(await.pipe, learned, knowledge_);
  }
  unanswered_sets_ = {};
  // A round that this core signalled in vouches for its own pipes too.
  if (const Progress* own = find_progress(learned, isa::rank_of(core_))) order_.learn(await.pipe, own->clock);
}

void OtherCores::signal(const isa::Crossing& signal) {
  cut();
  launch_.order.signal(signal, progress(signal.pipe), known_to(signal.pipe));
  if (signal.flag_id >= 0 && ++unanswered_sets_[signal.flag_id % unanswered_sets_.size()] > kCounterLimit) {
    reporter_.warning(Rule::flag_misuse, signal.site, [&] {
      return Message{
          fmt::format("cross-core flag {} is set a 16th time with no wait on this core; its counter holds 15, "
                      "so it overflows if the other core falls that far behind",
                      signal.flag_id),
          {{{}, "have the other core answer with a flag of its own, and wait for that"}}};
    });
  }
}

void OtherCores::close_windows_before(const Record& record, isa::Use use, const Region& region) {
  const bool is_cached =
      record.kind == Kind::scalar_access && !static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
  if ((isa::writes(use) && load_windows_.covers(region)) || (!is_cached && cache_.may_meet(use, region)))
    load_windows_.close();
}

// `fresh`: it gets what memory holds now. Where another compiler made the kernel, any such load may be a poll.
bool OtherCores::scalar_load_polls(bool fresh) {
  return std::exchange(core_.next_read_polls, false) || (fresh && !launch_.kernel.announces_pointers);
}

Role OtherCores::role_of(const Record& record, const Reach& reach) {
  const bool write = isa::writes(reach.use);
  if (record.kind == Kind::scalar_access) {
    if (write) return reach.use == isa::Use::atomic ? Role::poll : Role::flag;
    return scalar_load_polls(true) ? Role::poll : Role::data;
  }
  if (record.kind == Kind::function_access && static_cast<const isa::FunctionAccess&>(record).signals)
    return reach.use == isa::Use::write ? Role::flag : Role::poll;
  if (record.kind != Kind::copy) return Role::data;
  if (write) return reach.extent() <= kFlagBytes ? Role::flag : Role::data;
  SmallRead& earlier = small_reads_[record.site.line % small_reads_.size()];
  if (!same(earlier.site, record.site)) earlier = {record.site};
  // A poll that succeeds at once looks like any other read, so the compiler tells. Where another compiler made the
  // kernel, any read of a flag's size may be one.
  earlier.polls |= std::exchange(core_.next_read_polls, false) ||
                   (launch_.kernel.has_unseen_stores() && reach.extent() <= kFlagBytes);
  // It also polls if it repeats itself with no other instruction between.
  earlier.polls |= earlier.address == reach.begin && earlier.tick + 1 == order_.issued(record.pipe);
  earlier.address = reach.begin;
  earlier.tick = order_.issued(record.pipe);
  return earlier.polls ? Role::poll : Role::data;
}

void OtherCores::log_possible_signal(const Record& record, Reach reach, Region& region, Tick tick) {
  const Role role = launch_.several_cores ? role_of(record, reach) : Role::data;
  const Knowledge& known = known_to(record.pipe);
  log_.add(record, reach, region, {tick, 0, role, known, known});
  if (role == Role::poll) poll_ = {reach.begin, reach.end};
  if (role == Role::data || !isa::writes(reach.use)) return;
  is_flushing_ = false;
  launch_.order.release(physical_, region, reach.begin, reach.end, progress(record.pipe), known,
                        record.kind == Kind::function_access && reach.use == isa::Use::atomic);
}

void OtherCores::log_scalar(const Record& record, Reach reach, Region& region, Tick tick) {
  if (record.kind != Kind::scalar_access || static_cast<const isa::ScalarAccess&>(record).bypasses_cache) {
    cache_.go_past(record, reach, region);
    return log_possible_signal(record, reach, region, tick);
  }
  const Knowledge& now = known_to(Pipe::scalar);
  const Knowledge& fetched = cache_.access(record, reach, region, now);
  if (!isa::writes(reach.use)) {
    const bool polls = scalar_load_polls(std::exchange(cache_invalidated_, false)) && launch_.several_cores;
    if (polls) poll_ = {reach.begin, reach.end};
    return log_.add(record, reach, region, {tick, 0, polls ? Role::poll : Role::data, now, fetched});
  }
  is_flushing_ = false;
  log_.add(record, reach, region, {tick, order_.write_backs() + 1, Role::flag, now, fetched});
  if (!launch_.several_cores) return;
  // Cached stores reach memory together, with the next write-back. So a loop of them is published once, as a store to
  // the whole allocation that comes after that write-back.
  const Clock& known = order_.known(Pipe::scalar);
  if (released_region_ == &region && std::memcmp(&released_at_, &known, sizeof(Clock)) == 0) return;
  released_region_ = &region;
  released_at_ = known;
  Progress own = progress(Pipe::scalar);
  ++own.clock.ticks[Clock::kCache];
  launch_.order.release(physical_, region, region.begin, region.begin + region.bytes, own, now);
}

void OtherCores::finish_poll() {
  learn(launch_.order.acquire(physical_, poll_.begin, poll_.end, knowledge_));
  cache_.renew(std::exchange(poll_, {}).begin, known_to(Pipe::scalar));
}

}  // namespace ascsim::check
