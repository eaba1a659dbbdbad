// What the driver precompiles for Ascend C sources.
#pragma once

// Standard headers first: the language redefines some of their names.
#include "ascsim/prelude/host.h"
//
#include "ascsim/api/kernel_operator.h"
#include "ascsim/prelude/builtin.h"
#include "ascsim/prelude/float_functions.h"
