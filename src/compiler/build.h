// Compiles and links users' code, through the cache. Thread-safe.
//
// Results lie in the cache: use them in place, or copy them with replace_file. Never change them.
// If the compiler or linker refuses, that is a BuildError. A missing source is an Error, a missing compiler a
// MachineFault.
#pragma once

#include "base/files.h"

namespace ascsim::compiler {

enum class Language : uint8_t {
  by_content,  // C for .c; Ascend C for .asc, .cce and whatever uses the language; otherwise host C++.
  ascend_c,
  host_cpp,  // ascsim's headers are on the include path.
  c,
};

struct CompileOptions {
  Language language = Language::by_content;
  std::string soc = "Ascend910B1";  // Any spelling.
  // As g++ spells them, each as one word (-DTILE=64, -Idir, -O0) except for pairs such as -include FILE.
  std::vector<std::string> flags = {};
  // For host C++: further headers of ours to precompile and include first, such as "register/op_def_registry.h".
  std::vector<std::string> precompiled = {};
  bool auto_sync = true;
  bool generic_pointers = false;  // See kNeedsGenericPointers.
  bool allow_dialect = false;     // What the device compiler refuses is a warning. So it is if ASCSIM_ALLOW says so.
  bool coverage = false;          // Of a source with no host's side. See kLineTable in request.h.
  bool device_only = false;       // As for the kernel of an operator project. See kExportedKernel in request.h.
  fs::path launch_headers = {};   // If set, each kernel gets aclrtlaunch_NAME(), declared in a header in this folder.
  fs::path dependency_file = {};  // If set, receives a Makefile rule,
  std::string dependency_target = {};  // for this target.
};

struct Object {
  fs::path path;
  std::string warnings;  // The compiler's output.
};

Object compile(const fs::path& source, const CompileOptions& options);

// Precompiles the headers that compile() will need for these options, unless the cache has them. The options name a
// language.
void precompile_for(const CompileOptions& options);

// The text after preprocessing; of Ascend C, the device's side without the prelude.
std::string preprocess(const fs::path& source, const CompileOptions& options);

// The forms of an API in Ascend C's own names, one a line. Empty if there is no such function.
std::string declarations_of(const std::string& name, const std::string& soc);

struct LinkOptions {
  bool shared = false;  // A library that keeps its own symbols, so that variants of a kernel can be loaded together.
  std::vector<std::string> flags = {};  // After the objects. libascsim is always linked.
};

// Objects are those that compile() returned.
fs::path link(const std::vector<fs::path>& objects, const LinkOptions& options = {});

// Without the cache. `inputs` are objects, libraries and linker flags, in their order. Returns the linker's output.
std::string link_to(const fs::path& output, const std::vector<std::string>& inputs, bool shared);

// compile() for each source, several at a time, in their order.
std::vector<Object> compile_all(const std::vector<fs::path>& sources, const CompileOptions& options);
// The same, and each object is linked as a shared library of its own.
std::vector<fs::path> build_libraries(const std::vector<fs::path>& sources, const CompileOptions& options);

}  // namespace ascsim::compiler
