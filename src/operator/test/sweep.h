// Which shapes to try, and which smaller ones to try when one fails.
#pragma once

#include <functional>

#include "operator/test/request.h"

namespace ascsim::op {

// A pattern that an operator may take, with sizes that suit most tilings.
struct Guess {
  Pattern pattern;
  Sizes sizes;
  bool any_rank = false;  // Every input has the same shape, whatever that is.
};

// The likeliest first. With --shape they differ only in the values that nobody gave.
std::vector<Guess> guesses_for(const Request& request);

// The members of the family at which tilings break, the smallest first.
std::vector<Point> sweep(const Request& request, const Guess& family, size_t combination);

// Of all the inputs, or of the outputs if there are none.
int64_t elements_of(const Call& call);

// A point no larger than `failing` for which `fails` holds. It climbs through the sweep's sizes and then bisects, so
// the result is the smallest unless failures come and go between two of those.
Point shrink(const Request& request, Point failing, bool any_rank, const std::function<bool(const Point&)>& fails);

}  // namespace ascsim::op
