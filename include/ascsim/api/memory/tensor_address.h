// Where a LocalTensor lies, in the fields by which kernels set and read that.
#pragma once

#include "ascsim/api/memory/position.h"
#include "ascsim/isa/buffers.h"

namespace AscendC {

using TBufHandle = uint8_t*;

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;
  uint8_t logicPos = 0;
};

}  // namespace AscendC

namespace ascsim::lowering {

inline isa::Address address_at(AscendC::TPosition position, uint32_t offset, uint64_t bytes) {
  const isa::Space space = space_of(position);
  return {isa::core().memory[static_cast<int>(space)] + offset, static_cast<uint32_t>(bytes), isa::kNoBuffer, space,
          static_cast<uint8_t>(position)};
}

inline isa::Address address_at(const AscendC::TBuffAddr& fields) {
  return address_at(static_cast<AscendC::TPosition>(fields.logicPos), fields.bufferAddr, fields.dataLen);
}

inline AscendC::TBuffAddr fields_of(const isa::Address& at) { return {at.room, at.offset(), nullptr, at.position}; }

// One field of a TBuffAddr, kept in a whole Address.
template <typename Value, Value AscendC::TBuffAddr::*kField>
struct AddressField {
  isa::Address at;

  AddressField() = default;
  AddressField(const AddressField&) = default;
  operator Value() const { return fields_of(at).*kField; }
  explicit operator AscendC::TPosition() const { return static_cast<AscendC::TPosition>(fields_of(at).*kField); }
  AddressField& operator=(Value value) {
    AscendC::TBuffAddr fields = fields_of(at);
    fields.*kField = value;
    at = address_at(fields);
    return *this;
  }
  AddressField& operator=(const AddressField& other) { return *this = static_cast<Value>(other); }
};

// LocalTensor::address_. No page describes it, but production kernels place their tensors with it.
union AddressFields {
  AddressField<uint32_t, &AscendC::TBuffAddr::dataLen> dataLen;
  AddressField<uint32_t, &AscendC::TBuffAddr::bufferAddr> bufferAddr;
  AddressField<uint8_t, &AscendC::TBuffAddr::logicPos> logicPos;

  AddressFields() = default;
  AddressFields(const AddressFields&) = default;
  operator AscendC::TBuffAddr() const { return fields_of(dataLen.at); }
  AddressFields& operator=(const AscendC::TBuffAddr& fields) {
    dataLen.at = address_at(fields);
    return *this;
  }
  AddressFields& operator=(const AddressFields& other) {
    dataLen.at = other.dataLen.at;
    return *this;
  }
};

}  // namespace ascsim::lowering
