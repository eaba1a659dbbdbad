// Runs a vector API and its scalar twin on the same image of the Unified Buffer. They must agree on the bytes, and the
// API's footprint must be exactly what the twin touched.
#pragma once

// clang-format off
#include "sim/numeric/targets.h"
#include <hwy/targets.h>
// clang-format on

#include <algorithm>
#include <random>

#include "ascsim/isa/footprint.h"
#include "support/kernel_test.h"

namespace ascsim::testing {

class MemoryTwin : isa::Listener {
 public:
  static constexpr uint32_t kBytes = 40 * 1024;
  enum Mark : uint8_t { kRead = 1, kWritten = 2, kScratch = 4 };

  explicit MemoryTwin(const char* soc = "Ascend910B1") : chip_(soc, {.threads = 1, .checks = false}) {
    chip_.device().listen(*this);
  }

  // Starts a case. `fill` gives one element at a time; they repeat with a prime period.
  template <typename Fill>
  void reset(Fill&& fill) {
    constexpr size_t kPeriod = 1021 * sizeof(fill());
    for (size_t at = 0; at < kPeriod; at += sizeof(fill())) set(at, fill());
    for (size_t at = kPeriod; at < kBytes; at += kPeriod)
      std::memcpy(&before_[at], &before_[0], std::min(kPeriod, kBytes - at));
    expected_ = before_;
    std::memset(expected_marks_.data(), 0, kBytes);
  }
  template <typename T>
  void set(size_t at, T value) {
    std::memcpy(&before_.at(at), &value, sizeof(T));
    std::memcpy(&expected_.at(at), &value, sizeof(T));
  }

  // The twin's accesses.
  template <typename T>
  T get(size_t at) {
    T value;
    std::memcpy(static_cast<void*>(&value), &before_.at(at), sizeof(T));
    for (size_t i = 0; i < sizeof(T); ++i) expected_marks_[at + i] |= kRead;
    return value;
  }
  template <typename T>
  void put(size_t at, T value) {
    std::memcpy(&expected_.at(at), &value, sizeof(T));
    for (size_t i = 0; i < sizeof(T); ++i) expected_marks_[at + i] |= kWritten;
  }

  template <typename T>
  static AscendC::LocalTensor<T> at(uint32_t offset) {
    return {AscendC::TPosition::VECCALC, offset, static_cast<uint32_t>((kBytes - offset) / sizeof(T))};
  }

  // Empty if all agrees.
  std::string difference(const std::function<void()>& kernel) {
    std::memset(marks_.data(), 0, kBytes);
    const Result result = chip_.run([&] {
      uint8_t* const memory = at<uint8_t>(0).address().ptr;
      std::memcpy(memory, before_.data(), kBytes);
      kernel();
      std::memcpy(after_.data(), memory, kBytes);
    });
    for (size_t i = 0; i < kBytes; ++i) {
      if ((marks_[i] & kScratch) == 0) continue;
      marks_[i] &= ~kScratch;
      after_[i] = expected_[i];
    }
    if (!result.clean()) return ::testing::PrintToString(result);
    for (const auto& [what, actual, wanted] :
         {std::tuple("byte ", &after_, &expected_), std::tuple("the footprint at byte ", &marks_, &expected_marks_)}) {
      if (*actual == *wanted) continue;
      const auto [is, should] = std::mismatch(actual->begin(), actual->end(), wanted->begin());
      return what + std::to_string(is - actual->begin()) + " is " + std::to_string(*is) + ", not " +
             std::to_string(*should);
    }
    return "";
  }

  std::string difference_on_any_target(const std::function<void()>& kernel) {
    std::string found;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      found = difference(kernel);
      if (found.empty()) continue;
      found += std::string(" on ") + hwy::TargetName(target);
      break;
    }
    hwy::SetSupportedTargetsForTest(0);
    return found;
  }

 private:
  struct Marker : isa::BlockListener {
    Marker(const isa::CoreState& running, uint8_t* out) : core(running), marks(out) {}
    void executing(const isa::Record& record) override {
      isa::Footprint footprint;
      isa::footprint(record, core, footprint);
      for (const isa::Access& access : footprint) {
        const uint8_t mark = access.use == isa::Use::scratch ? kScratch : isa::writes(access.use) ? kWritten : kRead;
        access.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
          const auto first = static_cast<uint32_t>(access.base.offset() + access.start + offset);
          // Scratch may reach past the part that is compared.
          for (uint64_t i = first; i < first + bytes && (mark != kScratch || i < kBytes); ++i) marks[i] |= mark;
        });
      }
    }
    const isa::CoreState& core;
    uint8_t* marks;
  };
  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& core, uint32_t /*physical*/) override {
    return std::make_unique<Marker>(core, marks_.data());
  }

  using Bytes = std::vector<uint8_t>;
  Bytes before_ = Bytes(kBytes), after_ = before_, expected_ = before_, marks_ = before_, expected_marks_ = before_;
  Chip chip_;
};

// Mostly values of many sizes and both signs. With `special`, also ties, zeros, subnormals, infinities and NaN.
template <typename T>
T random_real(std::mt19937& random, bool special) {
  constexpr float kSpecial[] = {0.0F, -0.0F, 1.0F, 1.0F, 6e-8F, -1e-40F, 65504.0F, 65504.0F, INFINITY, -INFINITY, NAN};
  if (special && random() % 16 == 0) return kSpecial[random() % std::size(kSpecial)];
  return static_cast<float>(static_cast<int32_t>(random())) * 0x1p-27F / static_cast<float>(1U << random() % 12);
}

// One of the three ways to choose lanes.
struct LaneChoice {
  enum Form { kLeading, kBits, kCounter } form;
  uint32_t per_repeat, repeats;
  uint64_t count, bits[2];

  LaneChoice(std::mt19937& random, uint32_t lanes, uint32_t most_repeats)
      : form(static_cast<Form>(random() % 3)), per_repeat(lanes), repeats(1 + random() % most_repeats) {
    count = random() % 4 == 0 ? lanes : 1 + random() % lanes;
    if (form == kCounter) count += uint64_t{repeats - 1} * lanes;
    for (uint64_t& word : bits) word = (uint64_t{random()} << 32 | random()) & ~(uint64_t{0xffffffff} << random() % 64);
    bits[0] |= 1U << random() % 32;
  }
  bool active(uint32_t repeat, uint32_t lane) const {
    if (form == kBits) return (bits[lane / 64] >> lane % 64 & 1) != 0;
    return (form == kCounter ? repeat * per_repeat : 0) + lane < count;
  }
  // Calls api(mask, repeats) in the right mode.
  template <typename Api>
  void call(Api&& api) const {
    if (form == kCounter) AscendC::SetMaskCount();
    api(form == kBits ? lowering::Mask(bits) : lowering::Mask(count),
        form == kCounter ? 1 : static_cast<int32_t>(repeats));
    AscendC::SetMaskNorm();
  }
};

}  // namespace ascsim::testing
