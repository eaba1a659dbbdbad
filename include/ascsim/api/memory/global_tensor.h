// GlobalTensor.
#pragma once

#include "ascsim/api/language/offered.h"
#include "ascsim/api/memory/element.h"
#include "ascsim/api/memory/shape_info.h"

namespace ascsim::lowering {

// Most accesses of a loop are in a window. This call for the others leaves the loop its registers.
#ifdef ASCSIM_DEVICE_PASS
__attribute__((preserve_all, noinline, cold))
#endif
inline void
announce_aside(isa::Address at, uint32_t bytes, isa::ScalarUse use, isa::Site site) {
  isa::announce(at, bytes, use, site);
}

}  // namespace ascsim::lowering

namespace AscendC {

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  // Ours. The pages give the constness of these pointers, which only the device's compiler is held to.
#ifdef ASCSIM_STRICT
  using Taken = PrimType;
  using Given = const PrimType;
#else
  using Taken = const PrimType;
  using Given = PrimType;
#endif

  void SetGlobalBuffer(__gm__ Taken* buffer, uint64_t bufferSize) {
    at_ = reinterpret_cast<uintptr_t>(buffer);
    end_ = bufferSize != 0 ? at_ + skip(bufferSize) : kNoEnd;
    lacks_size_ = false;
  }
  void SetGlobalBuffer(__gm__ Taken* buffer) {
    SetGlobalBuffer(buffer, 0);
    lacks_size_ = true;
  }

  // Ours: the tensor as an operand. Its `position` is 1 if it bypasses the L2 cache.
  isa_::Address address(uint64_t offset = 0) const {
    const uint64_t at = at_ + skip(offset), left = end_ > at ? end_ - at : 0;
    return {reinterpret_cast<uint8_t*>(at),
            left < isa_::kUnknownRoom ? static_cast<uint32_t>(left) : isa_::kUnknownRoom, isa_::kNoBuffer,
            isa_::Space::gm, bypasses_l2_};
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor result = *this;
    result.at_ += skip(offset);
    return result;
  }
  __attribute__((always_inline)) PrimType GetValue(uint64_t offset, ASCSIM_SITE) const {
    return lower_::load<PrimType>(element(offset, isa_::ScalarUse::load, site), offset);
  }
  __attribute__((always_inline)) void SetValue(uint64_t offset, PrimType value, ASCSIM_SITE) {
    lower_::store(element(offset, isa_::ScalarUse::store, site), offset, value);
  }
  __gm__ PrimType& operator()(uint64_t offset, ASCSIM_SITE) const {
    if (isa_::must_announce()) lower_::announce_reference(address(offset), sizeof(PrimType), site);
    return *GetPhyAddr(offset);
  }

  __gm__ Given* GetPhyAddr() const { return GetPhyAddr(0); }
  __gm__ PrimType* GetPhyAddr(uint64_t offset) const { return reinterpret_cast<__gm__ PrimType*>(at_ + skip(offset)); }
  uint64_t GetSize(ASCSIM_SITE) const {
    if (ASCSIM_UNLIKELY(lacks_size_) && isa_::running_core != nullptr) {
      isa_::warning(isa_::Rule::parameter_range, site,
                    "GetSize gives 0, since this GlobalTensor was set from a pointer alone\n"
                    "give SetGlobalBuffer the number of elements too");
    }
    const uint64_t bytes = end_ != kNoEnd && end_ > at_ ? end_ - at_ : 0;
    return lower_::kBits<T> == 4 ? bytes * 2 : bytes / sizeof(PrimType);
  }
  void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = lower_::intern(shapeInfo); }
  ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : ShapeInfo(); }
  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode, ASCSIM_SITE) {
    lower_::expect_offered(ASCSIM_FEATURE(l2_cache_hints), "SetL2CacheHint", "leave it out: it changes no result",
                           site);
    bypasses_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
    if (mode == CacheMode::CACHE_MODE_PERSISTENT) isa_::note_hint("CACHE_MODE_PERSISTENT");
  }

  template <typename CAST_T>
  GlobalTensor<CAST_T> ReinterpretCast() const {
    GlobalTensor<CAST_T> result;
    result.at_ = at_;
    result.end_ = end_;
    result.bypasses_l2_ = bypasses_l2_;
    result.lacks_size_ = lacks_size_;
    return result;
  }

 private:
  // Unobserved, an element costs one test and one move.
  __attribute__((always_inline)) uint8_t* element(uint64_t index, isa_::ScalarUse use, isa_::Site site) const {
    const uint64_t at = at_ + skip(index);
    if (isa_::must_announce() &&
        !(at + sizeof(PrimType) <= end_ && isa_::is_in_global_window(*isa_::kept_window(), at, sizeof(PrimType),
                                                                     use == isa_::ScalarUse::store, site.line)))
      lower_::announce_aside(address(index), sizeof(PrimType), use, site);
    return reinterpret_cast<uint8_t*>(at);
  }

  template <typename Other>
  friend class GlobalTensor;

  static uint64_t skip(uint64_t elements) { return lower_::bytes_of<T>(elements); }
  static constexpr uint64_t kNoEnd = ~uint64_t{0};

  uint64_t at_ = 0, end_ = kNoEnd;
  const ShapeInfo* shape_ = nullptr;
  bool bypasses_l2_ = false, lacks_size_ = false;
};

}  // namespace AscendC
