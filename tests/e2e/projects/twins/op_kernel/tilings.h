// What the host tells the kernels. Lengths are in elements.
#pragma once

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

constexpr int32_t kTile = 4096;
constexpr int32_t kSquareTile = 16384;
constexpr int32_t kMaxRank = 8;

// An element-wise operator's tensor is one row.
struct RowsTiling {
  int64_t rows, columns;
  float attribute;
};

struct Operand {
  int64_t rows, columns;      // Its own. One column stands for all of the result's.
  int64_t strides[kMaxRank];  // Along OperandsTiling::axes; 0 where it is broadcast.
};

struct OperandsTiling {
  int64_t rows, columns;
  int64_t rank, axes[kMaxRank];  // Those that make up the rows, innermost first.
  Operand x, y;
};

struct ProductTiling {
  TCubeTiling cube;
  int64_t batches;
  bool transpose_b;
};
