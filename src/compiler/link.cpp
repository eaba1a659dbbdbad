
#include "base/cache.h"
#include "base/installation.h"
#include "compiler/build.h"
#include "compiler/toolchain.h"

namespace ascsim::compiler {

std::string link_to(const fs::path& output, const std::vector<std::string>& inputs, bool shared) {
  const fs::path libraries = installation() / "lib";
  std::vector<std::string> command = {host_compiler().path, "-o", output};
  append(command, linker_choice());
  if (shared) append(command, {"-shared", "-Wl,-Bsymbolic"});
  append(command, inputs);
  append(command, {"-L" + (toolkit() / "lib64").string(), installation() / kLibrary, "-Xlinker", "-rpath", "-Xlinker",
                   libraries, "-pthread"});
  return run_tool(command);
}

fs::path link(const std::vector<fs::path>& objects, const LinkOptions& options) {
  std::vector<std::string> inputs(objects.begin(), objects.end());
  append(inputs, options.flags);
  Key key("program");
  key.add(host_compiler().identity).add(inputs).add(options.shared ? "shared" : "");
  key.add(installation().string()).add(stamp_of(installation() / kLibrary));

  // A library may have changed. Only archives matter, for shared ones are read at each start.
  std::vector<std::string> folders = split(process::variable("LIBRARY_PATH"), ':');
  for (const std::string& flag : inputs) {
    if (flag.starts_with("-L")) folders.push_back(flag.substr(2));
    if (!flag.starts_with("-")) key.add(stamp_of(flag));
  }
  for (const std::string& flag : inputs) {
    if (!flag.starts_with("-l")) continue;
    for (const std::string& folder : folders) key.add(stamp_of(fs::path(folder) / ("lib" + flag.substr(2) + ".a")));
  }
  if (!options.flags.empty()) key.add(fs::current_path().string());

  const char* const name = options.shared ? "library.so" : "program";
  return cached(key, [&](const fs::path& entry) { link_to(entry / name, inputs, options.shared); }) / name;
}

}  // namespace ascsim::compiler
