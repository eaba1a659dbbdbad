#include "sim/check/stream_races.h"

#include <utility>

#include "sim/check/constraints.h"

namespace ascsim::check {
namespace {

// Beyond this, a stream that nobody waits for drops the accesses that its later tasks have repeated.
constexpr size_t kMostUnsorted = 4096;

using Access = StreamRaces::Access;

bool share_a_byte(const Access& a, const Access& b) {
  if (a.allocation != b.allocation) return false;
  if (a.scattered == nullptr)
    return b.scattered != nullptr ? share_a_byte(b, a) : intersect(a.begin, a.pattern, b.begin, b.pattern);
  a.scattered->tidy();
  const std::vector<Scattered::Run>& runs = a.scattered->runs;
  for (auto run = std::ranges::upper_bound(runs, b.begin, {}, &Scattered::Run::second);
       run != runs.end() && run->first < b.end; ++run) {
    if (intersect(run->first, isa::Pattern(run->second - run->first), b.begin, b.pattern)) return true;
  }
  return false;
}

}  // namespace

findings::Location Task::location() const {
  return stream == kHost ? findings::calling_user_line() : findings::user_line(callers);
}

StreamClock StreamRaces::end_of(int32_t stream) {
  StreamClock clock = streams_[stream].after;
  clock[stream] = streams_[stream].submitted;
  return clock;
}

void StreamRaces::wait(int32_t waiter, const StreamClock& clock) {
  for (const auto& [id, ended] : clock) {
    Stream& stream = streams_[id];
    if (ended <= stream.awaited) continue;
    uint64_t& known = waiter == kHost ? stream.awaited : streams_[waiter].after[id];
    known = std::max(known, ended);
    if (stream.awaited == stream.submitted) pending_.erase(id);
  }
}

bool StreamRaces::host_has_waited_for(const Task& task) const {
  return task.number <= streams_.at(task.stream).awaited;
}

const std::shared_ptr<const Task>& StreamRaces::begin(int32_t stream, std::string name) {
  reported_.clear();
  written_.clear();
  if (const auto pending = pending_.find(stream); pending != pending_.end()) {
    for (TouchIndex<Access>* const accesses : {&pending->second.reads, &pending->second.writes}) {
      if (accesses->unsorted() > kMostUnsorted) accesses->sort();
    }
  }
  return task_ = std::make_shared<Task>(Task{std::move(name), stream, ++streams_[stream].submitted,
                                             stream == kHost ? std::vector<void*>() : findings::callers()});
}

void StreamRaces::use(Access access) {
  const bool write = isa::writes(access.use);
  for (auto& [id, pending] : pending_) {
    if (id == task_->stream) continue;
    const StreamClock& after = streams_[task_->stream].after;
    const uint64_t ended = std::max(streams_[id].awaited, after.contains(id) ? after.at(id) : 0);
    if (ended == streams_[id].submitted) continue;
    const auto compare = [&](const Access& earlier) {
      const bool both_atomic = access.use == isa::Use::atomic && earlier.use == isa::Use::atomic;
      if (earlier.task->number > ended && !both_atomic && !reported_.contains(earlier.task.get()) &&
          share_a_byte(access, earlier))
        report(access, earlier);
    };
    pending.writes.for_each_near(access.begin, access.end, compare);
    if (write) pending.reads.for_each_near(access.begin, access.end, compare);
  }
  if (task_->stream == kHost) return;
  access.task = task_;
  (write ? pending_[task_->stream].writes : pending_[task_->stream].reads).add(std::move(access));
}

void StreamRaces::use_in_launch(std::span<const GlobalTouch> touches) {
  for (const GlobalTouch& touch : touches) {
    use({touch, touch.region->number, touch.scattered, nullptr});
    if (isa::writes(touch.use) && std::ranges::count(written_, touch.region->begin) == 0)
      written_.push_back(touch.region->begin);
  }
}

void StreamRaces::report(const Access& access, const Access& earlier) {
  const Task& other = *earlier.task;
  reported_.insert(&other);
  const bool on_host = task_->stream == kHost;
  findings::Finding finding = {
      Rule::stream_race,
      Severity::error,
      task_->location(),
      fmt::format("{} {} memory that {} may still be {}{}", task_->name,
                  access.use == isa::Use::scratch ? "releases"
                  : isa::writes(access.use)       ? "writes"
                                                  : "reads",
                  other.name, isa::writes(earlier.use) ? "writing" : "reading", on_host ? "" : " on another stream"),
      {{other.location(), fmt::format("{} was submitted here", other.name)}}};
  for (const Access* const one : {&access, &earlier}) {
    if (one->site.file != nullptr) finding.notes.push_back({one->site, fmt::format("the {} is here", one->api)});
  }
  finding.notes.push_back(
      {{},
       on_host ? "call aclrtSynchronizeStream first: a copy, a fill or a release by the host waits for no stream"
               : "use one stream, or order the two with aclrtRecordEvent and aclrtStreamWaitEvent"});
  access.use == isa::Use::scratch ? early_releases_.push_back(std::move(finding)) : findings::add(std::move(finding));
}

void StreamRaces::settle_releases(Severity severity) {
  for (findings::Finding& finding : std::exchange(early_releases_, {})) {
    finding.severity = severity;
    findings::add(std::move(finding));
  }
}

}  // namespace ascsim::check
