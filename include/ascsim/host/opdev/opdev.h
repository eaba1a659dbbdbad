// What each of the toolkit's opdev/ headers leads to.
#pragma once

#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "ascsim/host/acl/acl.h"
#include "ascsim/host/opdev/launcher.h"
#include "ascsim/host/opdev/log.h"
#include "ascsim/host/opdev/utilities.h"

// Users' code relies on the toolkit's headers for this.
namespace op {
using std::string;
}  // namespace op
