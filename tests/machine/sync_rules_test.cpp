// The documented limits of buffers, flags and barriers: the smallest wrong kernel, and its nearest right one.
#include "support/kernel_test.h"

namespace ascsim::testing::sync_rules {
namespace {

using namespace AscendC;
using findings::Severity;
using isa::Rule;

constexpr Severity kError = Severity::error, kWarning = Severity::warning;

// What a kernel of the table is given.
struct Given {
  bool wrong;
  GlobalTensor<int32_t> zeros, ones, unwritten;  // 1024 elements each.
};

struct Pair {
  const char* name;
  Rule rule;
  Severity severity;
  void (*kernel)(Given&);
  const char* soc = "Ascend910B1";
  uint32_t blocks = 1;
  isa::CoreMix mix = kSyncedVectorCores;
};

Result run(const Pair& pair, bool wrong) {
  Chip chip(pair.soc);
  const Given given{wrong, chip.input(std::vector<int32_t>(1024)), chip.input(std::vector<int32_t>(1024, 1)),
                    chip.output<int32_t>(1024)};
  return chip.run(
      [&] {
        Given own = given;
        pair.kernel(own);
      },
      pair.blocks, pair.mix);
}

void expect_pairs(std::initializer_list<Pair> pairs) {
  for (const Pair& pair : pairs) {
    SCOPED_TRACE(pair.name);
    EXPECT_CLEAN(run(pair, false));
    const Result result = run(pair, true);
    EXPECT_NE(result.find(pair.rule), nullptr) << result;
    EXPECT_EQ(result.has_error(pair.rule), pair.severity == kError) << result;
  }
}

LocalTensor<int32_t> words(uint32_t count = 256) { return {TPosition::VECCALC, 0, count}; }

template <HardEvent kEvent>
void hand_over(int32_t id) {
  SetFlag<kEvent>(id);
  WaitFlag<kEvent>(id);
}

// Uses each buffer of `count` queues once.
void cycle_queues(uint32_t count, uint8_t buffers, bool frees_events) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queues[9];
  for (uint32_t i = 0; i < count; ++i) pipe.InitBuffer(queues[i], buffers, 32);
  for (uint32_t i = 0; i < count; ++i) {
    for (int pass = 0; pass < buffers; ++pass) queues[i].FreeTensor(queues[i].AllocTensor<float>());
    if (frees_events) queues[i].FreeAllEvent();
  }
}

constexpr TQueConfig kTwoOf64 = {.bufferLen = 64, .bufferNumber = 2};

void use_primed_flag(Given& g, bool relies) {
  SetFlag<HardEvent::V_MTE2>(0);
  Duplicate(words(), 1, 8);
  if (g.wrong) hand_over<HardEvent::V_MTE2>(0);
  if (g.wrong && relies) DataCopy(words(), g.zeros, 8);
  WaitFlag<HardEvent::V_MTE2>(0);
}

TEST(SyncRules, AWaitRightAfterASecondSetTakesTheFirst) {
  expect_pairs({
      {"borne", Rule::flag_misuse, kWarning, [](Given& g) { use_primed_flag(g, false); }},
      {"relied on", Rule::pipe_race, kError, [](Given& g) { use_primed_flag(g, true); }},
  });
}

TEST(SyncRules, Buffers) {
  expect_pairs({
      {"64 in a kernel", Rule::queue_misuse, kError,
       [](Given& g) {
         TPipe pipe;
         TBuf<> buffer;
         for (int i = 0; i < 65; ++i) {
           if (i == 64 && !g.wrong) pipe.Reset();
           pipe.InitBuffer(buffer, 32);
         }
       }},
      {"8 in a position", Rule::queue_misuse, kWarning, [](Given& g) { cycle_queues(g.wrong ? 9 : 8, 1, false); }},
      {"freed ones count", Rule::queue_misuse, kWarning, [](Given& g) { cycle_queues(5, 2, !g.wrong); }},
      {"4 on the 910", Rule::queue_misuse, kWarning, [](Given& g) { cycle_queues(g.wrong ? 5 : 4, 1, false); }, "1001"},
      {"two pipes", Rule::queue_misuse, kError,
       [](Given& g) {
         TBuf<> buffer;
         TPipe first;
         first.InitBuffer(buffer, 32);
         if (!g.wrong) first.Destroy();
         TPipe second;
         second.InitBuffer(buffer, 32);
       }},
      {"config", Rule::parameter_range, kError,
       [](Given& g) {
         TPipe pipe;
         TQue<TPosition::VECIN, 1, &kTwoOf64> queue;
         pipe.InitBuffer(queue, 2, g.wrong ? 128 : 64);
       }},
      {"buffers of a pool", Rule::queue_misuse, kError,
       [](Given& g) {
         TPipe pipe;
         TBufPool<TPosition::VECCALC> pool;
         TQue<TPosition::VECIN, 1> queue;
         pipe.InitBufPool(pool, 1024);
         pool.InitBuffer(queue, g.wrong ? 5 : 4, 32);
       }},
      {"memory of a pool", Rule::queue_misuse, kError,
       [](Given& g) {
         TPipe pipe;
         TBufPool<TPosition::VECCALC> pool;
         TBuf<TPosition::A1> in_l1;
         TBuf<TPosition::VECIN> in_ub;
         pipe.InitBufPool(pool, 1024);
         g.wrong ? pool.InitBuffer(in_l1, 32) : pool.InitBuffer(in_ub, 32);
       }},
      {"spill", Rule::global_bounds, kError,
       [](Given& g) {
         TPipe pipe;
         pipe.InitSpmBuffer(g.zeros, 256);
         pipe.ReadSpmBuffer(words(), 64, g.wrong ? 32 : 0);
       }},
      {"spill to L1", Rule::unsupported_type, kError,
       [](Given& g) {
         TPipe pipe;
         g.wrong ? pipe.InitSpmBuffer(256) : pipe.InitSpmBuffer(g.zeros, 256);
       }},
  });
}

// Loads a queue's tensor and then another, with a flag of its own between EnQue and DeQue.
void load_beside_queue(Given& g, bool uses_it_at_once) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  TBuf<> buffer;
  pipe.InitBuffer(queue, 1, 32);
  pipe.InitBuffer(buffer, 32);
  const LocalTensor<int32_t> queued = queue.AllocTensor<int32_t>(), other = buffer.Get<int32_t>();
  DataCopy(queued, g.ones, 8);
  queue.EnQue(queued);
  DataCopy(other, g.ones, 8);
  hand_over<HardEvent::MTE2_V>(g.wrong ? 0 : pipe.FetchEventID(HardEvent::MTE2_V));
  if (uses_it_at_once) Adds(other, other, 1, 8);
  queue.DeQue<int32_t>();
  Add(other, other, queued, 8);
  queue.FreeTensor(queued);
}

TEST(SyncRules, FlagsWithinACore) {
  const Pair harmless{"id of a queue", Rule::flag_misuse, kWarning, [](Given& g) { load_beside_queue(g, false); }};
  EXPECT_FALSE(run(harmless, true).has_error(Rule::pipe_race));
  expect_pairs({
      harmless,
      {"set of a queue", Rule::pipe_race, kError, [](Given& g) { load_beside_queue(g, true); }},
      {"queue takes the id", Rule::flag_misuse, kWarning,
       [](Given& g) {
         TPipe pipe;
         TQue<TPosition::VECIN, 1> queue;
         pipe.InitBuffer(queue, 1, 32);
         const TEventID id = g.wrong ? pipe.FetchEventID<HardEvent::V_MTE2>() : pipe.AllocEventID<HardEvent::V_MTE2>();
         SetFlag<HardEvent::V_MTE2>(id);
         queue.FreeTensor(queue.AllocTensor<float>());
         WaitFlag<HardEvent::V_MTE2>(id);
       }},
      {"all ids allocated", Rule::flag_misuse, kError,
       [](Given& g) {
         TPipe pipe;
         for (int i = 0; i < (g.wrong ? 9 : 8); ++i) pipe.AllocEventID<HardEvent::V_S>();
       }},
      {"release", Rule::flag_misuse, kWarning,
       [](Given& g) {
         TPipe pipe;
         pipe.ReleaseEventID<HardEvent::V_S>(static_cast<TEventID>(pipe.AllocEventID<HardEvent::V_S>() + g.wrong));
       }},
      {"scalar barrier", Rule::parameter_range, kError,
       [](Given& g) { g.wrong ? PipeBarrier<PIPE_S>() : DataSyncBarrier<MemDsbT::ALL>(); }},
      {"flag for all pipes", Rule::parameter_range, kError,
       [](Given& g) {
         set_flag(g.wrong ? PIPE_ALL : PIPE_V, PIPE_S, 0);
         wait_flag(PIPE_V, PIPE_S, 0);
       }},
      {"mutex beside a TPipe", Rule::flag_misuse, kWarning,
       [](Given& g) {
         const TPipe pipe;
         const MutexID id = g.wrong ? 0 : AllocMutexID();
         Mutex::Lock<PIPE_V>(id);
         Mutex::Unlock<PIPE_V>(id);
       },
       "3510"},
  });
}

constexpr SyncAllConfig kAfterStores = {PIPE_MTE3, PIPE_ALL}, kAfterVectors = {PIPE_V, PIPE_ALL};

TEST(SyncRules, FlagsBetweenCores) {
  expect_pairs({
      {"scalar pipe", Rule::parameter_range, kError,
       [](Given& g) {
         g.wrong ? CrossCoreSetFlag<0, PIPE_S>(0) : CrossCoreSetFlag<0, PIPE_V>(0);
         CrossCoreWaitFlag(0);
       }},
      {"id of SyncAll, in turn", Rule::flag_misuse, kWarning,
       [](Given& g) {
         SyncAll();
         CrossCoreSetFlag<0, PIPE_V>(g.wrong ? 11 : 10);
         CrossCoreWaitFlag(g.wrong ? 11 : 10);
       }},
      {"id of SyncAll, at once", Rule::flag_misuse, kError,
       [](Given& g) {
         CrossCoreSetFlag<0, PIPE_V>(g.wrong ? 14 : 15);
         SyncAll();
         CrossCoreWaitFlag(g.wrong ? 14 : 15);
       }},
      {"two modes", Rule::flag_misuse, kError,
       [](Given& g) {
         CrossCoreSetFlag<0, PIPE_V>(0);
         if (!g.wrong) CrossCoreWaitFlag(0);
         CrossCoreSetFlag<1, PIPE_V>(0);
         if (g.wrong) CrossCoreWaitFlag(0);
         CrossCoreWaitFlag(0);
       }},
      {"mode 4 with one vector core",
       Rule::flag_misuse,
       kError,
       [](Given& g) {
         if (isa::core().unit == isa::Unit::cube) return g.wrong ? CrossCoreWaitFlag<4>(0) : CrossCoreWaitFlag<2>(0);
         g.wrong ? CrossCoreSetFlag<4, PIPE_V>(0) : CrossCoreSetFlag<2, PIPE_V>(0);
       },
       "3510",
       1,
       {1, 1, true}},
      {"wait holds up only its pipe", Rule::core_race, kError,
       [](Given& g) {
         Duplicate(words(), 1, 64);
         PipeBarrier<PIPE_ALL>();
         if (GetBlockIdx() == 0) DataCopy(g.zeros, words(), 64);
         CrossCoreSetFlag<0, PIPE_MTE3>(0);
         CrossCoreWaitFlag<0, PIPE_V>(0);
         if (!g.wrong) hand_over<HardEvent::V_MTE2>(0);
         if (GetBlockIdx() == 1) DataCopy(words(), g.zeros, 64);
       },
       "3510", 2},
      {"no cube cores", Rule::deadlock, kError, [](Given& g) { g.wrong ? SyncAll<false>() : SyncAll<true>(); }},
      {"pipes of the config", Rule::parameter_range, kError,
       [](Given& g) { g.wrong ? SyncAll<true, kAfterVectors>() : SyncAll<true, kAfterStores>(); }, "3510"},
      {"config orders only its pipe", Rule::core_race, kError,
       [](Given& g) {
         static constexpr SyncAllConfig kAfterLoads = {PIPE_MTE2, PIPE_ALL};
         Duplicate(words(), 1, 64);
         PipeBarrier<PIPE_ALL>();
         if (GetBlockIdx() == 0) DataCopy(g.zeros, words(), 64);
         g.wrong ? SyncAll<true, kAfterLoads>() : SyncAll<true, kAfterStores>();
         if (GetBlockIdx() == 1) DataCopy(words(), g.zeros, 64);
       },
       "3510", 2},
  });
}

void signal_second_block(const GlobalTensor<int32_t>& workspace, int32_t block, int32_t event) {
  GetBlockIdx() == 0 ? IBSet(workspace, words(), block, event) : IBWait(workspace, words(), block, event);
}

template <PipeMode kMode = PipeMode::MTE3_MODE>
void meet_in_group(const GlobalTensor<int32_t>& workspace) {
  GroupBarrier<kMode> barrier(workspace.address().ptr, 1, 1);
  GetBlockIdx() == 0 ? barrier.Arrive(0) : barrier.Wait(0);
}

TEST(SyncRules, SoftwareBarriers) {
  const auto on_two = [](const char* name, Rule rule, void (*kernel)(Given&)) {
    return Pair{name, rule, kError, kernel, "Ascend910B1", 2};
  };
  expect_pairs({
      on_two("not cleared", Rule::uninitialized_read, [](Given& g) { SyncAll(g.wrong ? g.ones : g.zeros, words()); }),
      on_two("too small", Rule::global_bounds, [](Given& g) { SyncAll(g.zeros[g.wrong ? 1016 : 1008], words()); }),
      on_two("local too small", Rule::local_bounds, [](Given& g) { SyncAll(g.zeros, words(g.wrong ? 8 : 16)); }),
      on_two("local is overwritten", Rule::uninitialized_read,
             [](Given& g) {
               Duplicate(words(), 1, 64);
               SyncAll(g.zeros, words());
               words().GetValue(g.wrong ? 15 : 16);
             }),
      on_two("slot not cleared", Rule::uninitialized_read,
             [](Given& g) { signal_second_block(g.wrong ? g.ones : g.zeros, 0, 0); }),
      on_two("slot past the end", Rule::global_bounds,
             [](Given& g) { signal_second_block(g.zeros, 1, g.wrong ? 64 : 63); }),
      on_two("no such block", Rule::parameter_range, [](Given& g) { signal_second_block(g.zeros, 1 + g.wrong, 0); }),
      on_two("order not set up", Rule::uninitialized_read,
             [](Given& g) {
               LocalTensor<int32_t> local = words();
               if (!g.wrong) InitDetermineComputeWorkspace(g.unwritten, local);
               WaitPreBlock(g.unwritten, local);
               NotifyNextBlock(g.unwritten, local);
             }),
      on_two("order needs a further block", Rule::local_bounds,
             [](Given& g) {
               LocalTensor<int32_t> local = words(g.wrong ? 16 : 24);
               InitDetermineComputeWorkspace(g.unwritten, local);
             }),
      on_two("group not cleared", Rule::uninitialized_read,
             [](Given& g) { meet_in_group(g.wrong ? g.ones : g.zeros); }),
      on_two("group not aligned", Rule::alignment, [](Given& g) { meet_in_group(g.zeros[g.wrong ? 64 : 128]); }),
      on_two("group on the scalar pipe", Rule::parameter_range,
             [](Given& g) { g.wrong ? meet_in_group<PipeMode::SCALAR_MODE>(g.zeros) : meet_in_group(g.zeros); }),
  });
}

TEST(SyncRules, AWorkspaceMustBeWrittenAndEveryCoreMayClearIt) {
  const Pair pair{"",
                  Rule::uninitialized_read,
                  kError,
                  [](Given& g) {
                    Duplicate(words(), 0, 32);
                    PipeBarrier<PIPE_ALL>();
                    if (!g.wrong) DataCopy(g.unwritten, words(), 32);
                    SyncAll(g.unwritten, words());
                  },
                  "Ascend910B1",
                  4};
  EXPECT_NE(run(pair, true).find(Rule::uninitialized_read), nullptr);
  for (const findings::Finding& finding : run(pair, false).findings) EXPECT_EQ(finding.severity, kWarning);
}

TEST(SyncRules, ASoftwareBarrierNeedsAllBlocksAtOnce) {
  Pair pair{"",
            Rule::deadlock,
            kError,
            [](Given& g) {
              if (GetBlockIdx() < 2) signal_second_block(g.zeros, 0, 0);
            },
            "Ascend910B1",
            48};
  EXPECT_CLEAN(run(pair, false));
  pair.blocks = 49;
  EXPECT_FINDING(deadlock, run(pair, true));
}

TEST(SyncRules, RegistersAndDumps) {
  expect_pairs({
      {"bit of CTRL", Rule::parameter_range, kError,
       [](Given& g) { g.wrong ? SetCtrlSpr<53, 53>(1) : SetCtrlSpr<48, 48>(1); }},
      {"value of CTRL", Rule::parameter_range, kError, [](Given& g) { SetCtrlSpr<48, 48>(1 + g.wrong); }},
      {"start of a dump", Rule::alignment, kError, [](Given& g) { DumpTensor(words()[g.wrong ? 1 : 8], 0, 1); }},
      {"index of a stamp", Rule::parameter_range, kWarning, [](Given& g) { MarkStamp<PIPE_V>(255 + g.wrong); }, "3510"},
  });
}

TEST(SyncRules, SomeApisAreOnlyOnSomeChips) {
  struct Row {
    const char *has, *lacks;
    void (*kernel)(Given&);
  };
  const Row rows[] = {
      {"2201", "2002", [](Given&) { SyncAll(); }},
      {"3510", "2201", [](Given&) { SyncAll<true, kAfterStores>(); }},
      {"3510", "2201", [](Given&) { Mutex::Lock<PIPE_V>(0), Mutex::Unlock<PIPE_V>(0); }},
      {"3510", "2201", [](Given&) { AllocMutexID(); }},
      {"3002", "2002", [](Given&) { DataSyncBarrier<MemDsbT::DDR>(); }},
      {"2201", "2002", [](Given&) { GetCtrlSpr<48, 48>(); }},
      {"3510", "2201", [](Given&) { ResetCtrlSpr<48, 48>(); }},
      {"3510", "2201", [](Given&) { GetRuntimeUBSize(); }},
      {"3510", "2201", [](Given&) { Nop(); }},
      {"2201", "3002", [](Given& g) { ReadGmByPassDCache(reinterpret_cast<int32_t*>(g.ones.address().ptr)); }},
      {"2201", "3002", [](Given& g) { TPipe().InitSpmBuffer(g.zeros, 32); }},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(&row - rows);
    EXPECT_CLEAN(run({"", Rule::unsupported_type, kError, row.kernel, row.has}, false));
    EXPECT_FINDING(unsupported_type, run({"", Rule::unsupported_type, kError, row.kernel, row.lacks}, true));
  }
}

}  // namespace
}  // namespace ascsim::testing::sync_rules
