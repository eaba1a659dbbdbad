#include "driver/rewriter/passes.h"

namespace ascsim::driver::rewriter {

void mark_dialect(Unit& /*unit*/) {}

}  // namespace ascsim::driver::rewriter
