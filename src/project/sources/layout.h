// Where a project keeps its sources, and how it wants them built.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "sim/soc/soc.h"

namespace ascsim::op {

// Something that the project's CMake files say of a kernel. An empty `op_type` or `chip` stands for all.
struct KernelSetting {
  std::string op_type, chip;
  std::string value;

  bool applies(std::string_view to_op_type, const soc::Soc& soc) const;
};

// Paths are absolute.
struct Layout {
  fs::path root;
  std::vector<fs::path> host_sources = {}, kernel_sources = {};  // For every chip.
  std::vector<std::string> host_flags = {};
  std::vector<KernelSetting> kernel_files = {}, kernel_flags = {};
  std::vector<std::string> chips = {};  // ASCEND_COMPUTE_UNIT; may be empty.
  std::string vendor = "customize";
};

// The projects at or not far below `folder`, leaving out build trees.
std::vector<fs::path> find_projects(const fs::path& folder);

// Throws Error unless there is exactly one project.
Layout find_layout(const fs::path& folder);

// The C++ sources in and below a folder, sorted, without tests, build trees and hidden folders.
std::vector<fs::path> sources_below(const fs::path& folder);

// The headers in and below op_host/ and op_kernel/, and the files that find_layout() reads settings from.
std::vector<fs::path> supporting_files(const Layout& layout);

// Those that hold hand-written aclnn functions.
std::vector<fs::path> op_api_folders(const Layout& layout);

// Where the project's own headers are looked for. The shared headers of a repository of operators that are newer than
// our stand-ins for them come before ours, and the other folders after.
std::vector<fs::path> overriding_host_folders(const Layout& layout);
std::vector<fs::path> fallback_host_folders(const Layout& layout);
// Both kinds, and those that its flags name.
std::vector<fs::path> host_include_folders(const Layout& layout);
std::vector<fs::path> kernel_include_folders(const Layout& layout);

// Whether a name on the way from the root, such as arch35/ or abs_apt.cpp, gives the file to another chip.
bool is_for_other_chip(const Layout& layout, const fs::path& source, const soc::Soc& soc);

// Of a project's compiler options, those that mean something here.
bool is_portable_flag(std::string_view flag);

}  // namespace ascsim::op
