// The files that clang sees.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace ascsim::translator {

// These two exist only here: what follows the prelude, and what follows the source.
inline constexpr const char* kDirectivesFile = "/<command line>";
inline constexpr const char* kAppendixFile = "/<ascsim>";

// See compiler::kConsulted. Thread-safe.
class Consulted {
 public:
  void add(const std::string& path, std::string_view state);
  std::string text() const;

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> states_;
};

// The real files, each noted in `consulted`, and the two above. Their text is asked for when clang first looks.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watched_files(Consulted& consulted,
                                                              std::function<std::string()> directives,
                                                              std::function<std::string()> appendix);

}  // namespace ascsim::translator
