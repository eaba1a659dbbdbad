// A documented name of the host's Matmul tilers.
#pragma once

#include "matmul/host_tilers.h"
