#include "sim/runtime/host_guard.h"

#include <sys/mman.h>

#include "sim/machine/faults.h"
#include "sim/runtime/loaded_code.h"

namespace ascsim::runtime {
namespace {

// A launch opens every closed page, at some 50 ns each. So few allocations are closed, and of those that have no huge
// pages only the start.
constexpr size_t kClosedAllocations = 8;
constexpr uint64_t kClosedBytes = 256 << 10, kHugeBytes = 2 << 20;

std::atomic<HostGuard*> the_guard = nullptr;

bool holds(std::span<const uint8_t> pages, const void* address) {
  return address >= pages.data() && address < pages.data() + pages.size();
}

void protect(std::span<uint8_t> pages, int protection = PROT_READ | PROT_WRITE) {
  mprotect(pages.data(), pages.size(), protection);
}

template <typename Guarded>
void open(Guarded& guarded) {
  if (std::exchange(guarded.closed, false)) protect(guarded.pages);
}

}  // namespace

HostGuard::HostGuard(machine::Device& device) : device_(device) { the_guard = this; }

HostGuard::~HostGuard() {
  the_guard = nullptr;
  for (const auto& [begin, queued] : queued_) protect(queued.pages);
}

void HostGuard::guard(const isa::Allocation& allocation) {
  machine::catch_host_faults(on_fault);
  std::span<uint8_t> pages = device_.pages_of(allocation.begin);
  if (allocation.bytes > kClosedBytes && allocation.bytes < kHugeBytes)
    pages = pages.first(isa::kGlobalSlack + kClosedBytes);
  const std::lock_guard lock(mutex_);
  allocations_[allocation.begin] = {allocation, pages};
  use(allocation.begin);
}

void HostGuard::guard(std::span<uint8_t> pages, bool written, std::shared_ptr<const check::Task> task) {
  if (pages.empty()) return;
  machine::catch_host_faults(on_fault);
  const std::lock_guard lock(mutex_);
  forget(pages.data(), pages.size());
  queued_[pages.data()] = {pages, written, std::move(task)};
  protect(pages, written ? PROT_NONE : PROT_READ);
}

void HostGuard::forget(const void* begin, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto* const first = static_cast<const uint8_t*>(begin);
  auto queued = queued_.upper_bound(first);
  if (queued != queued_.begin() && holds(std::prev(queued)->second.pages, first)) --queued;
  for (; queued != queued_.end() && queued->first < first + bytes; queued = queued_.erase(queued))
    protect(queued->second.pages);
}

HostGuard::Allocation* HostGuard::use(const void* address) {
  const auto after = allocations_.upper_bound(static_cast<const uint8_t*>(address));
  if (after == allocations_.begin()) return nullptr;
  Allocation& used = std::prev(after)->second;
  if (address >= used.allocation.begin + used.allocation.bytes) return nullptr;
  std::erase(recent_, &used);
  if (recent_.size() == kClosedAllocations) {
    open(*recent_.front());
    recent_.pop_front();
  }
  return recent_.emplace_back(&used);
}

void HostGuard::close(const check::StreamRaces& streams) {
  const auto held = device_.hold();
  const std::lock_guard lock(mutex_);
  for (const uint8_t* const begin : streams.written()) use(begin);
  for (Allocation* const guarded : recent_) {
    if (!std::exchange(guarded->closed, true)) protect(guarded->pages, PROT_NONE);
  }
  std::erase_if(queued_, [&](const auto& entry) {
    const bool ended = streams.host_has_waited_for(*entry.second.task);
    if (ended) protect(entry.second.pages);
    return ended;
  });
}

void HostGuard::launch_began(const isa::Launch& /*launch*/, uint32_t /*physical_cores*/) {
  const std::lock_guard lock(mutex_);
  for (Allocation* const guarded : recent_) open(*guarded);
}

void HostGuard::freed(const isa::Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  if (const auto removed = allocations_.extract(allocation.begin)) std::erase(recent_, &removed.mapped());
}

void HostGuard::host_copied(const void* dst, const void* src, uint64_t bytes, isa::Site /*site*/) {
  const std::lock_guard lock(mutex_);
  for (const void* const side : {dst, src}) {
    if (side == nullptr) continue;
    forget(side, bytes);
    if (Allocation* const guarded = use(side)) open(*guarded);
  }
}

// One finding for each guard is enough, so that is lifted.
std::optional<findings::Finding> HostGuard::lift(const uint8_t* address) {
  const std::lock_guard lock(mutex_);
  for (const auto& [begin, queued] : queued_) {
    if (!holds(queued.pages, address)) continue;
    const check::Task& task = *queued.task;
    findings::Finding finding = {
        isa::Rule::stream_race,
        findings::Severity::error,
        {},
        fmt::format("the host {} memory that {} may still be {}", queued.written ? "uses" : "writes", task.name,
                    queued.written ? "writing" : "reading"),
        {{task.location(), fmt::format("{} was submitted here", task.name)},
         {{}, "call aclrtSynchronizeStream first"}}};
    forget(address, 1);
    return finding;
  }
  const auto touched = std::ranges::find_if(recent_, [&](const Allocation* one) { return holds(one->pages, address); });
  if (touched == recent_.end()) return std::nullopt;
  const isa::Allocation allocation = (*touched)->allocation;
  open(**touched);
  freed(allocation);
  return findings::finding_of(
      isa::Rule::global_bounds, {},
      fmt::format("the host touches device memory, at offset {} of an allocation of {} bytes, and on a card "
                  "it would crash\nuse aclrtMemcpy, to or from memory of the host's own",
                  address - allocation.begin, allocation.bytes));
}

bool HostGuard::on_fault(const void* address, const std::function<std::vector<void*>()>& callers) {
  HostGuard* const guard = the_guard;
  std::optional<findings::Finding> finding =
      guard != nullptr ? guard->lift(static_cast<const uint8_t*>(address)) : std::nullopt;
  // Another thread may have met the same guard first, so the instruction gets one more try.
  static thread_local const void* retried = nullptr;
  if (!finding) return guard != nullptr && std::exchange(retried, address) != address;
  finding->location = findings::user_line(callers());
  for (const findings::Location& origin : pointer_origins(finding->location))
    finding->notes.push_back({origin, "that line follows a pointer that is set here"});
  findings::add(*std::move(finding));
  findings::flush();
  return true;
}

}  // namespace ascsim::runtime
