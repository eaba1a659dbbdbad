// A core's buffers, queues and event ids, behind the handles of isa/buffers.h.
#pragma once

#include <array>

#include "ascsim/isa/buffers.h"
#include "ascsim/isa/sync.h"

namespace ascsim::machine {
struct Buffer;
}

namespace ascsim::isa {

struct Queue {
  static constexpr uint32_t kMaxLength = 64;

  machine::Buffer* next;   // To be handed out. Never null: a queue without buffers has one that is never free.
  machine::Buffer* slots;  // The core's buffers, by Address::buffer.
  // In a position with more buffers than event ids. It then stands for `next`, which is never free, so that only
  // such a queue pays for counting them.
  machine::Buffer* crowded_next;
  uint32_t slot_count;
  uint32_t head, tail;  // Of the ring. They only grow, and wrap.
  uint32_t depth;       // 0: used in place.
  Route route, back;    // Of filled buffers, and of emptied ones.
  uint8_t buffer_count;
  bool retired;
  machine::Buffer* ring[kMaxLength];
  machine::Buffer* buffers[kMaxLength];

  uint32_t length() const { return tail - head; }
};

}  // namespace ascsim::isa

namespace ascsim::machine {

// A set flag that its queue has yet to wait for.
struct PendingFlag {
  uint64_t sequence;  // As isa::Flag::set_sequence.
  isa::Route route;
  bool pending;
};

struct alignas(128) Buffer {
  enum class State : uint8_t { plain, free, taken, queued };

  isa::Address address;
  isa::Queue* owner;
  Buffer* next;  // The owner's buffers form a circle.
  State state;
  bool retired;  // Its pipe or pool was reset. It still works, until its slot is needed.
  bool counted;  // In Buffers::counted.
  int32_t user_tag;
  PendingFlag filled, emptied;
  isa::Site taken_at = isa::Site::unknown();
};

// Slots are handed out in rotation, so a handle that outlives a reset keeps its meaning for as long as possible.
template <typename Slot, uint32_t kSize>
class Slots {
 public:
  // Null if every slot is live.
  Slot* claim() {
    if (used_ < kSize) return &slots_[used_++];
    for (uint32_t tried = 0; tried < kSize; ++tried) {
      Slot& slot = slots_[cursor_++ % kSize];
      if (slot.retired) return &slot;
    }
    return nullptr;
  }
  void clear() { used_ = cursor_ = 0; }
  Slot& operator[](uint32_t index) { return slots_[index]; }
  uint32_t size() const { return used_; }
  Slot* begin() { return slots_.data(); }
  Slot* end() { return slots_.data() + used_; }

 private:
  uint32_t used_ = 0, cursor_ = 0;
  std::array<Slot, kSize> slots_;
};

struct Buffers {
  std::array<isa::Arena, isa::kSpaces> arenas;
  uint32_t events_in_use[isa::kPipes][isa::kPipes];  // A bit for each id from AllocEventID.
  int32_t stray_tag;                                 // Of tensors that have no buffer.
  uint32_t counted;                                  // Live buffers from InitBuffer.
  const void* pipe_in_use;                           // The live TPipe that last handed out memory.
  isa::Site pipe_opened_at = isa::Site::unknown();
  Slots<Buffer, isa::kMaxBuffers> buffers;
  Slots<isa::Queue, 96> queues;

  void clear(const isa::CoreState& core);
};

// Without a free slot the result has no buffer.
isa::Address new_buffer(isa::Space space, uint8_t position, uint32_t offset, uint32_t bytes, isa::Queue* owner,
                        isa::Site site);
inline isa::BufferEvent make_event(const char* api, isa::BufferEvent::Step step, const Buffer& buffer, uint16_t ordinal,
                                   isa::Site site) {
  return {{isa::Kind::buffer_event, isa::Pipe::scalar, isa::Unit::both, {}, {}, false, api, site},
          step,
          buffer.address,
          ordinal};
}
// Counts a buffer from InitBuffer.
void count_buffer(uint16_t id, isa::Site site);

inline uint32_t token_of(const Buffer& buffer, const PendingFlag& flag) {
  return isa::kQueueTokens + 2 * buffer.address.buffer + (&flag == &buffer.emptied);
}

// Waits for the flag that the buffer's last FreeTensor left behind.
void settle(Buffer& buffer, isa::Site site);

}  // namespace ascsim::machine
