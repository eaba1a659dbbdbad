// Every fast path, against the reference mode. ASCSIM_PROGRAMS=10000 tries more; ASCSIM_FIRST_PROGRAM=N starts there.
#include <gtest/gtest.h>

#include "base/process/environment.h"
#include "reference/program.h"

namespace ascsim::reference {
namespace {

uint64_t setting(const char* name, uint64_t otherwise) {
  const std::string text = process::variable(name);
  return text.empty() ? otherwise : std::stoull(text);
}

TEST(Reference, AgreesOnRandomPrograms) {
  const uint64_t first = setting("ASCSIM_FIRST_PROGRAM", 0), count = setting("ASCSIM_PROGRAMS", 400);
  uint64_t clean = 0, faulted = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const Program program = random_program(seed);
    // Between them these take every isa::Path: no listener, one with shortcuts, and one or two without.
    for (Mode mode : {Mode{false, false, false}, Mode{true, false, false}, Mode{seed % 2 == 0, true, false}}) {
      SCOPED_TRACE(::testing::Message() << "program " << seed << (mode.checks ? ", checked" : "")
                                        << (mode.timed ? ", timed" : ""));
      const Observed fast = run(program, mode);
      mode.reference = true;
      const Observed slow = run(program, mode);
      EXPECT_EQ(fast.completed, slow.completed);
      EXPECT_EQ(fast.findings, slow.findings);
      EXPECT_TRUE(fast.arrays == slow.arrays);
      EXPECT_EQ(fast.predicted_us, slow.predicted_us);
      if (mode.checks && !mode.timed) ++(slow.findings.empty() ? clean : faulted);
    }
  }
  // Otherwise the generator has stopped making one of the two kinds.
  if (count >= 100) {
    EXPECT_GT(std::min(clean, faulted), count / 4);
  }
}

}  // namespace
}  // namespace ascsim::reference
