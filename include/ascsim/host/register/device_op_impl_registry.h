// Tiling on the device. Here the same function runs on the host.
#pragma once

#include "ascsim/host/register/op_impl_registry.h"

#define DEVICE_IMPL_OP_OPTILING IMPL_OP
