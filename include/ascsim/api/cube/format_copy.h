// The forms of DataCopy that change the layout (矩阵计算的搬入, Memory矢量计算/数据搬运).
#pragma once

#include "ascsim/api/cube/operand.h"
#include "ascsim/api/movement/data_copy.h"

namespace AscendC {

// The fields have the widths of dav-3510, so that a value that an older chip would cut short can be reported.
struct Nd2NzParams {
  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcNdMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;

  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t count, uint16_t rows, uint32_t columns, uint64_t srcMatrix, uint64_t srcRow,
                        uint16_t dstBlock, uint16_t dstRow, uint32_t dstMatrix)
      : ndNum(count),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrix),
        srcDValue(srcRow),
        dstNzC0Stride(dstBlock),
        dstNzNStride(dstRow),
        dstNzMatrixStride(dstMatrix) {}
};

struct Dn2NzParams {
  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;

  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(uint16_t count, uint16_t rows, uint32_t columns, uint64_t srcMatrix, uint64_t srcColumn,
                        uint16_t dstBlock, uint16_t dstRow, uint32_t dstMatrix)
      : dnNum(count),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(srcMatrix),
        srcDValue(srcColumn),
        dstNzC0Stride(dstBlock),
        dstNzNStride(dstRow),
        dstNzMatrixStride(dstMatrix) {}
};

struct Nz2NdParamsFull {
  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;

  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(uint16_t count, uint16_t rows, uint16_t columns, uint16_t srcMatrix, uint16_t srcStrip,
                            uint16_t dstRow, uint16_t dstMatrix)
      : ndNum(count),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrix),
        srcNStride(srcStrip),
        dstDStride(dstRow),
        dstNdMatrixStride(dstMatrix) {}
};

}  // namespace AscendC

namespace ascsim::lowering {

void copy_to_nz(const CubeOperand& dst, const isa::Address& src, const AscendC::Nd2NzParams& params, bool column_major,
                bool small_blocks, Site site);
void pad_to_nz(const CubeOperand& dst, const isa::Address& src, const Unaligned& bursts, AscendC::Nd2NzParams params,
               Site site);
void copy_from_nz(const isa::Address& dst, const CubeOperand& src, const AscendC::Nz2NdParamsFull& params, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& intriParams, ASCSIM_SITE) {
  lower_::copy_to_nz(dst, src.address(), intriParams, false, enableSmallC0, site);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& intriParams, ASCSIM_SITE) {
  lower_::copy_to_nz(dst, src.address(), intriParams, false, false, site);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& dataCopyParams,
                 const Nd2NzParams& nd2nzParams, ASCSIM_SITE) {
  lower_::pad_to_nz(dst, src.address(), {dataCopyParams, PaddingMode::Normal}, nd2nzParams, site);
}

// A template on the parameters too, so that a braced list of eight numbers still means Nd2NzParams.
template <typename T, bool enableSmallC0 = false, typename Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& intriParams, ASCSIM_SITE) {
  const Dn2NzParams& given = intriParams;
  lower_::copy_to_nz(dst, src.address(),
                     {given.dnNum, given.nValue, given.dValue, given.srcDnMatrixStride, given.srcDValue,
                      given.dstNzC0Stride, given.dstNzNStride, given.dstNzMatrixStride},
                     true, enableSmallC0, site);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& intriParams, ASCSIM_SITE) {
  lower_::copy_from_nz(dst.address(), src, intriParams, site);
}

}  // namespace AscendC
