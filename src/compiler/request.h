// What `compiler` asks of the translator, a program of its own, and what it gets back.
#pragma once

#include "base/cache.h"
#include "compiler/tokens.h"

namespace ascsim::compiler {

// Each member is one word NAME=VALUE of the translator's command line, and clang's flags follow after `--`.
struct Request {
  // "compile": host.o, device.o, launch headers and `kConsulted`, in the folder `output`.
  // "precompile": the file `output`, and beside it `kConsulted`. The source is the prelude of `side`.
  // "preprocess": the device's side, to standard output. "declarations": those of the API `name`, likewise.
  // "tokens": a TokenPlace for each token of the source, in the file `output`. It takes no other member.
  std::string action;
  std::string source, output, soc = {};
  std::string side = {}, name = {};
  std::string host_prelude = {}, device_prelude = {};  // Precompiled. With no host's side, the first is empty.
  std::string directives = {};                         // What comes between the prelude and the source.
  std::string host_compiler = {};                      // Its standard library is used.
  std::string unit = {};                               // Tells this source's kernels from those of any other.
  // Switches, which are empty when off.
  std::string no_auto_sync = {}, no_fusion = {}, allow_dialect = {}, launch_functions = {}, coverage = {};
  std::string simt = {};         // Its kernels are blocks of threads.
  std::string generic = {};      // A pointer's type does not say which memory it leads to.
  std::string released_ub = {};  // Bytes of the Unified Buffer's reserve that kernels may use.
  std::string plain = {};        // The source is C++ without Ascend C, and so has no device's side.
  std::string glue = {};         // The host's side only joins libraries, and is not worth optimising.
  std::vector<std::string> flags = {};

  template <typename Visit>
  void for_each_member(Visit visit) {
    for (const auto& [key, member] :
         std::initializer_list<std::pair<std::string_view, std::string*>>{{"action=", &action},
                                                                          {"source=", &source},
                                                                          {"output=", &output},
                                                                          {"soc=", &soc},
                                                                          {"side=", &side},
                                                                          {"name=", &name},
                                                                          {"host_prelude=", &host_prelude},
                                                                          {"device_prelude=", &device_prelude},
                                                                          {"directives=", &directives},
                                                                          {"host_compiler=", &host_compiler},
                                                                          {"unit=", &unit},
                                                                          {"no_auto_sync=", &no_auto_sync},
                                                                          {"no_fusion=", &no_fusion},
                                                                          {"allow_dialect=", &allow_dialect},
                                                                          {"launch_functions=", &launch_functions},
                                                                          {"coverage=", &coverage},
                                                                          {"simt=", &simt},
                                                                          {"generic=", &generic},
                                                                          {"released_ub=", &released_ub},
                                                                          {"plain=", &plain},
                                                                          {"glue=", &glue}}) {
      visit(key, *member);
    }
  }
};

std::vector<std::string> command_for(Request request);
// Returns its messages. Throws as run_tool() does.
std::string run_translator(const Request& request);

struct TokenPlace {
  uint32_t offset, bytes;
  Token::Role role;
};

// The translator's status if a name of the source may have met one from a standard header in the prelude.
inline constexpr int kNameClash = 3;
// Its status if the source keeps a small float or a short vector in one of the chip's memories. Those are built into
// the device's compiler. Here they are classes, which clang cannot construct or assign in an address space.
inline constexpr int kNeedsGenericPointers = 4;

// Every path that the translator looked at, so that a new header is noticed as well as a changed one. An entry is the
// path's state, a space, the path and a zero byte. The state is the digest of a file that was read, or one of these.
inline constexpr const char* kConsulted = "consulted";
inline constexpr std::string_view kAbsent = "absent", kPresent = "present";
inline std::string digest_of_text(std::string_view text) { return Key("file").add(text).digest(); }

// A source that has no host's side names its kernel in a constant, and exports the lowering::KernelImage of that.
inline constexpr const char* kExportedKernel = "ascsim_exported_kernel";

// With `coverage`, it also exports a byte for each block of code, on pages of their own, which is set once the block
// has been entered; and a text with the lines "BLOCK LINE FILE". There the block -1 says that the line holds a
// statement, even if no code was made for it. The cube's side adds a suffix to all these names.
inline constexpr const char *kLineMarks = "ascsim_line_marks", *kLineTable = "ascsim_line_table", *kCubeLines = "_cube";
// And a text with pairs of lines "LINE FILE": a call, then a line that works out one of its arguments, or whether it
// runs. The pairs of one call run from the nearest such line to the farthest.
inline constexpr const char* kSourceTable = "ascsim_line_table_of_sources";
inline constexpr uint64_t kMarksAlignment = 64 << 10;

}  // namespace ascsim::compiler
