// Calls a tiling function from a program of one's own (api/Utils-API/Tiling调测).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ascsim/host/context/kernel_context.h"
#include "ascsim/host/context/tiling_context.h"

namespace ascsim::host {
struct ContextRecipe;
struct BuiltContext;
}  // namespace ascsim::host

namespace context_ascendc {

class KernelRunContextHolder {
 public:
  explicit KernelRunContextHolder(const ascsim::host::ContextRecipe& recipe);
  ~KernelRunContextHolder();

  // T is TilingContext, TilingParseContext or KernelContext.
  template <typename T>
  T* GetContext() const {
    return context(static_cast<T*>(nullptr));
  }
  gert::ComputeNodeInfo* MutableComputeNodeInfo() { return GetContext<gert::TilingContext>(); }

 private:
  gert::TilingContext* context(gert::TilingContext*) const;
  gert::TilingParseContext* context(gert::TilingParseContext*) const;
  gert::KernelContext* context(gert::KernelContext*) const;

  std::unique_ptr<ascsim::host::BuiltContext> built_;
};

// A wrong call prints its cause, and the Build functions then return null.
class ContextBuilder {
 public:
  ContextBuilder();
  ~ContextBuilder();

  // A TilingParseContext takes its JSON and its platform from the inputs, and its compile info from the outputs.
  ContextBuilder& Inputs(std::vector<void*> inputs);
  ContextBuilder& Outputs(std::vector<void*> outputs);
  std::shared_ptr<KernelRunContextHolder> BuildKernelRunContext();

  ContextBuilder& NodeIoNum(size_t inputNum, size_t outputNum);
  ContextBuilder& SetOpNameType(const std::string& opName, const std::string& opType);
  ContextBuilder& IrInstanceNum(std::vector<uint32_t> instanceNum);
  // `constValues` are floats for both 16-bit float types. They are copied.
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             gert::StorageShape storageShape, void* constValues = nullptr);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             gert::StorageShape storageShape, const std::string& filePath);
  ContextBuilder& AddOutputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                              gert::StorageShape storageShape);
  ContextBuilder& AddAttr(const std::string& attrName, int64_t attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, bool attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, float attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::string& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<int64_t>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<bool>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<float>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<std::string>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<std::vector<int64_t>>& attrValue);
  ContextBuilder& CompileInfo(void* compileInfo);
  ContextBuilder& PlatformInfo(void* platformInfo);
  // Null for the chip that this process emulates.
  ContextBuilder& AddPlatformInfo(const char* customSocVersion);
  ContextBuilder& TilingData(void* tilingData);
  ContextBuilder& Workspace(gert::ContinuousVector* workspace);
  std::shared_ptr<KernelRunContextHolder> BuildTilingContext();

 private:
  std::unique_ptr<ascsim::host::ContextRecipe> recipe_;
};

using TilingFunc = uint32_t (*)(gert::TilingContext*);

class OpTilingRegistry {
 public:
  // An operator package's library, or any library of host code.
  bool LoadTilingLibrary(const char* tilingSoPath) const;
  // From the libraries, the last loaded first, or from the program itself. Null if none has it.
  TilingFunc GetTilingFunc(const char* opType) const;
};

}  // namespace context_ascendc
