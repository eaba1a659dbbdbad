// ASCENDC_TPL_*: tiling keys that stand for the template arguments of a kernel.
//
// Only the host reads the declarations: it encodes the key, and ascsim decodes it to instantiate the kernel.
#pragma once

#include "ascsim/base/graph_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In the order of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6
#define ASCENDC_TPL_VECTORCORE 7
#define ASCENDC_TPL_MIX_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 9

// Among a parameter's values, these name the tensor that it describes. No value of a type or a format is as large.
#define ASCSIM_TPL_TENSOR 10000
#define ASCENDC_TPL_INPUT(index) (ASCSIM_TPL_TENSOR + (index))
#define ASCENDC_TPL_OUTPUT(index) (2 * ASCSIM_TPL_TENSOR + (index))

#ifdef ASCSIM_OPERATOR_KERNEL

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace ascsim::host {

// Takes integers and enumerators of any kind.
struct TemplateValue {
  uint64_t value;

  template <typename T>
  constexpr TemplateValue(T number) : value(static_cast<uint64_t>(number)) {}
};
using TemplateValues = std::initializer_list<TemplateValue>;

struct TemplateParameter {
  enum Kind { kType, kNumber, kUint, kBool, kKernelType, kDeterministic, kTilingStruct };

  // A kUint's values start with the mode.
  TemplateParameter(const char* parameter_name, Kind parameter_kind, uint32_t width, TemplateValues listed);

  const char* name;
  Kind kind;
  uint32_t bits;
  std::vector<uint64_t> values;  // With ranges written out.
};
using TemplateParameters = std::vector<TemplateParameter>;

struct TemplateDeclaration {
  TemplateParameters parameters;
  std::vector<TemplateParameters> selections;
};

// Both keep the first that a file gives, and return the file's declaration.
const TemplateDeclaration& declare_template(const char* file, std::initializer_list<TemplateParameter> parameters);
const TemplateDeclaration& select_templates(const TemplateDeclaration& declaration,
                                            std::initializer_list<std::initializer_list<TemplateParameter>> selections);

// Logs an error, and returns all ones, for arguments that are not declared.
uint64_t encode_tiling_key(const TemplateDeclaration& declaration, TemplateValues arguments, const char* file,
                           int line);

}  // namespace ascsim::host

#define ASCSIM_TPL(name, kind, bits, ...) \
  ::ascsim::host::TemplateParameter(name, ::ascsim::host::TemplateParameter::kind, bits, {__VA_ARGS__})

#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCSIM_TPL(#name, kType, 8, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCSIM_TPL(#name, kNumber, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCSIM_TPL(#name, kNumber, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCSIM_TPL(#name, kUint, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCSIM_TPL(#name, kBool, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCSIM_TPL(#name, kKernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCSIM_TPL(#name, kUint, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCSIM_TPL("", kKernelType, 8, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ASCSIM_TPL("", kDeterministic, 1, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ASCSIM_TPL(#__VA_ARGS__, kTilingStruct, 0, )

#define ASCENDC_TPL_ARGS_DECL(op_type, ...)                                            \
  [[maybe_unused]] static const ::ascsim::host::TemplateDeclaration& ascsim_template = \
      ::ascsim::host::declare_template(__FILE__, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_SEL(...) \
  { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)                                                             \
  [[maybe_unused]] static const ::ascsim::host::TemplateDeclaration& ascsim_selections = \
      ::ascsim::host::select_templates(ascsim_template, {__VA_ARGS__})

#define GET_TPL_TILING_KEY(...) ::ascsim::host::encode_tiling_key(ascsim_template, {__VA_ARGS__}, __FILE__, __LINE__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
