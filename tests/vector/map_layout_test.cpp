// Masks, strides and tails of element-wise instructions, against a twin that visits one lane at a time.
#include <rapidcheck.h>

#include "ascsim/isa/footprint.h"
#include "vector/map_twin.h"

namespace ascsim::testing::twin {
namespace {

using isa::Input;
using isa::MapOp;
using enum isa::DType;

constexpr uint32_t kMemory = 0xc000, kBitsAt = 0xb800;

struct Shape {
  MapOp op;
  DType to, from;
  int tensors;
};
constexpr Shape kShapes[] = {
    {MapOp::sub, f32, f32, 2},    {MapOp::sub, f16, f16, 2},    {MapOp::sub, s16, s16, 1},
    {MapOp::cast, f32, f16, 1},   {MapOp::cast, s8, f16, 1},    {MapOp::cast, s64, s32, 1},
    {MapOp::cast, s4, f16, 1},    {MapOp::copy, u32, u32, 1},   {MapOp::fill, u16, u16, 0},
    {MapOp::index, s32, s32, 0},  {MapOp::index, f16, f16, 0},  {MapOp::mul_add_dst, f32, f16, 2},
    {MapOp::select, f32, f32, 2}, {MapOp::select, f16, f16, 1}, {MapOp::compare, f16, f16, 2}};

struct Instruction {
  Shape shape;
  uint32_t start[3];  // dst, src0, src1
  lowering::Form::Strides strides[3];
  uint64_t mask[2];
  uint32_t repeats;
  bool counted, same_bits;

  uint32_t per_repeat() const { return 2048 / std::max(isa::bits_of(shape.to), isa::bits_of(shape.from)); }
};

uint32_t pick(std::initializer_list<uint32_t> values) { return *rc::gen::elementOf(std::vector(values)); }
uint32_t below(uint32_t limit) { return *rc::gen::resize(100, rc::gen::inRange(0U, limit)); }

Instruction any_instruction(std::mt19937_64& random) {
  Instruction it = {
      kShapes[below(std::size(kShapes))], {}, {}, {}, pick({0, 1, 1, 2, 5, 19}), below(4) == 0, below(3) == 0};
  const uint32_t lanes = it.per_repeat();
  const bool regular = below(3) == 0;
  for (uint32_t i = 0; i < 3; ++i) {
    const auto dense = static_cast<uint16_t>(lanes * isa::bits_of(i == 0 ? it.shape.to : it.shape.from) / 256);
    it.start[i] = below(3) == 0 ? pick({0, 0, 32, 256, 1024}) : i * 0x3800;
    it.strides[i] = {1, dense};
    if (!regular)
      it.strides[i] = {uint16_t(pick({1, 1, 1, 2, i == 0 ? 3U : 0U})), uint16_t(pick({dense, dense, 0, 1, 9, 16}))};
  }
  const uint32_t leading = pick({lanes, lanes, below(lanes / 2 + 1) * 2});
  for (uint32_t lane = 0; lane < leading; ++lane) it.mask[lane / 64] |= uint64_t{1} << lane % 64;
  const bool scattered = below(3) == 0;
  for (uint64_t& word : it.mask) {
    const uint64_t pairs = random() & 0x5555555555555555;
    if (scattered) word &= it.shape.to == s4 ? pairs * 3 : random();
  }
  if (it.counted) it.mask[0] = below(lanes * 10) * 2;
  return it;
}

struct Effect {
  std::vector<uint8_t> memory, read = std::vector<uint8_t>(kMemory), written = read;
};

constexpr Real kScalar = 3;

void run_twin(const Instruction& it, Effect& effect) {
  const Shape& shape = it.shape;
  const uint32_t lanes = it.per_repeat();
  for (uint32_t repeat = 0; it.counted ? repeat * lanes < it.mask[0] : repeat < it.repeats; ++repeat) {
    const std::vector<uint8_t> before = effect.memory;
    const auto is_active = [&](uint32_t lane) {
      return it.counted ? repeat * lanes + lane < it.mask[0] : (it.mask[lane / 64] >> lane % 64 & 1) != 0;
    };
    // Marks an element's bytes and gives its index in the whole memory.
    const auto locate = [&](int operand, uint32_t lane, std::vector<uint8_t>& marks) {
      const uint32_t width = isa::bits_of(operand == 0 ? shape.to : shape.from), per_block = 256 / width;
      const uint32_t block =
          it.start[operand] / 32 + repeat * it.strides[operand].repeat + lane / per_block * it.strides[operand].block;
      const uint32_t index = block * per_block + lane % per_block;
      std::memset(&marks[index * width / 8], 1, (width + 7) / 8);
      return index;
    };
    const uint32_t bits_at = kBitsAt + (shape.op == MapOp::select && it.same_bits ? 0 : repeat * lanes / 8);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      if (!is_active(lane)) continue;
      const auto source = [&](int index) {
        return index < shape.tensors ? get(before.data(), locate(1 + index, lane, effect.read), shape.from)
                                     : bits_of(kScalar, shape.from);
      };
      const Real a = value_of(source(0), shape.from), b = value_of(source(1), shape.from);
      uint64_t result = source(0);
      if (shape.op == MapOp::compare) {
        for (uint32_t byte = bits_at; byte <= bits_at + lane / 8; ++byte) {
          if (std::exchange(effect.written[byte], 1) == 0) effect.memory[byte] = 0;
        }
        effect.memory[bits_at + lane / 8] |= (a < b) << lane % 8;
        continue;
      }
      if (shape.op == MapOp::sub)
        result = isa::is_float(shape.to) ? bits_of(a - b, shape.to) : (source(0) - source(1)) & 0xffff;
      if (shape.op == MapOp::cast) result = bits_of(a, shape.to);
      if (shape.op == MapOp::index) result = bits_of(kScalar + repeat * lanes + lane, shape.to);
      if (shape.op == MapOp::mul_add_dst) {
        result = bits_of(a * b + value_of(get(before.data(), locate(0, lane, effect.read), f32), f32), f32);
      }
      if (shape.op == MapOp::select) {
        std::memset(&effect.read[bits_at], 1, lane / 8 + 1);
        result = source((before[bits_at + lane / 8] >> lane % 8 & 1) != 0 ? 0 : 1);
      }
      put(effect.memory.data(), locate(0, lane, effect.written), shape.to, result);
    }
  }
}

void issue(const Instruction& it) {
  const Shape& shape = it.shape;
  const auto term = [&](int index) {
    if (index < shape.tensors) return lowering::Term{Input::tensor, at(it.start[1 + index])};
    return index == shape.tensors && shape.op != MapOp::cast
               ? lowering::Term{Input::scalar, {}, bits_of(kScalar, shape.from)}
               : lowering::Term{};
  };
  const lowering::Sources sources = {term(0), term(1)};
  const auto form = lowering::Form::masked(it.mask, it.repeats, true, it.strides[0], it.strides[1], it.strides[2]);
  lowering::Operation operation = {"Test", shape.op, shape.to, shape.from, 0};
  const isa::Address bits = at(kBitsAt);
  isa::core().counter_mode = it.counted;
  if (shape.op == MapOp::compare) {
    lowering::compare(operation, &bits, sources, form, isa::Site::here());
  } else if (shape.op == MapOp::select) {
    operation.mode = it.same_bits ? 0 : 2;
    lowering::select(operation, at(it.start[0]), &bits, sources, form, isa::Site::here());
  } else {
    lowering::map(operation, at(it.start[0]), sources, form, isa::Site::here());
  }
}

// Marks the footprints of what executes.
class Marker final : public isa::Listener {
 public:
  Effect* effect = nullptr;

  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& /*core*/, uint32_t /*physical*/) override {
    struct Block final : isa::BlockListener {
      explicit Block(Effect& marks) : effect(marks) {}
      void executing(const isa::Record& record) override {
        isa::Footprint footprint;
        isa::footprint(record, isa::core(), footprint);
        for (const isa::Access& access : footprint) {
          uint8_t* const marks =
              (isa::writes(access.use) ? effect.written : effect.read).data() + access.base.offset() + access.start;
          access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) { std::memset(marks + offset, 1, bytes); });
        }
      }
      Effect& effect;
    };
    return std::make_unique<Block>(*effect);
  }
};

TEST(MapLayout, ResultsAndFootprintsMatchTheTwin) {
  Marker marker;
  // This chip's comparisons obey the mask.
  Chip chip("Ascend310B1", {.threads = 1, .checks = false});
  chip.device().listen(marker);
  std::mt19937_64 random(1);
  std::vector<uint8_t> initial(kMemory);
  for (uint32_t i = 0; i < kMemory / 2; ++i) put(initial.data(), i, f16, sample(random, f16));
  for (int round = 0; round < 6; ++round) {
    EXPECT_TRUE(rc::check([&] {
      const Instruction it = any_instruction(random);
      Effect wanted = {initial}, got = {initial};
      run_twin(it, wanted);
      marker.effect = &got;
      bool same = true;
      chip.run([&] {
        isa::core().overflow.floats_saturate = false;
        on_every_target([&] {
          std::memcpy(unified_buffer(), initial.data(), kMemory);
          issue(it);
          same = same && std::memcmp(unified_buffer(), wanted.memory.data(), kMemory) == 0;
        });
      });
      const bool same_reads = got.read == wanted.read, same_writes = got.written == wanted.written;
      RC_ASSERT(same);
      RC_ASSERT(same_reads);
      RC_ASSERT(same_writes);
    }));
  }
}

}  // namespace
}  // namespace ascsim::testing::twin
