// What a program with <<<>>> includes under ASCENDC_CPU_DEBUG. `ascsim cc` handles the launches in every mode.
#pragma once

#include "acl/acl.h"
#include "tikicpulib.h"
