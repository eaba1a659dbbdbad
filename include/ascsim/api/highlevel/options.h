// The options of high-level APIs that both kernels and host tiling functions name.
#pragma once

#include "ascsim/api/memory/data_format.h"

namespace AscendC {

// clang-format off
enum class ReducePattern : uint32_t {
  AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA,
};
// clang-format on

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;
};

struct TransDataConfig {
  DataFormat srcFormat, dstFormat;
};

}  // namespace AscendC
