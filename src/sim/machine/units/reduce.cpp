// Executes isa::Reduce.
#include <cstring>
#include <limits>

#include "ascsim/base/float16.h"
#include "ascsim/isa/rules.h"
#include "sim/isa/reduce_walk.h"
#include "sim/machine/issue.h"
#include "sim/machine/units/scratch.h"
#include "sim/numeric/map.h"
#include "sim/numeric/trees.h"

namespace ascsim::machine {
namespace {

using isa::DType;
using isa::kRepeatBytes;
using isa::Reduce;
using isa::ReduceOp;
using isa::ReducePart;
using numeric::Node;
using Output = Reduce::Output;
using Span = Reduce::Span;

constexpr uint32_t kChunkLanes = 2048;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Hosts differ in which NaN an addition passes on, so every NaN becomes the same.
uint32_t bits_of_result(float value, DType type) {
  if (type == DType::f16) return value != value ? 0x7fff : half(value).bits;
  return value != value ? 0x7fffffff : std::bit_cast<uint32_t>(value);
}

void store(uint8_t* at, uint64_t bits, uint32_t bytes) {
  bytes == 4 ? std::memcpy(at, &bits, 4) : bytes == 2 ? std::memcpy(at, &bits, 2) : std::memcpy(at, &bits, 8);
}

void store_result(const Reduce& reduce, uint8_t* at, uint64_t value, uint64_t index) {
  const uint32_t size = isa::bits_of(reduce.type) / 8;
  if (reduce.output == Output::index) return store(at, index, 4);
  store(at + (reduce.output == Output::index_value ? size : 0), value, size);
  if (reduce.output != Output::value) store(at + (reduce.output == Output::value_index ? size : 0), index, size);
}

// Presents repeats of half or float as consecutive floats, with a value that changes nothing in the idle lanes.
class Stage {
 public:
  Stage(const Reduce& reduce, const ReducePart& part) : reduce_(reduce), per_repeat_(reduce.per_repeat()) {
    const bool full = part.active_lanes() == per_repeat_;
    in_place_ = full && reduce.src.block_stride == 1 &&
                (part.repeats == 1 || reduce.src.repeat_stride == isa::kBlocksPerRepeat);
    if (in_place_) return;
    isa::for_each_stretch(
        part.mask, per_repeat_, isa::contiguous_lanes({&reduce.src, 1}, per_repeat_),
        [&](uint32_t lane, uint32_t count) {
          const uint32_t size = reduce.src.bits / 8;
          stretches_[stretch_count_++] = {static_cast<uint32_t>(reduce.src.offset(0, lane)), lane * size, count * size};
        });
    if (full) return;
    const float idle = reduce.op == ReduceOp::sum ? -0.0F : reduce.op == ReduceOp::max ? -kInfinity : kInfinity;
    const float filler = is_half() ? std::bit_cast<float>(half(idle).bits * 0x10001U) : idle;
    std::fill_n(packed_, std::min<uint64_t>(part.repeats, kChunkLanes / per_repeat_) * kRepeatBytes / 4, filler);
  }

  const float* load(uint64_t first, uint32_t repeats) {
    const void* source = in_place_ ? reduce_.src.lane(first, 0) : static_cast<void*>(packed_);
    for (uint32_t i = 0; i < stretch_count_; ++i) {
      const Stretch stretch = stretches_[i];
      for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        std::memcpy(reinterpret_cast<uint8_t*>(packed_) + repeat * kRepeatBytes + stretch.to,
                    reduce_.src.lane(first + repeat, 0) + stretch.from, stretch.bytes);
      }
    }
    if (!is_half()) return static_cast<const float*>(source);
    numeric::MapCall call = {};
    call.dst = reinterpret_cast<uint8_t*>(widened_);
    call.a = static_cast<const uint8_t*>(source);
    call.count = repeats * per_repeat_;
    numeric::map_routines.cast(DType::f32, DType::f16)(call);
    return widened_;
  }

 private:
  struct Stretch {
    uint32_t from, to, bytes;
  };

  bool is_half() const { return reduce_.src.bits == 16; }

  const Reduce& reduce_;
  uint32_t per_repeat_;
  bool in_place_;
  uint32_t stretch_count_ = 0;
  Stretch stretches_[128];
  alignas(64) float packed_[kChunkLanes];
  alignas(64) float widened_[kChunkLanes];
};

// Calls visit(part, first_repeat, repeats, lanes) for pieces of at most kChunkLanes.
template <typename Visit>
void for_each_chunk(const Reduce& reduce, Visit&& visit) {
  isa::for_each_part(reduce, [&](const ReducePart& part) {
    Stage stage(reduce, part);
    const uint32_t step = kChunkLanes / reduce.per_repeat();
    for (uint64_t done = 0; done < part.repeats; done += step) {
      const auto repeats = static_cast<uint32_t>(std::min<uint64_t>(step, part.repeats - done));
      visit(part, part.first + done, repeats, stage.load(part.first + done, repeats));
    }
  });
}

// Writes the results of a chunk. `write(at, i)` writes its ith.
template <typename Write>
void write_results(const Reduce& reduce, const ReducePart& part, uint64_t first, uint32_t repeats, Write&& write) {
  const uint32_t results = reduce.per_repeat() / reduce.group(), size = reduce.result_bytes();
  const uint64_t busy = isa::busy_results(reduce, part), stride = uint64_t{reduce.dst_stride} * results * size;
  uint8_t* at = reduce.result(first, 0);
  for (uint32_t repeat = 0; repeat < repeats; ++repeat, at += stride) {
    for (uint32_t i = 0; i < results; ++i) {
      if ((busy >> i & 1) != 0) {
        write(at + i * size, repeat * results + i);
      } else if (reduce.fills_idle) {
        store(at + i * size, reduce.idle_bits, size);
      }
    }
  }
}

Node node_of(const Reduce& reduce) {
  return reduce.type != DType::f16 ? Node::single : reduce.saturates ? Node::saturated_half : Node::half;
}

float saturated_half(float value) { return value != value ? 0 : std::clamp(value, -65504.0F, 65504.0F); }

float add(Node node, float a, float b) {
  if (node == Node::single) return a + b;
  const float sum = half(a + b);
  return node == Node::half ? sum : saturated_half(sum);
}

void sum_within(const Reduce& reduce) {
  const DType type = reduce.type;
  for_each_chunk(reduce, [&](const ReducePart& part, uint64_t first, uint32_t repeats, const float* lanes) {
    alignas(64) float sums[kChunkLanes / 2 + numeric::kTreeSlack];
    numeric::tree_sums(sums, lanes, repeats * reduce.per_repeat(), std::countr_zero(reduce.group()), node_of(reduce));
    write_results(reduce, part, first, repeats, [&](uint8_t* at, uint32_t i) {
      store(at, bits_of_result(sums[i], type), type == DType::f16 ? 2 : 4);
    });
  });
}

void sum_all(const Reduce& reduce) {
  const Node node = node_of(reduce);
  const uint32_t per_repeat = reduce.per_repeat(), levels = std::countr_zero(per_repeat);
  alignas(64) float sums[kChunkLanes / 2 + numeric::kTreeSlack];
  float folded[128];
  // The sums of whole subtrees that wait for a sibling, as the bits of `seen` do for a carry.
  float waiting[64], total = -0.0F;
  uint64_t seen = 0;
  for_each_chunk(reduce, [&](const ReducePart& /*part*/, uint64_t first, uint32_t repeats, const float* lanes) {
    if (reduce.order == Reduce::Order::folded) {
      for (uint32_t i = 0; i < repeats * per_repeat; ++i) {
        folded[i % per_repeat] = first == 0 && i < per_repeat ? lanes[i] : add(node, folded[i % per_repeat], lanes[i]);
      }
    } else {
      numeric::tree_sums(sums, lanes, repeats * per_repeat, levels, node);
    }
    for (uint32_t i = 0; i < repeats; ++i, ++seen) {
      if (reduce.order == Reduce::Order::in_turn) total = add(node, total, sums[i]);
      if (reduce.order != Reduce::Order::tree) continue;
      float sum = sums[i];
      uint32_t level = 0;
      for (; (seen >> level & 1) != 0; ++level) sum = add(node, waiting[level], sum);
      waiting[level] = sum;
    }
  });
  if (seen == 0) return;
  if (reduce.order == Reduce::Order::tree) {
    for (; seen != 0; seen &= seen - 1) total = add(node, waiting[std::countr_zero(seen)], total);
  } else if (reduce.order == Reduce::Order::folded) {
    numeric::tree_sums(sums, folded, per_repeat, levels, node);
    total = sums[0];
  }
  const uint32_t bits = bits_of_result(total, reduce.type);
  if (reduce.dst.ptr != nullptr) store_result(reduce, reduce.dst.ptr, bits, 0);
  isa::registers<isa::VectorResults>().sum = bits;
}

void find_extremes(const Reduce& reduce) {
  const bool reversed = reduce.op == ReduceOp::min;
  const uint32_t per_repeat = reduce.per_repeat();
  const auto bits_of_key = [&](int32_t key) {
    return bits_of_result(numeric::value_of_key(key, reversed), reduce.type);
  };
  int32_t best = INT32_MIN;  // The key of no value.
  uint64_t best_index = 0;
  for_each_chunk(reduce, [&](const ReducePart& part, uint64_t first, uint32_t repeats, const float* lanes) {
    alignas(64) int32_t keys[kChunkLanes], maxima[kChunkLanes / 2 + numeric::kTreeSlack];
    numeric::order_keys(keys, lanes, repeats * per_repeat, reversed);
    numeric::tree_maxima(maxima, keys, repeats * per_repeat, std::countr_zero(reduce.group()));
    // Each result saturates before the next round sees it (附录/Memory矢量计算接口边界值汇总.md).
    alignas(64) int32_t saturated[kChunkLanes / 2 + numeric::kTreeSlack];
    const int32_t* results = maxima;
    if (node_of(reduce) == Node::saturated_half) {
      std::transform(maxima, maxima + repeats * per_repeat / reduce.group(), saturated, [&](int32_t key) {
        return numeric::key_of(saturated_half(numeric::value_of_key(key, reversed)), reversed);
      });
      results = saturated;
    }
    // An idle lane can only tie, and only if every active lane does.
    const auto index_in = [&](uint32_t repeat) {
      return std::max(numeric::find_key(keys + repeat * per_repeat, maxima[repeat]), part.first_lane());
    };
    if (reduce.span != Span::all) {
      write_results(reduce, part, first, repeats, [&](uint8_t* at, uint32_t i) {
        store_result(reduce, at, bits_of_key(results[i]), reduce.output == Output::value ? 0 : index_in(i));
      });
    }
    if (reduce.span == Span::block) return;
    const auto repeat = static_cast<uint32_t>(std::max_element(results, results + repeats) - results);
    if (results[repeat] <= best) return;
    best = results[repeat];
    best_index = (first + repeat) * per_repeat + index_in(repeat);
  });
  if (best == INT32_MIN) return;
  if (reduce.span == Span::all) store_result(reduce, reduce.dst.ptr, bits_of_key(best), best_index);
  isa::VectorResults& results = isa::registers<isa::VectorResults>();
  results.extreme = bits_of_key(best);
  results.extreme_index = best_index;
}

// Only 3510 has these, over repeats or over everything. Sums wrap, so their order does not matter.
void reduce_integers(const Reduce& reduce) {
  const DType type = reduce.source_type;
  const bool is_signed = type == DType::s16 || type == DType::s32 || type == DType::s64;
  const uint32_t bits = reduce.src.bits, per_repeat = reduce.per_repeat();
  const uint64_t flip = (is_signed ? uint64_t{1} << 63 : 0) ^ (reduce.op == ReduceOp::min ? ~uint64_t{0} : 0);
  uint64_t result = 0, index = 0;
  bool started = false;
  isa::for_each_part(reduce, [&](const ReducePart& part) {
    for (uint64_t repeat = part.first; repeat < part.first + part.repeats; ++repeat) {
      for (uint32_t lane = 0; lane < per_repeat; ++lane) {
        if (!part.active(lane)) continue;
        uint64_t value = 0;
        std::memcpy(&value, reduce.src.lane(repeat, lane), bits / 8);
        if (is_signed) value = static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
        if (started && reduce.op == ReduceOp::sum) {
          result += value;
        } else if (!started || (value ^ flip) > (result ^ flip)) {
          result = value;
          index = (reduce.span == Span::all ? repeat * per_repeat : 0) + lane;
        }
        started = true;
      }
      if (reduce.span == Span::all) continue;
      store_result(reduce, reduce.result(repeat, 0), result, index);
      started = false;
    }
  });
  if (started) store_result(reduce, reduce.dst.ptr, result, index);
}

// The result may lie in the work buffer.
void spoil_work(const Reduce& reduce) {
  const uint32_t size = reduce.result_bytes();
  uint8_t result[2 * sizeof(uint64_t)];
  std::memcpy(result, reduce.dst.ptr, size);
  spoil(reduce.work, reduce.work_bytes);
  std::memcpy(reduce.dst.ptr, result, size);
}

void compute(const Reduce& reduce) {
  if (reduce.type == reduce.source_type && (reduce.type == DType::f16 || reduce.type == DType::f32)) {
    if (reduce.op != ReduceOp::sum) return find_extremes(reduce);
    return reduce.span == Span::all ? sum_all(reduce) : sum_within(reduce);
  }
  const bool integers = !isa::is_float(reduce.type) && !isa::is_float(reduce.source_type) && reduce.src.bits >= 16 &&
                        isa::bits_of(reduce.type) >= 16;
  if (integers && reduce.span >= Span::repeat) return reduce_integers(reduce);
  isa::trap(isa::Rule::unsupported_type, reduce.site, "no chip has %s from %s to %s\nCast to float first", reduce.api,
            isa::name_of(reduce.source_type), isa::name_of(reduce.type));
}

void execute(const Reduce& reduce) {
  compute(reduce);
  if (reduce.work_bytes != 0) spoil_work(reduce);
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const Reduce& reduce) { machine::issue_with<machine::execute>(reduce); }
