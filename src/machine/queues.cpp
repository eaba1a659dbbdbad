// Queues lower to flags: EnQue sets and DeQue waits; FreeTensor sets the reverse flag and AllocTensor waits for it
// (guide/编程指南/编程模型/AI-Core-SIMD编程/基于TPipe-TQue框架编程/TPipe-TQue框架编程原理.md).
#include <algorithm>
#include <bit>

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

uint32_t& events_in_use(Core& core, Route route) {
  return core.buffers.events_in_use[static_cast<int>(route.producer)][static_cast<int>(route.consumer)];
}

[[gnu::always_inline]] inline void set(Core& core, const char* api, Buffer& buffer, PendingFlag& flag, Route route,
                                       Site site) {
  uint32_t& in_use = events_in_use(core, route);
  auto id = static_cast<uint8_t>(std::countr_one(in_use));
  if (ASCSIM_UNLIKELY(id >= core.soc.event_ids)) id = isa::fetch_event(route, site);
  in_use |= 1U << id;
  flag = {route, id, true};
  if (ASCSIM_LIKELY(isa::running_direct)) {
    ++core.pipes.flags[token_of(buffer, flag)];
  } else {
    issue_flag(api, isa::Kind::set, route.producer, route.consumer, id, token_of(buffer, flag), site);
  }
}

[[gnu::always_inline]] inline void wait(Core& core, const char* api, Buffer& buffer, PendingFlag& flag, Site site) {
  if (!flag.pending) return;
  flag.pending = false;
  events_in_use(core, flag.route) &= ~(1U << flag.event_id);
  // With nothing parked, the set has executed.
  if (ASCSIM_LIKELY(isa::running_direct)) {
    --core.pipes.flags[token_of(buffer, flag)];
  } else {
    issue_flag(api, isa::Kind::wait, flag.route.producer, flag.route.consumer, flag.event_id, token_of(buffer, flag),
               site);
  }
}

[[noreturn, gnu::cold]] void trap_unset(const char* api, Site site) {
  isa::trap(Rule::queue_misuse, site, "%s is called on a queue that has no buffers\ncall InitBuffer for it first", api);
}

[[noreturn, gnu::cold]] void trap_exhausted(Core& core, const Queue& queue, Site site) {
  report::Finding finding{Rule::queue_misuse, report::Severity::error, site, {}, {}, {}, {}};
  finding.message = "AllocTensor finds no free buffer: the queue has " + std::to_string(queue.buffer_count) +
                    ", and would wait for ever";
  const Buffer& oldest = core.buffers.buffers[queue.buffers[queue.cursor]];
  finding.notes = {{oldest.taken_at, oldest.state == State::queued ? "the oldest was taken here, and is still enqueued"
                                                                   : "the oldest was taken here, and never freed"},
                   {{}, "call FreeTensor when a tensor is done with, or give the queue more buffers in InitBuffer"}};
  core.report(std::move(finding));
  isa::fail(Rule::queue_misuse);
}

// Takes the buffer out of the middle of the ring, if it is there.
void withdraw(Queue& queue, uint16_t id) {
  uint8_t kept = 0;
  for (uint32_t i = 0; i < queue.length; ++i) {
    const uint8_t entry = queue.ring[(queue.head + i) % Queue::kMaxLength];
    if (entry != id) queue.ring[(queue.head + kept++) % Queue::kMaxLength] = entry;
  }
  queue.length = kept;
}

// Reports a FreeTensor that is not the plain case, and returns whether to free the buffer all the same.
[[gnu::cold]] bool judge_release(Core& core, Queue& queue, uint16_t id, Site site) {
  if (id >= core.buffers.buffers.size() || core.buffers.buffers[id].state == State::plain) {
    isa::warning(Rule::queue_misuse, site, "FreeTensor is given a tensor that no queue has allocated");
    return false;
  }
  Buffer& buffer = core.buffers.buffers[id];
  if (buffer.state == State::free) {
    isa::error(Rule::queue_misuse, site, "FreeTensor is given a tensor that is already free");
    return false;
  }
  if (buffer.state == State::queued) {
    isa::error(Rule::queue_misuse, site,
               "FreeTensor is given a tensor that is still enqueued, so nothing waits for its flag\n"
               "call DeQue before using and freeing it");
    withdraw(queue, id);
    wait(core, "FreeTensor", buffer, buffer.filled, site);
  } else {
    isa::warning(Rule::queue_misuse, site, "FreeTensor is given a tensor that another queue has allocated");
  }
  return true;
}

void finish_dequeue(Core& core, Buffer& buffer, Site site) {
  if (buffer.state == State::queued) buffer.state = State::taken;
  wait(core, "DeQue", buffer, buffer.filled, site);
}

}  // namespace

void settle(Buffer& buffer, Site site) { wait(current_core(), "TPipe", buffer, buffer.emptied, site); }

}  // namespace ascsim::machine

namespace ascsim::isa {

using machine::Buffer;
using machine::Core;
using machine::current_core;
using machine::State;

Queue* create_queue(Route route, uint32_t depth, Site site) {
  Queue* const queue = current_core().buffers.queues.claim();
  if (queue == nullptr) trap(Rule::queue_misuse, site, "the kernel has too many queues: the limit is 64 buffers");
  *queue = {route, static_cast<uint8_t>(std::min(depth, Queue::kMaxLength)), 0, 0, 0, 0, false, {}, {}};
  return queue;
}

void add_buffer(Queue* queue, Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site) {
  const Address address = machine::new_buffer(space, position, offset, bytes, queue, site);
  if (address.buffer == kNoBuffer || queue->buffer_count == Queue::kMaxLength) {
    trap(Rule::queue_misuse, site, "the kernel has too many buffers: the limit is 64");
  }
  queue->buffers[queue->buffer_count++] = static_cast<uint8_t>(address.buffer);
}

Address allocate(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr || queue->buffer_count == 0)) machine::trap_unset("AllocTensor", site);
  Core& core = current_core();
  for (uint32_t tried = 0; tried < queue->buffer_count; ++tried) {
    Buffer& buffer = core.buffers.buffers[queue->buffers[queue->cursor]];
    queue->cursor = queue->cursor + 1 == queue->buffer_count ? 0 : queue->cursor + 1;
    if (buffer.state != State::free) continue;
    buffer.state = State::taken;
    buffer.taken_at = site;
    machine::wait(core, "AllocTensor", buffer, buffer.emptied, site);
    if (ASCSIM_UNLIKELY(!running_direct)) machine::announce("AllocTensor", machine::Step::allocated, buffer, 0, site);
    return buffer.address;
  }
  machine::trap_exhausted(core, *queue, site);
}

bool enqueue(Queue* queue, uint16_t id, Route route, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr)) machine::trap_unset("EnQue", site);
  Core& core = current_core();
  if (ASCSIM_UNLIKELY(id >= core.buffers.buffers.size())) {
    trap(Rule::queue_misuse, site, "EnQue is given a tensor that did not come from AllocTensor");
  }
  Buffer& buffer = core.buffers.buffers[id];
  if (ASCSIM_UNLIKELY(buffer.filled.pending)) {
    error(Rule::queue_misuse, site, "EnQue is given a tensor that is already enqueued");
    return false;
  }
  if (ASCSIM_UNLIKELY(buffer.state == State::free)) {
    error(Rule::queue_misuse, site, "EnQue is given a tensor that has been freed\ntake a new one with AllocTensor");
  }
  if (queue->depth > 0) {
    if (ASCSIM_UNLIKELY(queue->length == queue->depth)) {
      error(Rule::queue_misuse, site,
            "EnQue finds the queue full: its depth is %u\n"
            "call DeQue first, or raise the depth, which is the queue's second template argument",
            queue->depth);
      return false;
    }
    queue->ring[(queue->head + queue->length++) % Queue::kMaxLength] = static_cast<uint8_t>(id);
  }
  if (buffer.state != State::plain) buffer.state = State::queued;
  machine::set(core, "EnQue", buffer, buffer.filled, route, site);
  return true;
}

Address dequeue(Queue* queue, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr)) machine::trap_unset("DeQue", site);
  if (ASCSIM_UNLIKELY(queue->length == 0)) {
    trap(Rule::queue_misuse, site, "DeQue finds the queue empty\nevery DeQue needs an EnQue on this queue before it");
  }
  Core& core = current_core();
  Buffer& buffer = core.buffers.buffers[queue->ring[queue->head]];
  queue->head = (queue->head + 1) % Queue::kMaxLength;
  --queue->length;
  machine::finish_dequeue(core, buffer, site);
  return buffer.address;
}

void dequeue(Queue* /*queue*/, uint16_t id, Site site) {
  Core& core = current_core();
  if (id >= core.buffers.buffers.size() || !core.buffers.buffers[id].filled.pending) {
    trap(Rule::queue_misuse, site, "DeQue is given a tensor that is not enqueued");
  }
  machine::finish_dequeue(core, core.buffers.buffers[id], site);
}

void release(Queue* queue, uint16_t id, Site site) {
  if (ASCSIM_UNLIKELY(queue == nullptr)) machine::trap_unset("FreeTensor", site);
  Core& core = current_core();
  auto& buffers = core.buffers.buffers;
  const bool plain_case = id < buffers.size() && buffers[id].state == State::taken && buffers[id].owner == queue;
  if (ASCSIM_UNLIKELY(!plain_case) && !machine::judge_release(core, *queue, id, site)) return;
  Buffer& buffer = buffers[id];
  buffer.state = State::free;
  if (ASCSIM_UNLIKELY(buffer.emptied.pending)) machine::settle(buffer, site);
  machine::set(core, "FreeTensor", buffer, buffer.emptied, {queue->route.consumer, queue->route.producer}, site);
}

uint32_t queued_count(const Queue* queue) { return queue != nullptr ? queue->length : 0; }

bool has_vacancy(const Queue* queue) { return queue == nullptr || queue->length < queue->depth; }

bool has_idle_buffer(const Queue* queue) {
  auto& buffers = current_core().buffers.buffers;
  return queue != nullptr && std::any_of(queue->buffers.begin(), queue->buffers.begin() + queue->buffer_count,
                                         [&](uint8_t id) { return buffers[id].state == State::free; });
}

void settle(Queue* queue, Site site) {
  for (uint32_t i = 0; queue != nullptr && i < queue->buffer_count; ++i) {
    machine::settle(current_core().buffers.buffers[queue->buffers[i]], site);
  }
}

}  // namespace ascsim::isa
