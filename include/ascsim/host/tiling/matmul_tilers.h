// MatmulApiTiling, MultiCoreMatmulTiling and BatchMatmulTiling. They collect a Problem; the library solves it.
#pragma once

#include "ascsim/api/tiling_data/kernel_tiling.h"
#include "ascsim/host/platform/platform_ascendc.h"
#include "ascsim/host/register/tilingdata_base.h"
#include "ascsim/host/tiling/matmul_types.h"

ASCSIM_HOST_TILING(TCubeTiling)

namespace matmul_tiling {

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

// Setters return 0. GetTiling judges what they were given, all together.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() = default;
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform)
      : MatmulApiTilingBase(describe(ascendcPlatform)) {}
  explicit MatmulApiTilingBase(const PlatformInfo& platform) {
    chip_.l1 = static_cast<int64_t>(platform.l1Size);
    chip_.l0a = static_cast<int64_t>(platform.l0ASize);
    chip_.l0b = static_cast<int64_t>(platform.l0BSize);
    chip_.l0c = static_cast<int64_t>(platform.l0CSize);
    chip_.ub = static_cast<int64_t>(platform.ubSize);
    // PlatformInfo lacks the bias table. Chips with the larger L0C have one of 4 KiB, or need none.
    if (chip_.l0c > problem_.memory.l0c) chip_.bias = 4 << 10;
    problem_.memory = chip_;
  }
  virtual ~MatmulApiTilingBase() = default;

  int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(problem_.a, {pos, type, dataType, isTrans});
  }
  int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(problem_.b, {pos, type, dataType, isTrans});
  }
  int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType) { return set(problem_.c, {pos, type, dataType}); }
  int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(problem_.bias, {pos, type, dataType});
  }
  int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return set(problem_.scaled, true); }
  int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return set(problem_.scaled, true); }
  int32_t SetMadType(MatrixMadType madType) { return set(problem_.scaled, madType == MatrixMadType::MXMODE); }
  int32_t SetDequantType(DequantType type) { return set(problem_.quantise_by_column, type == DequantType::TENSOR); }
  int32_t EnableBias(bool isBiasIn = false) { return set(problem_.given.isBias, int32_t{isBiasIn}); }
  int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
  int32_t SetSparse(bool isSparseIn = false) { return set(problem_.sparse, isSparseIn); }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(problem_.shape, {m, n, k}); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    problem_.given.M = m;
    problem_.given.N = n;
    problem_.given.Ka = ka;
    problem_.given.Kb = kb;
    return 0;
  }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(problem_.single, {m, n, k}); }
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(problem_.base, {m, n, k}); }
  int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1, int32_t minBaseM = -1,
                        int32_t minBaseN = -1, int32_t minBaseK = -1) {
    problem_.base_max = {maxBaseM, maxBaseN, maxBaseK};
    return set(problem_.base_min, {minBaseM, minBaseN, minBaseK});
  }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& t = problem_.given;
    t.ALayoutInfoB = b, t.ALayoutInfoS = s, t.ALayoutInfoN = n, t.ALayoutInfoG = g, t.ALayoutInfoD = d;
    return 0;
  }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& t = problem_.given;
    t.BLayoutInfoB = b, t.BLayoutInfoS = s, t.BLayoutInfoN = n, t.BLayoutInfoG = g, t.BLayoutInfoD = d;
    return 0;
  }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& t = problem_.given;
    t.CLayoutInfoB = b, t.CLayoutInfoS1 = s, t.CLayoutInfoN = n, t.CLayoutInfoG = g, t.CLayoutInfoS2 = d;
    return 0;
  }
  int32_t SetBatchNum(int32_t batch) { return set(problem_.given.BatchNum, batch); }
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    const int32_t batch = batchA > batchB ? batchA : batchB;
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(batch, m, 1, 1, n);
    return SetBatchNum(batch);
  }

  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1) {
    if (l1Size < -1 || l0CSize < -1 || ubSize < -1 || btSize < -1) return -1;
    const auto within = [](int64_t wanted, int64_t all) { return wanted == -1 || wanted > all ? all : wanted; };
    problem_.memory.l1 = within(l1Size, chip_.l1);
    problem_.memory.l0c = within(l0CSize, chip_.l0c);
    problem_.memory.ub = within(ubSize, chip_.ub);
    problem_.memory.bias = within(btSize, chip_.bias);
    return 0;
  }
  int32_t SetTraverse(MatrixTraverse traverse) {
    return set(problem_.given.iterateOrder, int32_t{traverse == MatrixTraverse::FIRSTN});
  }
  // Reserved: the documentation gives it no effect.
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
  void SetMatmulConfigParams(const MatmulConfigParams& configParams) {
    problem_.schedule = configParams.scheduleType;
    if (configParams.traverse != MatrixTraverse::NOSET) SetTraverse(configParams.traverse);
  }
  void SetMatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                             ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false) {
    SetMatmulConfigParams({mmConfigTypeIn, enableL1CacheUBIn, scheduleTypeIn, traverseIn, enVecND2NZIn});
  }

  // optiling::TCubeTiling derives from the plain struct.
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    const int64_t status = ascsim::matmul::find_tiling(problem_, result_);
    if (status == 0) tiling = result_;
    return status;
  }
  int32_t GetBaseM() const { return result_.baseM; }
  int32_t GetBaseN() const { return result_.baseN; }
  int32_t GetBaseK() const { return result_.baseK; }
  // The engine places its buffers in L1 by itself, so there is nothing to turn on.
  bool EnableL1BankConflictOptimise() const { return false; }

 protected:
  template <typename Field>
  static int32_t set(Field& field, const Field& value) {
    field = value;
    return 0;
  }
  int32_t core_counts(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
    if (result_.usedCoreNum == 0) return -1;
    const auto parts = [](int32_t size, int32_t whole, int32_t single) {
      return ((size > 0 ? size : whole) + single - 1) / single;
    };
    dim = result_.usedCoreNum;
    mDim = parts(problem_.shape.m, result_.M, result_.singleCoreM);
    nDim = parts(problem_.shape.n, result_.N, result_.singleCoreN);
    return 0;
  }

  ascsim::matmul::Problem problem_;
  AscendC::tiling::TCubeTiling result_;

 private:
  static PlatformInfo describe(const platform_ascendc::PlatformAscendC& platform) {
    using platform_ascendc::CoreMemType;
    PlatformInfo info;
    info.socVersion = platform.GetSocVersion();
    platform.GetCoreMemSize(CoreMemType::L1, info.l1Size);
    platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
    platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
    platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
    platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
    return info;
  }

  ascsim::matmul::Problem::Memory chip_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t dim) { return set(problem_.cores, dim); }
  int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                         int32_t minK = -1) {
    problem_.single_max = {maxM, maxN, maxK};
    return set(problem_.single_min, {minM, minN, minK});
  }
  int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
    return set(problem_.single_align, {alignM, alignN, alignK});
  }
  void EnableMultiCoreSplitK(bool flag) { problem_.split_k = flag; }
  void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

  int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
    shapeM = result_.singleCoreM;
    shapeN = result_.singleCoreN;
    shapeK = result_.singleCoreK;
    return result_.usedCoreNum > 0 ? 0 : -1;
  }
  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const { return core_counts(dim, mDim, nDim); }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const {
    batchCoreM = batchCoreN = 1;
    return core_counts(dim, mDim, nDim);
  }
};

}  // namespace matmul_tiling

// What a tiling takes of each memory. The tilers leave the answer in fields that the kernel ignores.
inline int32_t MatmulGetTmpBufSize(const AscendC::tiling::TCubeTiling& tiling,
                                   matmul_tiling::SysTilingTempBufSize& bufSize) {
  bufSize.ubSize = tiling.shareUbSize;
  bufSize.l1Size = tiling.shareL1Size;
  bufSize.l0cSize = tiling.shareL0CSize;
  return 0;
}
static constexpr auto &MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize, &MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      &MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize,
                      &BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      &BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
