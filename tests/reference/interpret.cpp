#include <algorithm>
#include <regex>

#include "c_api/asc_simd.h"
#include "reference/program.h"
#include "sim/findings/text.h"
#include "sim/timing/model.h"
#include "support/kernel_test.h"

namespace ascsim::reference {
namespace {

using namespace AscendC;

// One block of a program.
template <typename T>
class Interpreter {
 public:
  Interpreter(const Program& program, const std::vector<GlobalTensor<T>>& arrays) : program_(program), arrays_(arrays) {
    const uint32_t bytes = program.tile * sizeof(T);
    for (int i = 0; i < kTensors; ++i) {
      if (program.uses_queues && i <= kResult) {
        with_queue(i, [&](auto& queue) { pipe_.InitBuffer(queue, program.buffers, bytes); });
      } else {
        pipe_.InitBuffer(buffers_[i], bytes);
        tensors_[i] = buffers_[i].template Get<T>();
      }
    }
    pipe_.InitBuffer(scratch_, 2 * bytes + 1024);
  }

  void run() {
    int line = 0;
    for (const Step& step : program_.before) execute(step, ++line);
    for (int pass = 0; pass < static_cast<int>(program_.passes); ++pass) {
      start_ = ((program_.shares_tiles ? 0 : GetBlockIdx()) * program_.passes + pass) * program_.tile;
      line = 100;
      for (const Step& step : program_.loop) {
        ++line;
        if (pass != step.not_in && (step.only_in < 0 || pass == step.only_in)) execute(step, line);
      }
    }
    for (const Step& step : program_.after) execute(step, ++line);
  }

 private:
  template <typename Use>
  void with_queue(int tensor, Use use) {
    tensor == kResult ? use(results_) : use(inputs_[tensor]);
  }

  void execute(const Step& step, int line) {
    const isa::Site site = isa::Site::here("random.asc", line);
    LocalTensor<T>& own = tensors_[step.dst];
    switch (step.op) {
      case Op::allocate:
        return with_queue(step.dst, [&](auto& queue) { own = queue.template AllocTensor<T>(site); });
      case Op::enqueue:
        return with_queue(step.dst, [&](auto& queue) { queue.EnQue(own, site); });
      case Op::dequeue:
        return with_queue(step.dst, [&](auto& queue) { own = queue.template DeQue<T>(site); });
      case Op::release:
        return with_queue(step.dst, [&](auto& queue) { queue.FreeTensor(own, site); });
      case Op::set_flag:
        return isa::set_flag(static_cast<isa::Pipe>(step.a), static_cast<isa::Pipe>(step.b), 0, site);
      case Op::wait_flag:
        return isa::wait_flag(static_cast<isa::Pipe>(step.a), static_cast<isa::Pipe>(step.b), 0, site);
      case Op::vector_barrier:
        return PipeBarrier<PIPE_V>(site);
      case Op::barrier:
        return PipeBarrier<PIPE_ALL>(site);
      case Op::sync_all:
        return SyncAll(site);
      default:
        // A tensor that was never given memory has no address to compare.
        if (own.address().ptr == nullptr) return;
        if (step.op <= Op::store_atomic) return copy(step, own[step.local_offset], site);
        if (step.op <= Op::raw_add) return compute(step, own[step.local_offset], site);
        for (uint32_t i = 0; i < step.count; ++i) access(step, own, step.local_offset + i * step.stride, site);
    }
  }

  GlobalTensor<T> array_of(const Step& step) const { return arrays_[step.a][start_ + step.global_offset]; }

  void copy(const Step& step, const LocalTensor<T>& local, isa::Site site) {
    const GlobalTensor<T> global = array_of(step);
    const uint32_t bytes = step.count * sizeof(T);
    if (step.op == Op::load) return DataCopy(local, global, step.count, site);
    if (step.op == Op::load_rows) return DataCopy(local, global, DataCopyParams(2, bytes / 64, 0, 0), site);
    if (step.op == Op::load_padded) {
      return DataCopyPad(local, global, DataCopyExtParams(1, bytes, 0, 0, 0), DataCopyPadExtParams<T>(), site);
    }
    if (step.op == Op::store_padded) return DataCopyPad(global, local, DataCopyExtParams(1, bytes, 0, 0, 0), site);
    if (step.op == Op::store_atomic) SetAtomicAdd<T>(site);
    DataCopy(global, local, step.count, site);
    SetAtomicNone();
  }

  void compute(const Step& step, const LocalTensor<T>& dst, isa::Site site) {
    const LocalTensor<T>&a = tensors_[step.a], &b = tensors_[step.b];
    if (a.address().ptr == nullptr || b.address().ptr == nullptr) return;
    const auto count = static_cast<int32_t>(step.count);
    const auto repeats = static_cast<uint8_t>(step.count * sizeof(T) / 256);
    const LocalTensor<uint8_t> scratch = scratch_.Get<uint8_t>();
    const auto wait = [&] { return program_.auto_sync ? void() : PipeBarrier<PIPE_V>(site); };
    const auto raw = [&](const LocalTensor<T>& tensor) { return reinterpret_cast<T*>(tensor.GetPhyAddr(0, site)); };
    switch (step.op) {
      case Op::add:
        return Add(dst, a, b, count, site);
      case Op::multiply:
        return Mul(dst, a, b, count, site);
      case Op::add_scalar:
        return Adds(dst, a, T(3), count, site);
      case Op::absolute:
        return Abs(dst, a, count, site);
      case Op::fill:
        return Duplicate(dst, T(site.line), count, site);
      case Op::accumulate:
        return Axpy(dst, a, T(2), count, site);
      case Op::masked_max:
        return Max(dst, a, b, uint64_t{21}, repeats, BinaryRepeatParams(), site);
      case Op::strided_add:
        return Add(dst, a, b, uint64_t{128 / sizeof(T)}, repeats, BinaryRepeatParams(2, 1, 1, 8, 8, 4), site);
      case Op::cast: {
        const auto other = scratch.ReinterpretCast<std::conditional_t<sizeof(T) == 2, float, half>>();
        Cast(other, a, RoundMode::CAST_NONE, count, site);
        wait();
        return Cast(dst, other, RoundMode::CAST_NONE, count, site);
      }
      case Op::select:
        Compare(scratch, a, b, CMPMODE::LT, count, site);
        wait();
        return Select(dst, scratch, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, count, site);
      case Op::sum:
        return ReduceSum(dst, a, scratch.ReinterpretCast<T>(), count, site);
      case Op::sigmoid:
        return Sigmoid(dst, a, scratch, count, site);
      default:
        return asc_add(raw(dst), raw(a), raw(b), count, site);
    }
  }

  // What is read goes into what is written later, so that a wrong value shows.
  void access(const Step& step, const LocalTensor<T>& tensor, uint32_t index, isa::Site site) {
    const auto mix = [&](T value) { sum_ = (sum_ * 31 + __builtin_bit_cast(Bits, value)) % 97; };
    switch (step.op) {
      case Op::read_elements:
        return mix(tensor.GetValue(index, site));
      case Op::write_elements:
        return tensor.SetValue(index, T(++sum_), site);
      case Op::update_elements:
        mix(tensor(index, site));
        return tensor.SetValue(index, T(sum_), site);
      case Op::read_global:
        return mix(array_of(step).GetValue(static_cast<int32_t>(index), site));
      case Op::write_global:
        return array_of(step).SetValue(static_cast<int32_t>(index), T(sum_), site);
      case Op::read_raw:
      case Op::write_raw: {
        // As ascsim's compiler would have it.
        T* const element = reinterpret_cast<T*>(tensor.address().ptr) + index % program_.tile;
        const auto use = step.op == Op::read_raw ? isa::PointerUse::load : isa::PointerUse::store;
        if (isa::must_announce()) isa::announce_pointer(isa::Space::ub, element, sizeof(T), use, site);
        if (use == isa::PointerUse::load) return mix(*element);
        *element = T(3);
        return;
      }
      default:
        return DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(array_of(step), site);
    }
  }

  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

  const Program& program_;
  const std::vector<GlobalTensor<T>>& arrays_;
  TPipe pipe_;
  TQue<TPosition::VECIN, 2> inputs_[2];
  TQue<TPosition::VECOUT, 2> results_;
  TBuf<TPosition::VECCALC> buffers_[kTensors], scratch_;
  LocalTensor<T> tensors_[kTensors];
  int64_t start_ = 0;  // Of this pass's tile in every array.
  uint32_t sum_ = 0;
};

template <typename T>
Observed run_with(const Program& program, Mode mode) {
  timing::Model model(soc::find(program.soc), {timing::Detail::time});
  // On one thread even cores that race give the same bytes each time.
  testing::Chip chip(program.soc, {.threads = 1, .checks = mode.checks, .reference = mode.reference});
  if (mode.timed) chip.device().listen(model);

  const size_t count = size_t{program.blocks} * program.passes * program.tile;
  std::vector<T> period(4099);
  for (size_t i = 0; i < period.size(); ++i) period[i] = T(static_cast<float>(i * 7 % 23) / 4 - 2);
  std::vector<GlobalTensor<T>> arrays;
  for (int i = 0; i < kArrays; ++i) {
    T* const data = arrays.emplace_back(chip.output<T>(count)).GetPhyAddr();
    for (size_t at = 0, length = period.size() - i; at < count && i != kResult; at += length) {
      chip.device().copy(data + at, &period[i], std::min(length, count - at) * sizeof(T));
    }
  }

  const bool synchronises = std::ranges::count(program.loop, Op::sync_all, &Step::op) != 0;
  testing::Result result = chip.run([&] { Interpreter<T>(program, arrays).run(); }, program.blocks,
                                    {.name = "random", .mix = {0, 1, synchronises}, .auto_sync = program.auto_sync});
  Observed observed = {result.completed, {}, {}, 0};
  for (const GlobalTensor<T>& array : arrays) {
    std::string& bytes = observed.arrays.emplace_back(count * sizeof(T), 0);
    chip.device().copy(bytes.data(), array.GetPhyAddr(), bytes.size());
  }
  std::ranges::move(testing::Chip::findings().findings, std::back_inserter(result.findings));
  static const std::regex address("0x[0-9a-f]+");
  for (const findings::Finding& finding : result.findings) {
    observed.findings.push_back(std::regex_replace(findings::format_finding(finding, {}), address, "ADDRESS"));
  }
  if (const auto* const profile = mode.timed ? model.take_profile() : nullptr) observed.predicted_us = profile->task_us;
  return observed;
}

}  // namespace

Observed run(const Program& program, Mode mode) {
  return program.type == isa::DType::f16 ? run_with<half>(program, mode) : run_with<float>(program, mode);
}

}  // namespace ascsim::reference
