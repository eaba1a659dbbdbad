// Queues lower to flags: EnQue sets and DeQue waits; FreeTensor sets the reverse flag and AllocTensor waits for it
// (guide/编程指南/编程模型/AI-Core-SIMD编程/基于TPipe-TQue框架编程/TPipe-TQue框架编程原理.md).
#include <algorithm>
#include <utility>

#include "sim/machine/buffers.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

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

// The functions that users' code calls are small and hot. Whatever is rare or long lies in a function that is not
// inlined, and is called last where possible, so that the usual case saves no registers.

bool is_abridged() { return ASCSIM_LIKELY(isa::running_path == isa::Path::abridged); }

template <isa::Kind kKind>
[[gnu::always_inline]] inline void issue_queue_flag(Buffer& buffer, Site site, PendingFlag& flag, const char* api) {
  const isa::Flag record = make_flag(api, kKind, flag.route.producer, flag.route.consumer, token_of(buffer, flag), site,
                                     kKind == isa::Kind::wait ? flag.sequence : 0);
  // With nothing parked, a queue's set has executed, so its wait passes.
  if (!try_announce(
          current_core(), [&]() -> auto& { return record; }))
    issue_flag(record);
  if (kKind == isa::Kind::set) flag.sequence = record.sequence;
}

using WhichFlag = PendingFlag Buffer::*;

// Sets return what EnQue does, and waits what DeQue does.

template <WhichFlag kFlag>
[[gnu::noinline]] bool issue_set(Buffer& buffer, Site site, const char* api) {
  issue_queue_flag<isa::Kind::set>(buffer, site, buffer.*kFlag, api);
  return true;
}

template <WhichFlag kFlag>
[[gnu::noinline]] isa::Address issue_wait(Buffer& buffer, Site site, const char* api) {
  issue_queue_flag<isa::Kind::wait>(buffer, site, buffer.*kFlag, api);
  return buffer.address;
}

template <WhichFlag kFlag>
[[gnu::always_inline]] inline bool set(const char* api, Buffer& buffer, Route route, Site site) {
  PendingFlag& flag = buffer.*kFlag;
  flag.route = route;
  flag.pending = true;
  if (is_unrecorded()) return true;
  if (!is_abridged()) return issue_set<kFlag>(buffer, site, api);
  return current_core().shortcuts->queue_set(site, token_of(buffer, flag), route.producer);
}

template <WhichFlag kFlag>
[[gnu::always_inline]] inline isa::Address wait(const char* api, Buffer& buffer, Site site) {
  PendingFlag& flag = buffer.*kFlag;
  const bool pending = std::exchange(flag.pending, false);
  if (is_unrecorded() || ASCSIM_UNLIKELY(!pending)) return buffer.address;
  if (!is_abridged()) return issue_wait<kFlag>(buffer, site, api);
  return current_core().shortcuts->queue_waited(buffer.address, token_of(buffer, flag), flag.route.consumer);
}

// The effects of the four steps, once any misuse has been reported.

[[gnu::noinline]] isa::Address issue_allocation(Buffer& buffer) {
  wait<&Buffer::emptied>("AllocTensor", buffer, buffer.taken_at);
  current_core().announce(make_event("AllocTensor", Step::allocated, buffer, 0, buffer.taken_at));
  return buffer.address;
}

[[gnu::always_inline]] inline isa::Address hand_out(Queue& queue, Site site) {
  Buffer& buffer = *queue.next;
  queue.next = buffer.next;
  buffer.state = State::taken;
  buffer.taken_at = site;
  if (is_unrecorded()) return wait<&Buffer::emptied>("AllocTensor", buffer, site);
  if (!is_abridged()) return issue_allocation(buffer);
  const bool pending = std::exchange(buffer.emptied.pending, false);
  return current_core().shortcuts->queue_allocated(buffer.address, token_of(buffer, buffer.emptied),
                                                   pending ? buffer.emptied.route.consumer : isa::Pipe::all);
}

[[gnu::always_inline]] inline bool send(Queue& queue, Buffer& buffer, Route route, Site site) {
  if (buffer.state != State::plain) buffer.state = State::queued;
  if (queue.depth > 0) queue.ring[queue.tail++ % Queue::kMaxLength] = &buffer;
  return set<&Buffer::filled>("EnQue", buffer, route, site);
}

[[gnu::always_inline]] inline isa::Address receive(Buffer& buffer, Site site) {
  if (ASCSIM_LIKELY(buffer.state == State::queued)) buffer.state = State::taken;
  return wait<&Buffer::filled>("DeQue", buffer, site);
}

[[gnu::always_inline]] inline void take_back(const Queue& queue, Buffer& buffer, Site site) {
  buffer.state = State::free;
  set<&Buffer::emptied>("FreeTensor", buffer, queue.back, site);
}

[[noreturn, gnu::cold]] void trap_unset(const char* api, Site site) {
  isa::trap(Rule::queue_misuse, site, "%s is called on a queue that has no buffers\ncall InitBuffer for it first", api);
}

[[noreturn, gnu::cold]] void trap_exhausted(const Queue& queue, Site site) {
  findings::Finding finding{Rule::queue_misuse, findings::Severity::error, site};
  finding.message = "AllocTensor finds no free buffer: the queue has " + std::to_string(queue.buffer_count) +
                    ", and would wait for ever";
  const Buffer& oldest = *queue.next;
  finding.notes = {{oldest.taken_at, oldest.state == State::queued ? "the oldest was taken here, and is still enqueued"
                                                                   : "the oldest was taken here, and never freed"},
                   {{}, "call FreeTensor when a tensor is done with, or give the queue more buffers in InitBuffer"}};
  current_core().report(std::move(finding));
  isa::fail(Rule::queue_misuse);
}

isa::Address hand_out_any(Queue& queue, Site site) {
  for (uint32_t tried = 0; tried < queue.buffer_count; ++tried, queue.next = queue.next->next) {
    if (queue.next->state == State::free) return hand_out(queue, site);
  }
  trap_exhausted(queue, site);
}

bool is_queued_in(const Buffer& buffer, uint8_t position) {
  return buffer.owner != nullptr && !buffer.retired && buffer.address.position == position;
}

// If a position has more buffers than event ids, its queues count them from now on.
void note_crowding(Core& core, uint8_t position) {
  auto& buffers = core.buffers.buffers;
  if (buffers.size() <= core.soc.event_ids || !core.run->options.checks) return;
  const auto is_here = [&](const Buffer& buffer) { return is_queued_in(buffer, position); };
  if (std::count_if(buffers.begin(), buffers.end(), is_here) <= core.soc.event_ids) return;
  for (const Buffer& buffer : buffers) {
    if (is_here(buffer) && buffer.owner->crowded_next == nullptr)
      buffer.owner->crowded_next = std::exchange(buffer.owner->next, &never_free);
  }
}

// 资源管理/TQue/AllocTensor.md and TQue简介.md. It is a warning, since kernels with 11 have been right on cards.
void check_crowding(Core& core, uint8_t position, Site site) {
  const auto needs_id = [&](const Buffer& buffer) {
    return is_queued_in(buffer, position) && (buffer.state != State::free || buffer.emptied.pending);
  };
  const uint32_t ids = core.soc.event_ids;
  if (std::count_if(core.buffers.buffers.begin(), core.buffers.buffers.end(), needs_id) <= ids) return;
  isa::warning(Rule::queue_misuse, site,
               "more than %u buffers of one position are in use, and %s has only that many event ids for them\n"
               "keep temporaries in TBufs, or call FreeAllEvent on the queues that are done",
               ids, core.soc.name.c_str());
  // Once is enough.
  for (const Buffer& buffer : core.buffers.buffers) {
    if (is_queued_in(buffer, position) && buffer.owner->crowded_next != nullptr)
      buffer.owner->next = std::exchange(buffer.owner->crowded_next, nullptr);
  }
}

[[gnu::cold, gnu::noinline]] isa::Address allocate_unusually(Queue* queue, Site site) {
  if (queue == nullptr || queue->buffer_count == 0) trap_unset("AllocTensor", site);
  if (queue->crowded_next == nullptr) return hand_out_any(*queue, site);
  queue->next = queue->crowded_next;
  const isa::Address address = hand_out_any(*queue, site);
  queue->crowded_next = std::exchange(queue->next, &never_free);
  check_crowding(current_core(), address.position, site);
  return address;
}

[[noreturn, gnu::cold, gnu::noinline]] void trap_empty(const Queue* queue, Site site) {
  if (queue == nullptr) trap_unset("DeQue", site);
  isa::trap(Rule::queue_misuse, site,
            "DeQue finds the queue empty\nevery DeQue needs an EnQue on this queue before it");
}

[[gnu::noinline]] bool enqueue_unusually(Queue* queue, uint16_t id, Route route, Site site) {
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
  return send(*queue, *buffer, route, site);
}

[[gnu::noinline]] void release_unusually(Queue* queue, uint16_t id, Site site) {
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
  take_back(*queue, *buffer, site);
}

}  // namespace

void settle(Buffer& buffer, Site site) { wait<&Buffer::emptied>("TPipe", buffer, site); }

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
  queue->crowded_next = nullptr;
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
  machine::count_buffer(buffer->address.buffer, site);
  machine::note_crowding(machine::current_core(), position);
}

Address allocate(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->next->state != State::free))
    return machine::allocate_unusually(queue, site);
  return machine::hand_out(*queue, site);
}

bool enqueue(Queue* queue, uint16_t id, Route route, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || id >= queue->slot_count || queue->slots[id].state != State::taken ||
                      queue->length() >= queue->depth)) {
    return machine::enqueue_unusually(queue, id, route, site);
  }
  return machine::send(*queue, queue->slots[id], route, site);
}

Address dequeue(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->length() == 0)) machine::trap_empty(queue, site);
  return machine::receive(*queue->ring[queue->head++ % Queue::kMaxLength], site);
}

void dequeue(Queue* /*queue*/, uint16_t id, Site site) {
  Buffer* const buffer = machine::buffer_of(id);
  if (buffer == nullptr || !buffer->filled.pending)
    trap(Rule::queue_misuse, site, "DeQue is given a tensor that is not enqueued");
  machine::receive(*buffer, site);
}

void release(Queue* queue, uint16_t id, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || id >= queue->slot_count)) return machine::release_unusually(queue, id, site);
  Buffer& buffer = queue->slots[id];
  if (ASCSIM_UNLIKELY(buffer.state != State::taken || buffer.owner != queue || buffer.emptied.pending)) {
    return machine::release_unusually(queue, id, site);
  }
  machine::take_back(*queue, buffer, site);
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
