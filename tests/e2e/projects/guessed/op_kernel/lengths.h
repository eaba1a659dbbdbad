#pragma once

#include <cstdint>

struct Lengths {
  uint32_t rows, columns;
};
