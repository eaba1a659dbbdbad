// Removing any one needed flag or barrier from a correct kernel must give a finding.
#include <numeric>

#include "support/kernel_test.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kTile = 64, kTiles = 6, kCores = 3;

// Numbers a kernel's synchronisations. A mutant leaves one out: its set, its wait, or both.
struct Mutation {
  int removed = -1;
  bool keeps_set = false, keeps_wait = false;

  template <HardEvent kEvent>
  void set(int number, int id = 0) const {
    if (number != removed || keeps_set) SetFlag<kEvent>(id);
  }
  template <HardEvent kEvent>
  void wait(int number, int id = 0) const {
    if (number != removed || keeps_wait) WaitFlag<kEvent>(id);
  }
  template <HardEvent kEvent>
  void order(int number) const {
    set<kEvent>(number);
    wait<kEvent>(number);
  }
  bool keeps(int number) const { return number != removed; }
};

struct Tensors {
  GlobalTensor<float> x, y, workspace;
};

LocalTensor<float> tile(uint32_t slot) { return {TPosition::VECCALC, slot * kTile * 4, kTile}; }

void double_buffered(const Tensors& gm, const Mutation& sync) {
  for (int id = 0; id < 2; ++id) {
    sync.set<HardEvent::V_MTE2>(0, id);
    sync.set<HardEvent::MTE3_V>(1, id);
  }
  for (uint32_t i = 0; i < kTiles; ++i) {
    const uint32_t id = i % 2, offset = (GetBlockIdx() * kTiles + i) * kTile;
    sync.wait<HardEvent::V_MTE2>(0, id);
    DataCopy(tile(id), gm.x[offset], kTile);
    sync.order<HardEvent::MTE2_V>(2);
    sync.wait<HardEvent::MTE3_V>(1, id);
    Muls(tile(2 + id), tile(id), 2.0F, kTile);
    sync.set<HardEvent::V_MTE2>(0, id);
    sync.order<HardEvent::V_MTE3>(3);
    DataCopy(gm.y[offset], tile(2 + id), kTile);
    sync.set<HardEvent::MTE3_V>(1, id);
  }
  for (int id = 0; id < 2; ++id) {
    sync.wait<HardEvent::V_MTE2>(0, id);
    sync.wait<HardEvent::MTE3_V>(1, id);
  }
}

// Built without automatic synchronisation.
void scalar_and_vector(const Tensors& gm, const Mutation& sync) {
  DataCopy(tile(0), gm.x, kTile);
  sync.order<HardEvent::MTE2_S>(0);
  tile(0).SetValue(0, tile(0).GetValue(1));
  sync.order<HardEvent::S_V>(1);
  Abs(tile(1), tile(0), kTile);
  if (sync.keeps(2)) PipeBarrier<PIPE_V>();
  Add(tile(2), tile(1), tile(1), kTile);
  sync.order<HardEvent::V_S>(3);
  tile(2).SetValue(0, 0.0F);
  sync.order<HardEvent::S_MTE3>(4);
  DataCopy(gm.y[GetBlockIdx() * 2 * kTile], tile(2), kTile);
  if (sync.keeps(5)) PipeBarrier<PIPE_MTE3>();
  DataCopy(gm.y[GetBlockIdx() * 2 * kTile + 8], tile(2), kTile);
}

void exchange_between_cores(const Tensors& gm, const Mutation& sync) {
  const int64_t core = GetBlockIdx();
  DataCopy(tile(0), gm.x[core * kTile], kTile);
  sync.order<HardEvent::MTE2_MTE3>(0);
  DataCopy(gm.workspace[core * kTile], tile(0), kTile);
  if (sync.keeps(1)) SyncAll();
  DataCopy(tile(1), gm.workspace[(core + 1) % kCores * kTile], kTile);
  if (sync.keeps(2)) CrossCoreSetFlag<0, PIPE_MTE2>(5);
  if (sync.keeps(2)) CrossCoreWaitFlag(5);
  DataCopy(gm.workspace[core * kTile], tile(1), kTile);
  if (sync.keeps(3)) PipeBarrier<PIPE_ALL>();
  DataCopy(tile(2), gm.workspace[core * kTile], kTile);
}

struct Subject {
  const char* name;
  void (*kernel)(const Tensors&, const Mutation&);
  int synchronisations;
  bool auto_sync;
};

constexpr Subject kSubjects[] = {{"double_buffered", double_buffered, 4, true},
                                 {"scalar_and_vector", scalar_and_vector, 6, false},
                                 {"exchange_between_cores", exchange_between_cores, 4, true}};

std::pair<Result, std::vector<float>> run(const Subject& subject, const Mutation& mutation, machine::Options options) {
  Chip chip("Ascend910B1", options);
  std::vector<float> values(kCores * kTiles * kTile);
  std::iota(values.begin(), values.end(), -100.0F);
  const Tensors gm{chip.input(values), chip.input(values), chip.input(values)};
  const Result result = chip.run([&] { subject.kernel(gm, mutation); }, kCores,
                                 isa::Kernel{.mix = kSyncedVectorCores, .auto_sync = subject.auto_sync});
  return {result, chip.read(gm.y)};
}

TEST(Mutation, EveryMutantIsCaughtOnEverySchedule) {
  for (const Subject& subject : kSubjects) {
    for (const uint64_t seed : {0, 1, 2}) {
      const machine::Options options{static_cast<uint32_t>(seed + 1), 0, seed};
      EXPECT_CLEAN(run(subject, {}, options).first);
      for (int removed = 0; removed < subject.synchronisations; ++removed) {
        for (const Mutation mutation : {Mutation{removed}, Mutation{removed, true}, Mutation{removed, false, true}}) {
          const Result result = run(subject, mutation, options).first;
          EXPECT_TRUE(result.has_error(isa::Rule::pipe_race) || result.has_error(isa::Rule::core_race) ||
                      (mutation.keeps_wait &&
                       (result.has_error(isa::Rule::deadlock) || result.has_error(isa::Rule::flag_misuse))))
              << subject.name << " without " << removed << ": " << result;
        }
      }
    }
  }
}

TEST(Mutation, CheckingChangesNoOutputEvenOfARacyKernel) {
  for (const Subject& subject : kSubjects) {
    for (const int removed : {-1, 0, 3}) {
      EXPECT_EQ(run(subject, {removed}, {.checks = true}).second, run(subject, {removed}, {.checks = false}).second);
    }
  }
}

}  // namespace
}  // namespace ascsim::testing
