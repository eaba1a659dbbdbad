// GlobalTensor.
#pragma once

#include "memory/element.h"
#include "memory/shape_info.h"

namespace AscendC {

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  void SetGlobalBuffer(const PrimType* buffer, uint64_t bufferSize) {
    SetGlobalBuffer(buffer);
    bytes_ = compat_::bytes_of<T>(bufferSize);
    sized_ = bufferSize != 0;
  }
  void SetGlobalBuffer(const PrimType* buffer) {
    ptr_ = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(buffer));
    bytes_ = 0;
    sized_ = false;
  }

  // Ours: the tensor as an operand. Its `position` is 1 if it bypasses the L2 cache.
  isa_::Address address(uint64_t offset = 0) const {
    const uint64_t skipped = skip(offset), left = remaining(skipped);
    return {ptr_ + skipped, sized_ && left < isa_::kUnknownRoom ? static_cast<uint32_t>(left) : isa_::kUnknownRoom,
            isa_::kNoBuffer, isa_::Space::gm, bypasses_l2_};
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor result = *this;
    result.ptr_ += skip(offset);
    result.bytes_ = remaining(skip(offset));
    return result;
  }
  PrimType GetValue(uint64_t offset, ASCSIM_SITE) const {
    return compat_::load<PrimType>(address(offset), offset, site);
  }
  void SetValue(uint64_t offset, PrimType value, ASCSIM_SITE) const {
    compat_::store(address(offset), offset, value, site);
  }
  PrimType& operator()(uint64_t offset, ASCSIM_SITE) const { return compat_::refer<PrimType>(address(offset), site); }

  PrimType* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<PrimType*>(ptr_ + skip(offset)); }
  uint64_t GetSize() const { return compat_::kBits<T> == 4 ? bytes_ * 2 : bytes_ / sizeof(PrimType); }
  void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = compat_::intern(shapeInfo); }
  ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : ShapeInfo(); }
  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    bypasses_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  template <typename CAST_T>
  GlobalTensor<CAST_T> ReinterpretCast() const {
    GlobalTensor<CAST_T> result;
    result.ptr_ = ptr_;
    result.bytes_ = bytes_;
    result.sized_ = sized_;
    result.bypasses_l2_ = bypasses_l2_;
    return result;
  }

 private:
  template <typename Other>
  friend class GlobalTensor;

  static uint64_t skip(uint64_t elements) { return compat_::bytes_of<T>(elements); }
  uint64_t remaining(uint64_t skipped) const {
    return sized_ && static_cast<int64_t>(skipped) < static_cast<int64_t>(bytes_) ? bytes_ - skipped : 0;
  }

  uint8_t* ptr_ = nullptr;
  uint64_t bytes_ = 0;
  const ShapeInfo* shape_ = nullptr;
  bool sized_ = false;
  bool bypasses_l2_ = false;
};

}  // namespace AscendC
