// Tells whether a folder of the cache still holds what was put there.
#pragma once

#include "base/files.h"

namespace ascsim {

// Records the checksum of every file in and below the folder, in a further file.
void seal(const fs::path& folder);

// False without a seal, or if a file that it records is missing or differs. Files are read only if one has been
// touched, or the machine has been restarted, since the last look: a loss of power can zero a file and keep its times.
bool is_intact(const fs::path& folder);

void break_seal(const fs::path& folder);

}  // namespace ascsim
