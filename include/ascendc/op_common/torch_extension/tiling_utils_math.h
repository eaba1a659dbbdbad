#pragma once

#include "op_common/op_host/tiling_base_util.h"
#include "op_common/op_host/util/math_util.h"
