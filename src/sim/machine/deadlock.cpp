#include "sim/machine/deadlock.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/machine/core.h"
#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

using isa::Record;

std::string describe_wait(const Record& wait) {
  if (wait.kind == isa::Kind::await) {
    const int32_t flag = static_cast<const isa::Crossing&>(wait).flag_id;
    return fmt::format("in {}{}", wait.api, flag >= 0 && !wait.internal ? fmt::format(" for flag {}", flag) : "");
  }
  if (wait.kind != isa::Kind::wait) return fmt::format("in {} for the unit flag", wait.api);
  const auto& flag = static_cast<const isa::Flag&>(wait);
  if (flag.token >= isa::kMutexTokens) return fmt::format("for mutex {}", flag.id());
  if (flag.token >= isa::kQueueTokens) return fmt::format("in {}", wait.api);
  return fmt::format("in {} for the flag {}_{} with id {}", wait.api, isa::name_of(flag.from), isa::name_of(flag.to),
                     flag.id());
}

// The wait behind which the matching set is parked, or null if there is no such set.
const Record* blocker_of(const Core& core, const Record& wait) {
  if (wait.kind == isa::Kind::mmad || wait.kind == isa::Kind::fixpipe) {
    const isa::Pipe other = wait.kind == isa::Kind::mmad ? isa::Pipe::fix : isa::Pipe::cube;
    return &core.pipes.queues[static_cast<int>(other)].front().record();
  }
  if (wait.kind != isa::Kind::wait) return nullptr;
  const auto& flag = static_cast<const isa::Flag&>(wait);
  const auto& queue = core.pipes.queues[static_cast<int>(flag.from)];
  const bool set_is_parked = std::ranges::any_of(queue, [&](const ParkedRecord& parked) {
    return parked.record().kind == isa::Kind::set && static_cast<const isa::Flag&>(parked.record()).token == flag.token;
  });
  return set_is_parked ? &queue.front().record() : nullptr;
}

std::string explain_await(Core& core, const isa::Crossing& await) {
  Run& run = *core.run;
  const Scheduler::Lock lock = run.scheduler.lock();
  const auto [arrived, expected] = run.channels.progress(core, await);
  if (arrived == 0) return "no core signals it: the others have ended, or wait too";
  if (core.blocks > run.groups) {
    return fmt::format(
        "the launch has {} blocks, and {} runs only {} at a time: divide the work among no more than that", core.blocks,
        core.soc.name, run.groups);
  }
  return fmt::format("only {} of {} cores arrive: every core must make this call equally often", arrived, expected);
}

findings::Finding explain_deadlock(Core& core, const Record* scalar_wait, uint32_t pipes, isa::Site site) {
  std::vector<const Record*> chain = {
      scalar_wait != nullptr ? scalar_wait
                             : &core.pipes.queues[std::countr_zero(core.pipes.parked & pipes)].front().record()};
  const Record* blocker = blocker_of(core, *chain.back());
  for (; blocker != nullptr && std::ranges::find(chain, blocker) == chain.end(); blocker = blocker_of(core, *blocker)) {
    chain.push_back(blocker);
  }

  if (blocker != nullptr) {
    // In a circle, the wait that was issued first is the one whose set is missing.
    const auto first = std::ranges::min_element(std::ranges::find(chain, blocker), chain.end(), {}, &Record::sequence);
    chain.erase(std::next(first), chain.end());
    blocker = blocker_of(core, *chain.back());
  }

  const Record& root = *chain.back();
  findings::Finding finding{isa::Rule::deadlock, findings::Severity::error, root.site};
  finding.message =
      fmt::format("{} waits for ever {}", root.pipe == isa::Pipe::scalar ? "the core" : isa::name_of(root.pipe),
                  describe_wait(root));
  if (root.kind == isa::Kind::await) {
    finding.notes.push_back({{}, explain_await(core, static_cast<const isa::Crossing&>(root))});
  } else if (blocker != nullptr) {
    finding.notes.push_back({blocker->site, "its set is queued behind this wait, so the waits form a circle"});
    finding.notes.push_back({{}, "in a loop, set the flag once before the first pass"});
  } else {
    finding.notes.push_back({{}, "there are more waits than sets: in a loop, set the flag once before the first pass"});
  }
  for (auto wait = std::next(chain.rbegin()); wait != chain.rend(); ++wait) {
    finding.notes.push_back({(*wait)->site, fmt::format("so {} waits here {}, whose set is queued behind that",
                                                        isa::name_of((*wait)->pipe), describe_wait(**wait))});
  }
  if (scalar_wait == nullptr && site.file != nullptr) finding.notes.push_back({site, "the core stops here"});
  return finding;
}

}  // namespace

void report_endless_poll(Core& core) {
  core.report(findings::finding_of(
      isa::Rule::deadlock, executing_record != nullptr ? executing_record->site : findings::calling_user_line(),
      "this core polls global memory for ever: every other core has ended, waits or polls too"));
  core.run->fail(core, isa::Rule::deadlock);
}

void report_deadlock(Core& core, const Record* scalar_wait, uint32_t pipes, isa::Site site) {
  // Waiting for a core that has failed is no mistake of its own.
  if (const auto cause = core.run->failure(); cause && cause != isa::Rule::deadlock) core.fiber.exit();

  // The fiber is dropped without unwinding, so nothing may own memory when it fails.
  core.report(explain_deadlock(core, scalar_wait, pipes, site));
  core.run->fail(core, isa::Rule::deadlock);
}

}  // namespace ascsim::machine
