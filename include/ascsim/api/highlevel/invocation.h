// What the templates of the high-level APIs that work on rows hand to the library.
#pragma once

#include "ascsim/api/highlevel/options.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/tiling_data/highlevel.h"

namespace ascsim::highlevel {

// Any LocalTensor, or none.
struct Tensor {
  Tensor() = default;
  Tensor(const isa::Address& start, isa::DType element) : at(start), type(element) {}
  template <typename T>
  Tensor(const AscendC::LocalTensor<T>& tensor) : at(tensor.address()), type(lowering::kDType<T>) {}

  explicit operator bool() const { return type != isa::DType::none; }
  uint32_t size() const { return static_cast<uint32_t>(uint64_t{at.room} * 8 / isa::bits_of(type)); }

  isa::Address at = {};
  isa::DType type = isa::DType::none;
};

struct Invocation {
  const char* api;
  const isa::Address* scratch;  // Null: what the TPipe has left.
  isa::Site site;
  bool reuses_source = false;          // isReuseSource, where the page gives it an effect.
  bool basic_block = false;            // isBasicBlock, likewise.
  const char* newer_option = nullptr;  // One that the call asks for, and that only dav-3510 has.
};

// Rows of `pitch` elements, of which the first `columns` are data.
struct Extent {
  uint32_t rows, columns, pitch;
};

}  // namespace ascsim::highlevel

namespace AscendC {
namespace highlevel_ = ::ascsim::highlevel;
}

// Most of these APIs come with and without a sharedTmpBuffer. A family writes its templates once, as a macro of `Form`,
// with ASCSIM_SCRATCH(Form) where that parameter and its comma go.
#define ASCSIM_BOTH_FORMS(APIS) APIS(GIVEN) APIS(LEFT)
#define ASCSIM_SCRATCH(Form) ASCSIM_SCRATCH_##Form
#define ASCSIM_SCRATCH_GIVEN const LocalTensor<uint8_t>&sharedTmpBuffer,
#define ASCSIM_SCRATCH_LEFT
#define ASCSIM_PASS_SCRATCH(Form) ASCSIM_PASS_SCRATCH_##Form
#define ASCSIM_PASS_SCRATCH_GIVEN sharedTmpBuffer,
#define ASCSIM_PASS_SCRATCH_LEFT
#define ASCSIM_INVOKE(Api, Form) ASCSIM_INVOKE_WITH(Api, Form, false)
// `...` is the Invocation's fields from `reuses_source` on.
#define ASCSIM_INVOKE_WITH(Api, Form, ...) \
  ::ascsim::highlevel::Invocation { #Api, ASCSIM_SCRATCH_AT_##Form, site, __VA_ARGS__ }
#define ASCSIM_SCRATCH_AT_GIVEN &sharedTmpBuffer.address()
#define ASCSIM_SCRATCH_AT_LEFT nullptr
#define ASCSIM_TENSOR const ::ascsim::highlevel::Tensor&

// A parameter that the vendor takes by a reference that is not const, so that `tensor[offset]` does not build.
#ifdef ASCSIM_STRICT
#define ASCSIM_VARIABLE
#else
#define ASCSIM_VARIABLE const
#endif
