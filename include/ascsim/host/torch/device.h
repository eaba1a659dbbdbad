// The device as the stand-in for torch_npu sees it. It needs nothing of PyTorch, and Python calls it through ctypes.
//
// A stream is a number, and 0 is the default one. Each thread has a current device and stream. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascsim/host/acl/acl.h"

extern "C" {

// False if there is no such device. All devices are the one emulated chip.
bool ascsim_npu_set_device(int32_t device);
int32_t ascsim_npu_device();

// -1 if the chip has no more.
int64_t ascsim_npu_new_stream();
int64_t ascsim_npu_stream();
void ascsim_npu_set_stream(int64_t stream);
aclrtStream ascsim_npu_stream_handle(int64_t stream);

// Waits for a stream, or with -1 for all. Returns the errors found since the last such call, or null. The text lasts
// until this thread calls again.
const char* ascsim_npu_synchronize(int64_t stream);

// An event is made by its first record.
struct AscsimNpuEvent;
void ascsim_npu_record(AscsimNpuEvent** event, int64_t stream, bool timed);
void ascsim_npu_destroy_event(AscsimNpuEvent* event);
// With -1 it is the host that waits, and the result is that of ascsim_npu_synchronize.
const char* ascsim_npu_wait(const AscsimNpuEvent* event, int64_t stream);
// A prediction, which the first call says on standard error.
double ascsim_npu_elapsed_ms(const AscsimNpuEvent* start, const AscsimNpuEvent* end);

// As torch_npu's allocator does, it gives a released block to the next tensor of its stream without waiting. Until then
// tasks may go on using it. Null if memory is short.
void* ascsim_npu_allocate(size_t bytes);
void ascsim_npu_release(void* block);
// Another stream uses the block that holds `pointer`, so it is not given out again.
void ascsim_npu_share(const void* pointer);
void ascsim_npu_empty_cache();

struct AscsimNpuMemory {
  uint64_t allocated, most_allocated, reserved, most_reserved;
};
// Then starts the two peaks afresh, if `reset`.
AscsimNpuMemory ascsim_npu_memory(bool reset);

// Copies the elements of a tensor, as a task of the current stream. Both sides have these sizes and strides, which
// count elements. Undefined bytes that reach the host are an error, unless `may_be_undefined`.
struct AscsimNpuCopy {
  const char* name;  // For findings.
  void* to;
  const void* from;
  const int64_t *sizes, *strides;
  size_t rank, element_bytes;
  bool may_be_undefined;
};
void ascsim_npu_copy(const AscsimNpuCopy* copy);
}
