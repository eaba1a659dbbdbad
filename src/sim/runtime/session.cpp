#include "sim/runtime/session.h"

#include <pthread.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <utility>

#include <cstring>
#include "ascsim/isa/target.h"
#include "base/error.h"
#include "base/process/environment.h"
#include "sim/check/checker.h"
#include "sim/findings/results.h"
#include "sim/findings/text.h"
#include "sim/runtime/host_guard.h"
#include "sim/runtime/loaded_code.h"
#include "sim/timing/model.h"

namespace ascsim::runtime {
namespace {

constexpr int kFailedStatus = 1, kWrongCallStatus = 2;

// All of these are constant-initialised, because users' static initialisers and destructors come here too.
std::mutex starting;
std::atomic<Session*> running = nullptr;
std::atomic<const soc::Soc*> build_target = nullptr;
std::atomic<bool> inherited_findings = false;

[[noreturn]] void stop(const std::exception& error) {
  findings::print_problem(findings::Severity::error, error.what());
  std::exit(kWrongCallStatus);
}

const soc::Soc& chosen_chip(const Settings& settings) {
  const soc::Soc* const chosen = settings.soc != nullptr ? settings.soc : build_target.load();
  return chosen != nullptr ? *chosen : soc::find(soc::kDefault);
}

Settings read_environment() {
  try {
    Settings settings = Settings::from_environment();
    // A bad cost file stops the program before it starts.
    if (const std::string costs = process::variable(timing::kCostsVariable); !costs.empty())
      timing::costs_of(chosen_chip(settings).arch, costs);
    return settings;
  } catch (const Error& error) {
    stop(error);
  }
}

void at_exit(int status, void* /*unused*/) {
  Session* const session = running;
  if (session == nullptr) return;
  session->abandon_tasks();
  findings::finish();
  const int verdict = session->refused() ? kWrongCallStatus : findings::has_errors() ? kFailedStatus : status;
  // glibc lets a handler call exit(), and then runs the remaining ones.
  if (verdict != status) std::exit(verdict);
}

// The parent's threads do not exist in the child, so its session is abandoned. Its chip stays the default.
void in_forked_child() {
  [[gnu::used]] static const Session* parents = nullptr;  // Kept, so that a leak checker does not report it.
  if (running == nullptr) return;
  parents = running.exchange(nullptr);
  inherited_findings = true;
  build_target = &parents->soc();
}

// At load time, so that at_exit() runs after the program's own destructors and handlers.
__attribute__((constructor)) void install_handlers() {
  on_exit(at_exit, nullptr);
  pthread_atfork(nullptr, nullptr, in_forked_child);
}

}  // namespace

Session::Session(Settings settings)
    : settings_(std::move(settings)), device_(chosen_chip(settings_), settings_.machine) {
  settings_.soc = &device_.soc();
  if (inherited_findings.exchange(false)) findings::take_all();
  findings::set_policy(settings_.allowed, settings_.strict);

  // Every analysis is attached here.
  if (settings_.machine.checks && settings_.checks_host) {
    streams_ = std::make_unique<check::StreamRaces>();
    host_guard_ = std::make_unique<HostGuard>(device_);
    device_.listen(*host_guard_);
  }
  if (settings_.machine.checks) {
    checker_ = check::make_checker(soc(), settings_.machine.reference, streams_.get());
    device_.listen(*checker_);
  }
  if (settings_.timing) {
    model_ = std::make_unique<timing::Model>(soc(), *settings_.timing);
    device_.listen(*model_);
  }
  for (isa::Listener* const listener : settings_.listeners) device_.listen(*listener);
}

Session::~Session() = default;

Session& Session::current() {
  if (running == nullptr) {
    Settings settings = read_environment();
    const std::lock_guard lock(starting);
    if (running == nullptr) running = new Session(std::move(settings));
  }
  return *running;
}

Session* Session::if_started() { return running; }

void Session::configure(Settings settings) {
  const std::lock_guard lock(starting);
  delete running.exchange(nullptr);
  running = new Session(std::move(settings));
}

const soc::Soc& Session::chip() {
  const Session* const session = running;
  return session != nullptr ? session->soc() : chosen_chip(read_environment());
}

machine::Outcome Session::run(const isa::Launch& requested, int32_t stream) {
  const std::lock_guard lock(turn_);
  isa::Launch launch = requested;
  if (settings_.blocks != 0) launch.blocks = settings_.blocks;
  for (const std::span<uint8_t> variable : global_variables(adopted_variables_)) {
    device_.adopt(variable.data(), variable.size(), true);
    ++adopted_variables_;
  }
  if (streams_) {
    streams_->settle_releases(findings::Severity::error);
    streams_->begin(stream, fmt::format("the kernel {}", launch.kernel.name));
  }
  const machine::Outcome outcome = device_.run(launch);
  // Launches in a row would only open the pages again.
  if (streams_ && !std::exchange(launched_last_, true)) host_guard_->close(*streams_);
  findings::flush();
  findings::LaunchResult result = {launch.kernel.name, launch.blocks, !outcome.failure};
  predict(result);
  predicted_us_[stream] += result.predicted_us.value_or(0);
  findings::append_results(result);
  return outcome;
}

void Session::start_predicting() {
  const std::lock_guard lock(turn_);
  if (model_) return;
  // The model has missed the launches that warmed the chip up.
  settings_.timing = {.detail = timing::Detail::time, .repeated = true};
  model_ = std::make_unique<timing::Model>(soc(), *settings_.timing);
  device_.listen(*model_);
}

double Session::predicted_us(int32_t stream) {
  const std::lock_guard lock(turn_);
  return predicted_us_[stream];
}

void Session::predict(findings::LaunchResult& result) {
  if (!settings_.timing) return;
  const timing::ProfileRequest& request = *settings_.timing;
  const timing::Profile* profile = nullptr;
  try {
    profile = model_->take_profile();
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
  if (profile == nullptr) return;
  if (request.deliver) request.deliver(*profile);
  result.predicted_us = profile->task_us;
  if (request.repeated) result.first_us = profile->first_us;
}

void Session::note_use(uint8_t* begin, const isa::Pattern& pattern, isa::Use use) {
  const std::optional<isa::Allocation> allocation = device_.allocation_of(begin);
  check::StreamRaces::Access access;
  access.set({}, {begin, begin + pattern.extent(), use, false, false, pattern.depth > 0 ? &pattern : nullptr}, 0);
  access.allocation = allocation ? allocation->number : 0;
  streams_->use(std::move(access));
}

void Session::transfer(const char* api, int32_t stream, const Transfer& transfer) {
  const std::lock_guard lock(turn_);
  const auto& [dst, src, width, height, value, may_be_undefined] = transfer;
  std::shared_ptr<const check::Task> task;
  if (streams_) {
    streams_->settle_releases(findings::Severity::error);
    task = streams_->begin(stream, api);
    if (src.begin != nullptr && !src.is_staged)
      note_use(src.begin, isa::Pattern(width).repeat(height, src.pitch), isa::Use::read);
    if (!dst.is_staged) note_use(dst.begin, isa::Pattern(width).repeat(height, dst.pitch), isa::Use::write);
  }
  if (src.begin == nullptr) {
    device_.fill(dst.begin, static_cast<uint8_t>(value), width);
    for (uint64_t at = 0; value != (value & 0xff) * 0x01010101 && at < width; at += sizeof(value))
      std::memcpy(dst.begin + at, &value, sizeof(value));
  }
  if (may_be_undefined && host_guard_) host_guard_->host_copied(nullptr, src.begin, width, isa::Site::unknown());
  for (uint64_t row = 0; src.begin != nullptr && row < height; ++row) {
    uint8_t *const to = dst.begin + row * dst.pitch, *const from = src.begin + row * src.pitch;
    may_be_undefined ? void(std::memcpy(to, from, width)) : copy(to, from, width);
  }
  findings::flush();
  if (!streams_) return;
  launched_last_ = false;
  host_guard_->close(*streams_);
  host_guard_->guard(src.pinned_pages, false, task);
  host_guard_->guard(dst.pinned_pages, true, task);
}

void Session::releasing(const char* api, void* begin, uint64_t bytes) {
  if (!streams_) return;
  const std::lock_guard lock(turn_);
  streams_->begin(check::kHost, api);
  note_use(static_cast<uint8_t*>(begin), isa::Pattern(bytes), isa::Use::scratch);
  host_guard_->forget(begin, bytes);
  findings::flush();
}

void Session::abandon_tasks() {
  // At exit another thread may be in a launch, which has settled them.
  const std::unique_lock lock(turn_, std::try_to_lock);
  if (!streams_ || !lock) return;
  streams_->settle_releases(findings::Severity::warning);
  findings::flush();
}

void Session::renew(void* begin) {
  const std::lock_guard lock(turn_);
  if (host_guard_) host_guard_->host_copied(begin, nullptr, 0, isa::Site::unknown());
  device_.renew(begin);
}

check::StreamClock Session::end_of(int32_t stream) {
  if (!streams_) return {};
  const std::lock_guard lock(turn_);
  return streams_->end_of(stream);
}

void Session::wait(int32_t waiter, const check::StreamClock& clock) {
  if (!streams_) return;
  const std::lock_guard lock(turn_);
  streams_->wait(waiter, clock);
  if (waiter != check::kHost) return;
  streams_->settle_releases(findings::Severity::error);
  findings::flush();
  launched_last_ = false;
  host_guard_->close(*streams_);
}

void Session::keep_from_host(const void* allocation) {
  if (!streams_ || soc().features.host_shares_memory) return;
  const std::lock_guard lock(turn_);
  if (const std::optional<isa::Allocation> found = device_.allocation_of(allocation)) host_guard_->guard(*found);
  host_guard_->close(*streams_);
}

void Session::copy(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  device_.copy(dst, src, bytes);
  if (settings_.read_back_file.empty() || !device_.allocation_of(src) || device_.allocation_of(dst)) return;
  std::ofstream file(settings_.read_back_file, std::ios::binary | std::ios::app);
  if (!file.write(reinterpret_cast<const char*>(dst), static_cast<std::streamsize>(bytes)).flush()) {
    refuse("cannot write " + settings_.read_back_file);
  }
}

void Session::add_finding(isa::Rule rule, findings::Severity severity, findings::Location location,
                          std::string_view message) {
  const std::lock_guard lock(turn_);
  findings::add(findings::finding_of(rule, std::move(location), message, severity));
  findings::flush();
}

void Session::refuse(std::string_view message) {
  if (!refused_.exchange(true)) findings::print_problem(findings::Severity::error, message);
}

void Session::wait_until_idle() { const std::lock_guard lock(turn_); }

}  // namespace ascsim::runtime

namespace ascsim::isa {

uint64_t tiling_key = 0;

bool built_for(const char* soc, int interface_version) {
  try {
    if (interface_version != kInterface)
      throw Error("this program was built by another version of ascsim: build it again");
    const soc::Soc& named = soc::find(soc);
    const soc::Soc* const earlier = runtime::build_target;
    if (earlier == nullptr || earlier == &soc::find(std::to_string(named.arch))) runtime::build_target = &named;
  } catch (const Error& error) {
    runtime::stop(error);
  }
  return true;
}

}  // namespace ascsim::isa
