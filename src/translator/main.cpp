// The translator: clang's libraries, made into a compiler of Ascend C. compiler/request.h has its command line.
#include <fmt/core.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <unistd.h>

#include "translator/images.h"
#include "translator/loading.h"
#include "translator/pass.h"
#include "translator/tokens.h"

// Debian's clang is built to load this optimiser, which ascsim never turns on.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {  // NOLINT(readability-identifier-naming)
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder& /*builder*/) {}};
}

namespace ascsim::translator {
namespace {

compiler::Request request_of(const std::vector<std::string>& words) {
  compiler::Request request;
  const auto dashes = std::ranges::find(words, "--");
  for (const std::string& word : std::ranges::subrange(words.begin(), dashes)) {
    request.for_each_member([&](std::string_view key, std::string& value) {
      if (word.starts_with(key)) value = word.substr(key.size());
    });
  }
  if (dashes == words.end()) throw BuildError("this program is part of ascsim: use `ascsim cc`\n");
  request.flags.assign(dashes + 1, words.end());
  return request;
}

// Prints what the passes have to say, each thing once, and ends the program without taking their memory apart.
[[noreturn]] void finish(const Job& job, const fs::path& folder, std::initializer_list<const Pass*> passes,
                         bool succeeded) {
  std::set<std::string> said;
  bool clash = false, generic = false;
  for (const Pass* pass : passes) {
    if (pass == nullptr) continue;
    generic |= pass->messages.needs_generic_pointers();
    clash |= pass->messages.suspects_name_clash();
    for (const std::string& text : pass->messages.texts()) {
      if (said.insert(text.substr(0, text.find('\n'))).second) fmt::print(stderr, "{}", text);
    }
  }
  if (succeeded) write_file(folder / compiler::kConsulted, job.consulted.text());
  _exit(succeeded ? 0 : generic ? compiler::kNeedsGenericPointers : clash ? compiler::kNameClash : 1);
}

[[noreturn]] void compile(Job& job) {
  const fs::path folder = job.request.output;
  llvm::LLVMContext host_context, device_context;
  std::optional<Pass> host, cube;
  std::future<bool> host_succeeded;
  if (job.has_host()) {
    host.emplace(job, Side::host);
    host_succeeded = std::async(std::launch::async, [&] {
      const bool generated = host->generate(host_context);
      // The device's side may be waiting, and a fatal error ends a pass before it has answered.
      if (job.instances.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        job.instances_found.set_value({});
      if (generated) announce_pointer_origins(*host->module);
      return generated && host->write_object(*host->module, folder / "host.o");
    });
  }
  Pass vector(job, Side::vector);
  bool succeeded = vector.generate(device_context);
  if (succeeded && needs_cube_pass(vector)) succeeded = cube.emplace(job, Side::cube).generate(device_context);
  succeeded = succeeded && vector.write_object(link_device_code(vector, cube ? &*cube : nullptr), folder / "device.o");
  if (host) succeeded &= host_succeeded.get();
  finish(job, folder, {&vector, cube ? &*cube : nullptr, host ? &*host : nullptr}, succeeded);
}

[[noreturn]] void translate(const compiler::Request& request) {
  if (request.action == "tokens") {
    write_tokens(request);
    _exit(0);
  }
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  Job job = {request, soc::find(request.soc), parse_flags(request)};
  if (request.action == "compile" && job.is_plain()) {
    Pass pass(job, Side::host);
    finish(job, request.output, {&pass}, pass.compile_plain(fs::path(request.output) / "host.o"));
  }
  if (request.action == "compile") compile(job);
  Pass pass(job, request.side == "host" ? Side::host : Side::vector);
  const bool succeeded = request.action == "precompile"   ? pass.precompile()
                         : request.action == "preprocess" ? pass.preprocess()
                                                          : pass.list_declarations();
  finish(job, fs::path(request.output).parent_path(), {&pass}, succeeded);
}

}  // namespace
}  // namespace ascsim::translator

#ifdef __SANITIZE_ADDRESS__
// LLVM's allocator poisons its slabs in our copy of its inline code, and the libraries' copy never clears that.
// Its many allocations are also much quicker without their stacks.
extern "C" const char* __asan_default_options() {  // NOLINT: the sanitizer's name.
  return "allow_user_poisoning=0:malloc_context_size=0:quarantine_size_mb=16";
}
#endif

int main(int argc, char** argv) {
  try {
    ascsim::translator::translate(ascsim::translator::request_of({argv + 1, argv + argc}));
  } catch (const ascsim::BuildError& error) {
    std::fputs(error.what(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ascsim: error: %s\n", error.what());
  }
  _exit(1);
}
