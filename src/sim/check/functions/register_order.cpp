#include "sim/check/functions/register_order.h"

#include <algorithm>
#include <bit>

namespace ascsim::check {
namespace {

using isa::kBlockBytes;
using isa::reg::Bits;

// The 32 bits from `first` on, which may lie before the start.
uint32_t bits_from(const Bits& bits, int first) {
  if (first < 0) return static_cast<uint32_t>(bits.words[0] << -first);
  const int word = first / 64, shift = first % 64;
  return static_cast<uint32_t>(bits.words[word] >> shift |
                               (shift > 32 && word < 3 ? bits.words[word + 1] << (64 - shift) : 0));
}

}  // namespace

void RegisterOrder::begin(Reporter& reporter, const isa::CoreState& core) {
  reporter_ = &reporter;
  memory_ = core.memory[static_cast<int>(isa::Space::ub)];
  blocks_.resize(std::max<size_t>(blocks_.size(), core.capacity[static_cast<int>(isa::Space::ub)] / kBlockBytes));
  began_ = loaded_until_ = time_;
  suspects_.clear();
}

void RegisterOrder::order(uint8_t from, uint8_t to) {
  for (int earlier = 0; earlier < 4; ++earlier) {
    for (int later = 0; later < 4; ++later) {
      if ((from >> earlier & to >> later & 1) != 0) ordered_until_[earlier][later] = time_;
    }
  }
}

bool RegisterOrder::is_ordered(const Last& earlier, bool was_store, const void* reg, bool is_store) const {
  const auto kind_of = [](const void* of, bool stores) {
    return (of == nullptr ? kScalarStore : kVectorStore) + !stores;
  };
  return earlier.reg == reg || earlier.time <= ordered_until_[kind_of(earlier.reg, was_store)][kind_of(reg, is_store)];
}

void RegisterOrder::report(const isa::Source& later, bool is_store, const isa::Source& earlier, bool was_store,
                           bool has_scalar) {
  // The kit's reg_load_store_align example stores twice to one place with no barrier, and is right on the chip.
  const bool is_tolerated = is_store && was_store && !has_scalar;
  reporter_->add(Rule::pipe_race, is_tolerated ? Severity::warning : Severity::error, later.site, earlier.site, [&] {
    const auto kind = [](bool stores) { return stores ? "STORE" : "LOAD"; };
    return Message{
        fmt::format("{} {} bytes that an earlier {} of this vector function may not have {} yet", later.api,
                    is_store ? "writes" : "reads", earlier.api, was_store ? "written" : "read"),
        {{earlier.site, fmt::format("the earlier {}", earlier.api)},
         {{},
          has_scalar
              ? "put a LocalMemBar between them, with SCALAR_ALL on the scalar access's side and VEC_ALL on the other"
              : fmt::format("put LocalMemBar<MemType::VEC_{}, MemType::VEC_{}>() between them", kind(was_store),
                            kind(is_store))}}};
  });
}

void RegisterOrder::load(const Touch& touch, const void* to, uint32_t first, isa::reg::Taint& taint) {
  const auto offset = static_cast<uint32_t>(touch.at - memory_);
  // A load's number is its time modulo 64.
  taint.loads |= uint64_t{1} << ++time_ % 64;
  blocks_[offset / kBlockBytes].load = {&touch.source, to, time_, 1U << offset % kBlockBytes};
  for (uint32_t block = offset / kBlockBytes; block * kBlockBytes < offset + touch.bytes; ++block) {
    const Last& store = blocks_[block].store;
    if (store.time <= began_ || is_ordered(store, true, to, false)) continue;
    for (uint32_t left = store.bytes; left != 0; left &= left - 1) {
      const uint32_t byte = block * kBlockBytes + std::countr_zero(left) - offset;
      if (byte >= touch.bytes) continue;
      if (to == nullptr) return report(touch.source, false, *store.source, true, true);
      taint.stale.words[(first + byte) / 64] |= uint64_t{1} << (first + byte) % 64;
    }
    const auto is_known = [&](const Suspect& one) { return one.load == &touch.source && one.store == store.source; };
    const size_t number = std::ranges::find_if(suspects_, is_known) - suspects_.begin();
    if (number == suspects_.size() && number < 64) suspects_.push_back({&touch.source, store.source});
    if (number < 64) taint.suspects |= uint64_t{1} << number;
  }
}

void RegisterOrder::store(const Touch& touch, const void* from, const Bits& written, const isa::reg::Taint& taint) {
  uint64_t stale = 0;
  for (int i = 0; i < 4; ++i) stale |= taint.stale.words[i] & written.words[i];
  for (uint64_t left = stale != 0 ? taint.suspects : 0; left != 0; left &= left - 1) {
    const Suspect& suspect = suspects_.at(std::countr_zero(left));
    report(*suspect.load, false, *suspect.store, true, std::string_view(suspect.store->api).starts_with("pointer"));
  }
  // Loads complete in order, and so do stores: after a store that needed a load, no later one can overtake that load.
  // The vendor's sample on LocalMemBar relies on it (cann-samples, simd_vf_constraints).
  if (taint.loads != 0 && from != nullptr) {
    const auto age = static_cast<uint32_t>(std::countl_zero(std::rotr(taint.loads, static_cast<int>(time_ % 64) + 1)));
    loaded_until_ = std::max(loaded_until_, time_ - age);
  }
  ++time_;
  const auto offset = static_cast<uint32_t>(touch.at - memory_);
  for (uint32_t number = offset / kBlockBytes; number * kBlockBytes < offset + touch.bytes; ++number) {
    const uint32_t bytes = bits_from(written, static_cast<int>(number * kBlockBytes - offset));
    if (bytes == 0) continue;
    auto& [store, load] = blocks_[number];
    // What this store depends on comes before it, and so does whatever a barrier put before any load.
    const auto is_behind_a_load = [&](const Last& last, bool was_store) {
      return taint.loads != 0 && is_ordered(last, was_store, &taint, false);
    };
    const bool is_pending =
        store.time > began_ && !is_ordered(store, true, from, true) && !is_behind_a_load(store, true);
    if (is_pending && (store.bytes & bytes) != 0)
      report(touch.source, true, *store.source, true, from == nullptr || store.reg == nullptr);
    if (load.time > (from != nullptr ? loaded_until_ : began_) && (load.bytes & bytes) != 0 && load.reg != nullptr &&
        !is_ordered(load, false, from, true) && load.time > ordered_until_[kVectorStore][kVectorLoad])
      report(touch.source, true, *load.source, false, from == nullptr);
    const bool joins =
        store.time > began_ && store.reg == from && store.time > ordered_until_[kVectorStore][kVectorLoad];
    store = {&touch.source, from, time_, bytes | (joins ? store.bytes : 0)};
  }
}

}  // namespace ascsim::check
