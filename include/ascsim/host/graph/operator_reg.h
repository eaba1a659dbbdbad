// REG_OP: an operator's prototype for graphs. The OpDef says the same, and is what ascsim reads.
#pragma once

#include "ascsim/host/graph/operator.h"

#define REG_OP(type) ASCSIM_UNREGISTERED_AS(__COUNTER__)
#define INPUT(...) ascsim_more()
#define OPTIONAL_INPUT(...) ascsim_more()
#define DYNAMIC_INPUT(...) ascsim_more()
#define OUTPUT(...) ascsim_more()
#define DYNAMIC_OUTPUT(...) ascsim_more()
#define ATTR(...) ascsim_more()
#define REQUIRED_ATTR(...) ascsim_more()
#define DATATYPE(...) ascsim_more()
#define OP_END_FACTORY_REG(type) ascsim_more();
