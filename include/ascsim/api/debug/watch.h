// Watchpoints on the Unified Buffer (调试接口/异常检测/CheckLocalMemoryIA(ISASI).md).
#pragma once

#include "ascsim/api/language/types.h"

namespace AscendC {

// The addresses count blocks: those after startAddr, up to and including endAddr, are watched.
struct CheckLocalMemoryIAParam {
  constexpr CheckLocalMemoryIAParam() = default;
  constexpr CheckLocalMemoryIAParam(uint8_t index, uint32_t after, uint32_t last, bool scalarRead, bool scalarWrite,
                                    bool vectorRead, bool vectorWrite, bool mteRead, bool mteWrite, bool enable)
      : enableBit(index),
        startAddr(after),
        endAddr(last),
        isScalarRead(scalarRead),
        isScalarWrite(scalarWrite),
        isVectorRead(vectorRead),
        isVectorWrite(vectorWrite),
        isMteRead(mteRead),
        isMteWrite(mteWrite),
        isEnable(enable) {}

  uint8_t enableBit = 0;
  uint32_t startAddr = 0, endAddr = 0;
  bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
  bool isMteRead = false, isMteWrite = false, isEnable = false;
  uint32_t reserved = 0;
};

void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams, ASCSIM_SITE);

}  // namespace AscendC
