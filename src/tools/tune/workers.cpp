#include "tools/tune/workers.h"

#include <fmt/core.h>

#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "base/process/pool.h"
#include "compiler/messages.h"
#include "tools/tune/log.h"

namespace ascsim::tune {
namespace {

constexpr size_t kLongestReason = 400;

Trial failed_build(const std::string& output) {
  const std::vector<compiler::Diagnostic> errors = compiler::errors_in(output);
  if (errors.empty()) return {"build", output.substr(0, output.find('\n'))};
  return {"build",
          fmt::format("{}:{}: {}", fs::path(errors[0].file).filename().string(), errors[0].line, errors[0].text)};
}

}  // namespace

void run_in_workers(const Trials& work, size_t slots) {
  const auto attempt = [&](size_t trial, size_t slot) { return to_line({}, work.attempt(trial, slot)); };
  const auto deliver = [&](size_t trial, std::string_view result) {
    const auto line = from_line(result);
    work.deliver(trial, line ? line->second : Trial{"crash", "its result could not be read"});
  };
  const auto lose = [&](size_t trial, process::Status status) {
    work.deliver(trial, {is_from_outside(status.signal) ? kUnjudged : "crash",
                         status.signal != 0 ? fmt::format("its process died: {}", strsignal(status.signal))
                                            : fmt::format("its host code called exit({})", status.code)});
  };
  process::run_in_pool({work.batches, attempt, deliver, lose, work.enough}, slots);
}

Trial Attempts::run(const Changes& changes, bool checks, size_t slot, const Step& step) {
  if (built_ || !changes.needs_build()) return run(changes, std::nullopt, checks, slot, step);
  return run(changes, sources_.edited(sources_.edits_for(changes.constants)), checks, slot, step);
}

Trial Attempts::run(const Changes& changes, const std::optional<Files>& files, bool checks, size_t slot,
                    const Step& step) {
  // The worker's own temporary files go there too, so that none is left if it is killed.
  process::set_variables({{"TMPDIR", scratch_.path()}, {"ASCSIM_CHECK", checks ? "1" : "0"}});
  if (!alone_ && process::variable("ASCSIM_THREADS").empty()) process::set_variables({{"ASCSIM_THREADS", "1"}});
  Trial trial;
  try {
    if (files) {
      built_ = true;
      target_.rebuild(Overlay(scratch_.path() / std::to_string(slot), *files), flags_for(changes.macros));
    }
    if (!unbuilt_) trial = step ? step(target_) : target_.run(changes);
  } catch (const MachineFault& fault) {
    unbuilt_ = {kUnjudged, fault.what()};
  } catch (const std::exception& error) {
    unbuilt_ = failed_build(error.what());
  }
  if (unbuilt_) trial = *unbuilt_;
  if (!machine_fault_in(trial.reason).empty()) trial = {kUnjudged, trial.reason};
  trial.reason.resize(std::min(trial.reason.size(), kLongestReason));
  trial.checked = checks;
  return trial;
}

}  // namespace ascsim::tune
