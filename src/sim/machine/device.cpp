#include "sim/machine/device.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "sim/isa/poison.h"
#include "sim/machine/core.h"
#include "sim/machine/faults.h"
#include "sim/machine/input_guard.h"
#include "sim/machine/run.h"
#include "sim/machine/thread_pool.h"
#include "sim/machine/watchdog.h"

namespace ascsim::machine {
namespace {

struct HostThreads {
  pid_t process = getpid();
  ThreadPool pool;
  Watchdog watchdog;
};

struct Reservation {
  isa::Allocation allocation;
  Mapping mapping;  // Empty if the memory is the caller's.
};

}  // namespace

struct Device::Parts {
  const soc::Soc& soc;
  Options options;
  std::vector<isa::Listener*> listeners = {};
  std::map<const uint8_t*, Reservation> regions = {};
  uint64_t allocations = 0;
  std::vector<std::unique_ptr<Core>> cores = {};
  std::unique_ptr<HostThreads> threads = nullptr;
  mutable std::recursive_mutex mutex = {};

  void add(uint8_t* begin, uint64_t bytes, Mapping mapping, bool initialised, std::optional<uint32_t> padding = {}) {
    const isa::Allocation allocation{begin, bytes, ++allocations, padding.value_or(soc.features.allocation_padding)};
    regions[begin] = {allocation, std::move(mapping)};
    for (isa::Listener* listener : listeners) listener->allocated(allocation, initialised);
  }

  std::optional<isa::Allocation> allocation_of(const void* pointer) const {
    const auto after = regions.upper_bound(static_cast<const uint8_t*>(pointer));
    if (after == regions.begin()) return std::nullopt;
    const isa::Allocation& allocation = std::prev(after)->second.allocation;
    if (pointer != allocation.begin && pointer >= allocation.begin + allocation.bytes) return std::nullopt;
    return allocation;
  }

  // A forked child inherits the objects but not their threads, so it must never join them.
  void forget_inherited_threads() {
    if (threads && threads->process != getpid()) static_cast<void>(threads.release());
  }

  uint32_t physical_groups(isa::CoreMix mix) const {
    if (soc.coupled || mix.cubes > 0) return soc.cube_cores;
    return soc.vector_cores / mix.vectors;
  }
};

Device::Device(const soc::Soc& soc, const Options& options) : parts_(new Parts{soc, options}) {
  if (options.threads == 0) parts_->options.threads = available_threads();
}

Device::~Device() { parts_->forget_inherited_threads(); }

const soc::Soc& Device::soc() const { return parts_->soc; }

void Device::listen(isa::Listener& listener) {
  const std::lock_guard lock(parts_->mutex);
  parts_->listeners.push_back(&listener);
  for (const auto& [begin, region] : parts_->regions) listener.allocated(region.allocation, true);
}

void* Device::allocate(uint64_t bytes, bool initialised, std::optional<uint32_t> padding) {
  const std::lock_guard lock(parts_->mutex);
  Mapping mapping = Mapping::global(bytes);
  uint8_t* const begin = mapping.data();
  if (begin != nullptr) parts_->add(begin, bytes, std::move(mapping), initialised, padding);
  return begin;
}

void Device::renew(void* begin) {
  const std::lock_guard lock(parts_->mutex);
  const isa::Allocation& allocation = parts_->regions.at(static_cast<uint8_t*>(begin)).allocation;
  isa::fill_with_poison({allocation.begin, allocation.bytes});
  for (isa::Listener* listener : parts_->listeners) {
    listener->freed(allocation);
    listener->allocated(allocation, false);
  }
}

void Device::adopt(void* begin, uint64_t bytes, bool initialised) {
  const std::lock_guard lock(parts_->mutex);
  release(begin);
  parts_->add(static_cast<uint8_t*>(begin), bytes, {}, initialised);
}

bool Device::release(void* begin) {
  const std::lock_guard lock(parts_->mutex);
  const auto found = parts_->regions.find(static_cast<uint8_t*>(begin));
  if (found == parts_->regions.end()) return false;
  for (isa::Listener* listener : parts_->listeners) listener->freed(found->second.allocation);
  parts_->regions.erase(found);
  return true;
}

std::optional<isa::Allocation> Device::allocation_of(const void* pointer) const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->allocation_of(pointer);
}

std::span<uint8_t> Device::pages_of(const void* begin) const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->regions.at(static_cast<const uint8_t*>(begin)).mapping.pages();
}

std::unique_lock<std::recursive_mutex> Device::hold() const { return std::unique_lock(parts_->mutex); }

void Device::copy(void* dst, const void* src, uint64_t bytes, isa::Site site) {
  if (bytes == 0) return;
  const std::lock_guard lock(parts_->mutex);
  for (isa::Listener* listener : parts_->listeners) listener->host_copied(dst, src, bytes, site);
  std::memmove(dst, src, bytes);
}

void Device::read_in_place(const void* src, uint64_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(parts_->mutex);
  for (isa::Listener* listener : parts_->listeners) listener->host_copied(nullptr, src, bytes, isa::Site::unknown());
}

void Device::fill(void* dst, uint8_t value, uint64_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(parts_->mutex);
  for (isa::Listener* listener : parts_->listeners) listener->host_copied(dst, nullptr, bytes, isa::Site::unknown());
  std::memset(dst, value, bytes);
}

Outcome Device::run(const isa::Launch& launch) {
  const std::lock_guard lock(parts_->mutex);
  Parts& parts = *parts_;
  const isa::CoreMix mix = parts.soc.coupled ? isa::CoreMix{0, 1, false} : launch.kernel.mix;
  if (launch.blocks == 0 || launch.blocks > isa::kMaxBlocks || mix.cubes > 1 || mix.vectors > 2 ||
      mix.cubes + mix.vectors == 0) {
    findings::add(
        {isa::Rule::parameter_range,
         findings::Severity::error,
         launch.kernel.site,
         fmt::format("a launch takes 1 to {} blocks of at most 1 cube and 2 vector cores, not {} of {} and {}",
                     isa::kMaxBlocks, launch.blocks, mix.cubes, mix.vectors),
         {},
         launch.kernel.name,
         {}});
    return {isa::Rule::parameter_range};
  }

  std::vector<Core*> cores(std::min<uint64_t>(launch.blocks, parts.physical_groups(mix)) * (mix.cubes + mix.vectors));
  for (size_t number = 0; number < cores.size(); ++number) {
    if (number == parts.cores.size()) parts.cores.push_back(std::make_unique<Core>(parts.soc));
    cores[number] = parts.cores[number].get();
  }
  parts.forget_inherited_threads();
  if (!parts.threads) parts.threads = std::make_unique<HostThreads>();
  Watchdog& watchdog = parts.threads->watchdog;

  for (isa::Listener* listener : parts.listeners) listener->launch_began(launch, cores.size());
  Run run(launch, parts.options, parts.listeners, mix, cores, watchdog);
  const FaultSignals signals;
  run.allocation_of = [&](const void* pointer) { return parts.allocation_of(pointer); };
  std::optional<InputGuard> input_guard;
  if (launch.operands != nullptr) run.input_guard = &input_guard.emplace(launch, run.allocation_of);
  watchdog.watch(&run);
  if (parts.options.timeout_seconds > 0) watchdog.expire_in(parts.options.timeout_seconds);
  parts.threads->pool.share(run.scheduler.threads(), [&](uint32_t thread) {
    catch_faults_on_this_thread();
    watchdog.enrol_thread();
    run.scheduler.work(thread);
  });
  watchdog.watch(nullptr);
  for (Core* core : cores) core->drop_listeners();
  for (isa::Listener* listener : parts.listeners) listener->launch_ended(!run.failure());
  if (input_guard) input_guard->report();
  return run.outcome();
}

}  // namespace ascsim::machine
