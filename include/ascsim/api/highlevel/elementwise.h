// The high-level APIs that work element by element (高阶API/数学计算 and 激活函数).
#pragma once

#include "ascsim/api/highlevel/elementwise_kinds.h"
#include "ascsim/api/memory/pipe.h"
#include "ascsim/api/vector/map_call.h"

namespace ascsim::highlevel {

// What the template arguments ask for.
struct Choices {
  bool reuses_source = false;
  bool precise = false;      // dav-3510's second algorithm.
  uint8_t series_terms = 0;  // Exp's taylorExpandLevel.
  uint32_t iterations = 1;   // Fmod's iterationNum.
};

template <typename... Config>
constexpr Choices choices(bool reuses_source, const Config&... config) {
  return {reuses_source, ((static_cast<int>(config.algo) != 0) || ...)};
}
constexpr Choices choices(bool reuses_source, const AscendC::FmodConfig& config) {
  return {reuses_source, config.algo != AscendC::FmodAlgo::NORMAL, 0, config.iterationNum};
}

struct ElementwiseCall {
  Elementwise api;
  isa::DType type, source_type;
  isa::Address dst;
  lowering::Sources sources;
  const isa::Address* scratch;  // Null: what the TPipe has left.
  int32_t count;
  float parameter;
  Choices choices;
};
void apply(const ElementwiseCall& call, isa::Site site);

template <typename T>
void apply(Elementwise api, const AscendC::LocalTensor<T>& dst, const lowering::Sources& sources,
           const isa::Address* scratch, int32_t count, isa::Site site, float parameter = 1, Choices choices = {}) {
  apply({api, lowering::kDType<T>, lowering::kDType<T>, dst.address(), sources, scratch, count, parameter, choices},
        site);
}

// Of the first source that is a tensor.
template <typename A, typename B>
int32_t size_of_either(const A& a, const B& b) {
  if constexpr (lowering::kIsLocalTensor<A>) {
    return a.GetSize();
  } else {
    return b.GetSize();
  }
}

}  // namespace ascsim::highlevel

#define ASCSIM_UNPACK(...) __VA_ARGS__

// The overloads with a count, with and without sharedTmpBuffer. The lists are in parentheses: template parameters,
// the parameters between dst and sharedTmpBuffer, the two terms, and what apply() takes after the site.
#define ASCSIM_COUNTED_OVERLOADS(Name, templates, parameters, terms, ...)                                          \
  template <ASCSIM_UNPACK templates>                                                                               \
  void Name(const LocalTensor<T>& dst, ASCSIM_UNPACK parameters, const LocalTensor<uint8_t>& sharedTmpBuffer,      \
            int32_t count, ASCSIM_SITE) {                                                                          \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst, {ASCSIM_UNPACK terms},                 \
                               &sharedTmpBuffer.address(), count, site, __VA_ARGS__);                              \
  }                                                                                                                \
  template <ASCSIM_UNPACK templates>                                                                               \
  void Name(const LocalTensor<T>& dst, ASCSIM_UNPACK parameters, int32_t count, ASCSIM_SITE) {                     \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst, {ASCSIM_UNPACK terms}, nullptr, count, \
                               site, __VA_ARGS__);                                                                 \
  }

// Those, and the two that take `size` for the count.
#define ASCSIM_ALL_OVERLOADS(Name, templates, parameters, terms, size, ...)                                       \
  ASCSIM_COUNTED_OVERLOADS(Name, templates, parameters, terms, __VA_ARGS__)                                       \
  template <ASCSIM_UNPACK templates>                                                                              \
  void Name(const LocalTensor<T>& dst, ASCSIM_UNPACK parameters, const LocalTensor<uint8_t>& sharedTmpBuffer,     \
            ASCSIM_SITE) {                                                                                        \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst, {ASCSIM_UNPACK terms},                \
                               &sharedTmpBuffer.address(), size, site, __VA_ARGS__);                              \
  }                                                                                                               \
  template <ASCSIM_UNPACK templates>                                                                              \
  void Name(const LocalTensor<T>& dst, ASCSIM_UNPACK parameters, ASCSIM_SITE) {                                   \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst, {ASCSIM_UNPACK terms}, nullptr, size, \
                               site, __VA_ARGS__);                                                                \
  }

#define ASCSIM_USUAL_TEMPLATES (typename T, bool isReuseSource = false, const auto&... config)
#define ASCSIM_CHOICES ::ascsim::highlevel::choices(isReuseSource, config...)
#define ASCSIM_ONE_SOURCE (const LocalTensor<T>& src), (lower_::tensor_term(src), {})
#define ASCSIM_TWO_SOURCES \
  (const LocalTensor<T>& src0, const LocalTensor<T>& src1), (lower_::tensor_term(src0), lower_::tensor_term(src1))
// Expands the lists above before it splits the arguments.
#define ASCSIM_DECLARE(overloads, ...) ASCSIM_##overloads##_OVERLOADS(__VA_ARGS__)
#define ASCSIM_UNARY(Name) \
  ASCSIM_DECLARE(ALL, Name, ASCSIM_USUAL_TEMPLATES, ASCSIM_ONE_SOURCE, src.GetSize(), 1, ASCSIM_CHOICES)
#define ASCSIM_BINARY(Name) \
  ASCSIM_DECLARE(ALL, Name, ASCSIM_USUAL_TEMPLATES, ASCSIM_TWO_SOURCES, src0.GetSize(), 1, ASCSIM_CHOICES)
#define ASCSIM_GELU(Name, slope)                                                                        \
  ASCSIM_DECLARE(COUNTED, Name, (typename T, bool highPrecision = false, bool highPerformance = false), \
                 ASCSIM_ONE_SOURCE, slope)

namespace AscendC {

ASCSIM_UNARY(Acos)
ASCSIM_UNARY(Acosh)
ASCSIM_UNARY(Asin)
ASCSIM_UNARY(Asinh)
ASCSIM_UNARY(Atan)
ASCSIM_UNARY(Atanh)
ASCSIM_UNARY(Ceil)
ASCSIM_UNARY(Cos)
ASCSIM_UNARY(Cosh)
ASCSIM_UNARY(Digamma)
ASCSIM_UNARY(Erf)
ASCSIM_UNARY(Erfc)
ASCSIM_UNARY(Floor)
ASCSIM_UNARY(Frac)
ASCSIM_UNARY(Lgamma)
ASCSIM_UNARY(Log)
ASCSIM_UNARY(Log2)
ASCSIM_UNARY(Log10)
ASCSIM_UNARY(Round)
ASCSIM_UNARY(Sigmoid)
ASCSIM_UNARY(Sign)
ASCSIM_UNARY(Silu)
ASCSIM_UNARY(Sin)
ASCSIM_UNARY(Sinh)
ASCSIM_UNARY(Tan)
ASCSIM_UNARY(Tanh)
ASCSIM_UNARY(Trunc)

ASCSIM_BINARY(Fmod)
ASCSIM_BINARY(GeGLU)
ASCSIM_BINARY(ReGlu)
ASCSIM_BINARY(Xor)

ASCSIM_GELU(Gelu, 1)
ASCSIM_GELU(FasterGelu, 1.702F)
ASCSIM_GELU(FasterGeluV2, 1)

ASCSIM_DECLARE(COUNTED, Exp, (typename T, uint8_t taylorExpandLevel, bool isReuseSource = false), ASCSIM_ONE_SOURCE, 1,
               {isReuseSource, false, taylorExpandLevel})

ASCSIM_DECLARE(ALL, SwiGLU, ASCSIM_USUAL_TEMPLATES,
               (const LocalTensor<T>& src0, const LocalTensor<T>& src1, float scalarValue),
               (lower_::tensor_term(src0), lower_::tensor_term(src1)), src0.GetSize(), scalarValue)

// Either source may be a scalar.
ASCSIM_DECLARE(ALL, Power,
               (typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig, typename S,
                typename V),
               (const S& src0, const V& src1), (lower_::term<T>(src0), lower_::term<T>(src1)),
               ::ascsim::highlevel::size_of_either(src0, src1), 1, ::ascsim::highlevel::choices(isReuseSource, config))

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, const PrimT<T>& scalarValue,
           ASCSIM_SITE) {
  ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Swish, dst, {lower_::tensor_term(src), {}}, nullptr,
                             count, site, scalarValue);
}

template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue,
          const LocalTensor<uint8_t>& sharedTmpBuffer, int32_t count, ASCSIM_SITE) {
  ::ascsim::highlevel::apply({::ascsim::highlevel::Elementwise::Axpy,
                              lower_::kDType<T>,
                              lower_::kDType<U>,
                              dst.address(),
                              {lower_::tensor_term(src), lower_::term<U>(scalarValue)},
                              &sharedTmpBuffer.address(),
                              count,
                              1,
                              {}},
                             site);
}

#define ASCSIM_CLAMP(Name)                                                                                             \
  template <typename T, bool isReuseSource = false>                                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,         \
            const PrimT<T>& scalar, int32_t count, ASCSIM_SITE) {                                                      \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst,                                            \
                               {lower_::tensor_term(src), lower_::term<T>(scalar)}, &sharedTmpBuffer.address(), count, \
                               site);                                                                                  \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false>                                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, int32_t count,               \
            ASCSIM_SITE) {                                                                                             \
    ::ascsim::highlevel::apply(::ascsim::highlevel::Elementwise::Name, dst,                                            \
                               {lower_::tensor_term(src), lower_::term<T>(scalar)}, nullptr, count, site);             \
  }
ASCSIM_CLAMP(ClampMax)
ASCSIM_CLAMP(ClampMin)
#undef ASCSIM_CLAMP

// Elsewhere these names are free, and users' own kernels take them.
#if ASCSIM_FEATURE(extended_vector_apis)
#define ASCSIM_CONFIG(Name, NAME) \
  struct Name##Config {           \
    bool isReuseSource;           \
  };                              \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false};
#define ASCSIM_CONFIGURED(Name, NAME, ...) \
  ASCSIM_CONFIG(Name, NAME)                \
  ASCSIM_DECLARE(COUNTED, Name, (const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T), __VA_ARGS__, 1)

ASCSIM_BINARY(Hypot)
ASCSIM_CONFIGURED(BitwiseAnd, BITWISE_AND, ASCSIM_TWO_SOURCES)
ASCSIM_CONFIGURED(BitwiseNot, BITWISE_NOT, ASCSIM_ONE_SOURCE)
ASCSIM_CONFIGURED(BitwiseOr, BITWISE_OR, ASCSIM_TWO_SOURCES)
ASCSIM_CONFIGURED(BitwiseXor, BITWISE_XOR, ASCSIM_TWO_SOURCES)
ASCSIM_CONFIGURED(Rint, RINT, ASCSIM_ONE_SOURCE)

ASCSIM_CONFIG(SinCos, SINCOS)
template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, typename T>
void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count,
            ASCSIM_SITE) {
  const isa_::ApiScope scope("SinCos", site, lower_::kDType<T>, lower_::kDType<T>);
  using ::ascsim::highlevel::Elementwise;
  // Its page sets no limit on the angle.
  constexpr ::ascsim::highlevel::Choices kAnyAngle = {false, true};
  const lower_::Sources sources = {lower_::tensor_term(src), {}};
  ::ascsim::highlevel::apply(Elementwise::Sin, dst0, sources, nullptr, count, site, 1, kAnyAngle);
  ::ascsim::highlevel::apply(Elementwise::Cos, dst1, sources, nullptr, count, site, 1, kAnyAngle);
}
template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, typename T>
void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& /*sharedTmpBuffer*/, int32_t count, ASCSIM_SITE) {
  SinCos(dst0, dst1, src, count, site);
}

// Either bound may be a scalar.
ASCSIM_CONFIG(Clamp, CLAMP)
template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, typename T, typename U, typename S>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max, int32_t count,
           ASCSIM_SITE) {
  using ::ascsim::highlevel::Elementwise;
  const isa_::ApiScope scope("Clamp", site, lower_::kDType<T>, lower_::kDType<T>);
  ::ascsim::highlevel::apply(Elementwise::ClampMin, dst, {lower_::tensor_term(src), lower_::term<T>(min)}, nullptr,
                             count, site);
  ::ascsim::highlevel::apply(Elementwise::ClampMax, dst, {lower_::tensor_term(dst), lower_::term<T>(max)}, nullptr,
                             count, site);
}
#undef ASCSIM_CONFIGURED
#undef ASCSIM_CONFIG
#endif

}  // namespace AscendC

#undef ASCSIM_GELU
#undef ASCSIM_BINARY
#undef ASCSIM_UNARY
#undef ASCSIM_DECLARE
#undef ASCSIM_TWO_SOURCES
#undef ASCSIM_ONE_SOURCE
#undef ASCSIM_CHOICES
#undef ASCSIM_USUAL_TEMPLATES
#undef ASCSIM_ALL_OVERLOADS
#undef ASCSIM_COUNTED_OVERLOADS
#undef ASCSIM_UNPACK
