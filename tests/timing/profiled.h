// Runs a lambda as a kernel and predicts its time, with its code cached and its data not.
#pragma once

#include <gmock/gmock.h>

#include "sim/timing/model.h"
#include "support/kernel_test.h"

namespace ascsim::testing {

class Profiled {
 public:
  explicit Profiled(const char* soc = "Ascend910B1", const machine::Options& options = {.checks = false})
      : model_(soc::find(soc), {timing::Detail::full}), chip_(soc, options) {
    chip_.device().listen(model_);
    run([] {});
  }

  template <typename T>
  AscendC::GlobalTensor<T> tensor(size_t count) {
    return chip_.output<T>(count);
  }

  timing::Profile run(const std::function<void()>& kernel, uint32_t blocks = 1, isa::CoreMix mix = kVectorCores) {
    model_.clear_l2();
    EXPECT_CLEAN(chip_.run(kernel, blocks, mix));
    const timing::Profile* const profile = model_.take_profile();
    return profile != nullptr ? *profile : timing::Profile();
  }

 private:
  timing::Model model_;
  Chip chip_;
};

inline double busy(const timing::Profile& profile, isa::Pipe pipe, size_t core = 0) {
  return profile.cores.at(core).busy_us[static_cast<int>(pipe)];
}

// From the first instruction of the first core to the end of the task.
inline double working_us(const timing::Profile& profile) {
  return profile.task_us - profile.cores.at(0).timeline[0].at(0).start_us;
}

template <AscendC::HardEvent event>
void sync() {
  AscendC::SetFlag<event>(EVENT_ID0);
  AscendC::WaitFlag<event>(EVENT_ID0);
}

template <typename T>
AscendC::LocalTensor<T> at(uint32_t offset, uint32_t count) {
  return {AscendC::TPosition::VECCALC, offset, count};
}

// y = exp(x), `passes` times over, on the elements from `first` on.
inline void stream(const AscendC::GlobalTensor<float>& y, const AscendC::GlobalTensor<float>& x, uint64_t first,
                   uint32_t tiles, uint32_t tile, uint8_t buffers, int passes = 1) {
  using namespace AscendC;
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, buffers, tile * sizeof(float));
  pipe.InitBuffer(out, buffers, tile * sizeof(float));
  for (uint64_t offset = first; offset < first + uint64_t{tiles} * tile; offset += tile) {
    LocalTensor<float> source = in.AllocTensor<float>();
    DataCopy(source, x[offset], tile);
    in.EnQue(source);
    source = in.DeQue<float>();
    LocalTensor<float> result = out.AllocTensor<float>();
    for (int pass = 0; pass < passes; ++pass) Exp(result, source, tile);
    in.FreeTensor(source);
    out.EnQue(result);
    result = out.DeQue<float>();
    DataCopy(y[offset], result, tile);
    out.FreeTensor(result);
  }
}

}  // namespace ascsim::testing
