// Results do not depend on the host. Other tests compare these operations with references, within a tolerance; the
// digests here only say that every processor, and every set of its vector instructions, gives the same bits.
#include "vector/map_twin.h"

namespace ascsim::testing {
namespace {

template <typename T>
class BitSampler {
 public:
  // Of all results, over arbitrary bits with their NaNs and subnormals, and over ordinary values.
  uint64_t digest() {
    EXPECT_TRUE(Chip("Ascend910B1", {.checks = false}).run([&] { run(); }).completed);
    return digest_;
  }

 private:
  static constexpr int kCount = 1024;
  using Tensor = AscendC::LocalTensor<T>;

  void run() {
    AscendC::LocalMemAllocator<> memory;
    const Tensor x = memory.Alloc<T>(kCount), y = memory.Alloc<T>(kCount), out = memory.Alloc<T>(kCount);
    const Tensor work = memory.Alloc<T>(kCount);
    const AscendC::LocalTensor<uint8_t> scratch = memory.Alloc<uint8_t>(32 * kCount);
    fill(x);
    fill(y);
    AscendC::Add(out, x, y, kCount), note(out);
    AscendC::Mul(out, x, y, kCount), note(out);
    AscendC::MulAddDst(out, x, y, kCount), note(out);
    AscendC::Div(out, x, y, kCount), note(out);
    AscendC::Max(out, x, y, kCount), note(out);
    AscendC::Exp(out, x, kCount), note(out);
    AscendC::Ln(out, x, kCount), note(out);
    AscendC::Sqrt(out, x, kCount), note(out);
    AscendC::Rsqrt(out, x, kCount), note(out);
    AscendC::Reciprocal(out, x, kCount), note(out);
    AscendC::Tanh(out, x, scratch, kCount), note(out);
    AscendC::Sin(out, x, scratch, kCount), note(out);
    AscendC::Erf(out, x, scratch, kCount), note(out);
    AscendC::Gelu(out, x, scratch, kCount), note(out);
    AscendC::ReduceSum(out, x[kCount / 2], work, kCount / 2), note(out);
    AscendC::Cast(out.template ReinterpretCast<int16_t>(), x, AscendC::RoundMode::CAST_ROUND, kCount), note(out);
  }

  void fill(const Tensor& tensor) {
    for (int i = 0; i < kCount; ++i) {
      const uint32_t bits = random_();
      T value = static_cast<T>(static_cast<float>(bits >> 8) * 0x1p-21F - 4);
      if (i < kCount / 2) std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
      tensor.SetValue(i, value);
    }
  }

  void note(const Tensor& tensor) {
    AscendC::PipeBarrier<PIPE_ALL>();
    const auto words = tensor.template ReinterpretCast<uint16_t>();
    for (size_t i = 0; i < kCount * sizeof(T) / 2; ++i) digest_ = (digest_ ^ words.GetValue(i)) * 0x100000001b3;
  }

  std::mt19937 random_{1};
  uint64_t digest_ = 0;
};

TEST(SameBits, OnEveryProcessor) {
  twin::on_every_target([] {
    EXPECT_EQ(BitSampler<float>().digest(), 18186489580896762916U);
    EXPECT_EQ(BitSampler<half>().digest(), 15109544261723422845U);
  });
}

}  // namespace
}  // namespace ascsim::testing
