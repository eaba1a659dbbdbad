#include "sim/check/global_memory.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/check/undefined_results.h"
#include "sim/isa/operands.h"
#include "sim/isa/poison.h"

namespace ascsim::check {
namespace {

constexpr uint64_t kReach = 128 << 20;

struct Taint {
  Origin origin;
  uint64_t begin, end;
};

}  // namespace

void Region::leave_all_defined() {
  if (!all_defined) return;
  const std::lock_guard lock(mutex);
  if (all_defined && bytes > 0) shadow.defined.assign<true>(0, bytes);
  all_defined = false;
}

void Region::review() {
  if (!written.load(std::memory_order_relaxed)) return;
  written = false;
  if (!all_defined && bytes > 0 && shadow.defined.all_set(0, bytes)) all_defined = true;
}

void Region::put_in_doubt(findings::Finding finding) {
  finding.severity = findings::Severity::error;
  finding.message += ", and the host copies that allocation";
  const std::lock_guard lock(mutex);
  if (!doubt || finding.order < doubt->order) doubt = std::move(finding);
}

bool Region::holds_unseen_stores(uint64_t from, uint64_t to) const {
  if (is_poisoned(from, to)) return !isa::is_poison({begin + from, begin + to});
  return std::any_of(begin + from, begin + to, [](uint8_t byte) { return byte != 0; });
}

bool Region::may_hold_unseen_stores(uint64_t from, uint64_t to) const {
  const bool would_show = is_poisoned(from, to) && to - from >= isa::kSurePoisonBytes;
  return (exposed_to_raw_stores && !would_show) || holds_unseen_stores(from, to);
}

void GlobalMemory::add(const isa::Allocation& allocation, bool initialised) {
  auto& region = regions_[allocation.begin] = std::make_unique<Region>(allocation);
  region->all_defined = region->host_visible = initialised;
  unexposed_.insert(region.get());
}

void GlobalMemory::remove(const isa::Allocation& allocation) {
  const auto removed = regions_.extract(allocation.begin);
  copied_into_.erase(removed.mapped().get());
  unexposed_.erase(removed.mapped().get());
}

Region* GlobalMemory::near(const uint8_t* address) const {
  const auto after = regions_.upper_bound(address);
  uint64_t distance = kReach;
  Region* nearest = nullptr;
  if (after != regions_.begin()) {
    Region& before = *std::prev(after)->second;
    if (address < before.begin + before.bytes) return &before;
    if (const uint64_t past = address - (before.begin + before.bytes); past < distance) {
      distance = past;
      nearest = &before;
    }
  }
  return after != regions_.end() && static_cast<uint64_t>(after->first - address) < distance ? after->second.get()
                                                                                             : nearest;
}

Region* GlobalMemory::holding(const uint8_t* address, uint64_t bytes) const {
  Region* const region = near(address);
  return region != nullptr && address >= region->begin && address + bytes <= region->begin + region->bytes ? region
                                                                                                           : nullptr;
}

void GlobalMemory::launch_began(const isa::Launch& launch) {
  for (Region* const region : std::exchange(copied_into_, {})) region->review();
  if (launch.kernel.has_unseen_stores()) {
    for (Region* const region : std::exchange(unexposed_, {})) region->exposed_to_raw_stores = true;
  }
  if (launch.operands == nullptr) return;
  for (const std::span<const uint8_t> bytes : launch.operands->poisoned) {
    if (Region* const region = holding(bytes.data(), bytes.size())) region->poison = bytes;
  }
}

void GlobalMemory::launch_ended(bool completed, LastLaunch launch) {
  last_launch_ = std::move(launch);
  if (completed) return;
  // What a failed launch left unwritten is no further mistake.
  for (auto& [begin, region] : regions_) region->all_defined = true;
}

void GlobalMemory::host_copied(const uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::Site site) {
  Region* const from = holding(src, bytes);
  Region* const to = holding(dst, bytes);
  if (from != nullptr && from->doubt) findings::add(*std::exchange(from->doubt, std::nullopt));
  std::vector<Taint> carried;
  if (from != nullptr && !from->all_defined) {
    const uint64_t start = src - from->begin;
    if (to == nullptr || to->host_visible) {
      if (last_launch_)
        UndefinedResults(*from, {src, bytes}, isa::kSurePoisonBytes).report_in_copy(site, *last_launch_);
    } else {
      from->shadow.for_each_undefined(start, start + bytes, [&](uint64_t begin, uint64_t end, const Origin& origin) {
        if (origin.api != nullptr) carried.push_back({origin, begin - start, end - start});
      });
    }
  }
  if (to == nullptr) return;
  const uint64_t start = dst - to->begin;
  to->written = true;
  copied_into_.insert(to);
  if (bytes == to->bytes) {
    to->all_defined = true;
    to->doubt.reset();
  }
  if (!to->all_defined) to->shadow.defined.assign<true>(start, start + bytes);
  for (const Taint& stretch : carried) {
    to->leave_all_defined();
    to->shadow.taint(start + stretch.begin, start + stretch.end, stretch.origin);
  }
}

}  // namespace ascsim::check
