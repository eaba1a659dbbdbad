// Tiling as a list of strategies, tried in the order of their priorities until one is capable.
#pragma once

#include <map>
#include <memory>
#include <sstream>

#include "ascsim/host/op_common/tiling_base_util.h"

namespace Ops::Base {

struct AiCoreParams {
  uint64_t ubSize = 0, blockDim = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;

  // GRAPH_PARAM_INVALID: this strategy does not apply.
  ge::graphStatus DoTiling() {
    ge::graphStatus status = GetShapeAttrsInfo();
    if (status == ge::GRAPH_SUCCESS) status = GetPlatformInfo();
    if (status == ge::GRAPH_SUCCESS) status = IsCapable() ? DoOpTiling() : ge::GRAPH_PARAM_INVALID;
    if (status == ge::GRAPH_SUCCESS) status = DoLibApiTiling();
    if (status == ge::GRAPH_SUCCESS) status = GetWorkspaceSize();
    if (status == ge::GRAPH_SUCCESS) status = PostTiling();
    if (status == ge::GRAPH_SUCCESS) context_->SetTilingKey(GetTilingKey());
    return status;
  }

  virtual void Reset(gert::TilingContext* context) { context_ = context; }

 protected:
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  virtual uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}

  gert::TilingContext* context_;
  std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
  uint32_t blockDim_ = 0, numBlocks_ = 0;
  uint64_t workspaceSize_ = 0, tilingKey_ = 0;
  AiCoreParams aicoreParams_;
};

class TilingRegistry {
 public:
  static TilingRegistry& GetInstance() {
    static TilingRegistry registry;
    return registry;
  }

  template <typename Strategy>
  bool Add(const std::string& op_type, int32_t priority) {
    strategies_[op_type][priority] = [](gert::TilingContext* context) { return Strategy(context).DoTiling(); };
    return true;
  }

  ge::graphStatus DoTilingImpl(gert::TilingContext* context) {
    for (const auto& strategy : strategies_[context->GetNodeType()]) {
      const ge::graphStatus status = strategy.second(context);
      if (status != ge::GRAPH_PARAM_INVALID) return status;
    }
    OP_LOGE(context, "no tiling template of %s is capable of this call", context->GetNodeType());
    return ge::GRAPH_FAILED;
  }

 private:
  std::map<std::string, std::map<int32_t, gert::OpImplRegisterV2::TilingKernelFunc>> strategies_;
};

}  // namespace Ops::Base

#define REGISTER_TILING_TEMPLATE(op_name, Strategy, priority)                      \
  [[maybe_unused]] static const bool ASCSIM_PASTE(ascsim_strategy_, __COUNTER__) = \
      ::Ops::Base::TilingRegistry::GetInstance().Add<Strategy>(op_name, priority)
#define REGISTER_OPS_TILING_TEMPLATE(op_type, Strategy, priority) REGISTER_TILING_TEMPLATE(#op_type, Strategy, priority)
