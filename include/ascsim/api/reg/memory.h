// Between registers and the Unified Buffer (Reg矢量计算/Reg数据搬入, Reg数据搬出 and 同步控制).
#pragma once

#include "ascsim/api/reg/types.h"

namespace AscendC::Reg {

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
// As sets of the kinds in isa/registers.h.
enum class MemType { VEC_STORE = 1, VEC_LOAD = 2, VEC_ALL = 3, SCALAR_STORE = 4, SCALAR_LOAD = 8, SCALAR_ALL = 12 };

// A distribution's value holds its isa::reg::Spread and the bytes of its elements. Without those they are the type's.
#define ASCSIM_DIST(name, spread, bytes) DIST_##name = static_cast<int>(reg_::Spread::spread) * 16 + (bytes)
#define ASCSIM_DISTS(name, spread) \
  ASCSIM_DIST(name##_B8, spread, 1), ASCSIM_DIST(name##_B16, spread, 2), ASCSIM_DIST(name##_B32, spread, 4)
enum class LoadDist {
  ASCSIM_DIST(NORM, whole, 0),
  ASCSIM_DISTS(BRC, element),
  ASCSIM_DIST(US_B8, twice, 1),
  ASCSIM_DIST(US_B16, twice, 2),
  ASCSIM_DIST(DS_B8, every_other, 1),
  ASCSIM_DIST(DS_B16, every_other, 2),
  ASCSIM_DISTS(UNPACK, half_width),
  ASCSIM_DIST(UNPACK4_B8, quarter_width, 1),
  ASCSIM_DIST(BLK, block, 0),
  ASCSIM_DIST(E2B_B16, element_to_block, 2),
  ASCSIM_DIST(E2B_B32, element_to_block, 4),
  ASCSIM_DISTS(DINTLV, two_registers),
};
enum class StoreDist {
  ASCSIM_DIST(NORM, whole, 0),
  ASCSIM_DISTS(NORM, whole),
  ASCSIM_DISTS(FIRST_ELEMENT, element),
  ASCSIM_DIST(PACK_B16, half_width, 2),
  ASCSIM_DIST(PACK_B32, half_width, 4),
  ASCSIM_DIST(PACK_B64, half_width, 8),
  ASCSIM_DIST(PACK4_B32, quarter_width, 4),
  ASCSIM_DISTS(INTLV, two_registers),
};
#undef ASCSIM_DISTS
#undef ASCSIM_DIST

namespace inner {

using lower_::plain;
using reg_::Spread;

template <typename U, typename Dist>
constexpr reg_::Distribution distribution(Dist dist) {
  const int code = static_cast<int>(dist);
  return {static_cast<Spread>(code / 16),
          static_cast<uint8_t>(code % 16 != 0 ? code % 16 : sizeof(typename U::ActualT))};
}

template <typename Pointer>
ASCSIM_INLINE uint8_t* bytes_at(Pointer pointer, int64_t offset = 0) {
  return (uint8_t*)pointer + offset;
}
// Returns where the pointer was, and moves it on; or, in the normal mode, returns that far from it.
template <PostLiteral kMode, typename Pointer>
ASCSIM_INLINE uint8_t* stepped(Pointer& pointer, int64_t bytes) {
  if constexpr (kMode == PostLiteral::POST_MODE_NORMAL) {
    return bytes_at(pointer, bytes);
  } else {
    uint8_t* const before = bytes_at(pointer);
    pointer = (Pointer)(before + bytes);
    return before;
  }
}

template <typename U>
ASCSIM_INLINE void load(reg_::Distribution how, U& dst, U* second, const uint8_t* at, const reg_::Call& call) {
  if (how.spread == Spread::whole && U::REG_NUM == 1 && reg_::is_unwatched(at)) {
    __builtin_memcpy(dst.reg[0].bytes, at, isa_::kRepeatBytes);
    dst.reg[0].taint = {};
    return;
  }
  reg_::load(how, operand(dst), second != nullptr ? operand(*second) : reg_::kNoOperand, at, call);
}

template <typename U>
ASCSIM_INLINE void store(reg_::Distribution how, uint8_t* at, const U& src, const U* second, const MaskReg& mask,
                         const reg_::Call& call) {
  if (how.spread == Spread::whole && U::REG_NUM == 1 && reg_::is_unwatched(at) && reg_::is_full(mask, how.bytes))
    return static_cast<void>(__builtin_memcpy(at, src.reg[0].bytes, isa_::kRepeatBytes));
  reg_::store(how, at, operand(src), second != nullptr ? operand(*second) : reg_::kNoOperand, mask, call);
}

constexpr Spread spread_of(MaskDist dist) {
  return dist == MaskDist::DIST_US ? Spread::twice : dist == MaskDist::DIST_DS ? Spread::every_other : Spread::whole;
}
constexpr uint32_t stride_of(MaskDist dist) { return dist == MaskDist::DIST_PACK ? 2 : 1; }

template <typename T>
inline constexpr int64_t kSize = sizeof(T);

}  // namespace inner

// The three forms of an aligned access: plain, with an address register, and with a stride of `step` bytes a unit. The
// lists are the parameters before the address, between it and the offset, and after that.
#define ASCSIM_REG_LIST(...) __VA_ARGS__
#define ASCSIM_REG_ADDRESSES(Name, templates, before, between, after, step, body)                                   \
  template <typename T, ASCSIM_REG_LIST templates>                                                                  \
  ASCSIM_INLINE void Name(ASCSIM_REG_LIST before __ubuf__ T* address ASCSIM_REG_LIST between ASCSIM_REG_LIST after, \
                          ASCSIM_SITE) {                                                                            \
    using namespace inner;                                                                                          \
    const reg_::Call call = {#Name, site};                                                                          \
    uint8_t* const at = bytes_at(address);                                                                          \
    body;                                                                                                           \
  }                                                                                                                 \
  template <typename T, ASCSIM_REG_LIST templates>                                                                  \
  ASCSIM_INLINE void Name(ASCSIM_REG_LIST before __ubuf__ T* address ASCSIM_REG_LIST between,                       \
                          AddrReg offset ASCSIM_REG_LIST after, ASCSIM_SITE) {                                      \
    using namespace inner;                                                                                          \
    const reg_::Call call = {#Name, site};                                                                          \
    uint8_t* const at = bytes_at(address, offset.bytes);                                                            \
    body;                                                                                                           \
  }                                                                                                                 \
  template <typename T, PostLiteral postMode, ASCSIM_REG_LIST templates>                                            \
  ASCSIM_INLINE void Name(ASCSIM_REG_LIST before __ubuf__ T*& address ASCSIM_REG_LIST between,                      \
                          int32_t stride ASCSIM_REG_LIST after, ASCSIM_SITE) {                                      \
    using namespace inner;                                                                                          \
    const reg_::Call call = {#Name, site};                                                                          \
    uint8_t* const at = stepped<postMode>(address, stride * (step));                                                \
    body;                                                                                                           \
  }

#define ASCSIM_REG_ALIGNED(Load, Store)                                                                             \
  ASCSIM_REG_ADDRESSES(Load, (LoadDist dist = LoadDist::DIST_NORM, typename U, typename = inner::IfRegister<U>),    \
                       (U & dstReg, ), (), (), kSize<T>,                                                            \
                       load(distribution<U>(dist), dstReg, static_cast<U*>(nullptr), at, call))                     \
  ASCSIM_REG_ADDRESSES(Load, (LoadDist dist, typename U, typename = inner::IfRegister<U>),                          \
                       (U & dstReg0, U & dstReg1, ), (), (), kSize<T>,                                              \
                       load(distribution<U>(dist), dstReg0, &dstReg1, at, call))                                    \
  ASCSIM_REG_ADDRESSES(Load, (MaskDist dist = MaskDist::DIST_NORM), (MaskReg & mask, ), (), (), 1,                  \
                       reg_::load_mask(spread_of(dist), mask, at, call))                                            \
  ASCSIM_REG_ADDRESSES(Store, (StoreDist dist = StoreDist::DIST_NORM, typename U, typename = inner::IfRegister<U>), \
                       (), (, const U& srcReg), (, const MaskReg& mask), kSize<T>,                                  \
                       store(distribution<U>(dist), at, srcReg, static_cast<U*>(nullptr), mask, call))              \
  ASCSIM_REG_ADDRESSES(Store, (StoreDist dist, typename U, typename = inner::IfRegister<U>), (),                    \
                       (, const U& srcReg0, const U& srcReg1), (, const MaskReg& mask), kSize<T>,                   \
                       store(distribution<U>(dist), at, srcReg0, &srcReg1, mask, call))                             \
  ASCSIM_REG_ADDRESSES(Store, (MaskDist dist = MaskDist::DIST_NORM), (), (, const MaskReg& mask), (), 1,            \
                       reg_::store_mask(at, mask, stride_of(dist), call))                                           \
  template <typename T, DataCopyMode dataMode, typename U>                                                          \
  void Load(U& dstReg, __ubuf__ T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask, ASCSIM_SITE) {           \
    reg_::load_blocks(inner::operand(dstReg), inner::bytes_at(srcAddr), dataBlockStride, mask, {#Load, site});      \
  }                                                                                                                 \
  template <typename T, DataCopyMode dataMode, PostLiteral postMode, typename U>                                    \
  void Load(U& dstReg, __ubuf__ T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride, const MaskReg& mask,  \
            ASCSIM_SITE) {                                                                                          \
    reg_::load_blocks(inner::operand(dstReg), inner::stepped<postMode>(srcAddr, inner::block_bytes(repeatStride)),  \
                      dataBlockStride, mask, {#Load, site});                                                        \
  }                                                                                                                 \
  template <typename T, DataCopyMode dataMode, typename U>                                                          \
  void Store(__ubuf__ T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask, ASCSIM_SITE) {    \
    reg_::store_blocks(inner::bytes_at(dstAddr), inner::operand(srcReg), dataBlockStride, mask, {#Store, site});    \
  }                                                                                                                 \
  template <typename T, DataCopyMode dataMode, PostLiteral postMode, typename U>                                    \
  void Store(__ubuf__ T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,                \
             const MaskReg& mask, ASCSIM_SITE) {                                                                    \
    reg_::store_blocks(inner::stepped<postMode>(dstAddr, inner::block_bytes(repeatStride)), inner::operand(srcReg), \
                       dataBlockStride, mask, {#Store, site});                                                      \
  }

namespace inner {
// The instruction's field has 16 bits, and kernels step backwards by it.
constexpr int64_t block_bytes(uint32_t blocks) { return int64_t{static_cast<int16_t>(blocks)} * isa_::kBlockBytes; }
}  // namespace inner

#define ASCSIM_REG_UNALIGNED(Prime, Load, Store, Close)                                                                \
  template <typename T>                                                                                                \
  void Prime(UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg = {}) {                                               \
    reg_::prime(ureg, inner::bytes_at(srcAddr, areg.bytes));                                                           \
  }                                                                                                                    \
  template <typename T, typename U, typename = inner::IfRegister<U>>                                                   \
  void Load(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg = {}, uint32_t /*inc*/ = 0, ASCSIM_SITE) {  \
    const uint8_t* const at = inner::bytes_at(srcAddr, areg.bytes);                                                    \
    reg_::load_unaligned(inner::operand(dstReg), ureg, at, at + U::REG_NUM * isa_::kRepeatBytes, {#Load, site});       \
  }                                                                                                                    \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                              \
            typename = inner::IfRegister<U>>                                                                           \
  void Load(U& dstReg, UnalignReg& ureg, __ubuf__ T*& srcAddr, uint32_t postUpdateStride, ASCSIM_SITE) {               \
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE,                                                           \
                  "the device compiler refuses an unaligned load that does not update its address [device-dialect]");  \
    const uint8_t* const at = inner::stepped<postMode>(srcAddr, postUpdateStride * inner::kSize<T>);                   \
    reg_::load_unaligned(inner::operand(dstReg), ureg, at, inner::bytes_at(srcAddr), {#Load, site});                   \
  }                                                                                                                    \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                              \
            typename = inner::IfRegister<U>>                                                                           \
  void Store(__ubuf__ T*& dstAddr, const U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride, ASCSIM_SITE) {        \
    const int64_t bytes = postUpdateStride * inner::kSize<T>;                                                          \
    reg_::store_unaligned(inner::bytes_at(dstAddr), inner::operand(srcReg), ureg, bytes, {#Store, site});              \
    inner::stepped<postMode>(dstAddr, bytes);                                                                          \
  }                                                                                                                    \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                              \
            typename = inner::IfRegister<U>>                                                                           \
  void Store(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg, AddrReg areg, ASCSIM_SITE) {                      \
    reg_::store_unaligned(inner::bytes_at(dstAddr, areg.bytes), inner::operand(srcReg), ureg, isa_::kRepeatBytes,      \
                          {#Store, site});                                                                             \
  }                                                                                                                    \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                              \
            typename = inner::IfRegister<U>>                                                                           \
  void Store(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg, ASCSIM_SITE) {                                    \
    reg_::store_squeezed(inner::bytes_at(dstAddr), inner::operand(srcReg), ureg,                                       \
                         postMode == PostLiteral::POST_MODE_UPDATE, {#Store, site});                                   \
  }                                                                                                                    \
  template <typename T>                                                                                                \
  void Store(__ubuf__ T*& dstAddr, const MaskReg& mask, UnalignReg& ureg, ASCSIM_SITE) {                               \
    reg_::store_mask_unaligned(inner::stepped<PostLiteral::POST_MODE_UPDATE>(dstAddr, sizeof(mask) / sizeof(T)), mask, \
                               sizeof(T), ureg, {#Store, site});                                                       \
  }                                                                                                                    \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                                          \
  void Close(__ubuf__ T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride) {                                       \
    reg_::close(ureg);                                                                                                 \
    inner::stepped<postMode>(dstAddr, postUpdateStride * inner::kSize<T>);                                             \
  }                                                                                                                    \
  template <typename T>                                                                                                \
  void Close(__ubuf__ T* /*dstAddr*/, UnalignReg& ureg, AddrReg /*areg*/ = {}) {                                       \
    reg_::close(ureg);                                                                                                 \
  }

#define ASCSIM_REG_INDEXED(Gather, GatherB, Scatter)                                                                 \
  template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4,             \
            typename = inner::IfRegister<T3>>                                                                        \
  void Gather(T3& dstReg, __ubuf__ T1* baseAddr, const T4& index, const MaskReg& mask, ASCSIM_SITE) {                \
    reg_::gather(inner::operand(dstReg), inner::bytes_at(baseAddr), sizeof(T1), inner::operand(index), mask,         \
                 {#Gather, site});                                                                                   \
  }                                                                                                                  \
  template <typename T, typename U, typename S>                                                                      \
  void GatherB(U& dstReg, __ubuf__ T* baseAddr, const S& index, const MaskReg& mask, ASCSIM_SITE) {                  \
    reg_::gather_blocks(inner::operand(dstReg), inner::bytes_at(baseAddr), inner::operand(index), mask,              \
                        {#GatherB, site});                                                                           \
  }                                                                                                                  \
  template <typename T, typename U = DefaultType, typename S, typename V, typename = inner::IfRegister<S>>           \
  void Scatter(__ubuf__ T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask, ASCSIM_SITE) {            \
    reg_::scatter(inner::bytes_at(baseAddr), inner::operand(srcReg), inner::operand(index), mask, {#Scatter, site}); \
  }

// Each under its older name too.
ASCSIM_REG_ALIGNED(LoadAlign, StoreAlign)
ASCSIM_REG_ALIGNED(DataCopy, DataCopy)
ASCSIM_REG_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
ASCSIM_REG_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)
ASCSIM_REG_INDEXED(Gather, GatherB, Scatter)
ASCSIM_REG_INDEXED(DataCopyGather, DataCopyGatherB, DataCopyScatter)
#undef ASCSIM_REG_INDEXED
#undef ASCSIM_REG_UNALIGNED
#undef ASCSIM_REG_ALIGNED
#undef ASCSIM_REG_ADDRESSES
#undef ASCSIM_REG_LIST

template <typename T, typename U>
void Load(U& dstReg, __ubuf__ T* srcAddr, ASCSIM_SITE) {
  UnalignReg side;
  reg_::prime(side, inner::bytes_at(srcAddr));
  reg_::load_unaligned(inner::operand(dstReg), side, inner::bytes_at(srcAddr), inner::bytes_at(srcAddr),
                       {"Load", site});
}

template <typename T, typename U>
void Store(__ubuf__ T* dstAddr, const U& srcReg, uint32_t count = U::REG_NUM * isa_::kRepeatBytes / sizeof(T),
           ASCSIM_SITE) {
  UnalignReg side;
  reg_::store_unaligned(inner::bytes_at(dstAddr), inner::operand(srcReg), side, count * inner::kSize<T>,
                        {"Store", site});
  reg_::close(side);
}

template <MemType src, MemType dst>
void LocalMemBar() {
  constexpr auto kFrom = static_cast<uint8_t>(src), kTo = static_cast<uint8_t>(dst);
  constexpr auto is_all = [](MemType type) { return type == MemType::VEC_ALL || type == MemType::SCALAR_ALL; };
  static_assert(is_all(src) == is_all(dst) && ((kFrom | kTo) & (reg_::kVectorStores | reg_::kVectorLoads)) != 0 &&
                    ((kFrom | kTo) & (reg_::kVectorStores | reg_::kScalarStores)) != 0,
                "the device compiler refuses LocalMemBar for this pair of kinds [device-dialect]");
  reg_::order_accesses(kFrom, kTo);
}

}  // namespace AscendC::Reg

// The compiler's own spelling of LocalMemBar. A value holds the kinds of access before it and after it, as
// AscendC::Reg::MemType numbers them.
// clang-format off
enum MEM_TYPE {
  VV_ALL = 0x33, VS_ALL = 0x3c, SV_ALL = 0xc3, VST_VLD = 0x12, VLD_VST = 0x21, VST_VST = 0x11,
  VST_LD = 0x18, VLD_ST = 0x24, VST_ST = 0x14, ST_VLD = 0x42, LD_VST = 0x81, ST_VST = 0x41,
};
// clang-format on
inline void mem_bar(MEM_TYPE mem_type) { ascsim::isa::reg::order_accesses(mem_type / 16, mem_type % 16); }
