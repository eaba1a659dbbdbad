// The undefined bytes among those that a program takes for results, and the findings about them.
#pragma once

#include "sim/check/global_memory.h"
#include "sim/isa/operands.h"

namespace ascsim::check {

class UndefinedResults {
 public:
  // `bytes` lie in the region. See isa::find_poison() for the unit.
  UndefinedResults(const Region& region, std::span<const uint8_t> bytes, uint32_t poison_unit);

  // Offsets are into `bytes`. An origin with no API stands for bytes that nothing wrote.
  void add(const Origin& origin, uint64_t begin, uint64_t end);
  bool has_unwritten_bytes() const;

  // The host may not need every byte that it copies, so some findings are only warnings.
  void report_in_copy(isa::Site site, const LastLaunch& launch) const;
  void report_in_output(const isa::Operands::Output& output, const LastLaunch& launch) const;

 private:
  struct Damage {
    Origin origin;
    uint64_t begin, end;  // Of the first stretch.
    uint64_t bytes = 0;
    bool only_padding = true;
  };

  void add_unwritten(std::span<const uint8_t> stretch, uint32_t poison_unit);
  // An error. `whole` names the bytes, and `first` is the offset that the message gives for the first of them.
  findings::Finding describe(const Damage& damage, const std::string& whole, uint64_t first,
                             const LastLaunch& launch) const;

  const Region& region_;
  const std::span<const uint8_t> bytes_;
  const uint64_t start_;  // In the region.
  std::vector<Damage> damages_;
  bool may_be_stored_zeros_ = false;  // The unwritten bytes, through a raw pointer.
};

}  // namespace ascsim::check
