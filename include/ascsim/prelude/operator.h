// What is precompiled for the host code of operator projects, after the standard headers.
#pragma once

#include "ascsim/host/graph/utils/type_utils.h"
#include "ascsim/host/platform/platform_infos_def.h"
#include "ascsim/host/register/op_def_registry.h"
#include "ascsim/host/register/tilingdata_base.h"
#include "ascsim/prelude/host.h"
