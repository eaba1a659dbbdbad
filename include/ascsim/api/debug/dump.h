// Printing tensors (基础API/调试接口/上板打印, api/Utils-API/调测接口/asc_dump.md).
#pragma once

#include "ascsim/api/debug/printf.h"
#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"

namespace ascsim::lowering {

struct Dumped {
  isa::Address at;
  isa::DType type;
  uint32_t count;
};

// As on the chip, each of these first waits for every pipe. `shape` may be null.
void print_dump(const Dumped& data, uint32_t label, const AscendC::ShapeInfo* shape, Site site);
void print_register(const void* bytes, isa::DType type, uint32_t count, uint32_t label);
void print_blocks(const Dumped& data);
bool write_to_file(const isa::Address& at, const char* path);

// A host pointer into any of the running core's memories, or into global memory.
isa::Address locate(const volatile void* pointer);

template <typename T>
void dump(const isa::Address& at, uint32_t label, uint32_t count, const AscendC::ShapeInfo* shape, Site site) {
  using Settings = std::enable_if_t<sizeof(T) != 0>;  // void, but only once T is known.
  if (kPrintsInKernels<Settings>) print_dump({at, kDType<T>, count}, label, shape, site);
}

inline const char* c_string(const char* text) { return text; }
template <typename String>
auto c_string(const String& text) -> decltype(text.c_str()) {
  return text.c_str();
}

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, ASCSIM_SITE) {
  lower_::dump<T>(tensor.address(), desc, dumpSize, nullptr, site);
}
template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shapeInfo, ASCSIM_SITE) {
  lower_::dump<T>(tensor.address(), desc, dumpSize, &shapeInfo, site);
}
template <typename T, template <typename> class Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize, ASCSIM_SITE) {
  DumpTensor(tensor[countOff], index, dumpSize, site);
}

template <typename T>
void LocalTensor<T>::Print(uint32_t len) const {
  lower_::print_blocks({at_, lower_::kDType<T>, len != 0 && len < GetSize() ? len : GetSize()});
}

template <typename T>
template <typename String>
int32_t LocalTensor<T>::ToFile(const String& fileName) const {
  return lower_::write_to_file(at_, lower_::c_string(fileName)) ? 0 : -1;
}

}  // namespace AscendC

#define ASCSIM_DUMP_API(name, space, address)                                    \
  template <typename T>                                                          \
  void name(space T* input, uint32_t desc, uint32_t dump_size, ASCSIM_SITE) {    \
    using namespace ascsim;                                                      \
    lowering::dump<lowering::Plain<T>>(address, desc, dump_size, nullptr, site); \
  }
ASCSIM_DUMP_API(asc_dump, , lowering::locate(lowering::plain(input)))
ASCSIM_DUMP_API(asc_dump_gm, __gm__, isa::raw_address(isa::Space::gm, input))
ASCSIM_DUMP_API(asc_dump_ubuf, __ubuf__, isa::raw_address(isa::Space::ub, input))
ASCSIM_DUMP_API(asc_dump_l1buf, __cbuf__, isa::raw_address(isa::Space::l1, input))
ASCSIM_DUMP_API(asc_dump_cbuf, __cc__, isa::raw_address(isa::Space::l0c, input))
#ifdef ASCSIM_SPACES
ASCSIM_DUMP_API(asc_dump, __gm__, isa::raw_address(isa::Space::gm, input))
ASCSIM_DUMP_API(asc_dump, __ubuf__, isa::raw_address(isa::Space::ub, input))
ASCSIM_DUMP_API(asc_dump, __cbuf__, isa::raw_address(isa::Space::l1, input))
ASCSIM_DUMP_API(asc_dump, __cc__, isa::raw_address(isa::Space::l0c, input))
#endif
#undef ASCSIM_DUMP_API
