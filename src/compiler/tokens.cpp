#include "compiler/tokens.h"

#include <cstring>

#include "base/installation.h"
#include "compiler/request.h"

namespace ascsim::compiler {

std::vector<Token> tokens_of(std::string_view source) {
  const auto fill = [&](const fs::path& folder) {
    write_file(folder / "source", source);
    run_translator({.action = "tokens", .source = folder / "source", .output = folder / "places"});
    fs::remove(folder / "source");
  };
  const Key key = Key("tokens").add(stamp_of(installation() / kTranslator)).add(source);
  const std::string places = read_file(cached(key, fill) / "places");
  std::vector<Token> tokens(places.size() / sizeof(TokenPlace));
  for (size_t i = 0; i < tokens.size(); ++i) {
    TokenPlace place{};
    std::memcpy(&place, places.data() + i * sizeof(place), sizeof(place));
    tokens[i] = {source.substr(place.offset, place.bytes), place.role};
  }
  return tokens;
}

}  // namespace ascsim::compiler
