#include "sim/machine/functions/thread_windows.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "ascsim/isa/vector_function.h"

namespace ascsim::machine {
namespace {

// Of a window, in accesses. It always has at least one thread's.
constexpr uint32_t kLeastWalk = 8, kMostWalk = 1024;
constexpr uint32_t kLongestDelay = 255;

// True if this is the thread's first access.
bool learn(Series::Habit& habit, const uint8_t* at, uint32_t thread) {
  if (habit.thread == thread) {
    if (habit.made == 1) habit.step = at - habit.first;
    habit.made =
        habit.made != 0 && at > habit.first && at == habit.first + habit.made * habit.step ? habit.made + 1 : 0;
    return false;
  }
  if (habit.made != 0 && habit.thread + 1 == thread && isa::core().function.thread.x != 0 && at >= habit.first) {
    habit.expected.per_thread = habit.made;
    habit.expected.step = habit.made > 1 ? habit.step : 0;
    habit.expected.stride = at - habit.first;
  }
  habit.thread = thread;
  habit.first = at;
  habit.made = 1;
  return true;
}

void note_failure(Series::Habit& habit) {
  habit.expected.per_thread = 0;
  habit.delay = habit.last_delay = std::min(2 * habit.last_delay + 1, kLongestDelay);
}

}  // namespace

template <typename Condition>
void ThreadWindows::close_if(Condition&& condition) {
  for (uint64_t left = open_bits_; left != 0; left &= left - 1) {
    if (condition(open_[std::countr_zero(left)])) close(std::countr_zero(left));
  }
}

bool ThreadWindows::take(Series& series, uint32_t instruction, const uint8_t* at, uint32_t bytes) {
  const isa::FunctionState& function = isa::core().function;
  Series::Habit& habit = series.habit;
  const uint32_t index = instruction % isa::ThreadWindow::kCount;
  if (const Open& last = open_[index]; habit.thread == ~0U && last.lasted && last.instruction == instruction)
    habit.expected = last.walk;
  if (!learn(habit, at, isa::thread_rank()) || habit.expected.per_thread == 0) return false;
  if (habit.delay != 0) {
    --habit.delay;
    return false;
  }

  isa::ThreadWalk walk = habit.expected;
  const uint64_t span = (walk.per_thread - 1) * walk.step + bytes;
  if (!series.holds(at, span)) return false;
  uint64_t threads = std::min(function.threads.x - function.thread.x, std::max(kMostWalk / walk.per_thread, 1U));
  if (walk.stride != 0) threads = std::min(threads, (series.high - at - span) / walk.stride + 1);
  walk.source = &series.source;
  walk.first = at;
  walk.bytes = bytes;
  walk.first_thread = habit.thread;
  walk.count = static_cast<uint32_t>(threads * walk.per_thread);
  walk.space = series.space;
  walk.stores = series.use == isa::Use::write;
  if (walk.count < kLeastWalk || (walk.stores && !walk.keeps_threads_apart(walk))) return false;
  const uint8_t* const end = walk.end();
  close_if([&](const Open& other) {
    return (walk.stores || other.walk.stores) && at < other.end && other.walk.first < end &&
           !walk.keeps_threads_apart(other.walk);
  });
  if (watcher_ != nullptr) walk.count = watcher_->harmless_part(walk) / walk.per_thread * walk.per_thread;
  if (walk.count < kLeastWalk) {
    note_failure(habit);
    return false;
  }

  const uint64_t key = isa::ThreadWindow::key_of(instruction, walk.first_thread);
  windows_[index] = {key,
                     key + walk.count / walk.per_thread,
                     reinterpret_cast<uintptr_t>(at),
                     walk.step,
                     walk.stride - (span - bytes),
                     walk.per_thread,
                     walk.per_thread};
  open_[index] = {&series, walk, walk.end(), instruction};
  open_bits_ |= uint64_t{1} << index;
  return windows_[index].admit(reinterpret_cast<uintptr_t>(at), key);
}

void ThreadWindows::close(uint32_t index) {
  if ((open_bits_ >> index & 1) == 0) return;
  open_bits_ &= ~(uint64_t{1} << index);
  const isa::ThreadWindow window = std::exchange(windows_[index], {});
  Series& series = *open_[index].series;
  isa::ThreadWalk& walk = open_[index].walk;
  const uint32_t whole = static_cast<uint32_t>(window.key) - walk.first_thread;
  walk.count = whole * walk.per_thread + walk.per_thread - window.left;
  series.add(walk);
  if (watcher_ != nullptr) watcher_->threads_walked(walk);
  series.habit.thread = walk.first_thread + (walk.count - 1) / walk.per_thread;
  series.habit.made = 0;
  if (walk.count < kLeastWalk || whole == 0) return note_failure(series.habit);
  series.habit.last_delay = 0;
  open_[index].lasted = true;
}

void ThreadWindows::close_near(const uint8_t* at, uint64_t bytes, bool store) {
  close_if(
      [&](const Open& open) { return (store || open.walk.stores) && at < open.end && open.walk.first < at + bytes; });
}

void ThreadWindows::close_all() {
  close_if([](const Open& /*open*/) { return true; });
}

}  // namespace ascsim::machine
