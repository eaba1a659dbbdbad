// Where in an output the wrong elements lie.
#pragma once

#include "tools/test/elements.h"

namespace ascsim::test {

class Spread {
 public:
  explicit Spread(op::Shape shape);

  // In ascending order. `error` is NaN if it has no size.
  void add(uint64_t element, double error);
  // "they lie in 7 runs of 8, one every 256 elements; axis 0 is from 1 to 7 of 8; the largest error is 2, at [1,0]"
  std::string text() const;

 private:
  op::Shape shape_, lowest_, highest_;
  uint64_t runs_ = 0, run_start_ = 0, next_ = 0;
  uint64_t length_ = 0, period_ = 0;  // Of the first run.
  bool is_regular_ = true;            // Of the runs before the last.
  double largest_ = 0;
  uint64_t largest_at_ = 0;
};

}  // namespace ascsim::test
