// The tensor API's pointers and tensors (data_structure_TensorAPI/tensor_structure).
#pragma once

#include "ascsim/api/cube/mmad.h"
#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/tensor/layouts.h"
#include "ascsim/isa/scalar.h"

namespace ascsim::lowering::te {

// The tensor API keeps plain pointers, so the memory is found from the address.
isa::Address address_of(const volatile void* pointer);

template <isa::Space kSpace>
struct Location {
  static constexpr isa::Space kMemory = kSpace;
};
struct AnyLocation {};

}  // namespace ascsim::lowering::te

namespace AscendC::Te {

using AscendC::CacheMode;

namespace Location {
using GM = lower_::te::Location<isa_::Space::gm>;
using UB = lower_::te::Location<isa_::Space::ub>;
using L1 = lower_::te::Location<isa_::Space::l1>;
using L0A = lower_::te::Location<isa_::Space::l0a>;
using L0B = lower_::te::Location<isa_::Space::l0b>;
using L0C = lower_::te::Location<isa_::Space::l0c>;
using BIAS = lower_::te::Location<isa_::Space::bias>;
using FIXBUF = lower_::te::Location<isa_::Space::fixbuf>;
using L0ScaleA = lower_::te::Location<isa_::Space::l0a_scales>;
using L0ScaleB = lower_::te::Location<isa_::Space::l0b_scales>;
}  // namespace Location

template <typename PtrPattern, typename Pointer>
class HardwareMemPtr {
 public:
  using elementType = Std::remove_pointer_t<Pointer>;

  constexpr HardwareMemPtr(Pointer pointer = nullptr) : pointer_(pointer) {}
  constexpr Pointer Get() const { return pointer_; }
  HardwareMemPtr operator+(int64_t offset) const {
    return reinterpret_cast<Pointer>(reinterpret_cast<uintptr_t>(pointer_) + lower_::bytes_of<elementType>(offset));
  }
  elementType& operator[](int64_t offset) const {
    return lower_::refer<elementType>(lower_::te::address_of(pointer_ + offset), isa_::Site::unknown());
  }
  elementType& operator*() const { return (*this)[0]; }

 private:
  Pointer pointer_;
};

template <typename Hardware, typename DataType, typename Addr, Std::enable_if_t<!Std::is_pointer_v<Addr>, int> = 0>
auto MakeMemPtr(Addr addr) {
  const auto bits = static_cast<uintptr_t>(addr);
  const isa_::Address at = Hardware::kMemory >= isa_::Space::l0a_scales
                               ? lower_::scales_at(Hardware::kMemory, bits)
                               : isa_::raw_address(Hardware::kMemory, reinterpret_cast<void*>(bits));
  return HardwareMemPtr<Hardware, DataType*>(reinterpret_cast<DataType*>(at.ptr));
}
template <typename Hardware, typename T>
auto MakeMemPtr(T* pointer) {
  return MakeMemPtr<Hardware, lower_::Plain<T>>(reinterpret_cast<uintptr_t>(pointer));
}
template <typename Hardware, typename Other, typename T>
auto MakeMemPtr(HardwareMemPtr<Other, T*> iterator) {
  const isa_::Address at = lower_::te::address_of(iterator.Get());
  const bool moves = at.space != Hardware::kMemory;
  return MakeMemPtr<Hardware, T>(moves ? at.offset() : reinterpret_cast<uintptr_t>(at.ptr));
}
template <int&... kNothingExplicit, typename T>
auto MakeMemPtr(T* pointer) {
  return HardwareMemPtr<lower_::te::AnyLocation, lower_::Plain<T>*>(lower_::plain(pointer));
}
template <int&... kNothingExplicit, typename Hardware, typename Pointer>
auto MakeMemPtr(HardwareMemPtr<Hardware, Pointer> iterator) {
  return iterator;
}

template <typename Iterator>
class ViewEngine {
 public:
  using iterator = Iterator;
  using elementType = typename Iterator::elementType;
  using valueType = Std::remove_cv_t<elementType>;
  using reference = elementType&;

  constexpr ViewEngine(iterator storage = {}) : storage_(storage) {}
  constexpr const iterator& Begin() const { return storage_; }
  constexpr iterator& Begin() { return storage_; }

 private:
  iterator storage_;
};

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

template <typename T>
class BaseTensor;

template <typename Iterator, typename... Parts>
constexpr auto MakeTensor(const Iterator& iter, const Layout<Parts...>& layout) {
  return BaseTensor<TensorAttribute<ViewEngine<Iterator>, Layout<Parts...>>>(iter, layout);
}
template <typename Iterator, typename... Lengths, typename... StrideType>
constexpr auto MakeTensor(const Iterator& iter, const Shape<Lengths...>& shape, const StrideType&... stride) {
  return MakeTensor(iter, MakeLayout(shape, stride...));
}

// One class serves for global and local tensors.
template <typename EngineType, typename LayoutType>
class BaseTensor<TensorAttribute<EngineType, LayoutType>> {
 public:
  using iterator = typename EngineType::iterator;
  using valueType = typename EngineType::valueType;
  using elementType = typename EngineType::elementType;
  using reference = typename EngineType::reference;
  using engineType = EngineType;
  using layoutType = LayoutType;
  static constexpr int rank = LayoutType::rank;

  BaseTensor() = default;
  constexpr BaseTensor(const EngineType& engine, const LayoutType& layout) : engine_(engine), layout_(layout) {}

  constexpr const BaseTensor& Tensor() const { return *this; }
  constexpr const EngineType& Engine() const { return engine_; }
  constexpr EngineType& Engine() { return engine_; }
  constexpr const LayoutType& Layout() const { return layout_; }
  constexpr iterator Data() const { return engine_.Begin(); }
  constexpr auto Shape() const { return layout_.Shape(); }
  constexpr auto Stride() const { return layout_.Stride(); }
  constexpr auto Size() const { return layout_.Size(); }
  constexpr auto Capacity() const { return layout_.Capacity(); }
  constexpr void SetL2CacheHint(CacheMode mode) {
    if (mode != CacheMode::CACHE_MODE_NORMAL) ascsim::isa::note_hint("SetL2CacheHint of a Te tensor");
  }

  template <typename CoordType>
  reference operator[](const CoordType& coord) const {
    return Data()[layout_(coord)];
  }

  template <typename CoordType, typename Info>
  auto Slice(const CoordType& coord, const Info& info) const {
    if constexpr (is_layout<Info>::value) {
      return Slice(coord, info.Shape());
    } else {
      return MakeTensor(Data() + layout_(coord),
                        lower_::te::like<LayoutType>(lower_::te::sliced(Shape(), coord, info), Stride()));
    }
  }

  // From a coordinate to the end. A coordinate and a shape are the older spelling of Slice.
  template <typename First, typename... Rest>
  auto operator()(const First& first, const Rest&... rest) const {
    if constexpr (!Std::is_tuple_v<First>) {
      return Slice(MakeCoord(first, rest...), Shape());
    } else if constexpr (sizeof...(Rest) == 0) {
      return Slice(first, Shape());
    } else {
      return Slice(first, rest...);
    }
  }

 private:
  EngineType engine_;
  LayoutType layout_;
};

template <typename T>
inline constexpr bool IsAttrTensorV = false;
template <typename T>
inline constexpr bool IsAttrTensorV<BaseTensor<T>> = true;

template <typename TensorType, typename LayoutPattern>
inline constexpr bool IsSatisfiedPtnFormatV =
    Std::is_same_v<GetLayoutPattern<typename Std::remove_cvref_t<TensorType>::layoutType>, LayoutPattern>;

template <typename T, typename CoordType, typename Info>
auto Slice(const BaseTensor<T>& tensor, const CoordType& coord, const Info& info) {
  return tensor.Slice(coord, info);
}

template <size_t... SqueezeDims, typename T>
auto Squeeze(const BaseTensor<T>& x) {
  return MakeTensor(x.Data(), Squeeze<SqueezeDims...>(x.Layout()));
}
template <typename Pattern, typename T>
auto Squeeze(const BaseTensor<T>& x, const Pattern& pattern) {
  return MakeTensor(x.Data(), Squeeze(x.Layout(), pattern));
}

}  // namespace AscendC::Te
