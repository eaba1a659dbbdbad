#include "sim/findings/kernel_output.h"

#include <cstdio>
#include <map>
#include <mutex>

namespace ascsim::findings {
namespace {

constexpr size_t kMostHeld = 32 << 20;

struct Output {
  std::mutex mutex;
  std::map<uint64_t, std::string> texts;
  size_t bytes = 0;
};

Output& the_output() {
  static Output& output = *new Output;
  return output;
}

}  // namespace

void add_kernel_output(uint64_t order, std::string_view text) {
  Output& output = the_output();
  std::unique_lock lock(output.mutex);
  output.texts[order] += text;
  output.bytes += text.size();
  if (output.bytes <= kMostHeld) return;
  lock.unlock();
  print_kernel_output();
}

std::string take_kernel_output() {
  Output& output = the_output();
  const std::lock_guard lock(output.mutex);
  std::string all;
  for (const auto& [order, text] : output.texts) all += text;
  output.texts.clear();
  output.bytes = 0;
  return all;
}

void print_kernel_output() {
  const std::string text = take_kernel_output();
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace ascsim::findings
