#pragma once

#include "ascsim/host/aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

// Packages load themselves on their first call, so these have nothing to set up or take down.
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif
