// Turns a candidate into a patch, and tries what the patch does on the target's other shapes.
#pragma once

#include "tools/tune/knobs.h"
#include "tools/tune/workers.h"

namespace ascsim::tune {

struct Offer {
  Trial objection = {};  // Counts if the candidate may be offered.
  std::string patch = {};
  fs::path patch_folder = {};
  std::vector<std::string> notes = {};
};

class Offers {
 public:
  // `other_shapes` is what Target::find_other_shapes() returned.
  Offers(const Survey& survey, const Sources& sources, Attempts& attempts, size_t other_shapes);

  // `trial` is the candidate's. After an interruption the result means nothing.
  Offer make(const Changes& changes, const Trial& trial);

 private:
  std::string settle(Adoption& adoption, const Trial& winner);
  std::string objection_to(const Adoption& adoption, const Trial& winner);
  Trial run_patched(const Adoption& adoption, const Attempts::Step& step = {});
  // With blocks and fields set from outside, as far as they differ from the baseline's.
  Trial run_unpatched(Changes changes, const std::vector<size_t>& cases);
  Offer offer_of(const Adoption& adoption) const;

  const Survey& survey_;
  const Sources& sources_;
  Attempts& attempts_;
  std::vector<size_t> order_;  // Of the other shapes: those that have broken a patch come first.
  // Those where a patch failed, and so did its values when they were set from outside. That takes no build, so they
  // sift out further candidates quickly.
  std::vector<size_t> sieve_;
};

}  // namespace ascsim::tune
