// The file of results: a line of JSON for each candidate, appended as it ends. docs/batch.md has the format.
#pragma once

#include "tools/batch/candidate.h"
#include "tools/jobs/journal.h"

namespace ascsim::batch {

struct Result {
  std::string name, verdict, message;
};

class ResultsFile {
 public:
  // Reads the file, or starts it, and drops an unfinished last line. Without a path, lines go to standard output.
  // Throws Error, leaving the file alone, if it holds anything else or another batch is writing it.
  explicit ResultsFile(const fs::path& path);

  // The candidate's last result, unless it is to be judged again: its digest has changed, another build of ascsim
  // judged it, it was stopped by a limit that has been raised since, or it could not be judged.
  std::optional<Result> standing(const Candidate& candidate, const std::string& digest) const;
  // Whether the file had a line for it: at all, with another digest, and from another build.
  bool knows(const Candidate& candidate) const { return last_for(candidate, "") != nullptr; }
  bool has_changed(const Candidate& candidate, const std::string& digest) const;
  bool is_outdated(const Candidate& candidate, const std::string& digest) const;
  bool empty() const { return by_name_.empty(); }

  // `judgement` is from judge(). A line that would only repeat why the candidate cannot be judged is not written.
  Result add(const Candidate& candidate, const std::string& digest, std::string_view judgement);

  // For a forked process, which must not keep the file locked.
  void let_go() { file_.reset(); }

 private:
  struct Line {
    Result result;
    std::string digest;
    process::Limits limits;
    double case_seconds = 0;
    bool by_this_build = false;
  };

  void read(const fs::path& path);
  bool note(std::string_view text);
  const Line* last_for(const Candidate& candidate, const std::string& digest) const;

  std::optional<jobs::Journal> file_;
  std::map<std::string, Line> by_name_, by_project_;
};

}  // namespace ascsim::batch
