#include "sim/check/functions/thread_races.h"

#include <cstring>

namespace ascsim::check {
namespace {

using Manner = ThreadRaces::Manner;

bool stores(Manner manner) { return manner != Manner::load && manner != Manner::coherent_load; }

}  // namespace

void ThreadRaces::begin(Reporter& reporter, const isa::CoreState& core) {
  if (time_ > UINT32_MAX / 2) new (this) ThreadRaces;
  reporter_ = &reporter;
  core_ = &core;
  block_met_ = time_++;
  rewrite_.at = nullptr;
}

void ThreadRaces::warps_met(uint32_t first, uint32_t count) {
  settle_rewrite();
  if (count * isa::kWarpLanes >= core_->function.threads.volume()) {
    block_met_ = time_++;
    return;
  }
  for (uint32_t warp = first; warp < first + count; ++warp) std::fill_n(&warps_met_[warp][first], count, time_);
  ++time_;
}

// A thread that fenced after its access has published it, to any that has since read a flag.
bool ThreadRaces::conflicts(const Last& earlier, const Last& now) const {
  if (earlier.time <= block_met_ || earlier.thread == now.thread || (earlier.bytes & now.bytes) == 0) return false;
  if (earlier.manner >= Manner::coherent_load && now.manner >= Manner::coherent_load) return false;
  const uint32_t fence = fenced_at_[earlier.thread];
  return earlier.time > warps_met_[earlier.thread / isa::kWarpLanes][now.thread / isa::kWarpLanes] &&
         !(earlier.time < fence && fence <= polled_at_[now.thread]);
}

void ThreadRaces::report(const Last& earlier, const Last& now, const uint8_t* at, isa::Space space) {
  reporter_->add(Rule::thread_race, Severity::error, now.source->site, earlier.source->site, [&] {
    const std::string place = space == isa::Space::ub
                                  ? fmt::format("byte {} of shared memory", at - core_->memory[static_cast<int>(space)])
                                  : "global memory";
    const auto verb = [](Manner manner) { return stores(manner) ? "writes" : "reads"; };
    return Message{fmt::format("thread {} {} {} that thread {} {}, with nothing to order them", now.thread,
                               verb(now.manner), place, earlier.thread, verb(earlier.manner)),
                   {{earlier.source->site, fmt::format("thread {} {} it here", earlier.thread, verb(earlier.manner))},
                    {{}, "put asc_syncthreads() between them, or make both atomic"}}};
  });
}

void ThreadRaces::settle_rewrite() {
  const uint8_t* const word = std::exchange(rewrite_.at, nullptr);
  for (int byte = 0; byte < 4 && word != nullptr; ++byte) {
    if ((rewrite_.earlier.bytes & rewrite_.later.bytes) >> byte & 1 && word[byte] != rewrite_.before[byte])
      return report(rewrite_.earlier, rewrite_.later, word + byte, rewrite_.space);
  }
}

void ThreadRaces::touch(const Touch& touch, isa::Space space, Manner manner, uint32_t thread) {
  if (ASCSIM_UNLIKELY(rewrite_.at != nullptr)) settle_rewrite();
  if (ASCSIM_UNLIKELY(manner == Manner::coherent_load || manner == Manner::atomic)) polled_at_[thread] = time_;
  const auto begin = reinterpret_cast<uintptr_t>(touch.at), end = begin + touch.bytes;
  for (uintptr_t address = begin / 4 * 4; address < end; address += 4) {
    // Arrays often lie a power of two apart, so the higher bits count too.
    Word& word =
        words_[space == isa::Space::ub ? address / 4 % kLocalWords
                                       : kLocalWords + (address / 4 + (address >> 14) * 0x9e37) % kGlobalWords];
    const auto bytes = static_cast<uint8_t>(0xfU << (std::max(begin, address) - address) &
                                            0xfU >> (address + 4 - std::min(end, address + 4)));
    const Last now = {time_, static_cast<uint16_t>(thread), bytes, manner, &touch.source};
    if (word.address != address) word.store.time = word.load.time = 0;
    word.address = address;
    const auto* const at = reinterpret_cast<const uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
    if (ASCSIM_UNLIKELY(conflicts(word.store, now))) {
      if (manner != Manner::store || word.store.manner != Manner::store) {
        report(word.store, now, at, space);
      } else if (rewrite_.at == nullptr) {
        rewrite_ = {at, {}, word.store, now, space};
        std::memcpy(rewrite_.before, at, 4);
      }
    }
    if (!stores(manner)) {
      if (word.load.time != time_) word.load = now;
      continue;
    }
    if (ASCSIM_UNLIKELY(conflicts(word.load, now))) report(word.load, now, at, space);
    word.store = now;
  }
}

}  // namespace ascsim::check
