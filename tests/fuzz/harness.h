// What the fuzzers share. Each defines try_input, in which a crash or an exception that escapes is a fault.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ascsim::fuzz {

void try_input(std::string_view input);

// Aborts unless the law holds.
void require(bool holds, std::string_view law, std::string_view evidence = "");

// Writes a file in the working folder, which is the fuzzer's own, and returns its absolute path.
std::filesystem::path saved(const std::filesystem::path& name, std::string_view text);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// Whether `parse` takes its input. It may refuse only with a Refusal whose message has `subject` in it.
template <typename Refusal, typename Parse>
bool accepts(std::string_view subject, const Parse& parse) {
  try {
    parse();
    return true;
  } catch (const Refusal& refusal) {
    require(contains(refusal.what(), subject), "a refusal names what it refuses", refusal.what());
    return false;
  }
}

}  // namespace ascsim::fuzz
