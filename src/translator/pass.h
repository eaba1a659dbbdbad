// One reading of a source by clang: for the host, or for one kind of core.
//
// clang runs in CUDA's mode with the host's processor as the device, which gives it <<<>>> and overloading by side.
// Each side skips the bodies of the other's functions.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

#include <future>
#include <map>
#include <set>

#include "ascsim/isa/kernel.h"
#include "compiler/request.h"
#include "sim/soc/soc.h"
#include "translator/files.h"
#include "translator/messages.h"

namespace ascsim::translator {

enum class Side : uint8_t { host, vector, cube };  // On a coupled chip, `vector` is the whole core.

// A kernel template with its arguments, as source text.
struct Instance {
  std::string pattern;  // The template's key: its name, and its place among the templates of that name.
  std::string arguments;
  Place launched_at;

  std::string key() const { return pattern + arguments; }
};

// What the code that a kernel reaches needs.
struct Usage {
  bool cube = false, vector = false, cross_core = false;
  bool matmul_client = false, matmul_alone = false;  // REGIST_MATMUL_OBJ, without and with ASCENDC_CUBE_ONLY.
};

struct Kernel {
  std::string key;  // The same on every side.
  std::string name;
  Place place;
  std::optional<isa::CoreMix> stated_mix;
  Usage usage;
  int64_t workspace_offset = -1;
  bool is_framework_workspace = false;
  llvm::Function *function = nullptr, *enter = nullptr;  // ascsim_enter unpacks the arguments.
};

// What the passes over one source share.
struct Job {
  const compiler::Request& request;
  const soc::Soc& soc;
  std::shared_ptr<clang::CompilerInvocation> invocation;  // As for plain C++.
  Consulted consulted = {};
  // The host's side knows which instances are launched.
  std::promise<std::vector<Instance>> instances_found = {};
  std::shared_future<std::vector<Instance>> instances = instances_found.get_future().share();

  bool has_host() const { return !request.host_prelude.empty(); }
  bool is_plain() const { return !request.plain.empty(); }
  bool is_strict() const { return request.allow_dialect.empty(); }
  bool is_simt() const { return !request.simt.empty(); }
  bool has_spaces() const { return is_strict() && request.generic.empty(); }
  int64_t released_ub() const { return request.released_ub.empty() ? 0 : std::stoi(request.released_ub); }
  std::string image_symbol(const std::string& key) const {
    return "ascsim.kernel." + Key("").add(request.unit).add(key).digest();
  }
};

// Throws BuildError if clang does not take the flags.
std::shared_ptr<clang::CompilerInvocation> parse_flags(const compiler::Request& request);

struct Pass {
  Pass(Job& of_job, Side for_side);

  // Each returns false after an error.
  bool precompile();
  bool preprocess();
  bool list_declarations();
  bool compile_plain(const std::string& path);
  bool generate(llvm::LLVMContext& context);  // Sets the members below.
  bool write_object(llvm::Module& code, const std::string& path);

  Job& job;
  const Side side;
  Messages messages;
  std::function<std::string()> appendix = [] { return ""; };  // Read once the source's own text has been.
  clang::CompilerInstance clang;

  std::unique_ptr<llvm::Module> module;
  std::vector<Kernel> kernels;
  std::set<std::string> users_functions;             // Their symbols, whether defined here or not.
  std::map<std::string, uint32_t> vector_functions;  // By symbol, the most threads of each; 0 for one on registers.
  std::map<std::string, Place> member_pipes;         // By the name of the class, which is that of its constructors.
  std::vector<Place> statements;                     // The calls and assignments of the user's device functions.
  std::set<std::string> file_names;                  // As they were included.
  bool depends_on_role = false;
  bool stores_through_pointers = false;  // Perhaps into global memory.
  bool hides_spaces = false;  // A pointer with no space in its type may point into one of the chip's memories.
};

}  // namespace ascsim::translator
