// Every fast path, against the reference mode. ASCSIM_PROGRAMS=10000 tries more; ASCSIM_FIRST_PROGRAM=N starts there.
#include <gmock/gmock.h>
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

// Three pipes use one tile in turn. The last load waits for none of them, so it races with each.
TEST(Reference, AgreesOnEveryRaceWithATileThatIsUsedInPlace) {
  Program program = {"Ascend910B1", isa::DType::f32, true, false, false, 1, 8, 64, 1, {}, {}, {}, true};
  const auto order = [&](isa::Pipe from, isa::Pipe to, int not_in = -1) {
    for (const Op op : {Op::set_flag, Op::wait_flag})
      program.loop.push_back({op, 0, static_cast<int>(from), static_cast<int>(to), 0, 0, 0, 1, -1, not_in});
  };
  order(isa::Pipe::mte3, isa::Pipe::mte2, 7);
  program.loop.push_back({Op::load, kFirstInput, kFirstInput, 0, 64});
  order(isa::Pipe::mte2, isa::Pipe::vector);
  program.loop.push_back({Op::absolute, kResult, kFirstInput, 0, 64});
  program.loop.push_back({Op::fill, kFirstInput, 0, 0, 64});
  order(isa::Pipe::vector, isa::Pipe::mte3);
  program.loop.push_back({Op::store, kFirstInput, kResult, 0, 64});

  const std::vector<std::string> findings = run(program, {true, false, true}).findings;
  for (const char* racer : {"Abs on pipe V", "Duplicate on pipe V", "DataCopy on pipe MTE3"})
    EXPECT_THAT(findings, ::testing::Contains(::testing::HasSubstr(std::string("while ") + racer)));
  EXPECT_EQ(run(program, {true, false, false}).findings, findings);
}

}  // namespace
}  // namespace ascsim::reference
