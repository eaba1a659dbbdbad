// The <<<>>> rewriter and its tokenizer.
#include "compiler/rewriter/rewriter.h"

#include <algorithm>

#include "compiler/rewriter/tokens.h"
#include "harness.h"

namespace ascsim::fuzz {
namespace {

using namespace compiler::rewriter;

constexpr std::string_view kAppendix = "\n# 1 \"<ascsim>\" 3\n";

size_t lines_of(std::string_view text) { return std::ranges::count(text, '\n'); }

// Most passes look only at text whose brackets pair up, as few mutations leave them.
std::string with_brackets_paired(std::string_view input) {
  constexpr std::string_view kOpeners = "([{", kClosers = ")]}";
  std::string text, awaited;
  for (char c : input) {
    if (const size_t kind = kOpeners.find(c); kind != kOpeners.npos) awaited += kClosers[kind];
    if (kClosers.find(c) != kClosers.npos) {
      if (awaited.empty()) continue;
      c = awaited.back();
      awaited.pop_back();
    }
    text += c;
  }
  return text.append(awaited.rbegin(), awaited.rend());
}

}  // namespace

void try_input(std::string_view input) {
  if (input.empty() || contains(input, "<ascsim>")) return;
  const auto choices = static_cast<uint8_t>(input.back());
  input.remove_suffix(1);
  std::string text = (choices & 3) == 3 ? std::string(input) : with_brackets_paired(input);
  if ((choices & 4) != 0) text = "__global__ void k(half x) { " + text + " }";
  const RewriteOptions options = {.arch = (choices & 0x30) == 0x30 ? 3510U : 2201U,
                                  .launch_functions = (choices & 8) != 0,
                                  .image = static_cast<Image>((choices >> 6) % 3)};

  const std::string result = rewrite(text, options).text;
  const std::string_view body = std::string_view(result).substr(0, result.find(kAppendix));
  require(lines_of(body) == lines_of(text), "every line keeps its number", body);
  if (std::ranges::none_of(std::array{"__", "<<", "aicore", "TPipe", "inline"},
                           [&](const char* sign) { return contains(text, sign); })) {
    require(body == text, "plain C++ stays as it is", body);
  }
  if (!contains(text, "#")) return;
  require(lines_of(without_definitions(text)) == lines_of(text), "a definition leaves its line behind");
  user_files(text);
}

}  // namespace ascsim::fuzz
