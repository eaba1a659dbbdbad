// The cases of `ascsim test` that a project gets right as it stands, which a patch has to keep right.
#pragma once

#include "tools/test/tester.h"
#include "tools/tune/target.h"

namespace ascsim::tune {

class OtherShapes {
 public:
  // Runs the sweep: of `tuned` for every dtype, around its shapes and without them, and of the project's other
  // operators, which may share its sources. `baseline` must outlive this object.
  OtherShapes(const op::Project& baseline, const op::Operator& tuned, const ProjectOptions& options,
              const std::function<void()>& between_cases);

  // They are numbered from the smallest.
  size_t size() const { return cases_.size(); }
  // As Target::run_other_shapes().
  Trial run(const op::Project& project, const Changes& changes, const std::vector<size_t>& cases) const;

 private:
  struct Case {
    op::Operator* baseline;
    test::TestCase test_case;
    test::Plan plan;
    double seconds;
  };

  void try_fractions(op::Operator& op, test::CaseOptions cases, test::ReferenceServer& references,
                     const std::function<void()>& between_cases);
  void keep_if_passed(op::Operator& op, const test::TestCase& test_case, const test::CaseOutcome& outcome);
  // Why `op` gets it wrong; empty if it does not.
  std::string fault_in(const Case& one, op::Operator& op, const Changes& changes,
                       test::ReferenceServer& references) const;
  std::string difference_from_baseline(const Case& one, op::Operator& op, const test::Plan& plan) const;

  const op::Operator& tuned_;
  double timeout_seconds_;
  std::vector<Case> cases_;
};

// Sets the blocks and the fields. Throws Error if a value does not fit.
void apply(const Changes& changes, const op::Operator& op, const op::Call& call, op::Tiling& tiling);
// Why the plan is not ok().
Trial rejected_for(const test::Plan& plan);
// Counts, if the values agree.
Trial compared(const op::Tensor& actual, const op::Tensor& expected, const test::Tolerance& tolerance,
               std::string_view name);

}  // namespace ascsim::tune
