#include "tools/tune/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ascsim::tune {
namespace {

constexpr double kAssumedError = 0.2;  // Where no published timing has measured the model's.
constexpr size_t kMostListedValues = 20;

double error_of(const Tuning& tuning) {
  const double error = tuning.ranked[0].trial.model_error;
  return error > 0 ? error : kAssumedError;
}

bool ties_with_best(const Tuning& tuning, const Attempt& entry) {
  return entry.trial.total_us() <= tuning.ranked[0].trial.total_us() * (1 + error_of(tuning));
}

std::string label_of(const Tuning& tuning, const Candidate& candidate) {
  std::vector<std::string> settings;
  for (size_t i = 0; i < candidate.size(); ++i) {
    if (!candidate[i].empty()) settings.push_back(fmt::format("{}={}", tuning.knobs[i].name, candidate[i]));
  }
  if (candidate == baseline_of(tuning.knobs)) settings.emplace_back("(baseline)");
  return printable(fmt::to_string(fmt::join(settings, " ")));
}

std::string format_shortlist(const Tuning& tuning, size_t shortlist) {
  const Trial& baseline = tuning.survey.baseline;
  std::string text = "rank   predicted us  speed-up  values\n";
  for (size_t i = 0; i < tuning.ranked.size(); ++i) {
    const Attempt& entry = tuning.ranked[i];
    if (i >= shortlist && entry.candidate != baseline_of(tuning.knobs)) continue;
    const double time = entry.trial.total_us();
    text += fmt::format("{:>4} {} {:>12.2f}  {:>8}  {}\n", i + 1, i > 0 && ties_with_best(tuning, entry) ? '~' : ' ',
                        time, baseline.counts() ? fmt::format("{:.2f}", baseline.total_us() / time) : "-",
                        label_of(tuning, entry.candidate));
  }
  const auto ties =
      std::ranges::count_if(tuning.ranked, [&](const Attempt& entry) { return ties_with_best(tuning, entry); });
  if (ties > 1) {
    text += fmt::format("~ the model cannot tell the first {} apart: its error is {} {:.0f}%\n", ties,
                        tuning.ranked[0].trial.model_error > 0 ? "about" : "unknown here, and taken as",
                        100 * error_of(tuning));
  }
  return text;
}

std::string format_cases(const Tuning& tuning) {
  const Survey& survey = tuning.survey;
  if (survey.cases.size() < 2) return "";
  std::string text = "\n baseline us    winner us  case\n";
  for (size_t i = 0; i < survey.cases.size(); ++i) {
    text += fmt::format("{:>12} {:>12.2f}  {}\n",
                        survey.baseline.counts() ? fmt::format("{:.2f}", survey.baseline.times_us.at(i)) : "-",
                        tuning.ranked[0].trial.times_us.at(i), survey.cases[i]);
  }
  return text;
}

std::string format_rejections(const Tuning& tuning, size_t shortlist, bool every_one) {
  std::map<std::string, std::vector<const Attempt*>> kinds;
  for (const Attempt& entry : tuning.rejected) kinds[entry.trial.rejection].push_back(&entry);
  std::string text;
  for (const auto& [kind, entries] : kinds) {
    // These would have led the shortlist.
    const size_t shown = std::min(entries.size(), every_one ? entries.size() : kind == kOtherShapes ? shortlist : 1);
    text += fmt::format("{} rejected for {}{}\n", entries.size(), printable(kind),
                        shown == entries.size() ? ":" : ", such as");
    for (size_t i = 0; i < shown; ++i) {
      text += fmt::format("  {}: {}\n", label_of(tuning, entries[i]->candidate), printable(entries[i]->trial.reason));
    }
  }
  return text;
}

std::string format_verdict(const Tuning& tuning) {
  std::string text = fmt::format("tried {} {:.0f} candidates in {:.1f} s",
                                 tuning.exhaustive ? "all" : fmt::format("{} of", tuning.tried), size_of(tuning.knobs),
                                 tuning.search_seconds);
  if (tuning.resumed > 0) text += fmt::format(", {} of them from the log", tuning.resumed);
  text += fmt::format("; outputs were judged by {}\n", tuning.survey.judge);
  if (std::ranges::any_of(tuning.rejected,
                          [](const Attempt& entry) { return entry.trial.rejection == kOtherShapes; })) {
    text +=
        "faster candidates break shapes that the baseline gets right; if it needs only the given ones, add "
        "--no-sweep\n";
  }
  if (tuning.ranked.empty()) return text + "no candidate is right\n";
  const Attempt& best = tuning.ranked[0];
  text += fmt::format("best: {}, predicted at {:.2f} us on {}\n", label_of(tuning, best.candidate),
                      best.trial.total_us(), tuning.survey.soc->name);
  if (tuning.other_shapes > 0) {
    text += fmt::format("it holds on the {} cases of the sweep that the baseline gets right\n", tuning.other_shapes);
  }
  for (const std::string& note : tuning.notes) text += fmt::format("note: {}\n", printable(note));
  return text;
}

}  // namespace

std::string format_knobs(const Tuning& tuning) {
  constexpr const char* kKinds[] = {"a constant", "a macro", "the block count", "a tiling field"};
  std::string text = tuning.proposed ? "with no --vary, trying:\n" : "trying:\n";
  for (const Knob& knob : tuning.knobs) {
    const std::vector<std::string>& values = knob.values;
    const std::string list = values.size() > kMostListedValues
                                 ? fmt::format("{},{},...,{}", values[0], values[1], values.back())
                                 : fmt::to_string(fmt::join(values, ","));
    text += printable(fmt::format("  --vary {}={}  ({}{}{})", knob.name, list, kKinds[static_cast<int>(knob.kind)],
                                  knob.current.empty() ? "" : ", now ", knob.current));
    if (!knob.comes_from.empty()) {
      text += fmt::format("; left to the host where {} changes", fmt::join(knob.comes_from, " or "));
    }
    text += '\n';
  }
  return text;
}

std::string format_summary(const Tuning& tuning, size_t shortlist, bool every_rejection) {
  if (!tuning.survey.can_judge) {
    return fmt::format(
        "the baseline fails, so there is no output to compare candidates with: {}\n"
        "mend it, or give --ref for a project or --self-check for a program\n",
        printable(tuning.survey.baseline.reason));
  }
  std::string text;
  if (!tuning.ranked.empty()) text = fmt::format("{}{}\n", format_shortlist(tuning, shortlist), format_cases(tuning));
  if (!tuning.rejected.empty()) text += format_rejections(tuning, shortlist, every_rejection) + '\n';
  return text + format_verdict(tuning);
}

void write_json(const std::string& path, const Tuning& tuning) {
  findings::Results results;
  results.failed = tuning.ranked.empty() || tuning.interruption != 0;
  if (tuning.ranked.empty()) results.findings = tuning.survey.findings;
  const auto configuration = [&](const Candidate& candidate, const Trial& trial) {
    return findings::Configuration{values_of(tuning.knobs, candidate), trial.total_us()};
  };
  if (tuning.survey.baseline.counts() && !tuning.survey.cases.empty()) {
    results.baseline = configuration(baseline_of(tuning.knobs), tuning.survey.baseline);
  }
  if (!tuning.ranked.empty()) results.best = configuration(tuning.ranked[0].candidate, tuning.ranked[0].trial);

  nlohmann::ordered_json document = findings::to_document(results);
  document["exhaustive"] = tuning.exhaustive;
  document["tried"] = tuning.tried;
  document["resumed"] = tuning.resumed;
  document["search_seconds"] = tuning.search_seconds;
  document["other_shapes"] = tuning.other_shapes;
  document["patch"] = tuning.patch;
  auto& candidates = document["candidates"] = nlohmann::ordered_json::array();
  for (const std::vector<Attempt>* entries : {&tuning.ranked, &tuning.rejected}) {
    for (const Attempt& entry : *entries) {
      nlohmann::ordered_json& item = candidates.emplace_back();
      item["values"] = values_of(tuning.knobs, entry.candidate);
      if (entry.trial.counts()) {
        item["predicted_us"] = entry.trial.total_us();
        item["ties_with_best"] = ties_with_best(tuning, entry);
        item["checked"] = entry.trial.checked;
      } else {
        item["rejection"] = entry.trial.rejection;
        item["reason"] = entry.trial.reason;
      }
    }
  }
  findings::write_document(path, document);
}

}  // namespace ascsim::tune
