// The findings of this process. Thread-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ascsim/isa/rules.h"

namespace ascsim::findings {

enum class Severity : uint8_t { warning, error };

struct Location {
  std::string file;  // Empty if unknown.
  int line = 0;

  Location() = default;
  Location(isa::Site site) : file(site.file == nullptr ? "" : site.file), line(site.line) {}
  Location(std::string in_file, int at_line) : file(std::move(in_file)), line(at_line) {}
  auto operator<=>(const Location&) const = default;
};

struct Note {
  Location location;  // Unknown: the finding's own.
  std::string message;
};

struct Finding {
  isa::Rule rule;
  Severity severity;
  Location location = {};
  std::string message = {};
  std::vector<Note> notes = {};
  std::string kernel = {};
  std::string core = {};  // "vector core 3"; empty on the host.
  uint64_t order = 0;     // Of equal findings the lowest is shown, so that the text does not depend on the schedule.
  uint64_t count = 1;

  bool is_error() const { return severity == Severity::error; }
};

// The first line of `text` is the message, and each further one a note.
Finding finding_of(isa::Rule rule, Location location, std::string_view text, Severity severity = Severity::error);

// The checker and the machine can each find this. It has no place yet.
Finding modified_input(std::string_view culprit, std::string_view input, uint64_t offset);

// Findings with the same rule, severity, location and location of the first note are one, with a count.
void add(Finding finding);

// From now on, findings of the allowed rules are warnings. If `strict`, all others are errors.
void set_policy(const std::vector<isa::Rule>& allowed, bool strict);
// The inverse of isa::name_of. Throws Error, listing the rules.
isa::Rule rule_named(std::string_view name);

// Prints kernels' output and the findings that are new, and appends to the results file (results.h). The runtime
// calls it after every launch and host copy.
void flush();
// While one lives, flush() does nothing: its maker takes the findings and the output for itself.
class Withholding {
 public:
  Withholding();
  ~Withholding();
  Withholding(const Withholding&) = delete;
  Withholding& operator=(const Withholding&) = delete;
};
// Flushes, and prints the final count of each finding that came again after it was printed.
void finish();

bool has_errors();
// The text of the errors that have come, or come again, since the last call.
std::string describe_new_errors();
// How often the rule has been broken, repeats included.
uint64_t count_of(isa::Rule rule);

// Removes and returns every finding, printed or not.
std::vector<Finding> take_all();

// The first frame outside ascsim's own headers and library, from debug information. Unknown if there is none.
// The frames are return addresses, innermost first: for a faulting instruction, pass its address plus one.
Location user_line(const std::vector<void*>& program_counters);
// The frames of the calling thread.
std::vector<void*> callers();
// The user's line among those. Slow: use it only to report.
Location calling_user_line();
// For a kernel of ascsim's compiler that is now at `site`: the calls that led there, innermost first. It leaves out
// those of a function that has no other caller. Empty if the kernel is elsewhere. Slow too.
std::vector<Location> callers_of(const Location& site);
// Adds those as notes.
void note_callers(Finding& finding);

}  // namespace ascsim::findings
