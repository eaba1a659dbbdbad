// What is precompiled for the host code of operator projects, after the standard headers.
#pragma once

#include "ascsim/prelude/host.h"
#include "graph/utils/type_utils.h"
#include "platform/platform_infos_def.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
