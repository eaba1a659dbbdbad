// The description of a chip that a tiling context hands out.
#pragma once

#include <cstdint>
#include <string>

namespace ascsim::soc {
struct Soc;
}

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, RESERVED };

class PlatFormInfos {
 public:
  // The chip that this process emulates.
  PlatFormInfos();
  explicit PlatFormInfos(const ascsim::soc::Soc& soc);

  bool Init() { return true; }
  uint32_t GetCoreNum() const { return core_num_; }
  void SetCoreNum(const uint32_t& core_num) { core_num_ = core_num; }
  // "AiCore" or "VectorCore"
  uint32_t GetCoreNumByType(const std::string& core_type) const;
  void GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const;
  // A key of the chip's platform file. False for one that ascsim does not know.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& val) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& val) const {
    return GetPlatformRes(label, key, val);
  }

  // Ours.
  const ascsim::soc::Soc& soc() const { return *soc_; }

 private:
  const ascsim::soc::Soc* soc_;
  uint32_t core_num_;
};

// Of the chip that this process emulates.
struct PlatformInfo {
  struct {
    std::string soc_version, short_soc_version;
  } str_info;
};
struct OptionalInfo {
  std::string soc_version;
};

class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance() {
    static PlatformInfoManager only;
    return only;
  }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const {
    const PlatFormInfos chip;
    const bool found = chip.GetPlatformRes("version", "SoC_version", info.str_info.soc_version) &&
                       chip.GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
    optional.soc_version = info.str_info.soc_version;
    return found ? 0 : 1;
  }
};

}  // namespace fe
