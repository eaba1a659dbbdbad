// How the element-wise APIs describe a call to the library, which lowers it to an isa::Map.
#pragma once

#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/vector/mask.h"
#include "ascsim/isa/map.h"

namespace AscendC {

// Which source of a tensor-and-scalar API is the scalar, when dav-3510 takes both as tensors.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};
struct BinaryDefaultType {};

}  // namespace AscendC

namespace ascsim::lowering {

using isa::MapOp;

struct Operation {
  const char* api;
  MapOp op;
  isa::DType type, source_type;
  uint8_t mode;  // A cast's RoundMode, a comparison's CMPMODE or a selection's SELMODE.
};

template <typename To, typename From = To, typename Mode = int>
constexpr Operation operation(const char* api, MapOp op, Mode mode = {}) {
  return {api, op, kDType<To>, kDType<From>, static_cast<uint8_t>(mode)};
}

// One source.
struct Term {
  isa::Input input = isa::Input::none;
  isa::Address at = {};
  uint64_t scalar = 0;
};

template <typename T>
Term tensor_term(const AscendC::LocalTensor<T>& tensor) {
  return {isa::Input::tensor, tensor.address(), 0};
}

template <typename T, typename Value>
uint64_t scalar_bits(const Value& value) {
  return bits_of_value(static_cast<AscendC::PrimT<T>>(value));
}

// A source that may be a scalar, a tensor, or the first element of one, for elements of type T.
template <typename T, typename Value>
Term term(const Value& value, bool /*single*/ = false) {
  return {isa::Input::scalar, {}, scalar_bits<T>(value)};
}
template <typename T, typename U>
Term term(const AscendC::LocalTensor<U>& tensor, bool single = false) {
  static_assert(kDType<T> == kDType<U>, "the operands of this API must have the same element type");
  return {single ? isa::Input::element : isa::Input::tensor, tensor.address(), 0};
}

template <typename S>
inline constexpr bool kIsLocalTensor = false;
template <typename T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

// For static assertions, which must depend on a template parameter.
template <typename>
constexpr bool kExtendedVectorApis = ASCSIM_FEATURE(extended_vector_apis);

// void, unless a template argument is a number: a named constant would bind to a reference too.
template <typename... Configs>
using IfStructs = std::enable_if_t<(std::is_class_v<std::remove_reference_t<Configs>> && ...)>;

// While one lives, instructions use that algorithm.
class WithAlgorithm {
 public:
  explicit WithAlgorithm(isa::Algorithm algorithm) { isa::core().overflow.algorithm = algorithm; }
  ~WithAlgorithm() { isa::core().overflow.algorithm = usual_; }
  WithAlgorithm(const WithAlgorithm&) = delete;
  WithAlgorithm& operator=(const WithAlgorithm&) = delete;

 private:
  isa::Algorithm usual_ = isa::core().overflow.algorithm;
};

// Its result must live through the call. dav-3510's configs have an algorithm_of (vector/arithmetic.h).
template <typename T>
constexpr bool follow() {
  return true;
}
template <typename T, typename Config>
WithAlgorithm follow(const Config& config) {
  return WithAlgorithm(algorithm_of(config, kDType<T>));
}

// The element type of whichever source is a tensor.
template <typename A, typename B>
using ElementOfEither = typename std::conditional_t<kIsLocalTensor<A>, A, B>::PrimType;

struct Sources {
  Term a, b;
};

// The sources of an API that takes one tensor and one scalar, in either order.
template <typename A, typename B>
Sources with_scalar(const A& a, const B& b, const AscendC::BinaryConfig& config) {
  using T = ElementOfEither<A, B>;
  constexpr bool kBoth = kIsLocalTensor<A> && kIsLocalTensor<B>;
  static_assert(kExtendedVectorApis<A> || (kIsLocalTensor<A> && !kBoth),
                "this API takes a tensor and then a scalar; only dav-3510 takes other forms");
  return {term<T>(a, kBoth && config.scalarTensorIndex == 0), term<T>(b, kBoth && config.scalarTensorIndex != 0)};
}

// The documented parameter is `const T&`, so a scalar is converted only where the call names T, as `Named`.
template <typename Named, typename Element, typename Scalar>
constexpr void expect_scalar_of() {
#ifdef ASCSIM_STRICT
  static_assert(!std::is_same_v<Named, AscendC::BinaryDefaultType> || kExtendedVectorApis<Scalar> ||
                    std::is_same_v<std::remove_cv_t<Plain<Scalar>>, AscendC::PrimT<Element>>,
                "the scalar must have the type of the tensor's elements: cast it, as in static_cast<half>(2.0f) "
                "[device-dialect]");
#endif
}

template <typename Named, typename To, typename A, typename B>
constexpr Operation same_types(const char* api, MapOp op) {
  if constexpr (!kIsLocalTensor<B>) expect_scalar_of<Named, To, B>();
  static_assert(kDType<To> == kDType<ElementOfEither<A, B>>, "dst and src of this API must have the same element type");
  return operation<To>(api, op);
}

// Which lanes a call covers, and where they lie.
struct Form {
  // In blocks.
  struct Strides {
    int32_t block, repeat;
  };

  // The first `count` elements. Without `set_mask` the mask register decides instead.
  static Form first(int32_t count, bool set_mask = true) { return {false, set_mask, count, 0, {}}; }
  static Form masked(Mask mask, Repeats repeats, bool set_mask, Strides dst, Strides src0 = {}, Strides src1 = {}) {
    return {true, set_mask, mask, repeats, {dst, src0, src1}};
  }
  // The strides of src serve whichever source is a tensor.
  static Form masked(Mask mask, Repeats repeats, bool set_mask, const AscendC::UnaryRepeatParams& params) {
    const Strides src = {params.srcBlkStride, params.srcRepStride};
    return {true, set_mask, mask, repeats, {{params.dstBlkStride, params.dstRepStride}, src, src}, 16, 8};
  }
  static Form masked(Mask mask, Repeats repeats, bool set_mask, const AscendC::BinaryRepeatParams& params) {
    const Strides dst = {params.dstBlkStride, params.dstRepStride}, src0 = {params.src0BlkStride, params.src0RepStride},
                  src1 = {params.src1BlkStride, params.src1RepStride};
    return {true, set_mask, mask, repeats, {dst, src0, src1}, 8, 8};
  }

  bool strided, set_mask;
  Mask mask;  // Or the count.
  Repeats repeats;
  Strides strides[3];
  uint8_t block_stride_bits = 16, repeat_stride_bits = 16;  // That the chip takes.
};

void map(Operation operation, isa::Address dst, const Sources& sources, const Form& form, Site site);

// The same for the count form, quickly.
void map_tensor(Operation operation, isa::Address dst, isa::Address src, int32_t count, Site site);
void map_tensors(Operation operation, isa::Address dst, isa::Address src0, isa::Address src1, int32_t count, Site site);
void map_scalar(Operation operation, isa::Address dst, isa::Address src, uint64_t scalar, int32_t count, Site site);

inline void map_first(Operation operation, isa::Address dst, const Sources& sources, int32_t count, bool set_mask,
                      Site site) {
  if (set_mask && sources.a.input == isa::Input::tensor && sources.b.input == isa::Input::scalar) {
    map_scalar(operation, dst, sources.a.at, sources.b.scalar, count, site);
  } else {
    map(operation, dst, sources, Form::first(count, set_mask), site);
  }
}

}  // namespace ascsim::lowering

// Each macro declares the count form of an API, and one overload for both masked forms.

// `config` is dav-3510's choice of algorithm.
#define ASCSIM_FOLLOW_CONFIG [[maybe_unused]] const auto followed = lower_::follow<T>(config...);
#define ASCSIM_UNARY_API(Name, op) ASCSIM_UNARY_API_GIVING(void, Name, op)
#define ASCSIM_UNARY_API_GIVING(Void, Name, op)                                                                  \
  template <typename T, const auto&... config>                                                                   \
  Void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCSIM_SITE) {                  \
    ASCSIM_FOLLOW_CONFIG                                                                                         \
    lower_::map_tensor(lower_::operation<T>(#Name, isa_::MapOp::op), dst.address(), src.address(), count, site); \
  }                                                                                                              \
  template <typename T, bool isSetMask = true, const auto&... config>                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, lower_::Mask mask, lower_::Repeats repeatTime, \
            const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {                                                \
    ASCSIM_FOLLOW_CONFIG                                                                                         \
    lower_::map(lower_::operation<T>(#Name, isa_::MapOp::op), dst.address(), {lower_::tensor_term(src), {}},     \
                lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                          \
  }

// `Source` is T, or a further template parameter that `...` declares, followed by a comma.
#define ASCSIM_TWO_TENSOR_API(Name, op, Source, ...)                                                              \
  template <typename T, __VA_ARGS__ const auto&... config>                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,          \
            int32_t count, ASCSIM_SITE) {                                                                         \
    ASCSIM_FOLLOW_CONFIG                                                                                          \
    lower_::map_tensors(lower_::operation<T, Source>(#Name, isa_::MapOp::op), dst.address(), src0.address(),      \
                        src1.address(), count, site);                                                             \
  }                                                                                                               \
  template <typename T, __VA_ARGS__ bool isSetMask = true, const auto&... config>                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,          \
            lower_::Mask mask, lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) { \
    ASCSIM_FOLLOW_CONFIG                                                                                          \
    lower_::map(lower_::operation<T, Source>(#Name, isa_::MapOp::op), dst.address(),                              \
                {lower_::tensor_term(src0), lower_::tensor_term(src1)},                                           \
                lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                           \
  }
#define ASCSIM_BINARY_API(Name, op) ASCSIM_TWO_TENSOR_API(Name, op, T, )
#define ASCSIM_CONVERTING_API(Name, op) ASCSIM_TWO_TENSOR_API(Name, op, U, typename U, )

// `...` declares the template parameters that users may give before isSetMask. The operands' own types decide.
#define ASCSIM_SCALAR_OVERLOADS(Name, op, ...)                                                                      \
  template <__VA_ARGS__, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D,     \
            typename S, typename V>                                                                                 \
  void Name(const LocalTensor<D>& dst, const S& src0, const V& src1, int32_t count, ASCSIM_SITE) {                  \
    lower_::map_first(lower_::same_types<T, D, S, V>(#Name, isa_::MapOp::op), dst.address(),                        \
                      lower_::with_scalar(src0, src1, config), count, isSetMask, site);                             \
  }                                                                                                                 \
  template <__VA_ARGS__, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D,     \
            typename S, typename V>                                                                                 \
  void Name(const LocalTensor<D>& dst, const S& src0, const V& src1, lower_::Mask mask, lower_::Repeats repeatTime, \
            const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {                                                   \
    lower_::map(lower_::same_types<T, D, S, V>(#Name, isa_::MapOp::op), dst.address(),                              \
                lower_::with_scalar(src0, src1, config),                                                            \
                lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                             \
  }
#define ASCSIM_SCALAR_API(Name, op)                                 \
  ASCSIM_SCALAR_OVERLOADS(Name, op, typename T = BinaryDefaultType) \
  ASCSIM_SCALAR_OVERLOADS(Name, op, typename T, typename U)
