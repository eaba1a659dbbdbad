// Completes the stand-in for the vendor's toolkit, for an installation that came without its links.
#pragma once

#include "base/files.h"

namespace ascsim {

// Inside an installation. Beside it, toolkit.links has a line for each link: its path, a tab, and its target.
inline constexpr const char* kToolkit = "share/ascsim/toolkit";

// The installation's own if that has its links. Otherwise one in the user's data folder, made or renewed as needed.
// Its path lasts across upgrades, as do the operator packages in it.
fs::path complete_toolkit(const fs::path& installation);

}  // namespace ascsim
