#include "compiler/rewriter/passes.h"

namespace ascsim::compiler::rewriter {
namespace {

constexpr int kMaxConfigurationSteps = 512;

// The first token of the expression that names the kernel and ends at `last`.
Index callee_begin(const Tokens& t, Index last) {
  for (Index i = last;;) {
    if (t[i] == ")") return t[i].partner;
    while (t[i] == "]" && t[i].partner != kNone) i = t[i].partner - 1;
    if (t[i] == ">") i = t.opening_angle(i) - 1;
    if (!t[i].is_name()) return kNone;
    if (t[i - 1] == "template") --i;
    if (!t[i - 1].is_any({"::", ".", "->"})) return i;
    const bool scoped = t[i - 2].is_name() ? !t[i - 2].is_any({"return", "else", "do"}) : t[i - 2].is_any({">", "]"});
    if (!scoped) return i - 1;
    i -= 2;
  }
}

// The parenthesis after the closing >>>.
Index argument_list(const Tokens& t, Index configuration) {
  Index i = configuration;
  for (int steps = 0; steps < kMaxConfigurationSteps && i < t.size(); ++steps, i = t.next(i)) {
    if (t[i] == ";" || t[i].closes()) break;
    const bool after_chevrons = i - 3 >= configuration && t[i - 1] == ">" && t[i - 2] == ">" && t[i - 3] == ">";
    if (t[i] == "(" && after_chevrons && t[i].partner != kNone) return i;
  }
  return kNone;
}

}  // namespace

void rewrite_launches(Tokens& t) {
  Index done = 0;
  bool device_only = false;  // See api/tiling_data/operator_kernel.h.
  for (Index i = 0; i < t.size(); ++i) {
    device_only |= t[i] == "ascsim_device_only";
    if (t[i] != "<<" || t[i + 1] != "<" || t[i - 1] == "operator") continue;
    const TokenRange callee = {callee_begin(t, i - 1), i};
    const Index arguments = argument_list(t, i + 2);
    if (callee.begin < done || arguments == kNone) continue;
    if (device_only) {
      t.erase({callee.begin, t[arguments].partner});
      done = i = t[arguments].partner;
      t.replace(i, "void()");
      continue;
    }
    t.replace(arguments - 3, "), " + t.spelling(callee));
    t.erase({arguments - 2, arguments});
    t.insert_after(t[arguments].partner, ")");
    t.erase({callee.begin, i + 2});
    t.replace(i, "(::ascsim::lowering::LaunchConfiguration(");
    done = i = arguments;
  }
}

}  // namespace ascsim::compiler::rewriter
