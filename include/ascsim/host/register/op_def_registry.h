// OpDef and OP_ADD: an operator's prototype.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "ascsim/host/register/op_impl_registry.h"
#include "ascsim/host/securec.h"

namespace ge {
class Operator;
}

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&, ge::AscendString&);
}  // namespace optiling

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint32_t { ALL, TILING };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  ScalarType scalar_type = ScalarType::UINT64;
  double value = 0;

  ScalarVar() = default;
  template <typename Number>
  ScalarVar(ScalarType type, Number number) : scalar_type(type), value(static_cast<double>(number)) {}
};

}  // namespace ops

namespace ascsim::host {

struct ParameterDef {
  std::string name;
  ops::Option presence = ops::IGNORE;  // Not stated.
  std::vector<ge::DataType> dtypes, binary_dtypes;
  std::vector<ge::Format> formats;
  bool dtype_list = false, format_list = false;  // To be combined with everything else.
  std::string dtype_of, format_of, shape_of;     // The inputs that it follows.
  bool value_depend = false, scalar = false, scalar_list = false, shape_from_kernel = false;
  bool auto_contiguous = false, ignore_contiguous = false;
  std::vector<ops::ScalarVar> initial_values;
  uint32_t version = 0;
};

// Functions that only a graph, or the toolkit's own build, reads.
#define ASCSIM_IGNORED(Class, Name)  \
  template <typename... Arguments>   \
  Class& Name(const Arguments&...) { \
    return *this;                    \
  }

struct AttributeDef;

}  // namespace ascsim::host

namespace ops {

class OpParamDef {
 public:
  explicit OpParamDef(const char* name);

  OpParamDef& ParamType(Option presence);
  OpParamDef& DataType(std::vector<ge::DataType> dtypes);
  OpParamDef& DataTypeList(std::vector<ge::DataType> dtypes);
  OpParamDef& DataTypeForBinQuery(std::vector<ge::DataType> dtypes);
  OpParamDef& Format(std::vector<ge::Format> formats);
  OpParamDef& FormatList(std::vector<ge::Format> formats);
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
  OpParamDef& AutoContiguous();
  OpParamDef& IgnoreContiguous();
  OpParamDef& Scalar();
  OpParamDef& ScalarList();
  OpParamDef& OutputShapeDependOnCompute();
  OpParamDef& InitValue(uint64_t value);
  OpParamDef& InitValue(const ScalarVar& value);
  OpParamDef& InitValue(const std::vector<ScalarVar>& values);
  OpParamDef& Version(uint32_t version);

  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
  ASCSIM_IGNORED(OpParamDef, To)  // A scalar is converted to the type of the combination that the tensors choose.
  ASCSIM_IGNORED(OpParamDef, Comment)

  ascsim::host::ParameterDef ascsim_def;
};

class OpAttrDef {
 public:
  explicit OpAttrDef(const char* name);
  OpAttrDef(const OpAttrDef& other);
  OpAttrDef& operator=(const OpAttrDef& other);
  ~OpAttrDef();

  OpAttrDef& AttrType(Option presence);
  OpAttrDef& Bool();
  OpAttrDef& Bool(bool value);
  OpAttrDef& Float();
  OpAttrDef& Float(float value);
  OpAttrDef& Int();
  OpAttrDef& Int(int64_t value);
  OpAttrDef& String();
  OpAttrDef& String(const char* value);
  OpAttrDef& ListBool();
  OpAttrDef& ListBool(std::vector<bool> value);
  OpAttrDef& ListFloat();
  OpAttrDef& ListFloat(std::vector<float> value);
  OpAttrDef& ListInt();
  OpAttrDef& ListInt(std::vector<int64_t> value);
  OpAttrDef& ListListInt();
  OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> value);
  OpAttrDef& Version(uint32_t version);
  ASCSIM_IGNORED(OpAttrDef, Comment)
  ge::AscendString GetName() const;
  bool IsRequired() const;

  ascsim::host::AttributeDef* ascsim_def;  // Owned.
};

// The inputs and outputs of an operator, or those that differ on one chip.
class OpParamTrunk {
 public:
  OpParamTrunk();
  OpParamTrunk(const OpParamTrunk& other);
  OpParamTrunk& operator=(const OpParamTrunk& other);
  ~OpParamTrunk();

  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);

  std::list<OpParamDef> ascsim_inputs, ascsim_outputs;
};

class OpAICoreConfig : public OpParamTrunk {
 public:
  OpAICoreConfig() = default;
  OpAICoreConfig(const char* /*soc*/) {}

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
  ASCSIM_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
  ASCSIM_IGNORED(OpAICoreConfig, DynamicFormatFlag)
  ASCSIM_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
  ASCSIM_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
  ASCSIM_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
  ASCSIM_IGNORED(OpAICoreConfig, PrecisionReduceFlag)

  std::string ascsim_kernel_file, ascsim_kernel_name;  // opFile.value and opInterface.value
};

class OpAICoreDef {
 public:
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {});
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launch);
  ASCSIM_IGNORED(OpAICoreDef, SetCheckSupport)
  ASCSIM_IGNORED(OpAICoreDef, SetOpSelectFormat)
  ASCSIM_IGNORED(OpAICoreDef, SetOpSupportInfo)
  ASCSIM_IGNORED(OpAICoreDef, SetOpSpecInfo)
  ASCSIM_IGNORED(OpAICoreDef, SetParamGeneralize)

  gert::OpImplRegisterV2::TilingKernelFunc ascsim_tiling = nullptr;
  std::list<std::pair<std::string, OpAICoreConfig>> ascsim_configs;
  bool ascsim_launch_when_empty = false;
};

// An implementation on a CPU is no Ascend C, and is not run.
class OpAICPUDef {
 public:
  ASCSIM_IGNORED(OpAICPUDef, ComputeCost)
  ASCSIM_IGNORED(OpAICPUDef, Engine)
  ASCSIM_IGNORED(OpAICPUDef, ExtendCfgInfo)
  ASCSIM_IGNORED(OpAICPUDef, FlagAsync)
  ASCSIM_IGNORED(OpAICPUDef, FlagPartial)
  ASCSIM_IGNORED(OpAICPUDef, FunctionName)
  ASCSIM_IGNORED(OpAICPUDef, KernelSo)
  ASCSIM_IGNORED(OpAICPUDef, OpKernelLib)
  ASCSIM_IGNORED(OpAICPUDef, OpkernelLib)
  ASCSIM_IGNORED(OpAICPUDef, UserDefined)
};
using OpHostCPUDef = OpAICPUDef;

class OpDef : public OpParamTrunk {
 public:
  explicit OpDef(const char* type);
  OpDef(const OpDef& other);
  OpDef& operator=(const OpDef& other);
  ~OpDef();

  OpAttrDef& Attr(const char* name);
  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
  OpDef& FormatMatchMode(FormatCheckOption option);
  OpAICoreDef& AICore() { return ascsim_core; }
  OpAICPUDef& AICPU() { return ascsim_cpu; }
  OpHostCPUDef& HostCPU() { return ascsim_cpu; }
  ASCSIM_IGNORED(OpDef, SetInferShapeRange)
  ASCSIM_IGNORED(OpDef, EnableFallBack)
  ASCSIM_IGNORED(OpDef, Comment)

  std::string ascsim_type;
  std::list<OpAttrDef> ascsim_attributes;
  OpAICoreDef ascsim_core;
  OpAICPUDef ascsim_cpu;
  ascsim::host::Functions ascsim_functions;
  bool ascsim_strict_formats = false;
};

#undef ASCSIM_IGNORED

}  // namespace ops

namespace ascsim::host {

// The functions are called once the whole host library is loaded: they may use its other globals.
bool register_operator(ops::OpDef (*make)());
bool register_config(const char* op_type, const char* soc, ops::OpAICoreConfig (*make)());

}  // namespace ascsim::host

// An older project's own build compiles its host code with the older std::string, which the library cannot read.
// Nothing loads that copy: the package carries the sources.
#if defined(_GLIBCXX_USE_CXX11_ABI) && _GLIBCXX_USE_CXX11_ABI == 0
#define OP_ADD(op_type, ...) static_assert(sizeof(op_type) != 0, "")
#else
#define OP_ADD(op_type, ...)                                  \
  [[maybe_unused]] static const bool ascsim_added_##op_type = \
      ::ascsim::host::register_operator([]() -> ::ops::OpDef { return op_type(#op_type); })
#endif

#define REGISTER_OP_AICORE_CONFIG(op_type, soc, make)                  \
  [[maybe_unused]] static const bool ascsim_config_##op_type##_##soc = \
      ::ascsim::host::register_config(#op_type, #soc, make)
