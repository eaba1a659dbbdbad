// Runs a lambda as a kernel, in this process.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "sim/findings/findings.h"
#include "sim/machine/device.h"

namespace ascsim::testing {

inline constexpr isa::CoreMix kVectorCores = {0, 1, false}, kCubeCores = {1, 0, false};
inline constexpr isa::CoreMix kSyncedVectorCores = {0, 1, true}, kMixedCores = {1, 2, true};

struct Result {
  bool completed;
  std::vector<findings::Finding> findings;

  bool clean() const { return completed && findings.empty(); }
  // The first finding of the rule, or null.
  const findings::Finding* find(isa::Rule rule) const;
  bool has_error(isa::Rule rule) const;
};
std::ostream& operator<<(std::ostream& out, const Result& result);

// A chip of its own, with the checker attached unless `options.checks` is off.
class Chip {
 public:
  explicit Chip(const char* soc = "Ascend910B1", machine::Options options = {});
  ~Chip();

  machine::Device& device() { return *device_; }

  // Global memory that nothing has written.
  template <typename T>
  AscendC::GlobalTensor<T> output(size_t count) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(device_->allocate(count * sizeof(T))), count);
    return tensor;
  }
  template <typename T>
  AscendC::GlobalTensor<T> input(const std::vector<T>& values) {
    AscendC::GlobalTensor<T> tensor = output<T>(values.size());
    device_->copy(tensor.address().ptr, values.data(), values.size() * sizeof(T));
    return tensor;
  }
  // Copies back as a program would; what that finds comes with the next findings().
  template <typename T>
  std::vector<T> read(const AscendC::GlobalTensor<T>& tensor) {
    std::vector<T> values(tensor.GetSize());
    device_->copy(values.data(), tensor.address().ptr, values.size() * sizeof(T));
    return values;
  }

  Result run(const std::function<void()>& kernel, uint32_t blocks = 1, isa::CoreMix mix = kVectorCores);
  Result run(const std::function<void()>& kernel, uint32_t blocks, const isa::Kernel& description,
             const isa::Operands* operands = nullptr);
  static Result findings() { return {true, findings::take_all()}; }

 private:
  std::unique_ptr<isa::Listener> checker_;
  std::unique_ptr<machine::Device> device_;
};

}  // namespace ascsim::testing

#define EXPECT_CLEAN(...)                                  \
  do {                                                     \
    const ::ascsim::testing::Result result_ = __VA_ARGS__; \
    EXPECT_TRUE(result_.clean()) << result_;               \
  } while (false)

#define EXPECT_FINDING(rule, ...)                                         \
  do {                                                                    \
    const ::ascsim::testing::Result result_ = __VA_ARGS__;                \
    EXPECT_TRUE(result_.has_error(::ascsim::isa::Rule::rule)) << result_; \
  } while (false)
