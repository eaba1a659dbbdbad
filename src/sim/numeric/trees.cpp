#include "sim/numeric/trees.h"

#include "sim/numeric/lookahead.h"
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/trees.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Keys = hn::RebindToSigned<Floats>;

struct AddFloats {
  hn::Vec<Floats> operator()(hn::Vec<Floats> a, hn::Vec<Floats> b) const { return hn::Add(a, b); }
};

// Rounding to float first does no harm: it has more than twice the bits of a half.
struct AddHalves {
  hn::Vec<Floats> operator()(hn::Vec<Floats> a, hn::Vec<Floats> b) const {
    const Floats d;
    const auto sum = hn::Add(a, b), size = hn::Abs(sum), infinity = hn::BitCast(d, hn::Set(Keys(), 0x7f800000));
    // A sum of halves below the normal range is exact. Above, adding 2^13 times its power of two drops the extra bits.
    const auto magic = hn::Mul(hn::And(size, infinity), hn::Set(d, 0x1p13F));
    const auto rounded = hn::Sub(hn::Add(size, magic), magic);
    return hn::CopySignToAbs(hn::IfThenElse(hn::Ge(size, hn::Set(d, 65520.0F)), infinity, rounded), sum);
  }
};

struct AddHalvesSaturating {
  hn::Vec<Floats> operator()(hn::Vec<Floats> a, hn::Vec<Floats> b) const {
    const auto sum = AddHalves()(a, b), limit = hn::Set(Floats(), 65504.0F);
    return hn::IfThenElseZero(hn::Eq(sum, sum), hn::CopySignToAbs(hn::Min(hn::Abs(sum), limit), sum));
  }
};

struct MaxKeys {
  hn::Vec<Keys> operator()(hn::Vec<Keys> a, hn::Vec<Keys> b) const { return hn::Max(a, b); }
};

// One vector of results, from 2^kLevels vectors.
template <int kLevels, typename D, typename Join>
HWY_INLINE hn::Vec<D> subtree(D d, const hn::TFromD<D>* in, Join join) {
  if constexpr (kLevels == 0) {
    return hn::LoadU(d, in);
  } else {
    const auto low = subtree<kLevels - 1>(d, in, join);
    const auto high = subtree<kLevels - 1>(d, in + (hn::Lanes(d) << (kLevels - 1)), join);
#if HWY_TARGET == HWY_SCALAR
    return join(low, high);
#else
    return join(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
#endif
  }
}

template <int kLevels, typename D, typename Join>
HWY_INLINE void fold(D d, hn::TFromD<D>* out, const hn::TFromD<D>* in, size_t results, Join join) {
  for (size_t i = 0; i < results; i += hn::Lanes(d)) {
    if (kLevels > 1 && (i << kLevels) * sizeof(*in) % Lookahead::kBytesAtOnce == 0) lookahead.advance();
    hn::StoreU(subtree<kLevels>(d, in + (i << kLevels), join), d, out + i);
  }
}

// Only the first pass reads `in`, in whole vectors. Later ones may take in slack, and put its results in slack.
template <typename D, typename Join>
HWY_INLINE void tree(D d, hn::TFromD<D>* out, const hn::TFromD<D>* in, size_t count, uint32_t levels, Join join) {
  for (; levels >= 3 && count % (8 * hn::Lanes(d)) == 0; levels -= 3, in = out) fold<3>(d, out, in, count /= 8, join);
  for (; levels > 0; --levels, in = out) fold<1>(d, out, in, count /= 2, join);
}

}  // namespace

void sums(float* out, const float* in, size_t count, uint32_t levels, Node node) {
  if (node == Node::single) return tree(Floats(), out, in, count, levels, AddFloats());
  if (node == Node::half) return tree(Floats(), out, in, count, levels, AddHalves());
  tree(Floats(), out, in, count, levels, AddHalvesSaturating());
}

void maxima(int32_t* out, const int32_t* keys, size_t count, uint32_t levels) {
  tree(Keys(), out, keys, count, levels, MaxKeys());
}

void keys_of(int32_t* keys, const float* in, size_t count, bool reversed) {
  const Keys d;
  const auto magnitude = hn::Set(d, INT32_MAX), flip = hn::Set(d, reversed ? -1 : 0);
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto bits = hn::BitCast(d, hn::LoadU(Floats(), in + i));
    const auto key = hn::Xor(hn::Xor(bits, flip), hn::And(hn::BroadcastSignBit(bits), magnitude));
    const auto is_nan = hn::Gt(hn::And(bits, magnitude), hn::Set(d, 0x7f800000));
    hn::StoreU(hn::IfThenElse(is_nan, hn::Set(d, kNanKey), key), d, keys + i);
  }
}

uint32_t find(const int32_t* keys, int32_t key) {
  const Keys d;
  for (size_t i = 0;; i += hn::Lanes(d)) {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, keys + i), hn::Set(d, key)));
    if (lane >= 0) return static_cast<uint32_t>(i + lane);
  }
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(sums);
HWY_EXPORT(maxima);
HWY_EXPORT(keys_of);
HWY_EXPORT(find);

void tree_sums(float* out, const float* in, size_t count, uint32_t levels, Node node) {
  HWY_DYNAMIC_DISPATCH(sums)(out, in, count, levels, node);
}
void tree_maxima(int32_t* out, const int32_t* keys, size_t count, uint32_t levels) {
  HWY_DYNAMIC_DISPATCH(maxima)(out, keys, count, levels);
}
void order_keys(int32_t* keys, const float* in, size_t count, bool reversed) {
  HWY_DYNAMIC_DISPATCH(keys_of)(keys, in, count, reversed);
}
uint32_t find_key(const int32_t* keys, int32_t key) { return HWY_DYNAMIC_DISPATCH(find)(keys, key); }

}  // namespace ascsim::numeric
#endif
