#include "sim/check/touch.h"

namespace ascsim::check {

bool Touch::has_same_bytes(const Touch& other) const {
  const isa::Pattern& theirs = other.pattern;
  return begin == other.begin && pattern.bytes == theirs.bytes &&
         std::equal(pattern.loops, pattern.loops + pattern.depth, theirs.loops, theirs.loops + theirs.depth,
                    [](auto a, auto b) { return a.count == b.count && a.stride == b.stride; });
}

bool Touch::absorb_step(const isa::Pattern* strided, uint64_t extent, uint64_t distance) {
  const isa::Pattern run(extent), &step = strided != nullptr ? *strided : run;
  if (pattern.bytes != step.bytes || pattern.depth < step.depth || pattern.depth > step.depth + 1) return false;
  for (uint32_t i = 0; i < step.depth; ++i) {
    if (pattern.loops[i].count != step.loops[i].count || pattern.loops[i].stride != step.loops[i].stride) return false;
  }
  if (pattern.depth == step.depth) {
    if (pattern.depth == std::size(pattern.loops)) return false;
    pattern.loops[pattern.depth++] = {2, distance};
  } else {
    isa::Pattern::Loop& outer = pattern.loops[step.depth];
    if (distance != outer.count * outer.stride) return false;
    ++outer.count;
  }
  end = begin + pattern.extent();
  return true;
}

}  // namespace ascsim::check
