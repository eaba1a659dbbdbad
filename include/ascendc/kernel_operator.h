// The Ascend C language. It includes no heavy standard header: kernels must compile quickly.
#pragma once

// Language

// Memory
#include "memory/global_tensor.h"
#include "memory/local_tensor.h"

// System

// Synchronisation

// Movement

// Vector: element-wise
#include "vector/mask.h"

// Vector: across lanes

// Cube

// Debugging

// Tiling

// High-level APIs

// Matmul

// What ascsim lacks
