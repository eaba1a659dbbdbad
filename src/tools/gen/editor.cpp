#include "tools/gen/editor.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "base/installation.h"
#include "base/json/value.h"

namespace ascsim::gen {
namespace {

using Json = nlohmann::json;

// What clang expects CUDA's own headers to have declared.
constexpr const char* kCudaStart = R"(#ifdef __CUDA__
#include <new>
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#include <algorithm>
#undef __host__
#undef __device__
int __cudaPushCallConfiguration(...);
#endif
)";

std::string literal_pattern(const fs::path& path) {
  return std::regex_replace(path.string(), std::regex(R"([.^$|()\[\]{}*+?\\])"), R"(\$&)");
}

}  // namespace

std::vector<File> editor_files(const EditorSetup& setup) {
  std::vector<File> files = {
      {setup.folder / ".clangd",
       "# Written by ascsim. Run `ascsim editor` again if ascsim, the folder or the prototype changes.\n"}};
  // JSON is YAML too.
  const auto add = [&](const Json& fragment) { files[0].text += "---\n" + dump(fragment, 2) + '\n'; };
  const auto adding = [](const std::vector<std::string>& flags) { return Json{{"CompileFlags", {{"Add", flags}}}}; };
  const auto device_fragment = [&](const std::string& name, const std::string& preamble, const char* language) {
    const fs::path header = setup.folder / ".ascsim" / (name + ".h");
    files.push_back(
        {header, fmt::format("// Written by ascsim, for editors.\n#define __NPU_ARCH__ {}\n{}"
                             "#include \"ascsim/prelude/host.h\"\n#include \"ascsim/prelude/builtin.h\"\n{}",
                             setup.soc.arch, kCudaStart, preamble)});
    return adding({language, "-include", fs::absolute(header)});
  };

  std::vector<std::string> flags = {"-xc++", "-std=gnu++17"};
  append(flags, setup.flags);
  for (const char* folder : {"include/vendor", "include", "share/ascsim/toolkit/include"})
    flags.push_back("-isystem" + (installation() / folder).string());
  add(adding(flags));

  std::vector<std::string> kernels;
  for (const auto& [source, preamble] : setup.kernels) {
    Json fragment = device_fragment(fmt::format("kernel_{}", kernels.size()), preamble, "-xc++");
    fragment["If"]["PathMatch"] = kernels.emplace_back(literal_pattern(source));
    add(fragment);
  }
  if (!kernels.empty()) {
    // The headers beside the kernels are read as the first kernel sees them.
    Json fragment = adding({"-include", fs::absolute(files[1].path)});
    fragment["If"] = {{"PathMatch", "(.*/)?op_kernel/.*"}, {"PathExclude", kernels}};
    add(fragment);
  }

  // Only as CUDA does clang read <<<>>>. To it our kernels are plain functions.
  Json fragment = device_fragment("program", "", "-xcuda");
  for (const char* flag : {"--cuda-host-only", "-nocudainc", "-nocudalib"})
    fragment["CompileFlags"]["Add"].push_back(flag);
  fragment["Diagnostics"]["Suppress"] = Json::array({"kern_call_not_global_function"});
  fragment["If"]["PathMatch"] = Json::array({R"(.*\.asc)"});
  for (const fs::path& program : setup.programs) fragment["If"]["PathMatch"].push_back(literal_pattern(program));
  add(fragment);
  return files;
}

}  // namespace ascsim::gen
