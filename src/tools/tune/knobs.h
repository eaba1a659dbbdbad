// From names to the places that they stand for, and back to an edit of the sources.
#pragma once

#include "tools/tune/target.h"

namespace ascsim::tune {

// Sets the kind and the present value of each. Throws Error for a name that the target lacks.
void resolve(std::vector<Knob>& knobs, const Sources& sources, const Survey& survey);
// The block count, and the constants and fields that are named like a tile or a count of buffers. Resolved.
std::vector<Knob> propose(const Sources& sources, const Survey& survey);

// A candidate, as the user would adopt it.
struct Adoption {
  std::vector<Edit> edits;
  std::vector<Edit> doubtful;        // Perhaps another operator's or another branch's, or not needed.
  Values macros;                     // For -D.
  std::vector<std::string> by_hand;  // What no edit could be found for.
};

Adoption adopt(const Changes& changes, const Sources& sources, const Survey& survey);

}  // namespace ascsim::tune
