// ascsim._native: Caller for Python. python/ascsim/_native.pyi describes it, and the package is its only user.
#include <fmt/core.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

#include "base/installation.h"
#include "sim/findings/results.h"
#include "sim/findings/text.h"
#include "tools/python/caller.h"
#include "tools/python/interruption.h"
#include "tools/report/folder.h"
#include "tools/report/json_text.h"
#include "tools/report/page.h"
#include "tools/report/terminal.h"

namespace nb = nanobind;

namespace ascsim::python {
namespace {

using report::ProfiledRun;
using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
// For each parameter its tensors, each a dtype's name or "", a shape, and the values if there are any.
using Side = std::vector<std::vector<std::tuple<std::string_view, op::Shape, std::optional<Array>>>>;

// Users' text may be in any encoding.
nb::str text(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

template <typename Items, typename Convert>
nb::list list_of(const Items& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  const auto raise = [](const char* type, const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("ascsim._findings").attr(type).ptr(), text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const BuildError& error) {
    raise("BuildError", error);
  } catch (const std::runtime_error& error) {
    raise("Error", error);
  }
}

std::vector<std::vector<op::Tensor>> tensors_of(const Side& side) {
  std::vector<std::vector<op::Tensor>> parameters;
  for (const auto& given : side) {
    std::vector<op::Tensor>& tensors = parameters.emplace_back();
    for (const auto& [name, shape, values] : given) {
      const std::optional<ge::DataType> dtype = name.empty() ? ge::DT_UNDEFINED : op::dtype_named(name);
      if (!dtype) throw Error(fmt::format("no operator takes the dtype {}", name));
      op::Tensor& tensor = tensors.emplace_back(op::Tensor{*dtype, ge::FORMAT_ND, shape});
      if (!values) continue;
      if (values->nbytes() != tensor.bytes()) throw Error(fmt::format("arrays of {} are not supported", name));
      tensor.data = const_cast<void*>(values->data());
    }
  }
  return parameters;
}

op::AttributeValue attribute_of(const op::Attribute& attribute, nb::handle given) {
  constexpr std::array kKinds = {"a bool",          "an int",         "a float",          "a str",
                                 "a list of bools", "a list of ints", "a list of floats", "a list of lists of ints"};
  op::AttributeValue value = attribute.value;
  if (!given.is_none() && !std::visit([&](auto& held) { return nb::try_cast(given, held); }, value)) {
    const std::string message =
        fmt::format("{} must be {}, not {}", attribute.name, kKinds.at(value.index()), nb::repr(given).c_str());
    throw nb::type_error(message.c_str());
  }
  return value;
}

Arguments arguments_of(const Caller& caller, const Side& inputs, const Side& outputs, std::vector<bool> given,
                       const nb::list& attributes) {
  Arguments arguments = {{tensors_of(inputs), tensors_of(outputs), {}}, std::move(given)};
  for (const op::Attribute& attribute : caller.op().prototype().attributes) {
    arguments.call.attributes.push_back(attribute_of(attribute, attributes[arguments.call.attributes.size()]));
  }
  return arguments;
}

nb::tuple describe(const op::Prototype& prototype) {
  const auto parameter = [](const op::Parameter& p) {
    constexpr std::array kPresences = {"required", "optional", "dynamic"};
    return nb::make_tuple(text(p.name), kPresences.at(static_cast<size_t>(p.presence)),
                          list_of(p.dtypes, [](ge::DataType dtype) { return op::name_of(dtype); }));
  };
  const auto attribute = [](const op::Attribute& a) {
    const auto convert = [](const auto& value) { return nb::cast(value); };
    const auto* const string = std::get_if<std::string>(&a.value);
    return nb::make_tuple(text(a.name), a.required && !a.has_default,
                          string != nullptr ? nb::object(text(*string)) : std::visit(convert, a.value));
  };
  return nb::make_tuple(text(prototype.name), list_of(prototype.inputs, parameter),
                        list_of(prototype.outputs, parameter), list_of(prototype.attributes, attribute));
}

nb::tuple describe(const findings::Finding& finding) {
  const auto note = [&](const findings::Note& n) {
    const findings::Location& location = n.location.file.empty() ? finding.location : n.location;
    return nb::make_tuple(text(location.file), location.line, text(n.message));
  };
  return nb::make_tuple(isa::name_of(finding.rule), findings::name_of(finding.severity), text(finding.location.file),
                        finding.location.line, text(finding.message), text(finding.kernel), finding.core, finding.count,
                        list_of(finding.notes, note), text(findings::format_finding(finding, {})));
}

nb::list describe(const std::vector<findings::Finding>& found) {
  return list_of(found, [](const findings::Finding& finding) { return describe(finding); });
}

nb::tuple read_document(const nb::bytes& path) {
  const findings::Results results = findings::read_document(text_of(path));
  return nb::make_tuple(describe(results.findings), results.launches.size());
}

nb::list outputs_of(const Called& called) {
  size_t next = 0;
  const auto output = [&](const op::Tensor& tensor) {
    nb::object bytes = nb::none();
    if (called.completed) {
      const nb::capsule owner(new std::shared_ptr<void>(called.memory[next++]),
                              [](void* memory) noexcept { delete static_cast<std::shared_ptr<void>*>(memory); });
      bytes = nb::cast(nb::ndarray<nb::numpy, uint8_t>(tensor.data, {tensor.bytes()}, owner));
    }
    return nb::make_tuple(op::name_of(tensor.dtype), tensor.shape, bytes);
  };
  return list_of(called.plan.call.outputs, [&](const auto& tensors) { return list_of(tensors, output); });
}

void load(Caller* self, const nb::bytes& folder, const std::string& name, const std::string& soc,
          const std::vector<nb::bytes>& flags, std::optional<bool> checks, const std::vector<std::string>& allowed,
          std::optional<bool> strict, std::optional<double> timeout, std::optional<uint32_t> threads,
          std::optional<uint64_t> seed) {
  runtime::Settings settings = runtime::Settings::from_environment();
  machine::Options& machine = settings.machine;
  machine = {threads.value_or(machine.threads), timeout.value_or(machine.timeout_seconds), seed.value_or(machine.seed),
             checks.value_or(machine.checks)};
  for (const std::string& rule : allowed) settings.allowed.push_back(findings::rule_named(rule));
  settings.strict = strict.value_or(settings.strict);
  settings.checks_host = false;
  op::BuildOptions options = {soc, {}};
  options.allow_dialect = std::ranges::count(settings.allowed, isa::Rule::device_dialect) != 0;
  for (const nb::bytes& flag : flags) options.flags.push_back(text_of(flag));
  const std::string path = text_of(folder);
  const nb::gil_scoped_release released;
  new (self) Caller(path, name, options, std::move(settings));
}

Called call(Caller& caller, Caller::Step step, bool on_main_thread, const Side& inputs, const Side& outputs,
            std::vector<bool> given, const nb::list& attributes,
            const std::vector<std::tuple<size_t, size_t>>& in_place) {
  Arguments arguments = arguments_of(caller, inputs, outputs, std::move(given), attributes);
  for (const auto& [parameter, index] : in_place) arguments.call.inputs.at(parameter).at(index).in_place = true;
  try {
    const CancelOnInterrupt interruption(on_main_thread);
    const nb::gil_scoped_release released;
    return caller.call(std::move(arguments), step);
  } catch (const Error&) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
  }
}

nb::tuple tiling_of(const Caller& caller, const Called& called) {
  const op::Tiling& tiling = called.plan.tiling;
  const std::vector<op::FieldValue> fields = [&] {
    const nb::gil_scoped_release released;
    return caller.fields(called.plan);
  }();
  return nb::make_tuple(tiling.blocks, tiling.key, tiling.workspace_bytes,
                        nb::bytes(tiling.data.data(), tiling.data.size()),
                        list_of(fields, [](const auto& field) { return nb::make_tuple(field.name, field.value); }));
}

nb::object copy_of_sources(const Caller& caller) {
  const auto bytes = [](const std::string& word) { return nb::bytes(word.data(), word.size()); };
  const auto copy = caller.copy_of_sources();
  if (!copy) return nb::none();
  return nb::make_tuple(bytes(copy->first), bytes(caller.root()), list_of(copy->second, bytes));
}

std::optional<ProfiledRun> run_of(const Called& called) {
  if (!called.launch) return std::nullopt;
  return ProfiledRun{called.launch->op_type, {*called.launch}};
}

void define_run(nb::module_& module) {
  nb::class_<ProfiledRun>(module, "Run")
      .def_prop_ro("predicted_us", &ProfiledRun::total_us)
      .def("json", [](const ProfiledRun& run) { return report::json_text(run.launches[0].profile); })
      .def("text", [](const ProfiledRun& run) { return text(report::format_run(run)); })
      .def("page",
           [](const ProfiledRun& run) {
             return text(report::report_page({&run, 1}));
           })
      .def("files", [](const ProfiledRun& run) {
        return list_of(report::report_files({&run, 1}), [](const report::OutputFile& file) {
          return nb::make_tuple(file.path, nb::bytes(file.text.data(), file.text.size()));
        });
      });
}

void define_caller(nb::module_& module) {
  nb::enum_<Caller::Step>(module, "Step")
      .value("plan", Caller::Step::plan)
      .value("run", Caller::Step::run)
      .value("profile", Caller::Step::profile);
  nb::class_<Called>(module, "Called")
      .def_ro("completed", &Called::completed)
      .def_prop_ro("refusal", [](const Called& called) { return text(called.plan.refusal); })
      .def_prop_ro("printed", [](const Called& called) { return text(called.output); })
      .def("findings", [](const Called& called) { return describe(called.findings); })
      .def("outputs", outputs_of)
      .def("run", run_of);
  nb::class_<Caller>(module, "Caller")
      .def("__init__", load, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def_prop_ro("soc", [](const Caller& caller) { return caller.op().soc().name; })
      .def("prototype", [](const Caller& caller) { return describe(caller.op().prototype()); })
      .def("call", call)
      .def("tiling", tiling_of)
      .def("copy_of_sources", copy_of_sources)
      .def("options", [](const Caller& caller, const Side& inputs, const Side& outputs, std::vector<bool> given,
                         const nb::list& attributes) {
        return caller.options_for(arguments_of(caller, inputs, outputs, std::move(given), attributes));
      });
}

}  // namespace
}  // namespace ascsim::python

NB_MODULE(_native, module) {
  using namespace ascsim;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(python::translate);
  module.attr("version") = ASCSIM_VERSION;
  module.def("installation", [] { return nb::bytes(installation().c_str()); });
  module.def("read_document", python::read_document);
  python::define_run(module);
  python::define_caller(module);
}
