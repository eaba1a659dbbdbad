#include "tools/report/trace.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "tools/report/json_text.h"

namespace ascsim::report {
namespace {

constexpr int kTraceFormat = 1;

struct Track {
  uint32_t process = 0, thread = 0;
};

class Trace {
 public:
  void add(const ProfiledLaunch& launch, const timing::CoreTime* only) {
    const timing::Profile& profile = launch.profile;
    name({}, "Launches (predicted)", "launch");
    event({}, json_text(launch.title()), 0, profile.task_us,
          fmt::format(R"("soc":{},"blocks":{},"predicted":{})", json_text(profile.soc), profile.blocks,
                      json_text(error_band(profile.accuracy))));
    std::vector<Label> labels;
    labels.reserve(profile.lines.size());
    for (const timing::LineTime& line : profile.lines) {
      labels.push_back({json_text(line.api), json_text(place_of(line.file, line.line))});
    }
    const bool with_pipes = spans_ < kMostTraceSpans;
    for (const timing::CoreTime& core : profile.cores) {
      if (only == nullptr || only == &core) add(core, labels, with_pipes);
    }
    origin_us_ += profile.task_us;
  }

  std::string text() const {
    return fmt::format(R"({{"otherData":{{"format":{},"note":"Every figure is a prediction by ascsim, not a )"
                       R"(measurement."}},"displayTimeUnit":"ns","traceEvents":[{}]}})"
                       "\n",
                       kTraceFormat, events_);
  }

 private:
  // Both as JSON.
  struct Label {
    std::string api, place;
  };

  void add(const timing::CoreTime& core, const std::vector<Label>& labels, bool with_pipes) {
    constexpr uint32_t kFirstVectorProcess = 1001;
    const std::string core_name = fmt::format("{} core {}", unit_label(core.unit), core.index);
    Track track = {(core.unit == isa::Unit::vector ? kFirstVectorProcess : 1) + core.index, 0};
    name(track, core_name, "blocks");
    for (const timing::BlockTime& block : core.blocks) {
      event(track, fmt::format(R"("block {}")", block.block), block.start_us, block.end_us, "");
    }
    if (!with_pipes) return;
    for (const isa::Pipe pipe : kPipeOrder) {
      ++track.thread;
      const Label unknown = {json_text(pipe_label(pipe)), "null"};
      for (const timing::Span& span : core.timeline[static_cast<size_t>(pipe)]) {
        const Label& label = span.line < labels.size() ? labels[span.line] : unknown;
        name(track, core_name, pipe_label(pipe));
        event(track, label.api, span.start_us, span.end_us,
              fmt::format(R"("code":{},"instructions":{},"busy_us":{:.4f})", label.place, span.instructions,
                          span.busy_us));
        ++spans_;
      }
    }
  }

  void name(Track track, std::string_view process, std::string_view thread) {
    if (!named_.emplace(track.process, track.thread).second) return;
    const auto describe = [&](std::string_view kind, std::string_view text, uint32_t order) {
      append(track, fmt::format(R"("ph":"M","name":"{}_name","args":{{"name":"{}"}})", kind, text));
      append(track, fmt::format(R"("ph":"M","name":"{}_sort_index","args":{{"sort_index":{}}})", kind, order));
    };
    if (track.thread == 0) describe("process", process, track.process);
    describe("thread", thread, track.thread);
  }

  // Both ends are rounded to the viewers' nanosecond, or neighbours would overlap there.
  void event(Track track, std::string_view json_name, double start_us, double end_us, std::string_view arguments) {
    const auto rounded = [&](double us) { return std::round((origin_us_ + us) * 1e3) / 1e3; };
    append(track, fmt::format(R"("ph":"X","name":{},"ts":{:.3f},"dur":{:.3f},"args":{{{}}})", json_name,
                              rounded(start_us), rounded(end_us) - rounded(start_us), arguments));
  }

  void append(Track track, std::string_view fields) {
    events_ += fmt::format("{}\n{{\"pid\":{},\"tid\":{},{}}}", events_.empty() ? "" : ",", track.process, track.thread,
                           fields);
  }

  std::string events_;
  std::set<std::pair<uint32_t, uint32_t>> named_;
  double origin_us_ = 0;
  size_t spans_ = 0;
};

}  // namespace

std::string chrome_trace(std::span<const ProfiledLaunch> launches, const timing::CoreTime* only) {
  Trace trace;
  for (const ProfiledLaunch& launch : launches) trace.add(launch, only);
  return trace.text();
}

}  // namespace ascsim::report
