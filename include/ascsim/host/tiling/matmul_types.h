// The vocabulary of the host's Matmul tilers.
#pragma once

#include "ascsim/api/tiling_data/matmul.h"

namespace matmul_tiling {

enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_BFLOAT16 = 33,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E4M3FN = 35,
  DT_FLOAT8_E5M2 = 36,
  DT_FLOAT4_E2M1 = 37,
  DT_FLOAT8_E8M0 = 38,
  DT_FLOAT4_E1M2 = 39,
  DT_MAX = 40,
};

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  MAX,
};

enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                     ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false)
      : mmConfigType(mmConfigTypeIn),
        enableL1CacheUB(enableL1CacheUBIn),
        scheduleType(scheduleTypeIn),
        traverse(traverseIn),
        enVecND2NZ(enVecND2NZIn) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace ascsim::matmul {

// Everything that a tiler has been told. Sizes below 1 are not set.
struct Problem {
  struct Matrix {
    Matrix(matmul_tiling::TPosition in_position = {}, matmul_tiling::CubeFormat in_format = {},
           matmul_tiling::DataType in_type = {}, bool in_transposed = false)
        : position(in_position), format(in_format), type(in_type), transposed(in_transposed) {}

    matmul_tiling::TPosition position;
    matmul_tiling::CubeFormat format;
    matmul_tiling::DataType type;
    bool transposed;
  };
  struct Sizes {
    Sizes(int32_t in_m = -1, int32_t in_n = -1, int32_t in_k = -1) : m(in_m), n(in_n), k(in_k) {}

    int32_t m, n, k;
  };
  // Bytes. The defaults are those of dav-2201, which the constructors without arguments stand for.
  struct Memory {
    int64_t l1 = 512 << 10, l0a = 64 << 10, l0b = 64 << 10, l0c = 128 << 10, ub = 192 << 10, bias = 1 << 10;
  };

  Matrix a, b, c, bias;
  Sizes shape, single, single_max, single_min, single_align, base, base_max, base_min;
  Memory memory;
  int32_t cores = 1;
  bool split_k = false, sparse = false, quantise_by_column = false, scaled = false;
  matmul_tiling::ScheduleType schedule = matmul_tiling::ScheduleType::INNER_PRODUCT;
  AscendC::tiling::TCubeTiling given;  // The fields that pass through: the whole shape, the layouts, the order.
};

// Returns 0, or prints why there is no tiling and returns -1.
int64_t find_tiling(const Problem& problem, AscendC::tiling::TCubeTiling& tiling);

}  // namespace ascsim::matmul
