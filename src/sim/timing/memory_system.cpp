#include "sim/timing/memory_system.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace ascsim::timing {
namespace {

// The cache is followed in sectors of 128 bytes; or of 1 KiB, which is quicker, if bursts are long on average.
constexpr uint32_t kFineSectorBits = 7, kCoarseSectorBits = 10;
constexpr uint64_t kLongBurstBytes = 8 << 10;
// Stamps count arrivals in units of this many bytes, so that 31 bits last for 64 TiB.
constexpr uint64_t kStampBytes = 32 << 10;
// A transfer with at least this many rows is probed before it is walked.
constexpr uint32_t kManyRows = 16, kProbes = 4;

uint32_t sector_bits_for(const Trace& trace) {
  uint64_t bytes = 0, bursts = 0;
  for (const CoreTrace& core : trace.cores) {
    for (size_t index = 0; index < core.steps.size(); ++index) {
      if (!core.steps[index].is_global()) continue;
      bytes += core.uses[index] * core.steps[index].amount;
      bursts += core.uses[index] * core.steps[index].count;
    }
  }
  return bytes >= bursts * kLongBurstBytes ? kCoarseSectorBits : kFineSectorBits;
}

}  // namespace

L2Cache::L2Cache(const Machine& machine)
    : capacity_(static_cast<uint64_t>(static_cast<double>(machine.soc.l2_bytes) * machine.costs.memory.l2_share)),
      arrivals_(capacity_ + kStampBytes) {}

void L2Cache::prepare(const Trace& trace) { sector_bits_ = sector_bits_for(trace); }

std::vector<uint32_t>& L2Cache::stamps_of(uint64_t allocation) {
  std::shared_ptr<Contents>& held = contents_[allocation];
  if (held.use_count() == 1 && held->sector_bits == sector_bits_) return held->stamps;
  Contents own = {sector_bits_, {}};
  if (held != nullptr) own.stamps.resize(held->stamps.size() << held->sector_bits >> sector_bits_);
  for (size_t sector = 0; sector < own.stamps.size(); ++sector)
    own.stamps[sector] = held->stamps[sector << sector_bits_ >> held->sector_bits];
  held = std::make_shared<Contents>(std::move(own));
  return held->stamps;
}

uint32_t L2Cache::oldest_stamp() const { return static_cast<uint32_t>((arrivals_ - capacity_) / kStampBytes * 2); }

bool L2Cache::probably_holds(const Step& step, uint64_t offset, const std::vector<uint32_t>& stamps) const {
  if (step.action != Action::global_read || step.count < kManyRows) return false;
  for (uint64_t probe = 0; probe < kProbes; ++probe) {
    const uint64_t row = offset + step.row_offset((step.outer - 1) * probe / (kProbes - 1),
                                                  (step.rows.count - 1) * probe / (kProbes - 1));
    if (std::min(stamps[row >> sector_bits_], stamps[(row + step.rows.bytes - 1) >> sector_bits_]) < oldest_stamp())
      return false;
  }
  return true;
}

L2Cache::Count L2Cache::touch(const Step& step, uint64_t offset, std::vector<uint32_t>& stamps) const {
  const uint32_t oldest = oldest_stamp(), write = step.action == Action::global_write ? 1 : 0;
  const auto now = static_cast<uint32_t>(arrivals_ / kStampBytes * 2);
  Count count;
  for (uint32_t outer = 0; outer < step.outer; ++outer) {
    for (uint32_t row = 0; row < step.rows.count; ++row) {
      const uint64_t begin = offset + step.row_offset(outer, row);
      const uint64_t first = begin >> sector_bits_, end = ((begin + step.rows.bytes - 1) >> sector_bits_) + 1;
      count.touched += end - first;
      // Many cores take turns, so the host's own prefetcher sees no pattern.
      __builtin_prefetch(stamps.data() + end + (end - first));
      uint32_t missed = 0, dirtied = 0;
      for (uint32_t& held : std::span(stamps).subspan(first, end - first)) {
        const uint32_t stamp = held < oldest ? now : held;
        missed += held < oldest ? 1 : 0;
        dirtied += write & ~stamp;
        held = stamp | write;
      }
      count.missed += missed;
      count.dirtied += dirtied;
    }
  }
  return count;
}

L2Cache::Outcome L2Cache::access(const Step& step, uint64_t place) {
  const bool write = step.action == Action::global_write;
  if (step.has(Step::kUncached) || StableAddress::allocation(place) == 0) {
    return {1, write ? 0 : step.amount, write ? step.amount : 0};
  }
  const uint64_t offset = StableAddress::offset(place);
  const uint64_t end = offset + step.extent();
  std::vector<uint32_t>& stamps = stamps_of(StableAddress::allocation(place));
  if (end >> sector_bits_ >= stamps.size()) stamps.resize((end >> sector_bits_) + 1);
  if (probably_holds(step, offset, stamps)) return {};

  const Count count = touch(step, offset, stamps);
  if (count.dirtied != 0) {
    if (dirty_.empty() || dirty_.back().arrival + kStampBytes <= arrivals_) dirty_.push_back({arrivals_, 0});
    dirty_.back().dirty += count.dirtied << sector_bits_;
  }
  arrivals_ += count.missed << sector_bits_;
  changes_ += count.missed + count.dirtied;
  Outcome outcome;
  outcome.missed = static_cast<double>(count.missed) / static_cast<double>(count.touched);
  if (!write || step.has(Step::kAtomic)) outcome.fetched_bytes = count.missed << sector_bits_;
  for (; !dirty_.empty() && dirty_.front().arrival + capacity_ < arrivals_; dirty_.pop_front()) {
    outcome.written_back_bytes += dirty_.front().dirty;
  }
  return outcome;
}

MemorySystem::MemorySystem(const Machine& machine, L2Cache& l2)
    : costs_(machine.costs.memory),
      l2_(l2),
      l2_rate_(costs_.l2_bytes * machine.soc.cube_cores),
      memory_rate_(machine.memory_gb_s() * costs_.efficiency * 1e3 / machine.soc.clock_mhz) {}

// The part of the bursts that span one line more than their length needs.
double MemorySystem::straddling_share(const Step& step, uint64_t place) const {
  const auto line = static_cast<uint64_t>(costs_.line_bytes);
  // Bursts start at every multiple of `spacing` within a line, equally often.
  const uint64_t spacing = std::gcd(line, step.rows.stride | step.rows.outer_stride);
  const uint64_t last_start = line - spacing + place % spacing, reach = (step.rows.bytes - 1) % line;
  if (last_start + reach < line) return 0;
  return static_cast<double>(isa::round_up(last_start + reach - line + 1, spacing)) / static_cast<double>(line);
}

bool MemorySystem::is_read_in_step(uint64_t place) {
  const bool recent = std::ranges::find(latest_uncached_, place) != latest_uncached_.end();
  latest_uncached_[uncached_reads_++ % latest_uncached_.size()] = place;
  return recent;
}

MemorySystem::Service MemorySystem::serve(const Step& step, const Price& price, uint64_t place, double start) {
  const L2Cache::Outcome outcome = l2_.access(step, place);
  const bool read = step.action == Action::global_read, uncached = step.has(Step::kUncached);
  const auto bytes = static_cast<double>(step.amount);
  const double bursts = step.count, straddled = bursts * straddling_share(step, place) * costs_.straddle_waste;
  const double wasted = bursts * (uncached ? costs_.uncached_waste : costs_.burst_waste) + straddled;
  double factor = step.has(Step::kAtomic) ? costs_.atomic : 1;
  if (read && uncached && is_read_in_step(place)) {
    factor = step.variety == static_cast<uint8_t>(DataPath::gm_to_ub) ? costs_.same_address_vector
                                                                      : costs_.same_address_cube;
  }

  // A write does not wait for a line to come in.
  const double waiting = read ? outcome.missed : 0;
  const double all_missed = std::max({price.hold, bytes / costs_.miss_bytes, bursts * costs_.missed_burst});
  double released = start + factor * (price.hold + waiting * (all_missed - price.hold));

  l2_free_ = std::max(l2_free_, start) + factor * (bytes + wasted) / l2_rate_;
  released = std::max(released, l2_free_);
  const double fetched =
      outcome.fetched_bytes == 0 ? 0 : static_cast<double>(outcome.fetched_bytes) + outcome.missed * wasted;
  const double traffic = factor * fetched + costs_.write_cost * static_cast<double>(outcome.written_back_bytes);
  if (traffic > 0) memory_free_ = std::max(memory_free_, start) + traffic / memory_rate_;
  // A write that needs new lines stalls behind the misses that are under way, even if it evicts nothing. In the example
  // gelu_high_performance, MTE3 is busy for as long as MTE2.
  released = std::max(released, traffic > 0 ? memory_free_ : start + outcome.missed * (memory_free_ - start));
  return {released, released + price.latency + waiting * costs_.miss_latency, outcome.missed};
}

}  // namespace ascsim::timing
