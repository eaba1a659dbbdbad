#include "batch/batch.h"

#include <fmt/core.h>

#include "batch/judge.h"
#include "batch/remote.h"
#include "driver/cache.h"
#include "driver/toolchain.h"
#include "jobs/cluster.h"
#include "jobs/pool.h"

namespace ascsim::batch {
namespace {

class Batch {
 public:
  Batch(const BatchOptions& options, const Progress& progress)
      : options_(options), progress_(progress), results_(options.out) {}

  Tally run(const std::vector<Candidate>& candidates) {
    const jobs::Interruption guard;
    tally_.total = candidates.size();
    for (size_t i = 0; i < candidates.size() && jobs::Interruption::received() == 0; ++i) consider(candidates[i]);
    start_ = tune::seconds_now();
    if (!waiting_.empty() && jobs::Interruption::received() == 0) options_.ray.empty() ? run_here() : run_on_cluster();
    tally_.interruption = tally_.done < tally_.total ? jobs::Interruption::received() : 0;
    return tally_;
  }

 private:
  struct Waiting {
    const Candidate& candidate;
    std::string digest;
  };

  void consider(const Candidate& candidate) {
    std::string digest = candidate.digest();
    if (const std::optional<Result> result = results_.standing(candidate, digest)) {
      ++tally_.kept;
      return count(*result);
    }
    tally_.changed += results_.has_changed(candidate, digest);
    waiting_.push_back({candidate, std::move(digest)});
  }

  void count(const Result& result) {
    ++tally_.done;
    ++tally_.verdicts[result.verdict];
  }

  void deliver(size_t task, std::string_view judgement) {
    const Result result = results_.add(waiting_[task].candidate, waiting_[task].digest, judgement);
    count(result);
    report(&result);
  }

  void report(const Result* latest) {
    tally_.seconds = tune::seconds_now() - start_;
    progress_(tally_, latest);
  }

  void run_here() {
    // Without these no candidate could be judged, so say it once.
    driver::host_compiler();
    driver::cache_folder();
    jobs::Work work;
    for (size_t task = 0; task < waiting_.size(); ++task) work.batches.push_back({task});
    work.attempt = [&](size_t task, size_t /*slot*/) {
      results_.let_go();
      return judge(waiting_[task].candidate, options_.jobs == 1 || waiting_.size() == 1);
    };
    work.deliver = [&](size_t task, std::string_view judgement) { deliver(task, judgement); };
    work.lose = [&](size_t task, int /*status*/) { deliver(task, unjudged("the process that watched it was killed")); };
    work.enough = [&] { return report(nullptr), false; };
    jobs::run_in_pool(work, options_.jobs);
  }

  void run_on_cluster() {
    jobs::RemoteWork work;
    work.count = waiting_.size();
    work.pack = [&](size_t task) -> std::optional<std::string> {
      const Candidate& candidate = waiting_[task].candidate;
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

  const BatchOptions& options_;
  const Progress& progress_;
  Results results_;
  std::vector<Waiting> waiting_;
  Tally tally_;
  double start_ = 0;
};

}  // namespace

Tally run_batch(const std::vector<Candidate>& candidates, const BatchOptions& options, const Progress& progress) {
  return Batch(options, progress).run(candidates);
}

}  // namespace ascsim::batch
