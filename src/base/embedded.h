// A data file that the build has put into the library.
#pragma once

#include <string_view>

namespace ascsim {

struct EmbeddedFile {
  std::string_view name, text;
};

}  // namespace ascsim
