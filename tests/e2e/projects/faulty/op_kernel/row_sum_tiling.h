#pragma once

#include <cstdint>

// A cache line of results.
constexpr uint32_t kRowsPerCore = 16;

struct RowSumTiling {
  uint32_t rows, columns;
  uint32_t columns_of_core_1;
  uint32_t skipped_row;
};
