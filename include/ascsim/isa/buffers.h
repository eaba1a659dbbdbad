// Local buffers, queues and event ids. Their state lives in the core, and kernels hold only handles.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// For listeners: InitBuffer makes a buffer, or AllocTensor hands it out. The other steps of a queue are flags.
struct BufferEvent : Record {
  enum class Step : uint8_t { created, allocated };
  Step step;
  Address buffer;    // `room` is its length.
  uint16_t ordinal;  // Among its queue's buffers, from 1; 0 for a buffer of no queue.
};

// A stretch of one memory that is handed out from the bottom up.
struct Arena {
  Space space;
  uint32_t begin, next, end;
  bool pool;
};
// All of a memory, for the live TPipe.
Arena& pipe_arena(Space space);
// Returns the offset of `count` pieces of `bytes`. Running out of a pool is `local-overflow`; the checker
// judges the memory as a whole.
uint32_t take(Arena& arena, uint32_t count, uint64_t bytes, Site site);
// A `__ubuf__` array, or the like in another memory. Each `key` is placed once in a block, below the TPipe's arena.
void* static_array(Space space, const void* key, uint64_t bytes, Site site);

Address create_buffer(Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site);
// The same for a TBuf, which counts among the kernel's 64 buffers as those of queues do.
Address create_counted_buffer(Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site);
// What a TBuf gives before InitBuffer: no room, so that any use is out of bounds.
Address unset_buffer(Space space, Site site);
int32_t& user_tag(uint16_t buffer);

struct Route {
  Pipe producer, consumer;
};

struct Queue;
// `depth` is 0 for in-place use. A null queue is one that InitBuffer has not seen.
Queue* create_queue(Route route, uint32_t depth, Site site);
void add_buffer(Queue* queue, Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site);
Address allocate(Queue* queue, Site site);
bool enqueue(Queue* queue, uint16_t buffer, Route route, Site site);
Address dequeue(Queue* queue, Site site);
void dequeue(Queue* queue, uint16_t buffer, Site site);  // In place.
void release(Queue* queue, uint16_t buffer, Site site);
uint32_t queued_count(const Queue* queue);
bool has_vacancy(const Queue* queue);
bool has_idle_buffer(const Queue* queue);
// Waits for the flags that freed buffers left behind.
void settle(Queue* queue, Site site);
// The same for every queue with buffers in a pool, whose buffers may then be forgotten.
void reset_pool(const Arena& arena, Site site);

void open_pipe(void* pipe, Site site);
// It is about to hand out memory.
void use_pipe(const void* pipe, Site site);
// Settles every queue and forgets every buffer. Only a reset keeps the TPipe alive.
void reset_pipe(Site site);
void close_pipe(void* pipe, bool drain, Site site);

// The lowest free event id of the route.
int8_t fetch_event(Route route, Site site);
int8_t allocate_event(Route route, Site site);
void release_event(Route route, int8_t id, Site site);

}  // namespace ascsim::isa
