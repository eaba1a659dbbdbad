// Whether a failure may rest on a guess: on a shape, an attribute or values that the operator never takes.
//
// A family in which a case of some size passes is taken to be guessed right. For the rest, a case is run again under
// other readings. One that passes there makes the failure doubtful, and never makes the test pass.
#pragma once

#include "tools/test/value_cases.h"

namespace ascsim::test {

class Doubts {
 public:
  Doubts(const Request& request, Runner& runner, Explorer& explorer, const SweepScope& scope,
         std::span<const Tried> tried);

  // What was guessed, and the options that would settle it. Empty if the failure is certain.
  std::string about(const Tried& failed);
  // Whether a case is in doubt once one of its sizes is changed alone.
  bool ties_sizes() const { return square_; }

 private:
  bool needs_equal_sizes() const;
  const Tried& handiest_like(const Tried& failed) const;
  std::string examine(const Tried& failed);
  bool is_confirmed(const Tried& failed);
  bool passes(const Point& point);
  bool passes_with_room(const Tried& failed);
  bool stores_nothing(const Tried& failed);
  std::vector<std::string> guessed_settings(const Tried& failed) const;
  std::string about_constant_tiling(const Tried& failed) const;
  std::string about_settings(const Tried& failed);
  std::string about_reshaping(const Tried& failed);
  std::string about_readings(const Tried& failed);
  std::string about_shapes(const Tried& failed);

  const Request& request_;
  Runner& runner_;
  Explorer& explorer_;
  const SweepScope& scope_;
  std::span<const Tried> tried_;
  bool square_;
  std::map<std::pair<size_t, std::string>, std::string> answers_;  // By family and cause.
};

// Whether the tiling of the first family is the same at every size.
bool has_constant_tiling(std::span<const Tried> tried);

}  // namespace ascsim::test
