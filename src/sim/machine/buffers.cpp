// Memory for buffers, and the life of the TPipe. Queues are in queues.cpp, and event ids in event_ids.cpp.
#include "sim/machine/buffers.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ascsim/isa/scalar.h"
#include "sim/machine/core.h"

namespace ascsim::machine {

void Buffers::clear(const isa::CoreState& core) {
  for (int space = 0; space < isa::kSpaces; ++space) {
    arenas[space] = {static_cast<isa::Space>(space), 0, 0, core.capacity[space], false};
  }
  std::memset(events_in_use, 0, sizeof(events_in_use));
  stray_tag = 0;
  counted = 0;
  pipe_in_use = nullptr;
  buffers.clear();
  queues.clear();
}

isa::Address new_buffer(isa::Space space, uint8_t position, uint32_t offset, uint32_t bytes, isa::Queue* owner,
                        isa::Site site) {
  Core& core = current_core();
  Buffer spare{};
  Buffer* const slot = core.buffers.buffers.claim();
  Buffer& buffer = slot != nullptr ? *slot : spare;
  const auto id = slot != nullptr ? static_cast<uint16_t>(slot - core.buffers.buffers.begin()) : isa::kNoBuffer;
  buffer = {};
  buffer.address = {core.memory[static_cast<int>(space)] + offset, bytes, id, space, position};
  buffer.owner = owner;
  buffer.state = owner != nullptr ? Buffer::State::free : Buffer::State::plain;
  core.announce(make_event("InitBuffer", isa::BufferEvent::Step::created, buffer,
                           owner != nullptr ? owner->buffer_count + 1 : 0, site));
  return buffer.address;
}

void count_buffer(uint16_t id, isa::Site site) {
  constexpr uint32_t kLimit = 64;  // 资源管理/TPipe/InitBuffer.md
  Buffers& buffers = current_core().buffers;
  if (id >= buffers.buffers.size()) return;
  buffers.buffers[id].counted = true;
  if (++buffers.counted != kLimit + 1) return;
  isa::error(isa::Rule::queue_misuse, site,
             "InitBuffer makes the kernel's buffer number %u, and the limit is %u\n"
             "call it once for each queue or TBuf, and divide one TBuf among small tensors with GetWithOffset",
             kLimit + 1, kLimit);
}

namespace {

// As api/SIMD-API/通用说明和约束.md gives it.
uint32_t alignment_of(isa::Space space) {
  if (space == isa::Space::l0a || space == isa::Space::l0b) return 512;
  return space == isa::Space::ub || space == isa::Space::l1 ? isa::kBlockBytes : 64;
}

template <typename Predicate>
void retire_buffers(isa::Site site, Predicate&& chosen) {
  for (Buffer& buffer : current_core().buffers.buffers) {
    if (!chosen(buffer)) continue;
    settle(buffer, site);
    buffer.retired = true;
    current_core().buffers.counted -= std::exchange(buffer.counted, false);
    if (buffer.owner != nullptr) buffer.owner->retired = true;
  }
}

}  // namespace
}  // namespace ascsim::machine

namespace ascsim::isa {

using machine::current_core;

Arena& pipe_arena(Space space) { return current_core().buffers.arenas[static_cast<int>(space)]; }

uint32_t take(Arena& arena, uint32_t count, uint64_t bytes, Site site) {
  // Far beyond any memory, yet small enough that offsets stay within the memory's own 4 GiB.
  constexpr uint64_t kCeiling = uint64_t{1} << 30;
  const uint64_t start = round_up(arena.next, machine::alignment_of(arena.space));
  const uint64_t end = start + count * round_up(bytes, kBlockBytes);
  if (arena.pool && end > arena.end) {
    error(Rule::local_overflow, site, "the pool has %u bytes of %s, and this brings its buffers to %llu",
          arena.end - arena.begin, name_of(arena.space), static_cast<unsigned long long>(end - arena.begin));
  }
  arena.next = static_cast<uint32_t>(std::min(end, kCeiling));
  return static_cast<uint32_t>(start);
}

void* static_array(Space space, const void* key, uint64_t bytes, Site site) {
  auto& array = *static_cast<uint8_t**>(block_local(key, sizeof(uint8_t*)));
  if (array == nullptr) {
    Arena& arena = pipe_arena(space);
    const uint32_t offset = take(arena, 1, bytes, site);
    arena.begin = arena.next;
    const Address address = create_buffer(space, 0, offset, static_cast<uint32_t>(bytes), site);
    if (must_announce()) announce(address, address.room, ScalarUse::escape, site);
    array = address.ptr;
  }
  return array;
}

Address create_buffer(Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site) {
  return machine::new_buffer(space, position, offset, bytes, nullptr, site);
}

Address create_counted_buffer(Space space, uint8_t position, uint32_t offset, uint32_t bytes, Site site) {
  const Address address = create_buffer(space, position, offset, bytes, site);
  machine::count_buffer(address.buffer, site);
  return address;
}

Address unset_buffer(Space space, Site site) {
  // On the chip such a tensor is harmless until it is used.
  static constexpr char kKeys[kSpaces] = {};
  auto& address = *static_cast<Address*>(block_local(&kKeys[static_cast<int>(space)], sizeof(Address)));
  if (address.ptr == nullptr) address = create_buffer(space, 0, 0, 0, site);
  return address;
}

int32_t& user_tag(uint16_t buffer) {
  machine::Buffers& buffers = current_core().buffers;
  return buffer < buffers.buffers.size() ? buffers.buffers[buffer].user_tag : buffers.stray_tag;
}

void reset_pool(const Arena& arena, Site site) {
  machine::retire_buffers(site, [&](const machine::Buffer& buffer) {
    return buffer.address.space == arena.space && buffer.address.offset() - arena.begin < arena.end - arena.begin;
  });
}

void open_pipe(void* pipe, Site site) {
  machine::Core& core = current_core();
  if (core.pipe != nullptr && core.pipe != pipe) {
    warning(Rule::queue_misuse, site,
            "a second TPipe starts while the first is alive, and hands out the same memory again\n"
            "pass the first one on, or call its Destroy before this");
  }
  reset_pipe(site);
  core.pipe = pipe;
  core.buffers.pipe_opened_at = site;
}

// 资源管理/TPipe/TPipe构造函数.md. Working code has second ones that it never uses.
void use_pipe(const void* pipe, Site site) {
  const void* const earlier = std::exchange(current_core().buffers.pipe_in_use, pipe);
  if (earlier == nullptr || earlier == pipe) return;
  error(Rule::queue_misuse, site,
        "two live TPipes hand out the same memory and event ids, so the chip may hang or mix up their data\n"
        "use one TPipe for both, or call Destroy on the first once its buffers are done with");
}

void reset_pipe(Site site) {
  machine::retire_buffers(site, [](const machine::Buffer& /*buffer*/) { return true; });
  machine::Buffers& buffers = current_core().buffers;
  for (Arena& arena : buffers.arenas) arena.next = arena.begin;
  std::memset(buffers.events_in_use, 0, sizeof(buffers.events_in_use));
}

void close_pipe(void* pipe, bool drain, Site site) {
  if (current_core().buffers.pipe_in_use == pipe) current_core().buffers.pipe_in_use = nullptr;
  if (current_core().pipe != pipe) return;
  // A destructor has no line of its own.
  if (site.file == nullptr) site = current_core().buffers.pipe_opened_at;
  reset_pipe(site);
  if (drain) barrier(Pipe::all, site);
  current_core().pipe = nullptr;
}

}  // namespace ascsim::isa
