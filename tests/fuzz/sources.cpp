// What reads users' C++ and CMake files without building them.
#include "tools/tune/sources.h"

#include <algorithm>

#include "harness.h"
#include "project/sources/layout.h"
#include "project/sources/source_text.h"
#include "tools/tune/knobs.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::fuzz {
namespace {

void try_project(std::string_view input) {
  static const auto host = saved("project/op_host/a.cpp", ""), kernel = saved("project/op_kernel/a.cpp", "");
  const auto file = saved(input.starts_with('{') ? "project/CMakePresets.json" : "project/CMakeLists.txt", input);
  const op::Layout layout = op::find_layout(file.parent_path());
  require(std::ranges::all_of(layout.host_flags, op::is_portable_flag), "only portable flags are kept");

  const op::SourceText text(file);
  for (const op::KernelEntry& entry : text.kernels()) {
    require(text.mentions(entry.name) && text.file_of(entry.name) == file, "a kernel's name is in the source");
  }
  text.calls("TILING_KEY_IS");
  std::filesystem::remove(file);
}

void try_tuning(std::string_view input) {
  const tune::Sources sources({{"a.cpp", std::string(input)}});
  std::vector<tune::SourceSpan> places = sources.block_counts();
  for (const auto& [name, found] : sources.definitions()) places.insert(places.end(), found.begin(), found.end());
  std::vector<tune::Edit> edits;
  for (const tune::SourceSpan& place : places) {
    require(input.substr(place.offset).starts_with(place.text), "a place holds its text", place.text);
    edits.push_back({place, "7"});
  }
  const std::string edited = sources.edited(edits).at("a.cpp");
  require(std::ranges::count(edited, '\n') == std::ranges::count(input, '\n'), "every line keeps its number", edited);

  const tune::Survey survey = {.soc = &soc::find(soc::kDefault), .blocks = "8", .fields = {{"tileNum", "8"}}};
  for (const tune::Knob& knob : tune::propose(sources, survey)) {
    require(knob.values.size() > 1, "a proposed knob has a choice", knob.name);
  }
  tune::adopt({.fields = {{"tileNum", "4"}}, .blocks = 2}, sources, survey);
}

}  // namespace

void try_input(std::string_view input) {
  // No #include may lead out of the fuzzer's folder.
  if (std::ranges::none_of(std::array{"\"/", "'/", "</", "../"},
                           [&](auto outward) { return contains(input, outward); })) {
    try_project(input);
  }
  try_tuning(input);
}

}  // namespace ascsim::fuzz
