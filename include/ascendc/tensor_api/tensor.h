// The tensor API of dav-3510, AscendC::Te. kernel_operator.h does not include it.
#pragma once

#include "kernel_operator.h"
#include "tensor_api/atoms.h"
#include "tensor_api/older_names.h"
