// LocalTensor and LocalMemAllocator.
#pragma once

#include "ascsim/api/memory/element.h"
#include "ascsim/api/memory/shape_info.h"
#include "ascsim/api/memory/tensor_address.h"
#include "ascsim/isa/buffers.h"
#include "ascsim/isa/scalar.h"

namespace AscendC {

using TTagType = int32_t;

template <typename T>
class LocalTensor {
 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  LocalTensor(const LocalTensor&) = default;
  LocalTensor& operator=(const LocalTensor& other) {
    words_[0] = other.words_[0];
    words_[1] = other.words_[1];
    shape_ = other.shape_;
    return *this;
  }
  LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
      : at_(lower_::address_at(pos, addr, lower_::bytes_of<T>(tileSize))) {}
  template <typename Trait = T, typename = typename Trait::LiteType>
  explicit LocalTensor(uint32_t addr) : LocalTensor(Trait::tPos, addr, Trait().GetLayout().GetSize()) {}
  explicit LocalTensor(const TBuffAddr& address) { SetAddr(address); }
  explicit LocalTensor(const isa_::Address& address) : at_(address) {}

  // Ours: the tensor as an operand.
  const isa_::Address& address() const { return at_; }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor result = *this;
    result.at_ = moved(offset);
    return result;
  }
  PrimType GetValue(uint32_t index, ASCSIM_SITE) const {
    return lower_::load<PrimType>(element(index, isa_::ScalarUse::load, site), index);
  }
  template <typename Value>
  void SetValue(uint32_t index, const Value value, ASCSIM_SITE) const {
    lower_::store(element(index, isa_::ScalarUse::store, site), index, static_cast<PrimType>(value));
  }
  __ubuf__ PrimType& operator()(uint32_t offset, ASCSIM_SITE) const {
    if (isa_::must_announce()) lower_::announce_reference(moved(offset), sizeof(PrimType), site);
    return *(__ubuf__ PrimType*)moved(offset).ptr;
  }

  // `dst = src0 + src1` over the whole of dst.
  template <typename Expression, typename = typename Expression::IsTensorExpression>
  void operator=(const Expression& expression) const {
    expression.assign_to(*this);
  }

  template <typename CAST_T>
  LocalTensor<CAST_T> ReinterpretCast() const {
    return LocalTensor<CAST_T>(at_);
  }

  // A host address whose low 32 bits are the offset in the memory.
  uint64_t GetPhyAddr(uint32_t offset = 0, ASCSIM_SITE) const {
    const isa_::Address at = moved(offset);
    if (isa_::must_announce()) isa_::announce(at, at.room, isa_::ScalarUse::escape, site);
    return reinterpret_cast<uintptr_t>(at.ptr);
  }
  int32_t GetPosition() const { return at_.position; }
  uint32_t GetSize() const { return static_cast<uint32_t>(uint64_t{at_.room} * 8 / lower_::kBits<T>); }
  uint32_t GetLength() const { return at_.room; }
  void SetSize(uint32_t size) { at_.room = static_cast<uint32_t>(lower_::bytes_of<T>(size)); }
  void SetBufferLen(uint32_t dataLen) { SetSize(dataLen); }
  void SetUserTag(TTagType tag) { isa_::user_tag(at_.buffer) = tag; }
  TTagType GetUserTag() const { return isa_::user_tag(at_.buffer); }
  void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = lower_::intern(shapeInfo); }
  ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : ShapeInfo(); }
  template <typename S>
  void SetAddrWithOffset(const LocalTensor<S>& src, uint32_t offset) {
    at_ = src[offset].address();
  }
  void SetAddr(const TBuffAddr& address) { at_ = lower_::address_at(address); }
  void SetAddr(const lower_::AddressFields& address) { at_ = address.dataLen.at; }
  // The offset is in bytes, and the size in elements. The position stays.
  void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
    at_ = lower_::address_at(static_cast<TPosition>(at_.position), bufferOffset, lower_::bytes_of<T>(bufferSize));
  }

  // Defined with the other debugging aids.
  void Print(uint32_t len = 0) const;
  template <typename String>
  int32_t ToFile(const String& fileName) const;

  // Only `address_` is for kernels. The words keep g++ from copying a tensor field by field, after which passing it on
  // in two registers would stall.
  union {
    isa_::Address at_ = {nullptr, 0, isa_::kNoBuffer, isa_::Space::ub, static_cast<uint8_t>(TPosition::VECCALC)};
    uint64_t words_[2];
    lower_::AddressFields address_;
  };

 private:
  // Unobserved, an element costs one test and one move.
  __attribute__((always_inline)) uint8_t* element(uint32_t index, isa_::ScalarUse use, isa_::Site site) const {
    const auto offset = static_cast<int32_t>(lower_::bytes_of<T>(index));
    if (isa_::must_announce() && !(uint64_t{static_cast<uint32_t>(offset)} + sizeof(PrimType) <= at_.room &&
                                   isa_::is_in_tensor_window(*isa_::kept_window(), at_.ptr + offset, sizeof(PrimType),
                                                             at_.buffer, use == isa_::ScalarUse::store, site.line))) {
      if (use == isa_::ScalarUse::load) isa_::announce_load(at_, offset, sizeof(PrimType), site);
      if (use == isa_::ScalarUse::store) isa_::announce_store(at_, offset, sizeof(PrimType), site);
    }
    return at_.ptr + offset;
  }

  // Offsets wrap at 32 bits, as on the chip, where a negative one therefore works.
  isa_::Address moved(uint32_t elements) const {
    const auto bytes = static_cast<uint32_t>(lower_::bytes_of<T>(elements));
    isa_::Address result = at_;
    result.ptr += static_cast<int32_t>(bytes);
    result.room = static_cast<int32_t>(bytes) < static_cast<int32_t>(at_.room) ? at_.room - bytes : 0;
    return result;
  }

  const ShapeInfo* shape_ = nullptr;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
 public:
  uint32_t GetCurAddr() const { return arena_.next; }

  template <TPosition pos, class DataType>
  LocalTensor<DataType> Alloc(uint32_t tileSize, ASCSIM_SITE) {
    static_assert(GetPhyType(pos) == hard, "the position does not lie in this allocator's memory");
    const uint64_t bytes = lower_::bytes_of<DataType>(tileSize);
    const uint32_t offset = isa_::take(arena_, 1, bytes, site);
    return LocalTensor<DataType>(
        isa_::create_buffer(arena_.space, static_cast<uint8_t>(pos), offset, static_cast<uint32_t>(bytes), site));
  }
  template <TPosition pos, class DataType, uint32_t tileSize>
  LocalTensor<DataType> Alloc(ASCSIM_SITE) {
    return Alloc<pos, DataType>(tileSize, site);
  }
  template <class DataType>
  LocalTensor<DataType> Alloc(uint32_t tileSize, ASCSIM_SITE) {
    return Alloc<kPositions[static_cast<int>(hard)], DataType>(tileSize, site);
  }
  template <class DataType, uint32_t tileSize>
  LocalTensor<DataType> Alloc(ASCSIM_SITE) {
    return Alloc<DataType>(tileSize, site);
  }
  template <class Trait>
  LocalTensor<Trait> Alloc(ASCSIM_SITE) {
    return Alloc<Trait::tPos, Trait>(Trait().GetLayout().GetSize(), site);
  }

 private:
  static constexpr TPosition kPositions[isa_::kSpaces] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                                          TPosition::A2, TPosition::B2,       TPosition::CO1,
                                                          TPosition::C2, TPosition::C2PIPE2GM};
  isa_::Arena arena_ = isa_::pipe_arena(static_cast<isa_::Space>(hard));
};

}  // namespace AscendC
