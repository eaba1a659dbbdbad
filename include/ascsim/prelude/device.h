// What the driver precompiles for Ascend C sources.
#pragma once

// Standard headers first: the language redefines some of their names.
#include "ascsim/prelude/host.h"
//
#include "ascsim/prelude/builtin.h"
#include "ascsim/prelude/float_functions.h"
#include "kernel_operator.h"
