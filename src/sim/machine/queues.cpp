// Queues lower to flags: EnQue sets and DeQue waits; FreeTensor sets the reverse flag and AllocTensor waits for it
// (guide/编程指南/编程模型/AI-Core-SIMD编程/基于TPipe-TQue框架编程/TPipe-TQue框架编程原理.md).
#include <algorithm>
#include <utility>

#include "sim/machine/buffers.h"
#include "sim/machine/core.h"

namespace ascsim::machine {
namespace {

using isa::Queue;
using isa::Route;
using isa::Rule;
using isa::Site;
using State = Buffer::State;
using Step = isa::BufferEvent::Step;

// What a queue hands out until it has a buffer.
Buffer never_free{};

Buffer* buffer_of(uint16_t id) {
  auto& buffers = current_core().buffers.buffers;
  return id < buffers.size() ? &buffers[id] : nullptr;
}

uint32_t token_of(const Buffer& buffer, const PendingFlag& flag) {
  return isa::kQueueTokens + 2 * buffer.address.buffer + (&flag == &buffer.emptied);
}

// With nothing parked a queue's set has executed, so its wait passes.
[[gnu::always_inline]] inline void issue(Core& core, const isa::Flag& flag) {
  if (ASCSIM_LIKELY(core.sole_listener != nullptr)) return core.tell_sole_listener(flag);
  issue_flag(core, flag);
}

[[gnu::noinline]] void issue_set(Buffer& buffer, Site site, PendingFlag& flag, const char* api) {
  const isa::Flag set =
      make_flag(api, isa::Kind::set, flag.route.producer, flag.route.consumer, token_of(buffer, flag), site);
  issue(current_core(), set);
  flag.sequence = set.sequence;
}

[[gnu::noinline]] void issue_wait(Buffer& buffer, Site site, PendingFlag& flag, const char* api) {
  issue(current_core(), make_flag(api, isa::Kind::wait, flag.route.producer, flag.route.consumer,
                                  token_of(buffer, flag), site, flag.sequence));
}

[[gnu::always_inline]] inline void announce_set(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  isa::Shortcuts* const shortcuts = current_core().shortcuts;
  if (ASCSIM_UNLIKELY(shortcuts == nullptr)) return issue_set(buffer, site, flag, api);
  shortcuts->queue_set(token_of(buffer, flag), flag.route.producer, site);
}

[[gnu::always_inline]] inline void announce_wait(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  if (!std::exchange(flag.pending, false)) return;
  isa::Shortcuts* const shortcuts = current_core().shortcuts;
  if (ASCSIM_UNLIKELY(shortcuts == nullptr)) return issue_wait(buffer, site, flag, api);
  shortcuts->queue_waited(token_of(buffer, flag), flag.route.consumer);
}

void set(const char* api, Buffer& buffer, PendingFlag& flag, Route route, Site site) {
  flag.route = route;
  flag.pending = true;
  if (!isa::running_unrecorded) announce_set(api, buffer, flag, site);
}

void wait(const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  if (!isa::running_unrecorded) announce_wait(api, buffer, flag, site);
  flag.pending = false;
}

[[gnu::noinline]] isa::Address issue_allocation(Buffer& buffer) {
  announce_wait("AllocTensor", buffer, buffer.emptied, buffer.taken_at);
  current_core().annotate(make_event("AllocTensor", Step::allocated, buffer, 0, buffer.taken_at));
  return buffer.address;
}

[[noreturn, gnu::cold]] void trap_unset(const char* api, Site site) {
  isa::trap(Rule::queue_misuse, site, "%s is called on a queue that has no buffers\ncall InitBuffer for it first", api);
}

[[noreturn, gnu::cold]] void trap_exhausted(const Queue& queue, Site site) {
  findings::Finding finding{Rule::queue_misuse, findings::Severity::error, site, {}, {}, {}, {}};
  finding.message = "AllocTensor finds no free buffer: the queue has " + std::to_string(queue.buffer_count) +
                    ", and would wait for ever";
  const Buffer& oldest = *queue.next;
  finding.notes = {{oldest.taken_at, oldest.state == State::queued ? "the oldest was taken here, and is still enqueued"
                                                                   : "the oldest was taken here, and never freed"},
                   {{}, "call FreeTensor when a tensor is done with, or give the queue more buffers in InitBuffer"}};
  current_core().report(std::move(finding));
  isa::fail(Rule::queue_misuse);
}

// Each entry point holds only its plain case, and ends in a jump to the rest, so that it saves no registers.

[[gnu::cold, gnu::noinline]] isa::Address allocate_in_full(Queue* queue, Site site) {
  if (queue == nullptr || queue->buffer_count == 0) trap_unset("AllocTensor", site);
  for (uint32_t tried = 0; tried < queue->buffer_count; ++tried, queue->next = queue->next->next) {
    if (queue->next->state == State::free) return isa::allocate(queue, site);
  }
  trap_exhausted(*queue, site);
}

[[gnu::noinline]] bool announce_enqueued(Buffer& buffer, Site site) {
  announce_set("EnQue", buffer, buffer.filled, site);
  return true;
}

[[gnu::noinline]] isa::Address announce_dequeued(Buffer& buffer, Site site) {
  announce_wait("DeQue", buffer, buffer.filled, site);
  return buffer.address;
}

[[gnu::noinline]] void announce_released(Buffer& buffer, Site site) {
  announce_set("FreeTensor", buffer, buffer.emptied, site);
}

[[noreturn, gnu::cold, gnu::noinline]] void trap_empty(const Queue* queue, Site site) {
  if (queue == nullptr) trap_unset("DeQue", site);
  isa::trap(Rule::queue_misuse, site,
            "DeQue finds the queue empty\nevery DeQue needs an EnQue on this queue before it");
}

[[gnu::noinline]] bool enqueue_in_full(Queue* queue, uint16_t id, Route route, Site site) {
  Buffer* const buffer = buffer_of(id);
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
  set("EnQue", *buffer, buffer->filled, route, site);
  return true;
}

void receive(Buffer& buffer, Site site) {
  if (buffer.state == State::queued) buffer.state = State::taken;
  wait("DeQue", buffer, buffer.filled, site);
}

[[gnu::noinline]] void release_in_full(Queue* queue, uint16_t id, Site site) {
  Buffer* const buffer = buffer_of(id);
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
    const uint32_t end = std::exchange(queue->tail, queue->head);
    for (uint32_t at = queue->head; at != end; ++at) {
      Buffer* const entry = queue->ring[at % Queue::kMaxLength];
      if (entry != buffer) queue->ring[queue->tail++ % Queue::kMaxLength] = entry;
    }
    receive(*buffer, site);
  } else if (buffer->owner != queue) {
    isa::warning(Rule::queue_misuse, site, "FreeTensor is given a tensor that another queue has allocated");
  }
  settle(*buffer, site);
  buffer->state = State::free;
  set("FreeTensor", *buffer, buffer->emptied, queue->back, site);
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
  queue->back = {route.consumer, route.producer};
  queue->depth = std::min(depth, Queue::kMaxLength);
  queue->next = &machine::never_free;
  queue->slots = machine::current_core().buffers.buffers.begin();
  queue->slot_count = queue->head = queue->tail = queue->buffer_count = 0;
  queue->retired = false;
  return queue;
}

void add_buffer(Queue* queue, Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site) {
  Buffer* const buffer = machine::buffer_of(machine::new_buffer(space, position, offset, bytes, queue, site).buffer);
  if (buffer == nullptr || queue->buffer_count == Queue::kMaxLength) {
    trap(Rule::queue_misuse, site, "the kernel has too many buffers: the limit is 64");
  }
  queue->slot_count = machine::current_core().buffers.buffers.size();
  queue->buffers[queue->buffer_count++] = buffer;
  if (queue->buffer_count == 1) {
    queue->next = buffer;
  } else {
    queue->buffers[queue->buffer_count - 2]->next = buffer;
  }
  buffer->next = queue->buffers[0];
}

Address allocate(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->next->state != State::free))
    return machine::allocate_in_full(queue, site);
  Buffer& buffer = *queue->next;
  queue->next = buffer.next;
  buffer.state = State::taken;
  buffer.taken_at = site;
  if (running_unrecorded) {
    buffer.emptied.pending = false;
    return buffer.address;
  }
  Shortcuts* const shortcuts = machine::current_core().shortcuts;
  if (ASCSIM_UNLIKELY(shortcuts == nullptr)) return machine::issue_allocation(buffer);
  const Pipe waiting = std::exchange(buffer.emptied.pending, false) ? buffer.emptied.route.consumer : Pipe::all;
  return shortcuts->queue_allocated(buffer.address, machine::token_of(buffer, buffer.emptied), waiting);
}

bool enqueue(Queue* queue, uint16_t id, Route route, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || id >= queue->slot_count || queue->slots[id].state != State::taken ||
                      queue->length() >= queue->depth)) {
    return machine::enqueue_in_full(queue, id, route, site);
  }
  Buffer& buffer = queue->slots[id];
  queue->ring[queue->tail++ % Queue::kMaxLength] = &buffer;
  buffer.state = State::queued;
  buffer.filled.route = route;
  buffer.filled.pending = true;
  if (running_unrecorded) return true;
  return machine::announce_enqueued(buffer, site);
}

Address dequeue(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->length() == 0)) machine::trap_empty(queue, site);
  Buffer& buffer = *queue->ring[queue->head++ % Queue::kMaxLength];
  if (ASCSIM_LIKELY(buffer.state == State::queued)) buffer.state = State::taken;
  if (!running_unrecorded) return machine::announce_dequeued(buffer, site);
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
  if (ASCSIM_UNLIKELY(queue == nullptr || id >= queue->slot_count)) return machine::release_in_full(queue, id, site);
  Buffer& buffer = queue->slots[id];
  if (ASCSIM_UNLIKELY(buffer.state != State::taken || buffer.owner != queue || buffer.emptied.pending)) {
    return machine::release_in_full(queue, id, site);
  }
  buffer.state = State::free;
  buffer.emptied.route = queue->back;
  buffer.emptied.pending = true;
  if (!running_unrecorded) machine::announce_released(buffer, site);
}

uint32_t queued_count(const Queue* queue) { return queue != nullptr ? queue->length() : 0; }

bool has_vacancy(const Queue* queue) { return queue == nullptr || queue->length() < queue->depth; }

bool has_idle_buffer(const Queue* queue) {
  return queue != nullptr && std::any_of(queue->buffers, queue->buffers + queue->buffer_count,
                                         [](const Buffer* buffer) { return buffer->state == State::free; });
}

void settle(Queue* queue, Site site) {
  for (uint32_t i = 0; queue != nullptr && i < queue->buffer_count; ++i) machine::settle(*queue->buffers[i], site);
}

}  // namespace ascsim::isa
