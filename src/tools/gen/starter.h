// The parts of a starter project that depend on the prototype.
#pragma once

#include <map>

#include "vendor/op_host/prototype.h"

namespace ascsim::gen {

// The text for each @key@ of data/templates. Values that stand for whole lines end in a newline, or are empty.
using Substitutions = std::map<std::string, std::string, std::less<>>;

// Throws Error if there is no such starter, or it does not suit the prototype.
Substitutions starter_code(const op::Prototype& prototype, const std::string& starter);

}  // namespace ascsim::gen
