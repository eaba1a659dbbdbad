// What the model keeps of a run: four bytes for each record, and the few distinct steps that they name.
// It holds facts about the instructions and no costs, so it can be replayed on other costs or with other steps.
#pragma once

#include <bit>
#include <map>
#include <string>
#include <vector>

#include "ascsim/isa/kernel.h"
#include "sim/findings/findings.h"
#include "sim/timing/profile.h"

namespace ascsim::timing {

enum class Action : uint8_t {
  none,              // Costs nothing.
  skipped_transfer,  // The same, in place of a global read or write.
  // On the scalar unit
  call,
  create_buffer,
  local_access,
  cached_access,  // Of global memory, in a line that the data cache holds.
  global_access,
  // Synchronisation
  flag,
  queue_flag,
  barrier,
  signal,
  await,
  // Work
  vector,
  mmad,
  local_move,
  global_read,
  global_write,
};

// Vector instructions that take the same time.
enum class VectorClass : uint8_t {
  simple,
  multiply_add,
  divide,
  transcendental,
  cast,
  function,  // One instruction of a high-level API's sequence.
  reduce_pair,
  reduce_block,
  reduce_repeat,
  gather,
  gather_blocks,
  compress,
  transpose,
  sort,  // A repeat is 32 items.
  // Whole vector functions, which have Step::function and no rate.
  registers,
  threads,
};
inline constexpr int kVectorClasses = static_cast<int>(VectorClass::sort) + 1;

enum class CubeClass : uint8_t { b4, b8, b16, hf32, b32 };
inline constexpr int kCubeClasses = static_cast<int>(CubeClass::b32) + 1;

// The ways that data moves. Those of global memory come first.
enum class DataPath : uint8_t {
  gm_to_ub,
  gm_to_l1,
  ub_to_gm,
  l0c_to_gm,
  to_l0a,
  to_l0b,
  to_table,
  from_l0c,
  between_cores
};
inline constexpr int kPaths = static_cast<int>(DataPath::between_cores) + 1;

inline constexpr uint16_t kNoToken = 0xffff;

constexpr uint8_t bit_of(isa::Pipe pipe) { return static_cast<uint8_t>(1U << static_cast<int>(pipe)); }
inline constexpr uint8_t kAllPipes = (1U << isa::kPipes) - 1;
inline constexpr int kScalar = static_cast<int>(isa::Pipe::scalar);  // As an index.

// Steps are compared as bytes, so they have no padding.
struct Step {
  using Words = std::array<uint64_t, 9>;
  enum Trait : uint16_t {
    kInternal = 1 << 0,   // Part of a high-level API.
    kDependent = 1 << 1,  // It starts only once its pipe has finished everything earlier.
    kWide = 1 << 2,       // Of lanes with 32 bits or more.
    kNewMask = 1 << 3,    // The mask register had to be set for it.
    kRagged = 1 << 4,     // In counter mode, with a last repeat that is not full.
    kUncached = 1 << 5,   // It goes past the L2 cache.
    kAtomic = 1 << 6,
    kReshapes = 1 << 7,    // It changes the layout, and so moves row by row.
                           // For advice
    kOnlyBuffer = 1 << 8,  // It waits for the only buffer of a queue to be free.
    kReturns = 1 << 9,     // It waits on a user's flag that runs against the flow of data.
    kTail = 1 << 10,       // One partial repeat that continues the instruction before it.
    kCopies = 1 << 11,     // A copy within the Unified Buffer.
    kAdds = 1 << 12,       // A sum of two tensors.
    kChained = 1 << 13,    // It reduces the results of the reduction before it.
    kChainedTwice = 1 << 14,
    // For chips whose compiler fuses vector functions: element-wise, straight after another on as many lanes.
    kFusable = 1 << 15,
  };
  // In blocks of 32 bytes. Of `start`, only what chooses the bank and its group is kept.
  struct Operand {
    uint16_t start, block_stride, repeat_stride;
    uint8_t blocks;
    bool is_destination;  // Of a source: the instruction works in place.
  };
  // Rows of global memory, in two nested loops. Strides are in bytes.
  struct Rows {
    uint64_t stride, outer_stride;
    uint32_t bytes, count;
  };
  // As isa::RegisterWork, or for threads: the warps' starts, instructions, barriers, atomics, lines and reductions.
  struct Function {
    static constexpr int kAtomics = 3, kReductions = 5;
    uint32_t counts[6];
  };

  const char* file;
  const char* api;
  uint64_t amount;  // Lanes, multiply-adds of whole fractals, or bytes.
  union {
    Operand operands[3];  // Of Action::vector; the destination first.
    Function function;
    Rows rows;  // Of global reads and writes.
  };
  uint32_t line;
  uint32_t count;  // Repeats; bursts; or the signals that make a round.
  uint32_t outer;  // Dependent instructions that it stands for; the outer loop of `rows`; or the waits of a round.
  uint16_t waits, sets;  // Tokens, numbered for each core. Work has them for the unit flag.
  uint16_t traits;
  Action action;
  isa::Pipe pipe;
  uint8_t variety;       // A VectorClass, CubeClass or Path. For a flag, the pipe that sets it.
  uint8_t drains;        // The pipes that the scalar unit waits for first, as bits.
  uint16_t scalar_work;  // The kernel's own instructions before it, as the bits of a bfloat16_t.

  bool operator==(const Step& other) const { return std::bit_cast<Words>(*this) == std::bit_cast<Words>(other); }
  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool is_scalar_access() const { return action >= Action::local_access && action <= Action::global_access; }
  bool is_global() const { return action >= Action::global_read; }
  // Of a global read or write, from its first byte.
  uint64_t row_offset(uint64_t outer_row, uint64_t row) const {
    return outer_row * rows.outer_stride + row * rows.stride;
  }
  uint64_t extent() const { return row_offset(outer - 1, rows.count - 1) + rows.bytes; }
};
static_assert(sizeof(Step) == sizeof(Step::Words));

// An address that is the same on every run: the number of its allocation, and an offset. Number 0 is unknown memory.
struct StableAddress {
  static constexpr int kOffsetBits = 40;
  static uint64_t of(uint64_t allocation, uint64_t offset) { return allocation << kOffsetBits | offset; }
  static uint64_t allocation(uint64_t place) { return place >> kOffsetBits; }
  static uint64_t offset(uint64_t place) { return place & ((uint64_t{1} << kOffsetBits) - 1); }
};

struct BlockTrace {
  uint32_t block = 0;
  std::vector<uint32_t> steps;  // Indices into CoreTrace::steps, in order of issue.
  // In each pipe's order: a Place for a global read or write; the channel and the round for a signal or an await.
  ByPipe<std::vector<uint64_t>> arguments;

  bool operator==(const BlockTrace&) const = default;
};

struct CoreTrace {
  isa::Unit unit = isa::Unit::vector;
  uint32_t sub_block = 0;
  uint32_t tokens = 0;
  std::vector<Step> steps;
  std::vector<uint64_t> uses;  // Of each step.
  std::vector<BlockTrace> blocks;
  isa::Site member_pipe = isa::Site::unknown();  // Where a TPipe is declared as a member of a class.
  std::vector<const char*> hints;                // See isa::note_hint().
  // Only of a launch's first block.
  std::vector<Buffer> buffers;
  std::multimap<uint32_t, findings::Location> callers;  // For the first few uses of a step. Unknown if it has one.
};

struct Trace {
  isa::Kernel kernel;
  uint64_t blocks = 0;
  std::vector<CoreTrace> cores;  // By physical number.
};

// Calls visit(step, place) for each read and write of global memory.
template <typename Visit>
void for_each_transfer(const Trace& trace, Visit&& visit) {
  for (const CoreTrace& core : trace.cores) {
    for (const BlockTrace& block : core.blocks) {
      ByPipe<size_t> taken = {};
      for (const uint32_t index : block.steps) {
        const Step& step = core.steps[index];
        const int pipe = static_cast<int>(step.pipe);
        if (step.is_global()) visit(step, block.arguments[pipe][taken[pipe]++]);
        if (step.action == Action::signal || step.action == Action::await) taken[pipe] += 2;
      }
    }
  }
}

}  // namespace ascsim::timing
