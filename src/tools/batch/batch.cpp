#include "tools/batch/batch.h"

#include <fmt/core.h>

#include "base/cache.h"
#include "base/process/pool.h"
#include "compiler/toolchain.h"
#include "tools/batch/judge.h"
#include "tools/batch/remote.h"
#include "tools/jobs/cluster.h"

namespace ascsim::batch {
namespace {

class Batch {
 public:
  Batch(const Candidates& candidates, const BatchOptions& options, const Progress& progress)
      : candidates_(candidates), options_(options), progress_(progress), results_(options.out) {}

  Totals run() {
    const process::Interruption guard;
    tally_.total = candidates_.size();
    for (size_t i = 0; i < candidates_.size() && process::Interruption::received() == 0; ++i) {
      if (!keeps_its_result(i)) waiting_.push_back(i);
    }
    start_ = tune::seconds_now();
    if (!waiting_.empty() && process::Interruption::received() == 0)
      options_.ray.empty() ? run_here() : run_on_cluster();
    tally_.interruption = tally_.done < tally_.total ? process::Interruption::received() : 0;
    return tally_;
  }

 private:
  struct InHand {
    Candidate candidate;
    std::string digest;
  };

  bool keeps_its_result(size_t index) {
    if (results_.empty()) return false;
    const Candidate candidate = candidates_[index];
    if (!results_.knows(candidate)) return false;
    const std::string digest = candidate.digest();
    if (const std::optional<Result> result = results_.standing(candidate, digest)) {
      ++tally_.kept;
      count(*result);
      return true;
    }
    tally_.changed += results_.has_changed(candidate, digest);
    tally_.outdated += results_.is_outdated(candidate, digest);
    return false;
  }

  const Candidate& take_up(size_t task) {
    Candidate candidate = candidates_[waiting_[task]];
    std::string digest = candidate.digest();
    return (in_hand_[task] = {std::move(candidate), std::move(digest)}).candidate;
  }

  void count(const Result& result) {
    ++tally_.done;
    ++tally_.verdicts[result.verdict];
  }

  void deliver(size_t task, std::string_view judgement) {
    const Result result = results_.add(in_hand_.at(task).candidate, in_hand_.at(task).digest, judgement);
    in_hand_.erase(task);
    count(result);
    report(&result);
  }

  void report(const Result* latest) {
    tally_.seconds = tune::seconds_now() - start_;
    progress_(tally_, latest);
  }

  void run_here() {
    // Without these no candidate could be judged, so say it once.
    compiler::host_compiler();
    cache_folder();
    process::Tasks work;
    for (size_t task = 0; task < waiting_.size(); ++task) work.batches.push_back({task});
    work.prepare = [&](size_t task) { take_up(task); };
    work.attempt = [&](size_t task, size_t /*slot*/) {
      results_.let_go();
      return judge(in_hand_.at(task).candidate, options_.jobs == 1 || waiting_.size() == 1);
    };
    work.deliver = [&](size_t task, std::string_view judgement) { deliver(task, judgement); };
    work.lose = [&](size_t task, process::Status /*status*/) {
      deliver(task, unjudged("the process that watched it was killed"));
    };
    work.enough = [&] { return report(nullptr), false; };
    process::run_in_pool(work, options_.jobs);
  }

  void run_on_cluster() {
    jobs::RemoteWork work;
    work.count = waiting_.size();
    work.pack = [&](size_t task) -> std::optional<std::string> {
      const Candidate& candidate = take_up(task);
      try {
        return jobs::pack_task(kTaskKind, to_json(candidate), candidate.files());
      } catch (const std::runtime_error& error) {
        deliver(task, unjudged(error.what()));
        return std::nullopt;
      }
    };
    work.deliver = [&](size_t task, std::string_view judgement) { deliver(task, judgement); };
    work.lose = [&](size_t task, std::string_view reason) {
      deliver(task, unjudged(fmt::format("it lost one worker after another: {}", reason)));
    };
    work.enough = [&] { return report(nullptr), false; };
    jobs::Cluster(options_.ray, options_.jobs).run(work);
  }

  const Candidates& candidates_;
  const BatchOptions& options_;
  const Progress& progress_;
  ResultsFile results_;
  std::vector<size_t> waiting_;       // The candidate of each task.
  std::map<size_t, InHand> in_hand_;  // By task.
  Totals tally_;
  double start_ = 0;
};

}  // namespace

Totals run_batch(const Candidates& candidates, const BatchOptions& options, const Progress& progress) {
  return Batch(candidates, options, progress).run();
}

}  // namespace ascsim::batch
