// Queues lower to flags: EnQue sets and DeQue waits; FreeTensor sets the reverse flag and AllocTensor waits for it
// (guide/编程指南/编程模型/AI-Core-SIMD编程/基于TPipe-TQue框架编程/TPipe-TQue框架编程原理.md).
#include <algorithm>
#include <utility>

#include "machine/buffers.h"
#include "machine/core.h"

namespace ascsim::machine {
namespace {

using isa::Queue;
using isa::Route;
using isa::Rule;
using isa::Site;
using State = Buffer::State;
using Step = isa::BufferEvent::Step;

uint32_t token_of(const Buffer& buffer, const PendingFlag& flag) {
  return isa::kQueueTokens + 2 * buffer.address.buffer + (&flag == &buffer.emptied);
}

// With nothing parked a queue's set has executed, so its wait passes.
[[gnu::always_inline]] inline void issue(Core& core, const isa::Flag& flag) {
  if (ASCSIM_LIKELY(core.sole_listener != nullptr)) return core.tell_sole_listener(flag);
  issue_flag(core, flag);
}

[[gnu::noinline]] void issue_set(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  const isa::Flag set =
      make_flag(api, isa::Kind::set, flag.route.producer, flag.route.consumer, token_of(buffer, flag), site);
  issue(current_core(), set);
  flag.sequence = set.sequence;
}

[[gnu::noinline]] void issue_wait(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  issue(current_core(), make_flag(api, isa::Kind::wait, flag.route.producer, flag.route.consumer,
                                  token_of(buffer, flag), site, flag.sequence));
}

[[gnu::always_inline]] inline void set(const char* api, Buffer& buffer, PendingFlag& flag, Route route, Site site) {
  flag.route = route;
  flag.pending = true;
  if (ASCSIM_LIKELY(isa::running_unrecorded)) return;
  isa::Shortcuts* const shortcuts = current_core().shortcuts;
  if (ASCSIM_LIKELY(shortcuts != nullptr)) return shortcuts->queue_set(token_of(buffer, flag), route.producer, site);
  issue_set(api, buffer, flag, site);
}

[[gnu::always_inline]] inline void wait(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  if (!std::exchange(flag.pending, false) || ASCSIM_LIKELY(isa::running_unrecorded)) return;
  isa::Shortcuts* const shortcuts = current_core().shortcuts;
  if (ASCSIM_LIKELY(shortcuts != nullptr)) return shortcuts->queue_waited(token_of(buffer, flag), flag.route.consumer);
  issue_wait(api, buffer, flag, site);
}

[[noreturn, gnu::cold]] void trap_unset(const char* api, Site site) {
  isa::trap(Rule::queue_misuse, site, "%s is called on a queue that has no buffers\ncall InitBuffer for it first", api);
}

[[noreturn, gnu::cold]] void trap_exhausted(const Queue& queue, Site site) {
  report::Finding finding{Rule::queue_misuse, report::Severity::error, site, {}, {}, {}, {}};
  finding.message = "AllocTensor finds no free buffer: the queue has " + std::to_string(queue.buffer_count) +
                    ", and would wait for ever";
  const Buffer& oldest = *queue.buffers[queue.cursor];
  finding.notes = {{oldest.taken_at, oldest.state == State::queued ? "the oldest was taken here, and is still enqueued"
                                                                   : "the oldest was taken here, and never freed"},
                   {{}, "call FreeTensor when a tensor is done with, or give the queue more buffers in InitBuffer"}};
  current_core().report(std::move(finding));
  isa::fail(Rule::queue_misuse);
}

[[gnu::cold]] void seek_free_buffer(Queue* queue, Site site) {
  if (queue == nullptr || queue->buffer_count == 0) trap_unset("AllocTensor", site);
  for (uint32_t tried = 0; tried < queue->buffer_count; ++tried) {
    if (queue->buffers[queue->cursor]->state == State::free) return;
    queue->cursor = (queue->cursor + 1) % queue->buffer_count;
  }
  trap_exhausted(*queue, site);
}

// Each entry point holds only its plain case. The rest is in a function *_in_full, so that the plain case saves no
// registers.

[[gnu::always_inline]] inline Buffer& take_next(Queue& queue, Site site) {
  Buffer& buffer = *queue.buffers[queue.cursor];
  queue.cursor = queue.cursor + 1 == queue.buffer_count ? 0 : queue.cursor + 1;
  buffer.state = State::taken;
  buffer.taken_at = site;
  return buffer;
}

bool next_is_free(const Queue* queue) {
  return queue != nullptr && queue->buffer_count != 0 && queue->buffers[queue->cursor]->state == State::free;
}

[[gnu::noinline]] isa::Address allocate_in_full(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(!next_is_free(queue))) seek_free_buffer(queue, site);
  Buffer& buffer = take_next(*queue, site);
  wait("AllocTensor", buffer, buffer.emptied, site);
  current_core().annotate(make_event("AllocTensor", Step::allocated, buffer, 0, site));
  return buffer.address;
}

[[gnu::noinline]] isa::Address allocate_by_shortcut(Queue& queue, isa::Shortcuts& shortcuts, Site site) {
  Buffer& buffer = take_next(queue, site);
  if (std::exchange(buffer.emptied.pending, false)) {
    shortcuts.queue_waited(token_of(buffer, buffer.emptied), buffer.emptied.route.consumer);
  }
  shortcuts.buffer_allocated(buffer.address);
  return buffer.address;
}

[[gnu::noinline]] bool set_filled(Buffer& buffer, Route route, Site site) {
  set("EnQue", buffer, buffer.filled, route, site);
  return true;
}

[[gnu::noinline]] isa::Address await_filled(Buffer& buffer, Site site) {
  wait("DeQue", buffer, buffer.filled, site);
  return buffer.address;
}

[[gnu::cold, gnu::noinline]] bool enqueue_in_full(Queue* queue, Buffer* buffer, Route route, Site site) {
  if (queue == nullptr) trap_unset("EnQue", site);
  if (buffer == nullptr)
    isa::trap(Rule::queue_misuse, site, "EnQue is given a tensor that did not come from AllocTensor");
  if (buffer->filled.pending) {
    isa::error(Rule::queue_misuse, site, "EnQue is given a tensor that is already enqueued");
    return false;
  }
  if (buffer->state == State::free) {
    isa::error(Rule::queue_misuse, site,
               "EnQue is given a tensor that has been freed\ntake a new one with AllocTensor");
  }
  if (queue->depth > 0 && queue->length() == queue->depth) {
    isa::error(Rule::queue_misuse, site,
               "EnQue finds the queue full: its depth is %u\n"
               "call DeQue first, or raise the depth, which is the queue's second template argument",
               queue->depth);
    return false;
  }
  if (buffer->state != State::plain) buffer->state = State::queued;
  if (queue->depth > 0) queue->ring[queue->tail++ % Queue::kMaxLength] = buffer;
  return set_filled(*buffer, route, site);
}

[[gnu::always_inline]] inline void receive(Buffer& buffer, Site site) {
  if (buffer.state == State::queued) buffer.state = State::taken;
  wait("DeQue", buffer, buffer.filled, site);
}

[[noreturn, gnu::cold]] void trap_empty(const Queue* queue, Site site) {
  if (queue == nullptr) trap_unset("DeQue", site);
  isa::trap(Rule::queue_misuse, site,
            "DeQue finds the queue empty\nevery DeQue needs an EnQue on this queue before it");
}

[[gnu::always_inline]] inline void give_back(const Queue& queue, Buffer& buffer, Site site) {
  buffer.state = State::free;
  set("FreeTensor", buffer, buffer.emptied, {queue.route.consumer, queue.route.producer}, site);
}

[[gnu::cold, gnu::noinline]] void release_in_full(Queue* queue, Buffer* buffer, Site site) {
  if (queue == nullptr) trap_unset("FreeTensor", site);
  if (buffer == nullptr || buffer->state == State::plain) {
    return isa::warning(Rule::queue_misuse, site, "FreeTensor is given a tensor that no queue has allocated");
  }
  if (buffer->state == State::free)
    return isa::error(Rule::queue_misuse, site, "FreeTensor is given a tensor that is already free");
  if (buffer->state == State::queued) {
    isa::error(Rule::queue_misuse, site,
               "FreeTensor is given a tensor that is still enqueued, so nothing waits for its flag\n"
               "call DeQue before using and freeing it");
    const uint8_t end = std::exchange(queue->tail, queue->head);
    for (uint8_t at = queue->head; at != end; ++at) {
      Buffer* const entry = queue->ring[at % Queue::kMaxLength];
      if (entry != buffer) queue->ring[queue->tail++ % Queue::kMaxLength] = entry;
    }
    receive(*buffer, site);
  } else if (buffer->owner != queue) {
    isa::warning(Rule::queue_misuse, site, "FreeTensor is given a tensor that another queue has allocated");
  }
  settle(*buffer, site);
  give_back(*queue, *buffer, site);
}

Buffer* buffer_of(uint16_t id) {
  auto& buffers = current_core().buffers.buffers;
  return ASCSIM_LIKELY(id < buffers.size()) ? &buffers[id] : nullptr;
}

}  // namespace

void settle(Buffer& buffer, Site site) { wait("TPipe", buffer, buffer.emptied, site); }

}  // namespace ascsim::machine

namespace ascsim::isa {

using machine::Buffer;
using machine::State;

Queue* create_queue(Route route, uint32_t depth, Site site) {
  Queue* const queue = machine::current_core().buffers.queues.claim();
  if (queue == nullptr) trap(Rule::queue_misuse, site, "the kernel has too many queues: the limit is 64 buffers");
  queue->route = route;
  queue->depth = static_cast<uint8_t>(std::min(depth, Queue::kMaxLength));
  queue->buffer_count = queue->cursor = queue->head = queue->tail = 0;
  queue->retired = false;
  return queue;
}

void add_buffer(Queue* queue, Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site) {
  Buffer* const buffer = machine::buffer_of(machine::new_buffer(space, position, offset, bytes, queue, site).buffer);
  if (buffer == nullptr || queue->buffer_count == Queue::kMaxLength) {
    trap(Rule::queue_misuse, site, "the kernel has too many buffers: the limit is 64");
  }
  queue->buffers[queue->buffer_count++] = buffer;
}

Address allocate(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(!machine::next_is_free(queue))) return machine::allocate_in_full(queue, site);
  if (!running_unrecorded) {
    Shortcuts* const shortcuts = machine::current_core().shortcuts;
    return shortcuts != nullptr ? machine::allocate_by_shortcut(*queue, *shortcuts, site)
                                : machine::allocate_in_full(queue, site);
  }
  Buffer& buffer = machine::take_next(*queue, site);
  buffer.emptied.pending = false;
  return buffer.address;
}

bool enqueue(Queue* queue, uint16_t id, Route route, Site site) {
  Buffer* const buffer = machine::buffer_of(id);
  if (ASCSIM_UNLIKELY(queue == nullptr || buffer == nullptr || buffer->state != State::taken ||
                      (queue->length() == queue->depth && queue->depth > 0))) {
    return machine::enqueue_in_full(queue, buffer, route, site);
  }
  buffer->state = State::queued;
  if (queue->depth > 0) queue->ring[queue->tail++ % Queue::kMaxLength] = buffer;
  if (!running_unrecorded) return machine::set_filled(*buffer, route, site);
  buffer->filled.route = route;
  buffer->filled.pending = true;
  return true;
}

Address dequeue(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->length() == 0)) machine::trap_empty(queue, site);
  Buffer& buffer = *queue->ring[queue->head++ % Queue::kMaxLength];
  if (buffer.state == State::queued) buffer.state = State::taken;
  if (!running_unrecorded) return machine::await_filled(buffer, site);
  buffer.filled.pending = false;
  return buffer.address;
}

void dequeue(Queue* /*queue*/, uint16_t id, Site site) {
  Buffer* const buffer = machine::buffer_of(id);
  if (buffer == nullptr || !buffer->filled.pending)
    trap(Rule::queue_misuse, site, "DeQue is given a tensor that is not enqueued");
  machine::receive(*buffer, site);
}

void release(Queue* queue, uint16_t id, Site site) {
  Buffer* const buffer = machine::buffer_of(id);
  if (ASCSIM_UNLIKELY(buffer == nullptr || buffer->state != State::taken || buffer->owner != queue ||
                      buffer->emptied.pending)) {
    return machine::release_in_full(queue, buffer, site);
  }
  machine::give_back(*queue, *buffer, site);
}

uint32_t queued_count(const Queue* queue) { return queue != nullptr ? queue->length() : 0; }

bool has_vacancy(const Queue* queue) { return queue == nullptr || queue->length() < queue->depth; }

bool has_idle_buffer(const Queue* queue) {
  return queue != nullptr && std::any_of(queue->buffers.begin(), queue->buffers.begin() + queue->buffer_count,
                                         [](const Buffer* buffer) { return buffer->state == State::free; });
}

void settle(Queue* queue, Site site) {
  for (uint32_t i = 0; queue != nullptr && i < queue->buffer_count; ++i) machine::settle(*queue->buffers[i], site);
}

}  // namespace ascsim::isa
