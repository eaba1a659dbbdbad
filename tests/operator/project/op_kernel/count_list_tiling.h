#pragma once

#include <cstdint>

#include "ascendc/host_api/tiling/template_argument.h"

struct CountListTiling {
  int64_t weights[2];
  struct {
    bool negate;
  } options;
};

ASCENDC_TPL_ARGS_DECL(CountList, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_INT32, C_DT_INT64, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(STEP, 2, ASCENDC_TPL_UI_LIST, 10, 20, 30), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT32, C_DT_INT64),
                                     ASCENDC_TPL_UINT_SEL(STEP, ASCENDC_TPL_UI_LIST, 10, 20)), );
