#include "check/checker.h"

#include "check/constraints.h"

namespace ascsim::check {
namespace {

class Checker final : public isa::Listener {
 public:
  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& /*core*/, uint32_t /*physical*/) override {
    return nullptr;
  }
};

}  // namespace

std::unique_ptr<isa::Listener> make_checker(const soc::Soc& /*soc*/) { return std::make_unique<Checker>(); }

}  // namespace ascsim::check
