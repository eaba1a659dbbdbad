// JSON values that are kept in little more room than their text takes.
#pragma once

#include "base/json/value.h"

namespace ascsim {

class PackedValues {
 public:
  void push_back(const JsonValue& value);
  size_t size() const { return starts_.size(); }
  // Without positions in the file, and without the keys that items take from their list.
  JsonValue operator[](size_t index) const;

 private:
  std::string bytes_;
  std::vector<size_t> starts_;
  std::shared_ptr<const std::string> source_;
};

}  // namespace ascsim
