// A job for a machine that has ascsim and none of our files: CBOR, with the files inside.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/jobs/bundle.h"

namespace ascsim::jobs {

// It takes along the current folder, and those ASCSIM_ variables that bear on results.
std::string pack_task(const std::string& kind, const nlohmann::json& request, const Bundle& files);

// The receiver's side. It unpacks the files, and gives this process the sender's folder and variables.
class Task {
 public:
  // Throws Error if the bytes are no task of this format.
  explicit Task(const std::string& bytes);

  const std::string& kind() const { return kind_; }
  const nlohmann::json& request() const { return request_; }

  // A path, -IPATH or FILE.py:FUNCTION of the sender's, as it must be written here. Any other word stays as it is.
  std::string local(const std::string& word) const;
  std::vector<std::string> local(std::vector<std::string> words) const;
  // JSON text, with the sender's paths in place of ours.
  std::string for_sender(std::string json) const;

 private:
  std::string kind_, root_;
  nlohmann::json request_;
};

}  // namespace ascsim::jobs
