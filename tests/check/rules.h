// For tests of a rule on the smallest wrong kernel and on its nearest correct neighbour.
#pragma once

#include <gmock/gmock.h>

#include "support/kernel_test.h"

namespace ascsim::testing {

using namespace AscendC;
using isa::Rule;
using ::testing::HasSubstr;

template <typename T = float>
LocalTensor<T> ub(uint32_t offset, uint32_t count = 64) {
  return {TPosition::VECCALC, offset, count};
}

template <HardEvent kEvent>
void order() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

inline bool only_warns(const Result& result, Rule rule) {
  return result.completed && result.findings.size() == 1 && result.find(rule) != nullptr && !result.has_error(rule);
}

class Rules : public ::testing::Test {
 protected:
  // `kernel(true)` must break the rule, and `kernel(false)` none. Returns the finding.
  findings::Finding expect_pair(Rule rule, const std::function<void(bool)>& kernel, uint32_t blocks = 1,
                                isa::CoreMix mix = kSyncedVectorCores) {
    EXPECT_CLEAN(chip.run([&] { kernel(false); }, blocks, mix));
    const Result result = chip.run([&] { kernel(true); }, blocks, mix);
    EXPECT_TRUE(result.has_error(rule)) << result;
    return result.find(rule) != nullptr ? *result.find(rule) : findings::Finding{};
  }

  Chip chip;
  GlobalTensor<float> x = chip.input(std::vector<float>(4096, 1)), y = chip.input(std::vector<float>(4096));
};

}  // namespace ascsim::testing
