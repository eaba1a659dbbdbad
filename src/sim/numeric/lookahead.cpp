#include "sim/numeric/lookahead.h"

namespace ascsim::numeric {

__thread Lookahead lookahead;

}  // namespace ascsim::numeric
