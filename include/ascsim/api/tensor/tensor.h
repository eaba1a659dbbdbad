// The tensor API of dav-3510, AscendC::Te. kernel_operator.h does not include it.
#pragma once

#include "ascsim/api/kernel_operator.h"
#include "ascsim/api/tensor/atoms.h"
#include "ascsim/api/tensor/older_names.h"
