// Runs an operator's shape inference and tiling function, in a child process.
#pragma once

#include "tools/test/elements.h"
#include "tools/test/isolate.h"

namespace ascsim::test {

// What the host functions made of a call.
struct Plan {
  op::Call call;  // With the outputs' shapes, and without data.
  op::Tiling tiling;
  std::optional<findings::Finding> failure;  // One of them crashed or hung.
  std::string refusal;     // One of them returned an error, which is its right. With all that it said.
  std::string output;      // What they printed otherwise.
  bool by_values = false;  // It depends on the values of inputs that are not ValueDepend.

  bool ok() const { return !failure && refusal.empty(); }
};

// Whether both are ok, and would launch the kernel in the same way.
bool same_tiling(const Plan& a, const Plan& b);

// A tiling function takes microseconds.
inline constexpr TimeLimit kHostLimit = {2, 20};

// Infers the shapes and dtypes of those outputs that are not `given`, by parameter, and runs the tiling function.
// `call` has the values of the ValueDepend inputs. `with_values` gives it with all of them, should those not do.
Plan plan_call(const op::Operator& op, const op::Call& call, const std::vector<bool>& given, const TimeLimit& limit,
               const std::function<HostCall()>& with_values = {});
// The first of those steps alone.
Plan infer_call(const op::Operator& op, const op::Call& call, const TimeLimit& limit);

// A plan in brief.
struct Surveyed {
  enum class End : uint8_t { unknown, tiled, refused, crashed, hung };

  End end = End::unknown;
  uint64_t key = 0;

  bool operator==(const Surveyed&) const = default;
};

// The i-th call, and which of its outputs are given.
using CallMaker = std::function<std::pair<HostCall, std::vector<bool>>(size_t i)>;

// Plans `count` calls in one child, at some microseconds each. It gives up on the rest after a hang, a few crashes, or
// half of the time limit.
std::vector<Surveyed> survey_calls(const op::Operator& op, size_t count, const CallMaker& make, const TimeLimit& limit);

}  // namespace ascsim::test
