// What tiling code may ask about the chip (api/Utils-API/平台信息获取).
#pragma once

#include <cstdint>

#include "ascsim/host/platform/soc_spec.h"

namespace ascsim::soc {
struct Soc;
}
namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, FB = 7, BT = 8, RESERVED };

enum class SocVersion {
  ASCEND910 = 0,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_55,
  ASCEND910_95 = ASCEND950,
  AS31XM1 = 6,
  ASCEND031,
  ASCEND035,
  ASCEND310,
  ASCEND610,
  ASCEND610Lite,
  ASCEND910_93,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999
};

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
 public:
  PlatformAscendC() = delete;
  // Null stands for the chip that this process emulates.
  explicit PlatformAscendC(fe::PlatFormInfos* platformInfo) : info_(platformInfo) {}

  uint32_t GetCoreNum() const;
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNumVector() const;
  uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
  uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

  // What a kernel's own buffers may take, so that a tiling which fills it never overflows.
  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192U << static_cast<int>(size); }

  uint32_t GetLibApiWorkSpaceSize() const;
  uint32_t GetResCubeGroupWorkSpaceSize() const;
  uint32_t GetResGroupBarrierWorkSpaceSize() const;

  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;
  uint32_t GetVecRegLen() const;

  // Ours.
  const ascsim::soc::Soc& soc() const;

 private:
  fe::PlatFormInfos* info_;
  uint32_t reserved_ub_ = 0;
};

class PlatformAscendCManager {
 public:
  // Only the first call's chip counts. Null, with a message, if there is no such chip.
  static PlatformAscendC* GetInstance(const char* customSocVersion = nullptr);
};

}  // namespace platform_ascendc
