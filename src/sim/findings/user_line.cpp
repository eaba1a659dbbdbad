// From program counters to the user's line, through DWARF.
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "base/files.h"
#include "sim/findings/findings.h"
#include "sim/findings/libdw.h"

namespace ascsim::findings {
namespace {

constexpr int kDeepestStack = 64;

bool is_users(std::string_view file) {
  for (const std::string_view folder :
       {"include/ascsim/", "ascsim/toolkit/", "/usr/include/", "/include/c++/", "/libsanitizer/", "/compiler-rt/"}) {
    if (file.find(folder) != std::string_view::npos) return false;
  }
  return !file.empty() && !file.starts_with('<');
}

bool in_this_library(void* address) {
  Dl_info ours{}, theirs{};
  return dladdr(reinterpret_cast<void*>(&libdw), &ours) != 0 && dladdr(address, &theirs) != 0 &&
         ours.dli_fbase == theirs.dli_fbase;
}

// Relative to the working directory if it lies inside, as the compiler was most likely given it.
std::string shortened(const char* file) {
  std::error_code ignored;
  const std::string folder = fs::current_path(ignored).string() + '/';
  std::string_view path = file;
  if (folder.size() > 1 && path.starts_with(folder)) path.remove_prefix(folder.size());
  return std::string(path);
}

// Appends the inlined calls that hold `address`, innermost first. False if no scope under `parent` holds it.
bool find_inlined_calls(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die scope;
  for (int status = LIBDW(dwarf_child)(&parent, &scope); status == 0; status = LIBDW(dwarf_siblingof)(&scope, &scope)) {
    const bool holds = LIBDW(dwarf_haspc)(&scope, address) == 1;
    // A lambda's code lies outside the function that declares it, so the search descends in either case.
    const bool child_holds = find_inlined_calls(scope, address, calls);
    if (holds && LIBDW(dwarf_tag)(&scope) == DW_TAG_inlined_subroutine) calls.push_back(scope);
    if (holds || child_holds) return true;
  }
  return false;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(&die, name, &attribute), &value);
  return value;
}

// A line of the user's. The translator gives column 0 to the only call of a function (src/translator/calls.cpp).
struct Frame {
  Location location;
  bool has_column;
};
using Frames = std::vector<Frame>;

// The user's lines at one address, innermost first.
Frames locate_in_unit(Dwarf_Die& unit, Dwarf_Addr address) {
  Frames frames;
  const auto add = [&](const char* file, int line, bool has_column) {
    if (file != nullptr && line > 0 && is_users(file)) frames.push_back({{shortened(file), line}, has_column});
  };
  if (Dwarf_Line* const row = LIBDW(dwarf_getsrc_die)(&unit, address)) {
    int line = 0, column = 0;
    LIBDW(dwarf_lineno)(row, &line);
    LIBDW(dwarf_linecol)(row, &column);
    add(LIBDW(dwarf_linesrc)(row, nullptr, nullptr), line, column != 0);
  }
  Dwarf_Files* files = nullptr;
  if (LIBDW(dwarf_getsrcfiles)(&unit, &files, nullptr) != 0) return frames;
  std::vector<Dwarf_Die> calls;
  find_inlined_calls(unit, address, calls);
  for (Dwarf_Die& call : calls) {
    add(LIBDW(dwarf_filesrc)(files, number_of(call, DW_AT_call_file), nullptr, nullptr),
        static_cast<int>(number_of(call, DW_AT_call_line)), number_of(call, DW_AT_call_column) != 0);
  }
  return frames;
}

// Only what a module itself holds is read: a search for separate debug files could go to the network.
int no_separate_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

Frames locate(Dwarf_Addr address) {
  const Dwfl_Callbacks callbacks = {LIBDW(dwfl_linux_proc_find_elf), no_separate_debug_file, nullptr, nullptr};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> process(LIBDW(dwfl_begin)(&callbacks), LIBDW(dwfl_end));
  if (process == nullptr || LIBDW(dwfl_linux_proc_report)(process.get(), getpid()) != 0) return {};
  LIBDW(dwfl_report_end)(process.get(), nullptr, nullptr);
  Dwfl_Module* const module = LIBDW(dwfl_addrmodule)(process.get(), address);
  // Every unit is tried, because clang writes no index of their addresses.
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = LIBDW(dwfl_module_nextcu)(module, unit, &bias)) != nullptr;) {
    if (LIBDW(dwarf_haspc)(unit, address - bias) == 1) return locate_in_unit(*unit, address - bias);
  }
  return {};
}

const Frames& frames_at(void* counter) {
  static std::mutex mutex;
  static auto& known = *new std::map<void*, Frames>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace(counter);
  if (!is_new || in_this_library(counter)) return entry->second;
  // The watchdog's signal would take libdw for a kernel's own code, and drop the core with its finding and this lock.
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  if (libdw() != nullptr) entry->second = locate(reinterpret_cast<uintptr_t>(counter) - 1);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  return entry->second;
}

}  // namespace

Location user_line(const std::vector<void*>& program_counters) {
  for (void* const counter : program_counters) {
    if (const Frames& frames = frames_at(counter); !frames.empty()) return frames[0].location;
  }
  return {};
}

std::vector<void*> callers() {
  std::array<void*, kDeepestStack> frames;
  const std::span found(frames.data(), backtrace(frames.data(), kDeepestStack));
  return std::vector<void*>(found.begin(), found.end());
}

Location calling_user_line() { return user_line(callers()); }

std::vector<Location> callers_of(const Location& site) {
  Frames frames;
  for (void* const counter : callers()) std::ranges::copy(frames_at(counter), std::back_inserter(frames));
  // A listener's own frames come first, if it has debug information.
  const auto here = std::ranges::find_if(frames, [&](const Frame& frame) {
    return frame.location.line == site.line &&
           fs::path(frame.location.file).filename() == fs::path(site.file).filename();
  });
  if (here == frames.end()) return {};
  std::vector<Location> calls;
  for (const Frame& frame : std::span(here + 1, frames.end())) {
    if (frame.has_column) calls.push_back(frame.location);
  }
  return calls;
}

void note_callers(Finding& finding) {
  for (Location& call : callers_of(finding.location)) finding.notes.push_back({std::move(call), "called from here"});
}

}  // namespace ascsim::findings
