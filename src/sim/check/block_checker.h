// Every check on one core running one block, by the general rules: each record's footprint is held against the bounds,
// the accesses under way and the defined bytes. QuickChecker answers most records sooner, and leaves the rest to this.
#pragma once

#include "sim/check/api_types.h"
#include "sim/check/functions/function_checker.h"
#include "sim/check/other_cores.h"
#include "sim/check/tiles.h"

namespace ascsim::check {

class BlockChecker final : public isa::BlockListener {
 public:
  BlockChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical);
  ~BlockChecker() override { bounds_.finish(); }

  void executing(const isa::Record& record) override;
  void finished() override;
  isa::Digest* digest_of_stores() override { return other_cores_.digest_of_stores(); }
  isa::FunctionWatcher* function_watcher() override { return &function_; }

 private:
  friend class QuickChecker;

  void check_types(const isa::Record& record);
  void check_scratch(const isa::Record& call);
  void check_memory(const isa::Record& record);
  void check_scalar(const isa::ScalarAccess& scalar);
  void receive_from_other_cores();

  LaunchState& launch_;
  const isa::CoreState& core_;
  Reporter reporter_;
  PipeOrder order_;
  ApiTypes types_;
  Bounds bounds_;
  PipeRaces races_;
  Definedness definedness_;
  Tiles tiles_;  // Only QuickChecker starts any.
  OtherCores other_cores_;
  NeighbourRaces neighbours_;
  FunctionChecker function_{reporter_, definedness_, core_};
  isa::Footprint footprint_;
  std::vector<Residence> places_;  // Of each access of the footprint.
};

}  // namespace ascsim::check
