#include "sim/check/pipe_order.h"

#include <cstring>

namespace ascsim::check {
namespace {

std::string describe_user_flag(uint32_t token) {
  const uint32_t route = token / isa::kEventIds;
  return fmt::format("the flag {}_{} with id {}", isa::name_of(static_cast<Pipe>(route / isa::kPipes)),
                     isa::name_of(static_cast<Pipe>(route % isa::kPipes)), token % isa::kEventIds);
}

}  // namespace

void PipeOrder::barrier(Pipe pipe) {
  if (pipe != Pipe::all) {
    known_[static_cast<int>(pipe)][pipe] = issued_[pipe];
    return;
  }
  published_ = issued_;
  learn(Pipe::scalar, issued_);
}

// The user's wait passes on the queue's earlier set, and only the queue's wait vouches for this one.
void PipeOrder::share_id(const isa::Flag& flag) {
  if (sets_[flag.same_id] > 0) std::swap(flags_[flag.token].clock, flags_[flag.same_id].clock);
}

void PipeOrder::note_second_set(const isa::Flag& flag, const FlagState& state) {
  earlier_sets_[flag.token] = {state.clock, state.site, state.sequence};
}

void PipeOrder::wait_among_sets(const isa::Flag& wait) {
  const FlagState& state = flags_[wait.token];
  // A set may run ahead of a parked wait, so only the order of issue shows two sets with no wait between.
  if (wait.token >= isa::kQueueTokens || wait.sequence < state.sequence) return receive(wait, state.clock);
  // The vendor's own operators set a flag once more, after other work, and wait at once. Cards bear that, and each wait
  // takes the earliest set.
  const EarlierSet& earlier = earlier_sets_[wait.token];
  const bool is_borne =
      sets_[wait.token] == 1 && wait.sequence == state.sequence + 1 && state.sequence > earlier.sequence + 1;
  receive(wait, is_borne ? earlier.clock : state.clock);
  reporter_.add(Rule::flag_misuse, is_borne ? Severity::warning : Severity::error, state.site, earlier.site, [&] {
    return Message{
        fmt::format(
            "{} is set again before its wait; {}", describe_user_flag(wait.token),
            is_borne ? "the wait that follows takes the earlier set" : "a flag is one bit, so the chip may hang"),
        {{earlier.site, "it was last set here"},
         {{}, "give each set its own id with AllocEventID: FetchEventID returns the same one until it is taken"}}};
  });
}

void PipeOrder::finish() {
  // A range equal to itself one word on is all one value, and memcmp is far quicker than the loop.
  if (sets_[0] == 0 && std::memcmp(sets_.data(), sets_.data() + 1, (isa::kMutexTokens - 1) * sizeof(sets_[0])) == 0)
    return;
  for (uint32_t token = 0; token < isa::kMutexTokens; ++token) {
    if (sets_[token] == 0) continue;
    if (token < isa::kQueueTokens) {
      reporter_.error(Rule::flag_misuse, flags_[token].site, [&] {
        return Message{fmt::format("{} is still set when the kernel ends, and would release a wait of the next kernel",
                                   describe_user_flag(token)),
                       {{{}, "add the matching WaitFlag before the kernel returns"}}};
      });
    } else if ((token - isa::kQueueTokens) % 2 == 0) {
      reporter_.error(Rule::queue_misuse, flags_[token].site, [&] {
        return Message{"a tensor is still enqueued when the kernel ends, so its flag stays set",
                       {{{}, "every EnQue needs a DeQue"}}};
      });
    }
  }
}

}  // namespace ascsim::check
