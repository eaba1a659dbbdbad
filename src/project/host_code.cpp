#include "project/host_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/cache.h"
#include "compiler/build.h"
#include "project/definition.h"
#include "project/sources/source_text.h"

namespace ascsim::op {
namespace {

using host::has_family;

// Of the chips that are registered: one that the project's CMake files name, and Ascend910B1 before any other.
const soc::Soc* preferred_soc(const Layout& layout, const std::vector<std::string>& registered) {
  std::vector<std::string> candidates = {"Ascend910B1"};
  append(candidates, layout.chips);
  append(candidates, registered);
  for (const bool must_be_named : {true, false}) {
    for (const std::string& chip : candidates) {
      if (std::ranges::none_of(soc::all(), [&](const soc::Soc& soc) { return host::is_family(chip, soc); })) continue;
      const soc::Soc& soc = soc::find(chip);
      if (has_family(registered, soc) && (!must_be_named || has_family(layout.chips, soc))) return &soc;
    }
  }
  return nullptr;
}

// The chip picks the sources to compile, so the first guess comes from their text.
const soc::Soc& guess_soc(const Layout& layout) {
  std::vector<std::string> registered;
  for (const fs::path& source : layout.host_sources) {
    for (const std::vector<std::string>& call : SourceText(source).calls("AddConfig")) {
      if (call[0].size() > 2 && call[0][0] == '"') registered.push_back(call[0].substr(1, call[0].size() - 2));
    }
  }
  const soc::Soc* const soc = preferred_soc(layout, registered.empty() ? layout.chips : registered);
  return soc != nullptr ? *soc : soc::find("Ascend910B1");
}

std::vector<fs::path> host_sources_for(const Layout& layout, const soc::Soc& soc,
                                       const std::vector<std::string>& flags) {
  const std::vector<fs::path> folders = host_include_folders(layout);
  std::vector<fs::path> sources, seen;
  bool has_tiling = false;
  for (const bool for_other_chip : {false, true}) {
    // One chip's tiling folder may serve them all.
    if (for_other_chip && has_tiling) break;
    for (const fs::path& source : layout.host_sources) {
      if (is_for_other_chip(layout, source, soc) != for_other_chip) continue;
      const SourceText text(source, folders, flags);
      has_tiling |= text.mentions("SetTiling") || text.mentions("Tiling");
      seen.insert(seen.end(), text.files().begin(), text.files().end());
      sources.push_back(source);
    }
  }
  // Keys are decoded on the host, so a declaration that only a kernel includes is compiled too.
  for (const fs::path& kernel : layout.kernel_sources) {
    if (is_for_other_chip(layout, kernel, soc)) continue;
    const SourceText text(kernel, kernel_include_folders(layout), flags);
    const fs::path header = text.file_of("ASCENDC_TPL_ARGS_DECL");
    if (header.empty() || header == text.files()[0] || std::ranges::count(seen, header) != 0) continue;
    seen.push_back(header);
    sources.push_back(generated_source("template.cpp", fmt::format("#include \"{}\"\n", header.string())));
  }
  return sources;
}

const soc::Soc& first_soc(const Layout& layout, const BuildOptions& options) {
  return options.soc.empty() ? guess_soc(layout) : soc::find(options.soc);
}

// The kernels' own build reports any failure.
std::future<void> precompile_for_kernels(const soc::Soc& soc, const BuildOptions& options) {
  return std::async(std::launch::async, [&] {
    compiler::precompile_for(
        {.language = compiler::Language::ascend_c, .soc = soc.name, .flags = options.flags, .device_only = true});
  });
}

fs::path build_host(const Layout& layout, const soc::Soc& soc, const BuildOptions& options) {
  const compiler::CompileOptions compile = host_options(layout, options);
  const std::future<void> meanwhile = precompile_for_kernels(soc, options);
  try {
    std::vector<fs::path> objects;
    for (const compiler::Object& object : compiler::compile_all(host_sources_for(layout, soc, options.flags), compile))
      objects.push_back(object.path);
    return compiler::link(objects, {.shared = true});
  } catch (const Error& failure) {
    throw BuildError(failure.what());
  }
}

}  // namespace

compiler::CompileOptions host_options(const Layout& layout, const BuildOptions& options) {
  compiler::CompileOptions compile;
  compile.language = compiler::Language::host_cpp;
  compile.precompiled = {"ascsim/prelude/operator.h"};
  compile.flags = {"-I" + (layout.root / "op_host").string()};
  append(compile.flags, layout.host_flags);
  std::ranges::copy_if(options.flags, std::back_inserter(compile.flags), is_portable_flag);
  for (const fs::path& folder : overriding_host_folders(layout)) compile.flags.push_back("-I" + folder.string());
  // A folder that is named both ways would be searched last.
  for (const fs::path& folder : fallback_host_folders(layout)) {
    if (std::ranges::count(compile.flags, "-I" + folder.string()) == 0) append(compile.flags, {"-idirafter", folder});
  }
  // Unoptimised code compiles soonest and crashes on the right line. The debug information names the tiling fields.
  append(compile.flags, {"-O0", "-g2", "-fvisibility=hidden", "-w"});
  return compile;
}

fs::path generated_source(const std::string& name, const std::string& text) {
  const auto fill = [&](const fs::path& folder) { write_file(folder / name, text); };
  return cached(Key("source").add(name).add(text), fill) / name;
}

void precompile_headers(const Layout& layout, const BuildOptions& options) {
  const std::future<void> meanwhile = precompile_for_kernels(first_soc(layout, options), options);
  try {
    compiler::precompile_for(host_options(layout, options));
  } catch (const BuildError& failure) {
    throw MachineFault(fmt::format("ascsim's own headers do not compile: {}", failure.what()));
  }
}

HostCode load_host_code(const Layout& layout, const BuildOptions& options) {
  const soc::Soc* soc = &first_soc(layout, options);
  fs::path library = build_host(layout, *soc, options);
  const host::Registry* registry = &host::load(library);
  if (registry->operators.empty()) throw Error(fmt::format("no host source of {} calls OP_ADD", layout.root.string()));

  std::vector<std::string> registered;
  for (const auto make : registry->operators) {
    for (const std::string& chip : host::chips_of(*registry, make())) {
      if (std::ranges::count(registered, chip) == 0) registered.push_back(chip);
    }
  }
  if (!has_family(registered, *soc)) {
    const soc::Soc* const other = options.soc.empty() ? preferred_soc(layout, registered) : nullptr;
    if (other == nullptr) {
      throw Error(fmt::format("{} does not register {}: its calls of AICore().AddConfig name {}", layout.root.string(),
                              soc->family,
                              registered.empty() ? "no chip" : fmt::to_string(fmt::join(registered, ", "))));
    }
    soc = other;
    library = build_host(layout, *soc, options);
    registry = &host::load(library);
  }
  return {soc, library, registry};
}

}  // namespace ascsim::op
