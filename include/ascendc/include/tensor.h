// Another name of the header.
#pragma once

#include <tensor_api/tensor.h>
