// What PyTorch asks of a device: memory, streams and events, and the operators that make and copy tensors.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/is_set_to_native.h>
#include <ATen/ops/resize_native.h>
#include <ATen/ops/set_native.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>

#include "backend.h"

namespace ascsim::npu {
namespace {

void copy_bytes(void* to, const void* from, size_t bytes) {
  const auto size = static_cast<int64_t>(bytes);
  const int64_t stride = 1;
  const AscsimNpuCopy copy = {"a copy of a tensor's storage", to, from, &size, &stride, 1, 1, false};
  ascsim_npu_copy(&copy);
}

// Both have the same sizes, strides and type.
void copy_elements(const at::Tensor& to, const at::Tensor& from, const char* name, bool may_be_undefined = false) {
  const AscsimNpuCopy copy = {
      name,          to.data_ptr(),   from.data_ptr(), to.sizes().data(), to.strides().data(), to.sizes().size(),
      to.itemsize(), may_be_undefined};
  ascsim_npu_copy(&copy);
}

bool are_alike(const at::Tensor& one, const at::Tensor& other) {
  return one.dtype() == other.dtype() && one.sizes() == other.sizes() && one.strides() == other.strides() &&
         one.is_conj() == other.is_conj() && one.is_neg() == other.is_neg();
}

c10::DataPtr new_block(size_t bytes) {
  void* const block = bytes != 0 ? ascsim_npu_allocate(bytes) : nullptr;
  TORCH_CHECK_WITH(OutOfMemoryError, block != nullptr || bytes == 0, "NPU out of memory: ", aclGetRecentErrMsg());
  return {block, block, ascsim_npu_release, device_numbered()};
}

struct Allocator final : c10::Allocator {
#if ASCSIM_TORCH_FROM(3)
  c10::DataPtr allocate(size_t bytes) override { return new_block(bytes); }
  void copy_data(void* to, const void* from, size_t bytes) const override { copy_bytes(to, from, bytes); }
#else
  c10::DataPtr allocate(size_t bytes) const override { return new_block(bytes); }
#endif
  c10::DeleterFnPtr raw_deleter() const override { return ascsim_npu_release; }
};

Allocator allocator;

void resize_storage(const c10::Storage& storage, size_t bytes) {
  const c10::DeviceGuard guard(storage.device());
  c10::DataPtr block = new_block(bytes);
  copy_bytes(block.get(), storage.data(), std::min(bytes, storage.nbytes()));
  storage.set_data_ptr_noswap(std::move(block));
  storage.set_nbytes(bytes);
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
  using Event = AscsimNpuEvent;

  c10::DeviceType type() const override { return kDevice; }
  c10::DeviceIndex deviceCount() const noexcept override { return c10_npu::device_count(); }
  c10::Device getDevice() const override { return device_numbered(); }
  void setDevice(c10::Device device) const override { c10_npu::set_device(device_numbered(device.index()).index()); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { ascsim_npu_set_device(device.index()); }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device earlier = getDevice();
    setDevice(device);
    return earlier;
  }

  c10::Stream getStream(c10::Device device) const noexcept override {
    return c10_npu::getCurrentNPUStream(device.index());
  }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return c10_npu::getDefaultNPUStream(device.index());
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*urgent*/) const override {
    return c10_npu::getNPUStreamFromPool(device.index());
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    const c10::Stream earlier(c10::Stream::UNSAFE, stream.device(), ascsim_npu_stream());
    ascsim_npu_set_stream(stream.id());
    return earlier;
  }
  bool queryStream(const c10::Stream& stream) const override { return c10_npu::NPUStream(stream).query(); }
  void synchronizeStream(const c10::Stream& stream) const override { c10_npu::NPUStream(stream).synchronize(); }
  void recordDataPtrOnStream(const c10::DataPtr& block, const c10::Stream& /*stream*/) const override {
    ascsim_npu_share(block.get());
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag flag) const override {
    ascsim_npu_record(reinterpret_cast<Event**>(event), stream.id(), flag == c10::EventFlag::BACKEND_DEFAULT);
  }
  void block(void* event, const c10::Stream& stream) const override {
    ascsim_npu_wait(static_cast<Event*>(event), stream.id());
  }
  bool queryEvent(void* event) const override {
    raise_errors(ascsim_npu_wait(static_cast<Event*>(event), -1));
    return true;
  }
  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
    ascsim_npu_destroy_event(static_cast<Event*>(event));
  }

#if ASCSIM_TORCH_FROM(6)
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    return getStreamFromGlobalPool(device, false);
  }
  void synchronizeEvent(void* event) const override { queryEvent(event); }
  void synchronizeDevice(c10::DeviceIndex /*device*/) const override { c10_npu::device_synchronize(); }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    return ascsim_npu_elapsed_ms(static_cast<Event*>(start), static_cast<Event*>(end));
  }
#endif
};

// Their members came and went between versions, so none is marked as overriding.
struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const { return true; }
  bool isAvailable() const { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const { return true; }
  c10::DeviceIndex deviceCount() const { return c10_npu::device_count(); }
  c10::DeviceIndex getCurrentDevice() const { return c10_npu::current_device(); }
  at::Device getDeviceFromPtr(void* /*data*/) const { return device_numbered(); }
  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*device*/) const { return default_generator(); }
  at::Generator getNewGenerator(c10::DeviceIndex /*device*/) const { return at::detail::createCPUGenerator(); }
  c10::Allocator* getPinnedMemoryAllocator() const { return c10::GetCPUAllocator(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const { resize_storage(storage, bytes); }
};

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(at::IntArrayRef sizes, c10::optional<at::ScalarType> dtype, c10::optional<at::Layout> /*layout*/,
                 c10::optional<at::Device> device, c10::optional<bool> /*pinned*/,
                 c10::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(sizes, &allocator, kKeys, c10::dtype_or_default(dtype), format);
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides, c10::optional<at::ScalarType> dtype,
                         c10::optional<at::Layout> /*layout*/, c10::optional<at::Device> device,
                         c10::optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(sizes, strides, &allocator, kKeys, c10::dtype_or_default(dtype));
}

// The host's versions of these two do the rest, and would copy device memory themselves if it had to grow.
const at::Tensor& resize(const at::Tensor& tensor, at::IntArrayRef sizes, c10::optional<at::MemoryFormat> format) {
  const size_t bytes = at::detail::computeStorageNbytesContiguous(sizes, tensor.itemsize(), tensor.storage_offset());
  if (sizes != tensor.sizes() && bytes > tensor.storage().nbytes()) resize_storage(tensor.storage(), bytes);
  return at::native::resize_(tensor, sizes, format);
}

at::Tensor& set_storage(at::Tensor& tensor, at::Storage storage, int64_t offset, at::IntArrayRef sizes,
                        at::IntArrayRef strides) {
  const size_t bytes = strides.empty() ? at::detail::computeStorageNbytesContiguous(sizes, tensor.itemsize(), offset)
                                       : at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize(), offset);
  if (bytes > storage.nbytes()) resize_storage(storage, bytes);
  return at::native::set_storage_cpu_(tensor, std::move(storage), offset, sizes, strides);
}

at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  constexpr const char* kName = "a copy of a tensor";
  if (are_alike(from, to) && (from.is_cpu() || is_on_device(from)) && (to.is_cpu() || is_on_device(to))) {
    copy_elements(to, from, kName);
  } else if (const at::Tensor values = is_on_device(from) ? read(from, kName) : from; is_on_device(to)) {
    write(to, values, kName);
  } else {
    to.copy_(values);
  }
  if (!non_blocking && is_on_device(from) != is_on_device(to)) wait_for_current_stream();
  return to;
}

at::Tensor copy_from_and_resize(const at::Tensor& from, const at::Tensor& to) {
  return copy_from(from, to.resize_(from.sizes()), false);
}

void record_stream(at::Tensor& tensor, c10::Stream /*stream*/) {
  if (tensor.numel() != 0) ascsim_npu_share(tensor.data_ptr());
}

void use_generator(at::Generator generator) { default_generator() = std::move(generator); }

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

}  // namespace

at::Tensor host_twin(const at::Tensor& tensor) {
  at::Tensor twin = at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(at::kCPU));
  twin._set_conj(tensor.is_conj());
  twin._set_neg(tensor.is_neg());
  return twin;
}

at::Tensor read(const at::Tensor& tensor, const char* name, bool may_be_undefined) {
  at::Tensor twin = host_twin(tensor);
  copy_elements(twin, tensor, name, may_be_undefined);
  return twin;
}

void write(const at::Tensor& tensor, const at::Tensor& values, const char* name) {
  copy_elements(tensor, are_alike(tensor, values) ? values : host_twin(tensor).copy_(values), name);
}

void wait_for_current_stream() { c10_npu::getCurrentNPUStream().synchronize(); }

at::Generator& default_generator() {
  static auto& generator = *new at::Generator(at::detail::createCPUGenerator());
  return generator;
}

TORCH_LIBRARY(ascsim, library) {
  c10::SetAllocator(kDevice, &allocator);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  library.def("use_generator", use_generator);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("set_.source_Storage_storage_offset", set_storage);
  library.impl("set_.source_Storage", at::native::set_);
  library.impl("set_.source_Tensor", at::native::set_tensor_);
  library.impl("is_set_to", at::native::is_set_to);
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", copy_from_and_resize);
  library.impl("record_stream", record_stream);
}

}  // namespace ascsim::npu
