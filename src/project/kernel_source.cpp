#include "project/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "compiler/request.h"
#include "project/tiling_fields.h"

namespace ascsim::op {

std::string kernel_type_name(ge::DataType dtype) {
  static constexpr std::pair<ge::DataType, const char*> kNames[] = {
      {ge::DT_FLOAT, "float"},
      {ge::DT_FLOAT16, "half"},
      {ge::DT_DOUBLE, "double"},
      {ge::DT_BOOL, "bool"},
      {ge::DT_INT4, "AscendC::int4b_t"},
      {ge::DT_UINT1, "uint8_t"},
      {ge::DT_COMPLEX32, "complex32"},
      {ge::DT_COMPLEX64, "complex64"},
      {ge::DT_HIFLOAT8, "hifloat8_t"},
      {ge::DT_FLOAT8_E5M2, "fp8_e5m2_t"},
      {ge::DT_FLOAT8_E4M3FN, "fp8_e4m3fn_t"},
      {ge::DT_FLOAT8_E8M0, "fp8_e8m0_t"},
      {ge::DT_FLOAT4_E2M1, "fp4x2_e2m1_t"},
      {ge::DT_FLOAT4_E1M2, "fp4x2_e1m2_t"},
  };
  for (const auto& [named, name] : kNames) {
    if (named == dtype) return name;
  }
  return fmt::format("{}_t", name_of(dtype));
}

namespace {

// A kernel tests these with #if, so they must be macros. Those that it does not mention are left out.
std::string numbering_macros(const SourceText& text) {
  std::string macros;
  const auto define = [&](const std::string& name, int number) {
    if (text.mentions(name)) macros += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, number);
  };
  if (text.mentions("ge")) return macros;  // It has the host's enumerators of the same names.
#define ASCSIM_ROW(name, number, bits) define("DT_" #name, number);
  ASCSIM_GRAPH_DTYPES(ASCSIM_ROW)
#undef ASCSIM_ROW
#define ASCSIM_ROW(name, number) define("FORMAT_" #name, number);
  ASCSIM_GRAPH_FORMATS(ASCSIM_ROW)
#undef ASCSIM_ROW
  define("FORMAT_NZ", ge::FORMAT_FRACTAL_NZ);
  return macros;
}

std::string template_arguments(const host::TemplateDeclaration& declaration, const host::Instantiation& instantiation) {
  std::vector<std::string> arguments;
  for (size_t i = 0; i < instantiation.arguments.size(); ++i) {
    const uint64_t value = instantiation.arguments[i];
    const bool is_type = declaration.parameters[i].kind == host::TemplateParameter::kType;
    arguments.push_back(is_type ? kernel_type_name(static_cast<ge::DataType>(value)) : std::to_string(value));
  }
  return fmt::format("<{}>", fmt::join(arguments, ", "));
}

// Lower is better.
int rank_of(const Layout& layout, const fs::path& source, const host::Definition& definition, const soc::Soc& soc) {
  for (const KernelSetting& file : layout.kernel_files) {
    const bool is_named = ("/" + source.string()).ends_with("/" + file.value);
    if (is_named && file.applies(definition.prototype.name, soc)) return file.chip.empty() ? 1 : 0;
  }
  if (source.stem() == definition.kernel_file) return 2;
  if (is_for_other_chip(layout, source, soc)) return 6;
  const std::string stem = source.stem(), name = snake_case(definition.prototype.name);
  const auto is_not_for = [&](const soc::Soc& other) { return is_for_other_chip(layout, stem, other); };
  if (stem.substr(0, stem.rfind('_')) == name && std::ranges::any_of(soc::all(), is_not_for)) return 3;  // add_arch22
  return stem == name ? 4 : 5;
}

}  // namespace

std::unique_ptr<KernelSource> KernelSource::find(const Layout& layout, const host::Registry& registry,
                                                 const host::Definition& definition, const soc::Soc& soc,
                                                 const std::vector<std::string>& flags) {
  std::vector<std::tuple<int, size_t, fs::path>> ranked;
  for (const fs::path& source : layout.kernel_sources) {
    ranked.emplace_back(rank_of(layout, source, definition, soc), source.native().size(), source);
  }
  std::sort(ranked.begin(), ranked.end());
  const std::string name =
      definition.kernel_name.empty() ? snake_case(definition.prototype.name) : definition.kernel_name;
  for (const auto& [rank, length, source] : ranked) {
    SourceText text(source, kernel_include_folders(layout), flags);
    std::vector<KernelEntry> entries = text.kernels();
    const bool is_named_file = rank <= 4;
    if (!is_named_file || entries.size() != 1)
      std::erase_if(entries, [&](const KernelEntry& entry) { return entry.name != name; });
    if (entries.empty() && !is_named_file) continue;
    // A macro may hide the entry, and conditions may give it several forms.
    KernelEntry entry = entries.empty() ? KernelEntry{name, text.mentions("ASCENDC_TPL_ARGS_DECL"), {}} : entries[0];
    if (entries.size() > 1) {
      entry.parameters.clear();
      entry.is_template =
          std::ranges::any_of(entries, &KernelEntry::is_template) && text.mentions("ASCENDC_TPL_ARGS_DECL");
    }
    return std::make_unique<KernelSource>(std::move(text), std::move(entry), registry, definition);
  }
  return nullptr;
}

KernelSource::KernelSource(SourceText text, KernelEntry entry, const host::Registry& registry,
                           const host::Definition& definition)
    : text_(std::move(text)), entry_(std::move(entry)), registry_(registry), definition_(definition) {
  for (const fs::path& file : text_.files()) {
    const auto found = registry.templates.find(file);
    if (!entry_.is_template || template_ != nullptr || found == registry.templates.end()) continue;
    template_ = &found->second;
    conditional_selections_ = SourceText(file).mentions("if");
  }
  // Some kernels leave the declaration to the host.
  if (entry_.is_template && template_ == nullptr && registry.templates.size() == 1 && registry.operators.size() == 1) {
    template_ = &registry.templates.begin()->second;
  }
  reads_argument_block_ = text_.mentions("get_para_base");
  reads_key_ = template_ != nullptr;
  for (const char* word : {"TILING_KEY_IS", "TILING_KEY_LIST", "TILING_KEY_VAR", "KERNEL_TASK_TYPE"}) {
    reads_key_ |= text_.mentions(word);
  }
  std::map<std::string, uint32_t> first_with;
  for (uint32_t i = 0; i < definition.prototype.combinations(); ++i) {
    first_alike_.push_back(first_with.try_emplace(type_macros(i), i).first->second);
  }
}

std::optional<host::Instantiation> KernelSource::instantiation_of(uint64_t key) const {
  return template_ == nullptr ? std::nullopt : host::decode_tiling_key(*template_, key);
}

std::optional<uint64_t> KernelSource::selected_kernel_type(uint64_t key) const {
  const std::optional<host::Instantiation> instantiation = instantiation_of(key);
  return instantiation ? instantiation->kernel_type : std::nullopt;
}

uint64_t KernelSource::any_key() const {
  if (template_ != nullptr) return host::first_selected_key(*template_);
  for (const std::vector<std::string>& call : text_.calls("TILING_KEY_IS")) {
    if (!call[0].empty() && std::isdigit(call[0][0]) != 0) return std::strtoull(call[0].c_str(), nullptr, 0);
  }
  return 0;
}

std::string KernelSource::objection_to(uint64_t key) const {
  if (template_ == nullptr) return {};
  const std::optional<host::Instantiation> instantiation = instantiation_of(key);
  if (!instantiation) {
    return fmt::format("the tiling key {} stands for no arguments that ASCENDC_TPL_ARGS_DECL declares", key);
  }
  // Under conditions on the kernel's macros, the host has not seen every selection.
  if (instantiation->selected || template_->selections.empty() || conditional_selections_) return {};
  return fmt::format("no ASCENDC_TPL_ARGS_SEL lists {}, so the toolkit builds no kernel for it",
                     host::describe(*template_, *instantiation));
}

Variant KernelSource::variant_of(size_t combination, uint64_t key) const {
  return {first_alike_.at(combination), reads_key_ ? key : 0};
}

const host::TilingLayout* KernelSource::layout_for(uint64_t key) const {
  const std::string& name = definition_.prototype.name;
  auto found = registry_.layouts.find(fmt::format("{}_{}", name, key));
  if (found == registry_.layouts.end()) found = registry_.layouts.find(name);
  return found == registry_.layouts.end() ? nullptr : found->second;
}

size_t KernelSource::argument_count() const {
  const Prototype& prototype = definition_.prototype;
  const bool reports_shapes = std::ranges::any_of(prototype.outputs, &Parameter::shape_from_kernel);
  return prototype.inputs.size() + prototype.outputs.size() + (reports_shapes ? 3 : 2);
}

// A parameter goes by its name in the prototype, and not by its name in the kernel.
std::string KernelSource::type_macros(size_t combination) const {
  const Prototype& prototype = definition_.prototype;
  const size_t inputs = prototype.inputs.size(), count = inputs + prototype.outputs.size();
  std::set<std::string> taken;
  std::string macros;
  for (size_t i = 0; i < count; ++i) {
    const Parameter& parameter = i < inputs ? prototype.inputs[i] : prototype.outputs[i - inputs];
    std::string name = upper_cased(parameter.name);
    if (taken.contains(name)) name += "_REF";
    if (!taken.insert(name).second) continue;
    const auto define = [&](const std::string& prefix, const auto& value) {
      if (text_.mentions(prefix + name) || text_.mentions(prefix))
        macros += fmt::format("#define {}{} {}\n", prefix, name, value);
    };
    const ge::DataType dtype = definition_.kernel_dtypes[i][combination];
    define("DTYPE_", kernel_type_name(dtype));
    define("ORIG_DTYPE_", static_cast<int>(dtype));
    define("FORMAT_", static_cast<int>(parameter.formats[combination]));
  }
  return macros;
}

std::string KernelSource::tiling_declarations(const std::optional<host::Instantiation>& instantiation) const {
  std::set<std::string> registered;
  for (const std::vector<std::string>& call : text_.calls("REGISTER_TILING_DEFAULT")) {
    registered.insert(fmt::to_string(fmt::join(call, ",")));
  }
  std::string default_struct = registered.size() == 1 ? *registered.begin() : "";
  if (instantiation && !instantiation->tiling_struct.empty()) default_struct = instantiation->tiling_struct;

  std::vector<const host::TilingLayout*> layouts;
  for (const auto& [op_type, layout] : registry_.layouts) {
    const bool is_default = op_type == definition_.prototype.name;
    // A kernel that registers a plain struct may have named it like the host's class.
    if (registered.empty() && (is_default || text_.mentions(layout->name))) layouts.push_back(layout);
    if (registered.empty() && is_default) {
      default_struct = std::string(layout->in_library ? "::AscendC::tiling::" : "::") + layout->name;
    }
  }
  return (default_struct.empty() ? "" : fmt::format("#define ASCSIM_DEFAULT_TILING {}\n", default_struct)) +
         "#include \"ascsim/api/tiling_data/operator_kernel.h\"\n" + host::kernel_structs(layouts);
}

std::string KernelSource::preamble_of(const Variant& variant) const {
  const std::optional<host::Instantiation> instantiation = instantiation_of(variant.key);
  return fmt::format("#undef TILING_KEY_VAR\n#define TILING_KEY_VAR {}UL\n{}{}{}{}", variant.key,
                     instantiation && instantiation->deterministic ? "#define DETERMINISTIC_MODE 1\n" : "",
                     type_macros(variant.combination), numbering_macros(text_), tiling_declarations(instantiation));
}

std::string KernelSource::source_of(const Variant& variant, const std::string& file) const {
  const Prototype& prototype = definition_.prototype;
  const size_t count = argument_count();
  if (!entry_.parameters.empty() && entry_.parameters.size() != count) {
    throw Error(
        fmt::format("{}: the kernel {} has {} parameters, and {} needs {}: {} for its inputs, {} for its outputs, "
                    "then the workspace and the tiling",
                    file, entry_.name, entry_.parameters.size(), prototype.name, count, prototype.inputs.size(),
                    count - 2 - prototype.inputs.size()));
  }
  if (entry_.is_template && template_ == nullptr) {
    throw Error(fmt::format("{}: the kernel {} is a template, so one of its headers must hold ASCENDC_TPL_ARGS_DECL",
                            file, entry_.name));
  }
  if (const std::string objection = objection_to(variant.key); !objection.empty()) throw Error(objection);
  if (file.find_first_of("\"\n") != std::string::npos) {
    throw Error(fmt::format("{}: a source's path cannot hold a quotation mark or a line break", file));
  }

  const std::optional<host::Instantiation> instantiation = instantiation_of(variant.key);
  return fmt::format(
      R"({}#include "{}"
// Of overloads, the usual form.
constexpr auto ascsim_choose(void (*kernel)({})) {{ return kernel; }}
template <typename Kernel>
constexpr Kernel* ascsim_choose(Kernel* kernel) {{ return kernel; }}
#line 1 "{}"
constexpr auto {} = ascsim_choose(&{}{});
static_assert(ascsim::lowering::takes_addresses<{}>({}), "the kernel must take {} addresses: its inputs, its outputs, the workspace and the tiling");
)",
      preamble_of(variant), file, fmt::join(std::vector<std::string>(count, "__gm__ uint8_t*"), ", "), file,
      compiler::kExportedKernel, entry_.name, instantiation ? template_arguments(*template_, *instantiation) : "",
      count, compiler::kExportedKernel, count);
}

}  // namespace ascsim::op
