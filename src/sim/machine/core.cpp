#include "sim/machine/core.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "ascsim/isa/scalar.h"
#include "sim/machine/run.h"

namespace ascsim::machine {

Core::Core(const soc::Soc& chip) : isa::CoreState{}, soc(chip) {
  arch = soc.arch;
  features = &soc.features;
  for (int space = 1; space < isa::kSpaces; ++space) {
    capacity[space] = static_cast<uint32_t>(soc.capacity[space]);
    memories[space] = Mapping::local(std::max(capacity[space], 1U));
    if (!memories[space]) throw std::bad_alloc();
    memory[space] = memories[space].data();
  }
}

void Core::begin_block(uint32_t index) {
  block = index;
  system_workspace = run->launch.system_workspace;
  pipe = nullptr;
  // The cores of a mixed kernel share all of the SSBuffer, and any other core has its third (GetSsbufBaseAddr.md).
  constexpr int kShared = static_cast<int>(isa::Space::ssbuf);
  memory[kShared] = run->cores[physical / block_cores * block_cores]->memories[kShared].data();
  capacity[kShared] = static_cast<uint32_t>(soc.capacity[kShared]) / (run->mix.mixed ? 1 : 3);
  mask[0] = mask[1] = ~uint64_t{0};
  counter_mode = false;
  atomic = isa::AtomicOp::none;
  atomic_type = isa::DType::f32;
  overflow = {};
  overflow.floats_saturate = features->half_saturates || run->launch.saturates;
  if (features->estimates_reciprocals) overflow.algorithm = isa::Algorithm::estimates;
  if (features->flushes_subnormals) overflow.algorithm = isa::Algorithm::flushing;
  scalar_instructions = references_made = 0;
  next_read_polls = has_signalled = false;
  pad_value = 0;
  pad_value_set = false;
  pipes = {};
  traffic = {};
  buffers.clear(*this);
  scope = {};
  block_locals.clear();
  reported.clear();
  running.begin_block();
  postponed.begin_block(*this);
  drop_listeners();
  for (isa::Listener* const each : run->listeners) {
    if (auto watcher = each->block_began(*this, physical)) add_listener(std::move(watcher));
  }
  choose_path();
}

void Core::end_block() {
  drain(*this, ~0U, isa::Site::unknown());
  publish_global_writes(*this);
  listeners.finished();
  drop_listeners();
}

void Core::drop_listeners() {
  listener = &listeners;
  shortcuts = nullptr;
  listeners.all.clear();
}

void Core::add_listener(std::unique_ptr<isa::BlockListener> added) {
  if (isa::Digest* const digest = added->digest_of_stores()) traffic.digest = digest;
  listener = listeners.all.empty() ? added.get() : &listeners;
  shortcuts = listeners.all.empty() ? added->shortcuts() : nullptr;
  listeners.all.push_back(std::move(added));
}

void Core::choose_path() {
  using isa::Path;
  // An element that operator() has handed out is no raw pointer, which only the library can tell.
  const bool has_windows = shortcuts != nullptr && references_made == 0;
  for (const bool store : {false, true})
    pointer_windows[store] = has_windows ? &shortcuts->window(store, isa::kRawPointer) : &closed_window;
  tensor_windows = shortcuts != nullptr ? shortcuts->windows : nullptr;
  global_windows = shortcuts != nullptr ? &shortcuts->global_windows : nullptr;
  // An access to global memory may have to wait for atomics that are deferred, which the quicker paths do not test.
  const bool deferring = !traffic.deferred.empty();
  isa::running_path = run->options.reference               ? Path::reference
                      : pipes.parked != 0 || run->stopping ? Path::full
                      : deferring                          ? Path::in_order
                      : listeners.all.empty()              ? (postponed.enabled() ? Path::unrecorded : Path::direct)
                      : shortcuts != nullptr && scope.depth == 0 && running.depth == 0 ? Path::abridged
                                                                                       : Path::in_order;
}

std::string Core::name() const { return isa::name_of(*this); }

void Core::report(findings::Finding finding) const {
  finding.kernel = run->launch.kernel.name;
  finding.core = name();
  finding.order = isa::rank_of(*this);
  if (finding.location.file.empty()) finding.location = run->launch.kernel.site;
  if (run->launch.kernel.announces_pointers && isa::running_core == this &&
      reported.emplace(finding.rule, finding.location).second)
    findings::note_callers(finding);
  findings::add(std::move(finding));
}

namespace {

void report_formatted(isa::Rule rule, findings::Severity severity, isa::Site site, const char* format, va_list values) {
  char buffer[1024];
  std::vsnprintf(buffer, sizeof(buffer), format, values);
  const Core& core = current_core();
  core.report(findings::finding_of(rule, core.scope.depth > 0 ? core.scope.site : site, buffer, severity));
}

}  // namespace
}  // namespace ascsim::machine

namespace ascsim::isa {

using machine::current_core;

__thread CoreState* running_core = nullptr;
__thread Path running_path = Path::direct;

void error(Rule rule, Site site, const char* message, ...) {
  if (!current_core().run->options.checks) return;
  va_list values;
  va_start(values, message);
  machine::report_formatted(rule, findings::Severity::error, site, message, values);
  va_end(values);
}

void warning(Rule rule, Site site, const char* message, ...) {
  if (!current_core().run->options.checks) return;
  va_list values;
  va_start(values, message);
  machine::report_formatted(rule, findings::Severity::warning, site, message, values);
  va_end(values);
}

void trap(Rule rule, Site site, const char* message, ...) {
  va_list values;
  va_start(values, message);
  machine::report_formatted(rule, findings::Severity::error, site, message, values);
  va_end(values);
  fail(rule);
}

void fail(Rule rule) { current_core().run->fail(current_core(), rule); }

void* block_local(const void* key, size_t bytes) {
  auto& locals = current_core().block_locals;
  for (auto& local : locals) {
    if (local.key == key) return local.storage.data();
  }
  locals.push_back({key, std::vector<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1)});
  auto& storage = locals.back().storage;
  // Value-initialisation leaves the padding of max_align_t unset.
  std::fill_n(reinterpret_cast<uint8_t*>(storage.data()), bytes, 0);
  return storage.data();
}

ApiScope::ApiScope(const char* api, Site site, DType type, DType source_type) {
  machine::Core& core = current_core();
  if (core.scope.depth == 0) {
    const ScalarWork call{{Kind::scalar_work, Pipe::scalar, Unit::both, type, source_type, false, api, site}};
    core.announce(call);
    core.scope.api = api;
    core.scope.site = site;
  }
  ++core.scope.depth;
  if (running_path == Path::abridged) running_path = Path::in_order;
}

ApiScope::~ApiScope() {
  if (--current_core().scope.depth == 0 && running_path == Path::in_order) current_core().choose_path();
}

}  // namespace ascsim::isa
