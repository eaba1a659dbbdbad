// Another documented name of lib/matmul_intf.h.
#pragma once

#include "lib/matmul_intf.h"
