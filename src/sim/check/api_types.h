// Whether the chip has an API for the types that it is called with.
#pragma once

#include <array>

#include "sim/check/reporter.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

class ApiTypes {
 public:
  ApiTypes(Reporter& reporter, const soc::Soc& soc) : reporter_(reporter), soc_(soc) {}

  // Whether this API has lately been looked up with these types. The parts of a composite API need not be.
  [[gnu::always_inline]] bool are_known(const isa::Record& record) {
    const Signature& seen = signature_of(record);
    return (seen.api == record.api && seen.type == record.type && seen.source_type == record.source_type) ||
           record.internal;
  }
  void look_up(const isa::Record& record);

 private:
  struct Signature {
    const char* api;
    isa::DType type, source_type;
  };
  Signature& signature_of(const isa::Record& record) {
    return signatures_[(reinterpret_cast<uintptr_t>(record.api) + 7 * static_cast<size_t>(record.type)) %
                       signatures_.size()];
  }

  Reporter& reporter_;
  const soc::Soc& soc_;
  std::array<Signature, 64> signatures_{};
};

}  // namespace ascsim::check
