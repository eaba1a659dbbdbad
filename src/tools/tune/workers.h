// Runs trials in forked processes, several at a time, so that whatever one of them does loses that trial alone.
#pragma once

#include <functional>

#include "tools/tune/target.h"

namespace ascsim::tune {

using Deliver = std::function<void(size_t trial, Trial result)>;

// As process::Tasks.
struct Trials {
  std::vector<std::vector<size_t>> batches;
  std::function<Trial(size_t trial, size_t slot)> attempt;
  Deliver deliver;
  std::function<bool()> enough;
};

// The calling process must have no other threads.
void run_in_workers(const Trials& work, size_t slots);

// What a worker does with a batch of trials that share a build. Each worker has its own copy.
class Attempts {
 public:
  // If `alone`, a kernel may take every processor.
  Attempts(Target& target, const Sources& sources, bool alone) : target_(target), sources_(sources), alone_(alone) {}

  // What to do with the target once it is built. By default, Target::run().
  using Step = std::function<Trial(Target&)>;

  Trial run(const Changes& changes, bool checks, size_t slot, const Step& step = {});
  // With these sources, in place of those that `changes` ask for.
  Trial run(const Changes& changes, const std::optional<Files>& files, bool checks, size_t slot, const Step& step);

 private:
  Target& target_;
  const Sources& sources_;
  bool alone_;
  const TemporaryFolder scratch_;
  bool built_ = false;
  std::optional<Trial> unbuilt_;
};

}  // namespace ascsim::tune
