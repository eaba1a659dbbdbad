// An entry of the cache is keyed by the source's text and the flags, and is stale once any path that the translator
// consulted has changed.
#include "compiler/ascend_c.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/installation.h"
#include "base/outputs.h"
#include "compiler/flags.h"
#include "compiler/request.h"
#include "compiler/toolchain.h"
#include "compiler/torch_headers.h"
#include "sim/soc/soc.h"

namespace ascsim::compiler {
namespace {

struct Consulted {
  std::string state, path;
  bool was_read() const { return state != kAbsent && state != kPresent; }
};

std::vector<Consulted> consulted_by(const fs::path& entry) {
  std::vector<Consulted> paths;
  for (const std::string& line : split(read_file(entry / kConsulted), '\0')) {
    paths.push_back({line.substr(0, line.find(' ')), line.substr(line.find(' ') + 1)});
  }
  return paths;
}

bool is_unchanged(const Consulted& one) {
  std::error_code unreadable;
  if (!one.was_read()) return fs::exists(one.path, unreadable) == (one.state == kPresent);
  return fs::is_regular_file(one.path, unreadable) && digest_of_text(read_file(one.path)) == one.state;
}

// A prelude has hundreds of headers, which users do not edit. Their sizes and times stand for them.
std::string stamps_of_headers(const fs::path& entry) {
  Key stamps("stamps");
  for (const Consulted& one : consulted_by(entry)) stamps.add(one.was_read() ? stamp_of(one.path) : "");
  return stamps.digest();
}

std::string escaped_for_make(std::string_view path) {
  std::string text;
  for (const char c : path) text += c == '$' ? "$$" : c == ' ' || c == '#' ? std::string{'\\', c} : std::string{c};
  return text;
}

class Translation {
 public:
  // If `standard_headers`, the common ones come first, whether the source includes them or not.
  Translation(const CompileOptions& options, bool standard_headers, TorchHeaders torch = {})
      : options_(options), flags_(options.flags), standard_headers_(standard_headers), torch_(std::move(torch)) {
    request_.soc = soc::find(options.soc).name;
    request_.host_compiler = fs::canonical(host_compiler().path);
    const bool allowed = options.allow_dialect || allows_dialect(process::variable("ASCSIM_ALLOW"));
    request_.allow_dialect = allowed ? "yes" : "";
    request_.flags = flags_.code;
    if (flags_.simt && !soc::find(options.soc).features.vector_functions)
      throw Error(
          fmt::format("{} has no SIMT threads, which --enable-simt asks for: build for dav-3510", request_.soc));
    request_.simt = flags_.simt ? "yes" : "";
    request_.generic = flags_.simt || options.generic_pointers ? "yes" : "";
    request_.plain = options.language == Language::host_cpp ? "yes" : "";
    request_.glue = torch_.text.empty() ? "" : "yes";
    // PyTorch is built by g++, whose names for constrained templates are those of earlier clangs.
    if (!torch_.text.empty()) request_.flags.emplace_back("-fclang-abi-compat=17");
#ifdef __x86_64__
    // Without it, every conversion of a half is a slow call.
    if (__builtin_cpu_supports("f16c")) request_.flags.emplace_back("-mf16c");
#endif
  }

  void precompile() {
    std::future<fs::path> host;
    if (!options_.device_only) host = std::async(std::launch::async, [&] { return prelude_of("host"); });
    const fs::path device = is_plain() ? "" : prelude_of("device");
    request_.host_prelude = host.valid() ? host.get() : "";
    request_.device_prelude = device;
  }

  Object compile(const fs::path& source) {
    precompile();
    Request request = request_for("compile", source);
    Key key = key_of("object", request);
    key.add(stamp_of(request.host_prelude)).add(stamp_of(request.device_prelude));
    key.add(read_file(source)).add(fs::current_path().string());
    request.unit = key.digest();
    const auto build = [&](const fs::path& folder) {
      request.output = folder;
      write_file(folder / "warnings", run_translator(request));
      if (options_.device_only || is_plain())
        return fs::rename(folder / (is_plain() ? "host.o" : "device.o"), folder / "object.o");
      run_tool({"ld", "-r", folder / "host.o", folder / "device.o", "-o", folder / "object.o"});
      for (const char* const half : {"host.o", "device.o"}) fs::remove(folder / half);
    };
    const fs::path entry = cached(
        key, build, [](const fs::path& folder) { return std::ranges::all_of(consulted_by(folder), is_unchanged); });
    if (!options_.launch_headers.empty()) copy_launch_headers(entry);
    if (!options_.dependency_file.empty()) write_dependencies(entry, source);
    return {entry / "object.o", read_file(entry / "warnings")};
  }

  std::string print(const std::string& action, const fs::path& source, const std::string& name = "") {
    precompile();
    Request request = request_for(action, source);
    const TemporaryFolder folder;
    request.output = folder.path() / "text";
    request.name = name;
    run_translator(request);
    return read_file(request.output);
  }

 private:
  bool is_plain() const { return !request_.plain.empty(); }

  Request request_for(const std::string& action, const fs::path& source) const {
    Request request = request_;
    request.action = action;
    request.source = as_argument(source);
    request.directives = flags_.late_macros;
    request.no_auto_sync = options_.auto_sync ? "" : "yes";
    request.no_fusion = flags_.fuses ? "" : "yes";
    request.released_ub = std::to_string(flags_.released_ub);
    request.coverage = options_.coverage ? "yes" : "";
    request.launch_functions = options_.launch_headers.empty() ? "" : "yes";
    append(request.flags, flags_.warnings);
    append(request.flags, flags_.search);
    return request;
  }

  static Key key_of(std::string_view kind, const Request& request) {
    Key key(kind);
    key.add(stamp_of(installation() / kTranslator))
        .add(stamp_of(installation() / kLibrary))
        .add(host_compiler().identity)
        .add(command_for(request));
    for (const char* const name : {"CPATH", "CPLUS_INCLUDE_PATH"}) key.add(process::variable(name));
    return key;
  }

  fs::path prelude_of(const std::string& side) const {
    const soc::Soc& chip = soc::find(request_.soc);
    Request request = request_;
    request.action = "precompile";
    request.side = side;
    request.soc = fmt::format("dav-{}", chip.arch);
    append(request.flags, torch_.search);
    // Standard headers first: the language redefines some of their names.
    const std::string text = flags_.early_macros + (standard_headers_ ? "#include \"ascsim/prelude/host.h\"\n" : "") +
                             torch_.text + (is_plain() ? "" : "#include \"ascsim/prelude/builtin.h\"\n");
    const auto build = [&](const fs::path& folder) {
      request.source = folder / "prelude.h";
      request.output = folder / "prelude.pch";
      write_file(request.source, text);
      run_translator(request);
      write_file(folder / "stamps", stamps_of_headers(folder));
    };
    const auto is_fresh = [](const fs::path& folder) {
      return read_file(folder / "stamps") == stamps_of_headers(folder);
    };
    return cached(key_of("prelude", request).add(text), build, is_fresh) / "prelude.pch";
  }

  void copy_launch_headers(const fs::path& entry) const {
    fs::create_directories(options_.launch_headers);
    for (const auto& file : fs::directory_iterator(entry)) {
      if (file.path().extension() != ".h") continue;
      const fs::path header = options_.launch_headers / file.path().filename();
      guard_outputs({{"--launch-headers", header, OutputKind::generated_source}});
      update_file(header, read_file(file));
    }
  }

  // The library stands for the prelude, so that objects are built again for another ascsim.
  void write_dependencies(const fs::path& entry, const fs::path& source) const {
    std::string rule =
        fmt::format("{}: {} {}", escaped_for_make(options_.dependency_target), escaped_for_make(source.string()),
                    escaped_for_make((installation() / kLibrary).string()));
    for (const Consulted& one : consulted_by(entry)) {
      if (one.was_read()) rule += " \\\n " + escaped_for_make(one.path);
    }
    write_file(options_.dependency_file, rule + "\n");
  }

  const CompileOptions& options_;
  Flags flags_;
  bool standard_headers_;
  TorchHeaders torch_;
  Request request_;  // What all requests have in common.
};

}  // namespace

Object compile_ascend_c(const fs::path& source, const CompileOptions& options) {
  try {
    return Translation(options, true, torch_headers_of(read_file(source), options.flags)).compile(source);
  } catch (const ToolError& first) {
    if (first.status == kNeedsGenericPointers && !options.generic_pointers) {
      CompileOptions generic = options;
      generic.generic_pointers = true;
      return compile_ascend_c(source, generic);
    }
    if (first.status != kNameClash) throw;
    try {
      return Translation(options, false).compile(source);
    } catch (const BuildError& second) {
      // The source may also count on those headers, and then the shorter list is the truer one.
      if (std::string_view(second.what()).size() <= std::string_view(first.what()).size()) throw;
      throw BuildError(first.what());
    }
  }
}

std::optional<Object> compile_torch_glue(const fs::path& source, CompileOptions options) {
  TorchHeaders torch = torch_headers_of(read_file(source), options.flags);
  if (torch.text.empty() || !process::variable("ASCSIM_CXX").empty()) return std::nullopt;
  options.language = Language::host_cpp;
  try {
    Object object = Translation(options, true, std::move(torch)).compile(source);
    const auto is_language = [](const Consulted& one) { return one.path.ends_with("language/qualifiers.h"); };
    if (std::ranges::none_of(consulted_by(object.path.parent_path()), is_language)) return object;
  } catch (const BuildError&) {
    // The source was written for g++, which has the last word.
  }
  return std::nullopt;
}

std::string preprocess_ascend_c(const fs::path& source, const CompileOptions& options) {
  return Translation(options, true).print("preprocess", source);
}

void precompile_for_ascend_c(const CompileOptions& options) { Translation(options, true).precompile(); }

std::string declarations_of(const std::string& name, const std::string& soc) {
  const CompileOptions options = {.soc = soc, .device_only = true};
  return Translation(options, true).print("declarations", installation() / "include/ascsim/api/matmul/matmul.h", name);
}

}  // namespace ascsim::compiler
