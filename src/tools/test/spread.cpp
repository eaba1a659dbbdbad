#include "tools/test/spread.h"

#include <fmt/format.h>

namespace ascsim::test {

Spread::Spread(op::Shape shape) : shape_(std::move(shape)), lowest_(shape_), highest_(shape_.size()) {}

void Spread::add(uint64_t element, double error) {
  if (runs_ == 0 || element > next_) {
    if (runs_ == 1) length_ = next_ - run_start_, period_ = element - run_start_;
    if (runs_ > 1) is_regular_ &= next_ - run_start_ == length_ && element - run_start_ == period_;
    ++runs_;
    run_start_ = element;
  }
  next_ = element + 1;
  if (error > largest_) largest_ = error, largest_at_ = element;
  for (size_t axis = shape_.size(); axis-- > 0; element /= shape_[axis]) {
    const auto index = static_cast<int64_t>(element % shape_[axis]);
    lowest_[axis] = std::min(lowest_[axis], index);
    highest_[axis] = std::max(highest_[axis], index);
  }
}

std::string Spread::text() const {
  std::vector<std::string> parts;
  if (runs_ == 1) {
    parts.push_back(
        fmt::format("they run from [{}] to [{}]", index_of(run_start_, shape_), index_of(next_ - 1, shape_)));
  } else if (is_regular_ && runs_ > 2 && next_ - run_start_ <= length_) {
    parts.push_back(fmt::format("they lie in {} runs of {}, one every {} elements", runs_, length_, period_));
  }
  for (size_t axis = 0; axis < shape_.size() && runs_ > 1; ++axis) {
    if (highest_[axis] - lowest_[axis] + 1 == shape_[axis]) continue;
    parts.push_back(
        fmt::format("on axis {} they are at {} to {} of {}", axis, lowest_[axis], highest_[axis], shape_[axis]));
  }
  if (largest_ > 0)
    parts.push_back(fmt::format("the largest error is {:.3g}, at [{}]", largest_, index_of(largest_at_, shape_)));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace ascsim::test
