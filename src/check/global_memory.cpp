#include "check/global_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "report/findings.h"

namespace ascsim::check {
namespace {

constexpr uint64_t kReach = 128 << 20;

// The rest of a partly used block: what a copy of whole blocks leaves behind in a buffer sized for it.
bool is_padding(uint64_t begin, uint64_t end) { return end % isa::kBlockBytes == 0 && end - begin < isa::kBlockBytes; }

struct Damage {
  Origin origin;
  uint64_t begin, end;  // Of the first stretch.
  uint64_t bytes;
  bool only_padding;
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

bool Region::holds_unseen_stores(uint64_t from, uint64_t to) const {
  return std::any_of(begin + from, begin + to, [](uint8_t byte) { return byte != 0; });
}

void GlobalMemory::add(const isa::Allocation& allocation, bool initialised) {
  auto& region = regions_[allocation.begin] = std::make_unique<Region>(allocation);
  region->all_defined = region->host_visible = initialised;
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

uint64_t GlobalMemory::total_bytes() const {
  uint64_t total = 0;
  for (const auto& [begin, region] : regions_) total += region->bytes;
  return total;
}

void GlobalMemory::launch_began(const isa::Kernel& kernel) {
  last_kernel_ = kernel.name;
  for (auto& [begin, region] : regions_) {
    region->exposed_to_raw_stores |= kernel.raw_global_stores;
    region->review();
  }
}

void GlobalMemory::launch_ended(bool completed) {
  for (auto& [begin, region] : regions_) {
    region->review();
    // What a failed launch left unwritten is no further mistake.
    if (!completed) region->all_defined = true;
  }
}

void GlobalMemory::host_copied(const uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::Site site) {
  Region* const from = holding(src, bytes);
  Region* const to = holding(dst, bytes);
  if (from != nullptr && from->lost_store) {
    report::Finding finding = *std::exchange(from->lost_store, std::nullopt);
    finding.severity = report::Severity::error;
    finding.message += ", and the host copies the line";
    report::add(std::move(finding));
  }
  std::vector<Damage> carried;
  if (from != nullptr && !from->all_defined) {
    const uint64_t start = src - from->begin;
    if (to == nullptr || to->host_visible) {
      check_copied_back(*from, start, start + bytes, site);
    } else {
      from->shadow.for_each_undefined(start, start + bytes, [&](uint64_t begin, uint64_t end, const Origin& origin) {
        if (origin.api != nullptr) carried.push_back({origin, begin - start, end - start, 0, false});
      });
    }
  }
  if (to == nullptr) return;
  const uint64_t start = dst - to->begin;
  to->written = true;
  if (bytes == to->bytes) {
    to->all_defined = true;
    to->lost_store.reset();
  }
  if (!to->all_defined) to->shadow.defined.assign<true>(start, start + bytes);
  for (const Damage& stretch : carried) {
    to->leave_all_defined();
    to->shadow.taint(start + stretch.begin, start + stretch.end, stretch.origin);
  }
}

void GlobalMemory::check_copied_back(Region& region, uint64_t begin, uint64_t end, isa::Site site) const {
  std::vector<Damage> damages;
  bool raw_stores = false;
  region.shadow.for_each_undefined(begin, end, [&](uint64_t at, uint64_t stop, const Origin& origin) {
    raw_stores = raw_stores || (origin.api == nullptr && region.holds_unseen_stores(at, stop));
    auto damage = std::ranges::find(damages, origin, &Damage::origin);
    if (damage == damages.end()) damage = damages.insert(damage, {origin, at, stop, 0, true});
    damage->bytes += stop - at;
    damage->only_padding &= is_padding(at, stop);
  });
  if (damages.empty() || last_kernel_.empty()) return;

  const report::Location copy = site.file != nullptr ? report::Location(site) : report::calling_user_line();
  for (const Damage& damage : damages) {
    const std::string extent = fmt::format("{} of the {} bytes copied back (first at offset {}, {} in a row)",
                                           damage.bytes, end - begin, damage.begin, damage.end - damage.begin);
    report::Finding finding{isa::Rule::uninitialized_read,
                            damage.only_padding ? report::Severity::warning : report::Severity::error,
                            damage.origin.site,
                            {},
                            {},
                            last_kernel_,
                            {}};
    if (damage.origin.api != nullptr) {
      if (damage.origin.reads_fresh_allocation()) finding.severity = report::Severity::warning;
      finding.message =
          fmt::format("{} {} values that nothing has written in the {}, and they reach {}", damage.origin.api,
                      damage.origin.computed ? "computes on" : "copies", isa::name_of(damage.origin.space), extent);
      finding.notes = {
          {copy, "the host reads them here"},
          {{}, "write those values first (a new tensor holds garbage), or cover only the elements that were loaded"}};
    } else {
      if (raw_stores) continue;
      // A buffer sized for the largest case, of which this one fills the start.
      const bool oversized = damage.end == end && 2 * (damage.end - damage.begin) >= end - begin && !region.raced;
      if (region.exposed_to_raw_stores || oversized) finding.severity = report::Severity::warning;
      finding.rule = isa::Rule::unwritten_output;
      finding.location = region.last_store.file != nullptr ? report::Location(region.last_store) : copy;
      finding.message = fmt::format("no kernel wrote {}", extent);
      if (region.last_store.file != nullptr) finding.notes.push_back({copy, "the host reads them here"});
      if (damage.begin > 0 && damage.end == end) {
        finding.notes.push_back(
            {{}, "the tail is missing: check what remains when the length is divided among cores and tiles"});
      }
    }
    report::add(std::move(finding));
  }
}

}  // namespace ascsim::check
