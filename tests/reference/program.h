// Random kernels, as data: a loop over tiles that is right as it is made, and that may then be damaged.
#pragma once

#include <string>
#include <vector>

#include "ascsim/isa/record.h"

namespace ascsim::reference {

// Tensors are numbered. The first three come from queues, if the program uses those.
inline constexpr int kFirstInput = 0, kSecondInput = 1, kResult = 2, kTensors = 5;
// So are the arrays in global memory: the inputs, the result, and one for whatever else is stored.
inline constexpr int kExtra = 3, kArrays = 4;

// clang-format off
enum class Op : uint8_t {
  allocate, enqueue, dequeue, release,
  load, load_padded, load_rows, store, store_padded, store_atomic,
  set_flag, wait_flag, vector_barrier, barrier, sync_all,
  add, multiply, add_scalar, absolute, fill, accumulate, masked_max, strided_add, cast, select, sum, sigmoid, raw_add,
  read_elements, write_elements, update_elements, read_global, write_global, flush, read_raw, write_raw,
};
// clang-format on

struct Step {
  Op op;
  int dst = 0, a = 0, b = 0;  // Tensors. A copy's array is `a`, and a flag goes from pipe `a` to pipe `b`.
  uint32_t count = 0;         // Elements.
  int32_t local_offset = 0, global_offset = 0, stride = 1;
  int only_in = -1, not_in = -1;  // Passes of the loop.
};

struct Program {
  const char* soc;
  isa::DType type;
  bool auto_sync, uses_queues, shares_tiles;  // The last: every block takes the same tiles.
  uint32_t blocks, passes, tile, buffers;     // `tile` is in elements, and `buffers` are of each queue.
  std::vector<Step> before, loop, after;
  bool damaged;
};

Program random_program(uint64_t seed);

// What a user could see of a run.
struct Observed {
  bool completed;
  std::vector<std::string> findings;  // As they are printed. A step's line is its number.
  std::vector<std::string> arrays;    // Their bytes.
  double predicted_us;
};

struct Mode {
  bool checks, timed, reference;
};
Observed run(const Program& program, Mode mode);

}  // namespace ascsim::reference
