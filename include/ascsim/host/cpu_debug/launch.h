// What a program with <<<>>> includes under ASCENDC_CPU_DEBUG. `ascsim cc` handles the launches in every mode.
#pragma once

#include "ascsim/host/acl/acl.h"
#include "ascsim/host/cpu_debug/kernel.h"
