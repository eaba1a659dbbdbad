#include "sim/check/functions/thread_races.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace ascsim::check {
namespace {

using Manner = ThreadRaces::Manner;

constexpr size_t kMostWalks = 64, kNearBytes = 64 << 10;

bool stores(Manner manner) { return manner != Manner::load && manner != Manner::coherent_load; }

}  // namespace

void ThreadRaces::begin(Reporter& reporter, const isa::CoreState& core) {
  if (time_ > UINT32_MAX / 2) {
    std::destroy_at(this);
    std::construct_at(this);
  }
  reporter_ = &reporter;
  core_ = &core;
  rewrite_.at = nullptr;
  meet_as_block();
}

void ThreadRaces::meet_as_block() {
  walks_.clear();
  entered_ = {};
  block_met_ = time_++;
}

void ThreadRaces::note_entered(const uint8_t* begin, const uint8_t* end, bool store) {
  Entered* nearest = entered_[store].data();
  for (Entered& span : entered_[store]) {
    if (span.begin == nullptr) {
      span = {begin, end};
      return;
    }
    if (span.distance_to(begin) < nearest->distance_to(begin)) nearest = &span;
    if (nearest->distance_to(begin) <= kNearBytes) break;
  }
  *nearest = {std::min(nearest->begin, begin), std::max(nearest->end, end)};
}

void ThreadRaces::warps_met(uint32_t first, uint32_t count) {
  settle_rewrite();
  if (count * isa::kWarpLanes >= core_->function.threads.volume()) return meet_as_block();
  enter_all_walks();
  for (uint32_t warp = first; warp < first + count; ++warp) std::fill_n(&warps_met_[warp][first], count, time_);
  ++time_;
}

void ThreadRaces::fenced(uint32_t thread) {
  enter_all_walks();
  fenced_at_[thread] = ++time_;
}

// A thread that fenced after its access has published it, to any that has since read a flag.
[[gnu::always_inline]] inline bool ThreadRaces::conflicts(const Last& earlier, const Last& now) const {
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

// Calls visit(word, its address, the bytes of it that are reached) while that returns true.
template <typename Visit>
[[gnu::always_inline]] inline bool ThreadRaces::for_each_word(const uint8_t* at, uint32_t bytes, isa::Space space,
                                                              Visit&& visit) {
  // Arrays often lie a power of two apart, so the higher bits count too.
  const auto word_at = [&](uintptr_t address) -> Word& {
    return words_[space == isa::Space::ub ? address / 4 % kLocalWords
                                          : kLocalWords + (address / 4 + (address >> 14) * 0x9e37) % kGlobalWords];
  };
  const auto begin = reinterpret_cast<uintptr_t>(at), end = begin + bytes;
  if (bytes == 4 && begin % 4 == 0) return visit(word_at(begin), begin, uint8_t{0xf});
  for (uintptr_t address = begin / 4 * 4; address < end; address += 4) {
    const auto part = static_cast<uint8_t>(0xfU << (std::max(begin, address) - address) &
                                           0xfU >> (address + 4 - std::min(end, address + 4)));
    if (!visit(word_at(address), address, part)) return false;
  }
  return true;
}

// Of the loads, the first thread's stays.
[[gnu::always_inline]] inline void ThreadRaces::enter(Word& word, uintptr_t address, const Last& now) const {
  if (word.address != address) word.store.time = word.load.time = 0;
  word.address = address;
  if (stores(now.manner)) {
    word.store = now;
  } else if (word.load.time != time_ || now.thread < word.load.thread) {
    word.load = now;
  }
}

template <typename Condition>
void ThreadRaces::enter_walks(Condition&& condition) {
  std::erase_if(walks_, [&](const Unentered& one) {
    const isa::ThreadWalk& walk = one.walk;
    if (!condition(one)) return false;
    note_entered(walk.first, one.end, walk.stores);
    const Manner manner = walk.stores ? Manner::store : Manner::load;
    walk.for_each([&](const uint8_t* at, uint32_t thread) {
      return for_each_word(at, walk.bytes, walk.space, [&](Word& word, uintptr_t address, uint8_t bytes) {
        enter(word, address, {time_, static_cast<uint16_t>(thread), bytes, manner, walk.source});
        return true;
      });
    });
    return true;
  });
}

void ThreadRaces::enter_all_walks() {
  enter_walks([](const Unentered& /*one*/) { return true; });
}

uint32_t ThreadRaces::harmless_part(const isa::ThreadWalk& walk) {
  settle_rewrite();
  const uint8_t* const end = walk.end();
  enter_walks(
      [&](const Unentered& one) { return one.concerns(walk.first, end, walk.stores) && walk.may_meet(one.walk); });
  const auto is_near = [&](const Entered& span) { return span.begin < end && walk.first < span.end; };
  if (std::ranges::none_of(entered_[1], is_near) && !(walk.stores && std::ranges::any_of(entered_[0], is_near)))
    return walk.count;
  const Manner manner = walk.stores ? Manner::store : Manner::load;
  return walk.for_each([&](const uint8_t* at, uint32_t thread) {
    return for_each_word(at, walk.bytes, walk.space, [&](const Word& word, uintptr_t address, uint8_t bytes) {
      const Last now = {time_, static_cast<uint16_t>(thread), bytes, manner, nullptr};
      return word.address != address || !(conflicts(word.store, now) || (walk.stores && conflicts(word.load, now)));
    });
  });
}

void ThreadRaces::walked(const isa::ThreadWalk& walk) {
  if (walks_.size() == kMostWalks) enter_all_walks();
  walks_.push_back({walk, walk.end()});
}

void ThreadRaces::touch(const Touch& touch, isa::Space space, Manner manner, uint32_t thread) {
  if (ASCSIM_UNLIKELY(rewrite_.at != nullptr)) settle_rewrite();
  if (ASCSIM_UNLIKELY(manner == Manner::coherent_load || manner == Manner::atomic)) polled_at_[thread] = time_;
  enter_walks([&](const Unentered& one) { return one.concerns(touch.at, touch.at + touch.bytes, stores(manner)); });
  note_entered(touch.at, touch.at + touch.bytes, stores(manner));
  for_each_word(touch.at, touch.bytes, space, [&](Word& word, uintptr_t address, uint8_t bytes) {
    const Last now = {time_, static_cast<uint16_t>(thread), bytes, manner, &touch.source};
    const auto* const at = reinterpret_cast<const uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
    if (word.address == address && ASCSIM_UNLIKELY(conflicts(word.store, now))) {
      if (manner != Manner::store || word.store.manner != Manner::store) {
        report(word.store, now, at, space);
      } else if (rewrite_.at == nullptr) {
        rewrite_ = {at, {}, word.store, now, space};
        std::memcpy(rewrite_.before, at, 4);
      }
    }
    if (word.address == address && stores(manner) && ASCSIM_UNLIKELY(conflicts(word.load, now)))
      report(word.load, now, at, space);
    enter(word, address, now);
    return true;
  });
}

}  // namespace ascsim::check
