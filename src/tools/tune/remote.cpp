#include "tools/tune/remote.h"

#include <fmt/core.h>

#include <numeric>

#include "base/process/contain.h"
#include "tools/tune/log.h"

namespace ascsim::tune {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

Json to_json(const test::Tolerance& tolerance) {
  Json json = Json::object();
  if (tolerance.relative) json["relative"] = *tolerance.relative;
  if (tolerance.absolute) json["absolute"] = *tolerance.absolute;
  return json;
}

test::Tolerance tolerance_from(const Json& json) {
  test::Tolerance tolerance;
  if (json.contains("relative")) tolerance.relative = json["relative"].get<double>();
  if (json.contains("absolute")) tolerance.absolute = json["absolute"].get<double>();
  return tolerance;
}

ProgramOptions program_options_from(const Json& json, const jobs::Task& task) {
  const auto local = [&](const char* key) { return task.local(json.at(key).get<Words>()); };
  return {.sources = local("sources"),
          .arguments = local("arguments"),
          .compile = {.language = json.at("language"),
                      .soc = json.at("soc"),
                      .flags = local("flags"),
                      .auto_sync = json.at("auto_sync")},
          .link = {.flags = local("link_flags")},
          .self_checking = json.at("self_checking"),
          .dtype = json.at("dtype"),
          .tolerance = tolerance_from(json.at("tolerance")),
          .timeout_seconds = json.at("timeout")};
}

void run_trials(const jobs::Task& task, const process::Inside& inside) {
  const Json& request = task.request();
  const std::unique_ptr<Target> target = request.contains("project")
                                             ? project_target(project_options_from(request["project"], task))
                                             : program_target(program_options_from(request.at("program"), task));
  const Survey survey = target->survey();
  if (!survey.can_judge) throw Error(survey.baseline.reason);

  std::vector<Changes> changes;
  for (const Json& trial : request.at("trials")) {
    changes.push_back({trial.at("constants"), trial.at("macros"), trial.at("fields"), trial.at("blocks")});
  }
  std::vector<size_t> batch(changes.size());
  std::iota(batch.begin(), batch.end(), 0);
  const Sources sources(survey.files);
  Attempts attempts(*target, sources, false);
  run_in_workers({{batch},
                  [&](size_t i, size_t slot) { return attempts.run(changes[i], request.at("checks"), slot); },
                  [&](size_t /*i*/, const Trial& trial) { inside.post(task.for_sender(to_line({}, trial))); },
                  [] { return false; }},
                 1);
}

}  // namespace

void add_files(const ProjectOptions& options, jobs::Bundle& files) {
  files.add_project(options.folder, options.build.flags);
  files.add_reference(options.cases.reference);
}

Json to_json(const ProjectOptions& options) {
  const test::CaseOptions& cases = options.cases;
  Json json = {{"folder", options.folder.string()},
               {"op", options.op},
               {"soc", options.build.soc},
               {"flags", options.build.flags},
               {"shapes", cases.shapes},
               {"dtypes", cases.dtypes},
               {"attributes", cases.attributes},
               {"ranges", cases.ranges},
               {"values", cases.values},
               {"absent", cases.absent},
               {"reference", cases.reference},
               {"tolerance", to_json(cases.tolerance)},
               {"seed", cases.seed},
               {"timeout", options.timeout_seconds}};
  if (!cases.inputs.empty()) json["inputs"] = cases.inputs;
  if (cases.finite) json["finite"] = true;
  return json;
}

Json to_json(const ProgramOptions& options) {
  return {{"sources", options.sources},
          {"arguments", options.arguments},
          {"language", options.compile.language},
          {"soc", options.compile.soc},
          {"flags", options.compile.flags},
          {"auto_sync", options.compile.auto_sync},
          {"link_flags", options.link.flags},
          {"self_checking", options.self_checking},
          {"dtype", options.dtype},
          {"tolerance", to_json(options.tolerance)},
          {"timeout", options.timeout_seconds}};
}

ProjectOptions project_options_from(const Json& json, const jobs::Task& task) {
  return {task.local(json.at("folder").get<std::string>()),
          json.at("op"),
          {json.at("soc"), task.local(json.at("flags").get<Words>())},
          {json.at("shapes"), json.at("dtypes"), json.at("attributes"), json.at("ranges"), json.at("values"),
           json.at("absent"), task.local(json.at("reference").get<std::string>()), tolerance_from(json.at("tolerance")),
           json.at("seed"), json.value("inputs", Words()), json.value("finite", false)},
          json.at("timeout")};
}

void run_on_cluster(const Trials& work, const RemoteTrials& trials, jobs::Cluster& cluster) {
  jobs::Bundle files;
  Json common = trials.target.pack(files);
  common["checks"] = trials.checks;
  for (const std::string& path : trials.sent) files.add(path);

  const auto pack = [&](size_t batch) {
    Json request = common;
    for (const size_t trial : work.batches[batch]) {
      const auto& [constants, macros, fields, blocks] = trials.changes[trial];
      request["trials"].push_back(
          {{"constants", constants}, {"macros", macros}, {"fields", fields}, {"blocks", blocks}});
    }
    return jobs::pack_task(kTaskKind, request, files);
  };
  const auto deliver = [&](size_t batch, std::string_view result) {
    const Words lines = split(result, '\n');
    for (size_t i = 0; i < work.batches[batch].size(); ++i) {
      const auto line = from_line(i < lines.size() ? lines[i] : "");
      if (!line) throw Error("--ray: a worker's answer cannot be read");
      work.deliver(work.batches[batch][i], line->second);
    }
  };
  const auto lose = [](size_t /*batch*/, std::string_view reason) {
    throw Error(fmt::format("--ray: one worker after another was lost: {}", reason));
  };
  cluster.run({work.batches.size(), pack, deliver, lose, work.enough});
}

std::string serve(const jobs::Task& task) {
  const process::Ending ending = process::contain({}, {{"ASCSIM_THREADS", "1"}}, [&](const process::Inside& inside) {
    try {
      run_trials(task, inside);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}", error.what());
    }
  });
  if (ending.posts.size() != task.request().at("trials").size()) {
    throw Error(fmt::format("the baseline fails there; if it lacks a file, add --send PATH\n{}",
                            task.for_sender(ending.output)));
  }
  std::string lines;
  for (const std::string& line : ending.posts) lines += line + '\n';
  return lines;
}

}  // namespace ascsim::tune
