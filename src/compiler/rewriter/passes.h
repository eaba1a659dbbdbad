// The rewriter's passes, in the order in which they run.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "compiler/rewriter/outline.h"
#include "compiler/rewriter/rewriter.h"

namespace ascsim::compiler::rewriter {

// One source, as the passes share it.
struct Source {
  Source(Tokens& of_tokens, const RewriteOptions& with_options);

  // The user's declarations that a function names, directly or through others, and itself. Names are all that it goes
  // by, so it may find too many.
  std::vector<const Declaration*> reachable_from(const Declaration& function) const;

  bool defines(std::string_view macro) const { return macros.contains(macro); }

  Tokens& tokens;
  const RewriteOptions& options;
  std::vector<Declaration> declarations;
  std::unordered_set<std::string_view> macros;  // Those that were defined at some point.
  // The user's, outside classes and without host functions.
  std::unordered_map<std::string_view, std::vector<const Declaration*>> by_name;
};

// Drops the keywords that the host compiler lacks. The later passes still see them as tokens.
void erase_keywords(Tokens& tokens);

// kernel<<<configuration>>>(arguments) becomes (LaunchConfiguration(configuration), kernel(arguments)).
void rewrite_launches(Tokens& tokens);

// The body of each __global__ function becomes a closure that it launches. Returns the text to add at the end.
std::string rewrite_kernels(Source& unit, Rewritten& result);

// Variables in local memories and __BLOCK_LOCAL__ ones become references to storage of the running core.
void rewrite_storage(Source& unit);

// What the device compiler refuses reports `device-dialect` when a core reaches it.
void mark_dialect(Source& unit);

// Device functions see the forms of sqrt and its like that keep a float a float (language/scalar_functions.h).
void open_device_math(Source& unit);

Usage usage_of(const Source& unit, const std::vector<const Declaration*>& code);

}  // namespace ascsim::compiler::rewriter
