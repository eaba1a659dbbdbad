#include "sim/machine/faults.h"

#include <fmt/core.h>
#include <link.h>
#include <ucontext.h>
#include <unwind.h>

#include <algorithm>
#include <array>

#include "base/per_thread.h"
#include "sim/machine/core.h"
#include "sim/machine/input_guard.h"
#include "sim/machine/run.h"

namespace ascsim::machine {

__thread bool unwinding __attribute__((tls_model("initial-exec")));  // Not local: see stored_bytes.

namespace {

// Debuggers pass SIGURG on silently, and by default it does nothing.
constexpr int kInterrupt = SIGURG;
constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, kInterrupt};
constexpr uint64_t kHandlerStackBytes = 1 << 20;

std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<HostFault> host_fault = nullptr;
// The code that may hold a lock, and so must never be dropped halfway: ours, and the libraries under it.
std::vector<std::pair<uintptr_t, uintptr_t>> library_code;
uintptr_t program_counter(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return registers.gregs[REG_RIP];
#elif defined(__aarch64__)
  return registers.pc;
#else
#error "ascsim cannot read the program counter on this architecture"
#endif
}

// The interrupted instruction, then the calls that led to it. A wrecked stack faults again, and then gives none.
std::vector<void*> callers(const void* context) {
  struct Trace {
    uintptr_t interrupted;
    std::vector<void*> frames;
  } trace{program_counter(context), {}};
  if (std::exchange(unwinding, true)) {
    unwinding = false;
    return {};
  }
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* argument) {
        auto& [interrupted, frames] = *static_cast<Trace*>(argument);
        const uintptr_t address = _Unwind_GetIP(frame);
        // Like the others, the first is passed as the address after an instruction.
        if (!frames.empty() || address == interrupted)
          frames.push_back(reinterpret_cast<void*>(address + frames.empty()));
        return frames.size() < 64 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &trace);
  unwinding = false;
  return std::move(trace.frames);
}

std::string describe_access(const Core& core, const void* address) {
  if (core.fiber.overflowed_at(address)) {
    return fmt::format("overflowed its stack of {} MiB", Fiber::kStackBytes >> 20);
  }
  const auto at = reinterpret_cast<uintptr_t>(address);
  for (int space = 1; space < isa::kSpaces; ++space) {
    const auto offset = static_cast<int64_t>(at - reinterpret_cast<uintptr_t>(core.memory[space]));
    if (offset >= INT32_MIN && offset <= INT32_MAX) {
      return fmt::format("touched offset {} of the {}, which has {} bytes", offset,
                         isa::name_of(static_cast<isa::Space>(space)), core.capacity[space]);
    }
  }
  if (at < 4096) return fmt::format("followed a null pointer, or a tensor that was never set (address {:#x})", at);
  if (at < core.capacity[static_cast<int>(isa::Space::l1)]) {
    return fmt::format("followed the pointer {:#x}: a bare offset into a local memory works only as an operand", at);
  }
  return fmt::format("touched address {:#x}, which lies in no allocation", at);
}

std::string describe(const Core& core, int signal, const siginfo_t& info) {
  switch (signal) {
    case SIGFPE:
      return "divided an integer by zero";
    case SIGILL:
      return "reached an illegal instruction, such as the end of a function that should return a value";
    case SIGABRT:
      return "aborted";
    default:
      return describe_access(core, info.si_addr);
  }
}

InputGuard::Culprit culprit_of(const Core& core, const void* context) {
  if (core.scope.depth > 0) return {core.scope.api, core.scope.site, core.name()};
  if (executing_record != nullptr) return {executing_record->api, executing_record->site, core.name()};
  return {"the kernel", findings::user_line(callers(context)), core.name()};
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, context);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(signal);
  if (signal == kInterrupt) return;
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

// The handler never returns to a core that it drops; SA_NODEFER keeps the signal unblocked all the same.
void handle(int signal, siginfo_t* info, void* context) {
  if (isa::running_core == nullptr) {
    const HostFault handler = host_fault;
    if (signal == SIGSEGV && handler != nullptr && handler(info->si_addr, [&] { return callers(context); })) return;
    return pass_on(signal, info, context);
  }
  Core& core = current_core();
  if (signal == kInterrupt) {
    if (!core.run->stopping) return pass_on(signal, info, context);
    isa::running_path = std::max(isa::running_path, isa::Path::full);  // Which stops at the next instruction.
    const uintptr_t at = program_counter(context);
    if (std::ranges::any_of(library_code, [&](const auto& code) { return at >= code.first && at < code.second; }))
      return;
    core.dropped_by_signal = true;
    core.run->stop(core, nullptr, callers(context));
  }
  InputGuard* const guard = core.run->input_guard;
  if (signal == SIGSEGV && guard != nullptr &&
      guard->lets_through(info->si_addr, [&] { return culprit_of(core, context); }))
    return;
  core.dropped_by_signal = true;
  const auto [culprit, location, name] = culprit_of(core, context);
  core.report(
      findings::finding_of(isa::Rule::crash, location, fmt::format("{} {}", culprit, describe(core, signal, *info))));
  core.run->fail(core, isa::Rule::crash);
}

int note_library_code(dl_phdr_info* module, size_t /*size*/, void* /*data*/) {
  const std::string_view path = module->dlpi_name, file = path.substr(path.rfind('/') + 1);
  for (const std::string_view name :
       {"libascsim.", "libc.", "libstdc++.", "libc++", "libgcc_s.", "ld-linux", "linux-vdso", "libfmt.", "libhwy.",
        "libboost_", "libasan.", "libubsan.", "libtsan."}) {
    for (int i = 0; i < module->dlpi_phnum && file.starts_with(name); ++i) {
      const auto& segment = module->dlpi_phdr[i];
      const uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
        library_code.emplace_back(begin, begin + segment.p_memsz);
    }
  }
  return 0;
}

struct sigaction our_action() {
  struct sigaction action {};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  // The watchdog must not drop a core that is halfway through its report.
  sigaddset(&action.sa_mask, kInterrupt);
  return action;
}

void install_handlers() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    dl_iterate_phdr(note_library_code, nullptr);
    const struct sigaction action = our_action();
    for (const int signal : kSignals) sigaction(signal, &action, &earlier_actions[signal]);
  });
}

// A kernel that overflows its stack leaves none for the handler.
class HandlerStack {
 public:
  HandlerStack() : memory_(Mapping::stack(kHandlerStackBytes)) { sigaltstack(nullptr, &earlier_); }
  ~HandlerStack() { sigaltstack(&earlier_, nullptr); }

  // For each launch: a crash reporter may have put a stack of its own there, which is too small for a finding.
  void use() const {
    const stack_t stack{memory_.data(), 0, kHandlerStackBytes};
    sigaltstack(&stack, nullptr);
  }

 private:
  Mapping memory_;
  stack_t earlier_{};
};

}  // namespace

FaultSignals::FaultSignals() {
  install_handlers();
  struct sigaction present {};
  sigaction(SIGSEGV, nullptr, &present);
  if (present.sa_sigaction == handle) return;
  const struct sigaction action = our_action();
  for (const int signal : kSignals) {
    sigaction(signal, &action, &present);
    displaced_.emplace_back(signal, present);
  }
}

FaultSignals::~FaultSignals() {
  for (const auto& [signal, action] : displaced_) sigaction(signal, &action, nullptr);
}

void catch_host_faults(HostFault handler) {
  install_handlers();
  host_fault = handler;
}

void catch_faults_on_this_thread() {
  static const PerThread<HandlerStack> stack;
  stack.get().use();
}

void recover_from_signal() {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, kInterrupt);
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
}

void interrupt(pthread_t thread) { pthread_kill(thread, kInterrupt); }

}  // namespace ascsim::machine
