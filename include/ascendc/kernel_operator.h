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
#include "vector/permute.h"
#include "vector/reduce.h"
#include "vector/sort.h"

// Cube

// Debugging

// Tiling

// High-level APIs

// Matmul

// What ascsim lacks
