// c10_npu: the devices and streams of torch_npu, as extensions see them.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>
#include <c10/core/StreamGuard.h>
#include <c10/util/Exception.h>

#include "ascsim/host/torch/device.h"

namespace ascsim::npu {

inline constexpr c10::DeviceType kDevice = c10::DeviceType::PrivateUse1;

inline c10::Device device_numbered(c10::DeviceIndex index = -1) {
  return {kDevice, index >= 0 ? index : static_cast<c10::DeviceIndex>(ascsim_npu_device())};
}

// Throws what a synchronisation has returned, if anything.
inline void raise_errors(const char* errors) {
  TORCH_CHECK(errors == nullptr, "ascsim found errors on the NPU:\n", errors);
}

}  // namespace ascsim::npu

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {}

  // There is no queue of tasks on the host, so nothing has to be emptied first.
  aclrtStream stream(bool /*need_empty*/ = true) const { return ascsim_npu_stream_handle(id()); }
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  c10::Stream unwrap() const { return stream_; }
  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }
  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

  void synchronize() const { ascsim::npu::raise_errors(ascsim_npu_synchronize(id())); }
  bool query() const {
    synchronize();
    return true;
  }

  static NPUStream ascsim_numbered(int64_t id, c10::DeviceIndex device) {
    TORCH_CHECK(id >= 0, "the chip has no more streams");
    return NPUStream(c10::Stream(c10::Stream::UNSAFE, ascsim::npu::device_numbered(device), id));
  }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream::ascsim_numbered(ascsim_npu_stream(), device);
}
inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) { return NPUStream::ascsim_numbered(0, device); }
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream::ascsim_numbered(ascsim_npu_new_stream(), device);
}
inline NPUStream getStreamFromPool(bool /*isHighPriority*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}
inline aclrtStream getCurrentNPUStreamNoWait(c10::DeviceIndex device = -1) { return getCurrentNPUStream(device); }
inline void setCurrentNPUStream(NPUStream stream) { ascsim_npu_set_stream(stream.id()); }
inline bool npuSynchronizeDevice(bool /*check_error*/ = true) {
  ascsim::npu::raise_errors(ascsim_npu_synchronize(-1));
  return true;
}
inline void device_synchronize() { npuSynchronizeDevice(); }

inline c10::DeviceIndex device_count() noexcept {
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);
  return static_cast<c10::DeviceIndex>(count);
}
inline c10::DeviceIndex current_device() { return ascsim::npu::device_numbered().index(); }
inline void set_device(c10::DeviceIndex device) {
  TORCH_CHECK(ascsim_npu_set_device(device), "there is no device npu:", int{device});
}
inline aclError GetDevice(int32_t* device) {
  *device = ascsim_npu_device();
  return ACL_SUCCESS;
}
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }

struct NPUGuard : c10::DeviceGuard {
  using DeviceGuard::DeviceGuard;
  explicit NPUGuard(c10::DeviceIndex device) : DeviceGuard(ascsim::npu::device_numbered(device)) {}
};
struct OptionalNPUGuard : c10::OptionalDeviceGuard {
  using OptionalDeviceGuard::OptionalDeviceGuard;
  explicit OptionalNPUGuard(c10::DeviceIndex device) : OptionalDeviceGuard(ascsim::npu::device_numbered(device)) {}
};
using NPUStreamGuard = c10::StreamGuard;

}  // namespace c10_npu
