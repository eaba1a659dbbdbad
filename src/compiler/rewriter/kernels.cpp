#include <fmt/core.h>

#include <algorithm>

#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {
namespace {

class KernelRewriter {
 public:
  KernelRewriter(Source& unit, const Declaration& kernel)
      : unit_(unit),
        t_(unit.tokens),
        kernel_(kernel),
        name_(t_[kernel.name].text),
        code_(unit.reachable_from(kernel)),
        usage_(usage_of(unit, code_)) {
    if (const auto other = unit.options.other_image.find(name_); other != unit.options.other_image.end()) {
      usage_.cube |= other->second.cube;
      usage_.vector |= other->second.vector;
      usage_.matmul_client |= other->second.matmul_client;
      usage_.cross_core |= other->second.cross_core;
      usage_.raw_global_stores |= other->second.raw_global_stores;
    }
  }

  const Usage& usage() const { return usage_; }

  void rewrite() {
    const RewriteOptions& options = unit_.options;
    std::string workspace = "nullptr", captures;
    for (const TokenRange parameter : t_.items(kernel_.parameters)) {
      const Index name = declared_name(t_, parameter);
      if (name == kNone) continue;
      if (t_.mentions(parameter, "__kfc_workspace__")) workspace = t_[name].text;
      captures += fmt::format(t_[name - 1] == "..." ? fmt::runtime("((void){}, ...); ") : fmt::runtime("(void){}; "),
                              t_[name].text);
    }
    std::string call = "::ascsim::lowering::run_kernel";
    if (options.image == Image::only) {
      captures.clear();
    } else {
      // Both images must capture the same parameters in the same order, and agree on a name for the kernel.
      call = fmt::format("struct ascsim_{0}; ::ascsim::lowering::{1}<ascsim_{0}*>", options.unit_id,
                         options.image == Image::cube ? "offer_cube_half" : "run_split_kernel");
    }
    const Index from_framework = framework_workspace();
    if (from_framework != kNone) workspace = t_[from_framework].text;
    // The kernel gets the part after the system's, which Matmul writes.
    if (from_framework != kNone || (usage_.matmul_client && workspace != "nullptr")) {
      captures += fmt::format("if ({0}) {0} = (decltype({0}))::AscendC::GetUserWorkspace((uint8_t*){0}); ", workspace);
    }
    t_.insert_after(kernel_.body, fmt::format(" {}({{{}, {}, {}, {}, {}, {}}}, {}, [=]() mutable -> void {{ {}", call,
                                              string_literal(name_), t_.site(kernel_.name), mix(), options.arch,
                                              options.auto_sync, usage_.raw_global_stores, workspace, captures));
    t_.insert_before(kernel_.all.end - 1, "}); ");
    for (Index i = kernel_.body; i < kernel_.all.end; ++i) {
      if (t_[i].is_any({"__func__", "__FUNCTION__"})) t_.replace(i, string_literal(name_));
    }
  }

  // aclrtlaunch_NAME, for host code that cannot write <<<>>>. Returns its definition.
  std::string add_launch_function(Rewritten& result) const {
    std::string parameters, arguments, includes;
    int number = 0;
    for (TokenRange parameter : t_.items(kernel_.parameters)) {
      const Index name = declared_name(t_, parameter);
      parameter.end = name != kNone ? name : t_.find(parameter, "=");
      const bool pointer = t_.mentions(parameter, "*");
      const std::string type = t_.spelling(parameter);
      if (type == "void") continue;
      parameters += fmt::format(", {} argument{}", pointer ? "void*" : host_type(parameter, includes), number);
      const bool by_address = !pointer && is_struct(parameter);
      arguments += fmt::format("{}{}argument{}", number == 0 ? "" : ", ",
                               pointer ? "(" + type + ")" : (by_address ? "*" : ""), number);
      ++number;
    }
    const std::string head =
        fmt::format("extern \"C\" uint32_t aclrtlaunch_{}(uint32_t blocks, void* stream{})", name_, parameters);
    result.launch_headers[fmt::format("aclrtlaunch_{}.h", name_)] = fmt::format(
        "// Written by ascsim.\n#pragma once\n\n#include <cstdint>\n\n#include \"ascsim/host/acl/acl.h\"\n\n#ifndef "
        "ACLRT_LAUNCH_KERNEL\n#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel\n#endif\n\n{}{};\n",
        includes, head);
    return fmt::format(
        "{} {{ ::ascsim::lowering::LaunchConfiguration configuration(blocks, 0, stream); {}({}); return 0; }}\n", head,
        name_, arguments);
  }

 private:
  // With ascendc_library, HAVE_WORKSPACE makes the last parameter, or the one before the tiling, a workspace as
  // operator projects have it (guide/编程指南/附录/基于样例工程完成Kernel直调.md).
  Index framework_workspace() const {
    if (!unit_.options.launch_functions || !unit_.defines("HAVE_WORKSPACE")) return kNone;
    const std::vector<TokenRange> parameters = t_.items(kernel_.parameters);
    const size_t from_end = unit_.defines("HAVE_TILING") ? 2 : 1;
    if (parameters.size() < from_end) return kNone;
    const TokenRange parameter = parameters[parameters.size() - from_end];
    return t_.mentions(parameter, "*") ? declared_name(t_, parameter) : kNone;
  }

  bool is_struct(TokenRange type) const {
    const auto named = unit_.by_name.find(t_[type.end - 1].text);
    return named != unit_.by_name.end() &&
           std::any_of(named->second.begin(), named->second.end(),
                       [](const Declaration* one) { return one->kind == Declaration::Kind::type; });
  }

  // The host passes a struct by its address.
  std::string host_type(TokenRange type, std::string& forward_declarations) const {
    if (!is_struct(type)) return t_.spelling(type);
    if (t_[type.end - 2] != "::") forward_declarations += fmt::format("struct {};\n", t_[type.end - 1].text);
    return t_.spelling(type) + "*";
  }

  // An expression of type isa::CoreMix.
  std::string mix() const {
    // The qualifier may be on an earlier declaration alone.
    std::vector<const Declaration*> declarations = {&kernel_};
    if (const auto named = unit_.by_name.find(name_); named != unit_.by_name.end()) {
      std::copy_if(named->second.begin(), named->second.end(), std::back_inserter(declarations),
                   [](const Declaration* other) { return other->kernel && other->body == kNone; });
    }
    for (const Declaration* declaration : declarations) {
      const TokenRange head = declaration->head();
      if (const Index at = t_.find(head, "__mix__"); at != head.end && t_[at + 1] == "(") {
        return "::ascsim::lowering::mixed_cores" + t_.spelling({at + 1, t_.next(at + 1)}, false);
      }
      if (t_.find(head, "__cube__") != head.end) return "::ascsim::isa::CoreMix{1, 0, false}";
      if (t_.find(head, "__vector__") != head.end) return "::ascsim::isa::CoreMix{0, 1, false}";
    }
    return task_type(inferred_mix());
  }

  // KERNEL_TASK_TYPE_DEFAULT is __ascsim_task_type(type), and KERNEL_TASK_TYPE is __ascsim_task_type(condition, type).
  std::string task_type(std::string fallback) const {
    std::string choices;
    bool has_default = false;
    for (const Declaration* declaration : code_) {
      for (Index i = declaration->all.begin; i < declaration->all.end; ++i) {
        if (t_[i] != "__ascsim_task_type" || t_[i + 1] != "(") continue;
        const std::vector<TokenRange> operands = t_.items({i + 2, t_[i + 1].partner});
        if (operands.empty()) continue;
        const std::string mix = fmt::format("::ascsim::lowering::cores_of({})", t_.spelling(operands.back(), false));
        if (operands.size() > 1) {
          choices += fmt::format("{} ? {} : ", t_.spelling(operands[0], false), mix);
        } else if (!has_default) {
          fallback = mix;
          has_default = true;
        }
      }
    }
    return choices + fallback;
  }

  std::string inferred_mix() const {
    const bool cube = usage_.cube || usage_.matmul_client;
    const bool cube_alone =
        usage_.matmul_client ? unit_.options.cube_only || unit_.defines("ASCENDC_CUBE_ONLY") : !usage_.vector;
    if (cube && !cube_alone) return "::ascsim::isa::CoreMix{1, 2, true}";
    return fmt::format("::ascsim::isa::CoreMix{{{:d}, {:d}, {}}}", cube, !cube, usage_.cross_core);
  }

  Source& unit_;
  Tokens& t_;
  const Declaration& kernel_;
  std::string name_;
  std::vector<const Declaration*> code_;
  Usage usage_;
};

}  // namespace

std::string rewrite_kernels(Source& unit, Rewritten& result) {
  std::string appendix;
  for (const Declaration& kernel : unit.declarations) {
    if (!kernel.kernel || kernel.kind != Declaration::Kind::function || kernel.body == kNone) continue;
    KernelRewriter rewriter(unit, kernel);
    rewriter.rewrite();
    result.usage.emplace(unit.tokens[kernel.name].text, rewriter.usage());
    if (unit.options.launch_functions && !kernel.is_template) appendix += rewriter.add_launch_function(result);
  }
  return appendix;
}

}  // namespace ascsim::compiler::rewriter
