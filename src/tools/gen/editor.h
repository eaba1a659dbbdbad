// The files with which clangd understands Ascend C.
#pragma once

#include "base/files.h"
#include "sim/soc/soc.h"

namespace ascsim::gen {

struct File {
  fs::path path;
  std::string text;
};

struct EditorSetup {
  struct Kernel {
    fs::path source;  // From the folder.
    std::string preamble;
  };

  fs::path folder;
  const soc::Soc& soc;
  std::vector<std::string> flags = {};  // For every file.
  std::vector<Kernel> kernels = {};     // Of an operator project.
  std::vector<fs::path> programs = {};  // From the folder. Files that end in .asc need not be listed.
};

// .clangd, and the headers in .ascsim/ that it names.
std::vector<File> editor_files(const EditorSetup& setup);

}  // namespace ascsim::gen
