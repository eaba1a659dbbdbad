#include "sim/findings/text.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "base/process/environment.h"

namespace ascsim::findings {
namespace {

constexpr std::string_view kBold = "1", kRed = "1;31", kMagenta = "1;35", kCyan = "1;36";
constexpr size_t kLongestExcerpt = 240;

std::string paint(std::string_view text, std::string_view colour, Style style) {
  return style.colour ? fmt::format("\033[{}m{}\033[0m", colour, text) : std::string(text);
}

std::string_view colour_of(Severity severity) { return severity == Severity::error ? kRed : kMagenta; }

std::string diagnostic(const Location& location, std::string_view kind, std::string_view colour,
                       std::string_view message, Style style) {
  std::string place = location.file.empty() ? "ascsim" : printable(location.file);
  if (!location.file.empty() && location.line > 0) place += fmt::format(":{}", location.line);
  return fmt::format("{} {} {}\n", paint(place + ':', kBold, style), paint(fmt::format("{}:", kind), colour, style),
                     printable(message));
}

std::string note(const Location& location, std::string_view message, Style style) {
  return diagnostic(location, "note", kCyan, message, style);
}

std::string excerpt(const Location& location, Style style) {
  struct stat status {};
  // Opening a pipe, such as a source that came from standard input, could block.
  if (!style.excerpts || stat(location.file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  std::ifstream source(location.file);
  std::string line;
  for (int number = 0; number < location.line; ++number) {
    if (!std::getline(source, line)) return "";
  }
  line = decoded(line);
  if (line.ends_with('\r')) line.pop_back();
  if (line.empty() || line.size() > kLongestExcerpt) return "";
  return fmt::format("{:5} | {}\n", location.line, printable(line));
}

// "in kernel sub, on vector core 3; seen 48 times"
std::string circumstances(const Finding& finding) {
  std::string text;
  if (!finding.kernel.empty()) text = "in kernel " + finding.kernel;
  if (!finding.core.empty()) text += (text.empty() ? "on " : ", on ") + finding.core;
  if (finding.count > 1) text += fmt::format("{}seen {} times", text.empty() ? "" : "; ", finding.count);
  return text;
}

}  // namespace

Style style_of_stderr() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return {.colour = process::variable("NO_COLOR").empty() && process::variable("TERM") != "dumb", .excerpts = true};
}

const char* name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string format_finding(const Finding& finding, Style style) {
  const Location& own = finding.location;
  std::string text = diagnostic(own, name_of(finding.severity), colour_of(finding.severity),
                                fmt::format("{} [{}]", finding.message, isa::name_of(finding.rule)), style);
  text += excerpt(own, style);
  for (const Note& detail : finding.notes) {
    const Location& location = detail.location.file.empty() ? own : detail.location;
    text += note(location, detail.message, style);
    if (location.line != own.line || location.file != own.file) text += excerpt(location, style);
  }
  if (const std::string where = circumstances(finding); !where.empty()) text += note(own, where, style);
  return text + note(own, fmt::format("for help, run: ascsim explain {}", isa::name_of(finding.rule)), style);
}

std::string format_total(const Finding& finding, Style style) {
  return note(finding.location,
              fmt::format("the {} {} above was seen {} times in the whole run", isa::name_of(finding.rule),
                          finding.severity == Severity::error ? "finding" : "warning", finding.count),
              style);
}

void print_to_stderr(std::string_view text) {
  if (text.empty()) return;
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

void print_problem(Severity severity, std::string_view message) {
  print_to_stderr(diagnostic({}, name_of(severity), colour_of(severity), message, style_of_stderr()));
}

}  // namespace ascsim::findings
