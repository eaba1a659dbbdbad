// Which sizes to try, and which smaller ones to try when one fails.
#pragma once

#include <functional>

#include "tools/test/guess.h"

namespace ascsim::test {

// The members of the family at which tilings break, the smallest first. Only a main family gets many.
std::vector<Point> sweep(const Request& request, const Family& family, size_t combination);

// How much a point asks, where 1 is the most that a sweep usually does.
double cost_of(const Point& point);

// Of all the inputs, or of the outputs if there are none.
int64_t elements_of(const op::Call& call);

// A point no larger than `failing` for which `fails` holds. It climbs through the sweep's sizes and then bisects, so
// the result is the smallest unless failures come and go between two of those. With `any_rank` it may have one axis.
Point shrink(const Request& request, Point failing, bool any_rank, const std::function<bool(const Point&)>& fails);

}  // namespace ascsim::test
