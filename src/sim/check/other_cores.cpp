#include "sim/check/other_cores.h"

#include <cstring>

#include "ascsim/isa/scalar.h"

namespace ascsim::check {
namespace {

using isa::Kind;
using isa::Record;
using Role = GlobalTouch::Role;

constexpr uint64_t kFlagBytes = 64;  // The largest copy that may store a flag.
constexpr uint32_t kCounterLimit = 15;

}  // namespace

OtherCores::OtherCores(LaunchState& launch, const isa::CoreState& core, uint32_t physical, PipeOrder& order,
                       Reporter& reporter)
    : launch_(launch),
      core_(core),
      physical_(physical),
      order_(order),
      reporter_(reporter),
      log_(core, launch.log_limit) {}

OtherCores::~OtherCores() {
  std::vector<GlobalTouch> touches = log_.take();
  const std::lock_guard lock(launch_.mutex);
  std::ranges::move(touches, std::back_inserter(launch_.touches));
  launch_.touches_are_complete &= !log_.has_dropped_entries();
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
  log_.cut();
  released_region_ = nullptr;
}

void OtherCores::write_back_cache() {
  cut();
  cache_invalidated_ = true;
  order_.write_back();
}

void OtherCores::await(const isa::Crossing& await) {
  cut();
  knowledge_ = merge(knowledge_, launch_.order.await(await));
  unanswered_sets_ = {};
  // A round that this core signalled in vouches for its own pipes too.
  if (const Progress* own = find_progress(knowledge_, isa::rank_of(core_))) order_.learn(await.pipe, own->clock);
}

void OtherCores::signal(const isa::Crossing& signal) {
  cut();
  launch_.order.signal(signal, progress(signal.pipe), knowledge_);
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

Role OtherCores::role_of(const Record& record, const Reach& reach) {
  const bool write = isa::writes(reach.use);
  if (record.kind == Kind::scalar_access) {
    if (write) return reach.use == isa::Use::atomic ? Role::poll : Role::flag;
    const bool fresh =
        std::exchange(cache_invalidated_, false) || static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
    return std::exchange(core_.next_read_polls, false) || fresh ? Role::poll : Role::data;
  }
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
  const bool write = isa::writes(reach.use);
  const bool cached =
      write && record.kind == Kind::scalar_access && !static_cast<const isa::ScalarAccess&>(record).bypasses_cache;
  const Role role = launch_.several_cores ? role_of(record, reach) : Role::data;
  log_.add(record, reach, region, {tick, cached ? order_.write_backs() + 1 : 0, role}, knowledge_);
  if (ASCSIM_LIKELY(role == Role::data)) return;

  if (role == Role::poll) poll_ = {reach.begin, reach.end};
  if (!write) return;
  if (!cached)
    return launch_.order.release(physical_, region, reach.begin, reach.end, progress(record.pipe), knowledge_);
  // Cached stores reach memory together, with the next write-back. So a loop of them is published once, as a store to
  // the whole allocation that comes after that write-back.
  const Clock& known = order_.known(Pipe::scalar);
  if (released_region_ == &region && std::memcmp(&released_at_, &known, sizeof(Clock)) == 0) return;
  released_region_ = &region;
  released_at_ = known;
  Progress own = progress(Pipe::scalar);
  ++own.clock.ticks[Clock::kCache];
  launch_.order.release(physical_, region, region.begin, region.begin + region.bytes, own, knowledge_);
}

void OtherCores::finish_poll() {
  Knowledge learned = launch_.order.acquire(physical_, poll_.begin, poll_.end, knowledge_);
  poll_ = {};
  if (learned != knowledge_) cut();
  knowledge_ = std::move(learned);
}

}  // namespace ascsim::check
