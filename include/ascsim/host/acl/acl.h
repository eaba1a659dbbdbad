// ACL, the host's interface to the device.
#pragma once

#include "ascsim/host/acl/acl_base.h"
#include "ascsim/host/acl/acl_mdl.h"
#include "ascsim/host/acl/acl_rt.h"

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 17
#define ACL_PATCH_VERSION 0
