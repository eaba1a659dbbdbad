#include "sim/check/bounds.h"

#include <algorithm>

#include "ascsim/isa/map.h"
#include "sim/check/stream_races.h"

namespace ascsim::check {
namespace {

using isa::Access;
using isa::kBlockBytes;
using isa::Record;

const char* verb(const Access& access) { return isa::writes(access.use) ? "writes" : "reads"; }

// "DataCopy reads 1024 bytes of src", with the strides that stretch it.
std::string describe(const Record& record, const Access& access, uint64_t extent) {
  if (access.pattern.depth == 0)
    return fmt::format("{} {} {} bytes of {}", record.api, verb(access), extent, access.operand);
  const isa::Pattern::Loop& outer = access.pattern.loops[access.pattern.depth - 1];
  return fmt::format("{} {} {} over {} bytes ({} pieces, {} bytes apart)", record.api, verb(access), access.operand,
                     extent, outer.count, outer.stride);
}

// A comparison works on whole repeats, whatever its mask or count (比较与选择/Compares.md), so kernels round it up and
// ignore the last results.
bool rounds_up_a_comparison(const Record& record, const Access& access, uint64_t extent, uint64_t room) {
  return record.kind == isa::Kind::map && static_cast<const isa::Map&>(record).op == isa::MapOp::compare &&
         !isa::writes(access.use) && access.pattern.depth == 0 && room < extent && extent - room < isa::kRepeatBytes;
}

// 0 if the record does not tell.
uint32_t element_bits(const isa::Record& record, const isa::Access& access) {
  if (record.kind == isa::Kind::scalar_access) return static_cast<uint32_t>(8 * access.pattern.bytes);
  return record.type == isa::DType::none ? 0 : isa::bits_of(record.type);
}

}  // namespace

Bounds::Bounds(Reporter& reporter, const soc::Soc& soc, const isa::CoreState& core, const GlobalMemory& global,
               const Task* launch)
    : reporter_(reporter), soc_(soc), core_(core), global_(global), launch_(launch) {
  for (int space = 1; space < isa::kSpaces; ++space) {
    extents_[isa::kMaxBuffers + space] = {core.memory[space], core.memory[space] + core.capacity[space]};
  }
}

void Bounds::created(const isa::BufferEvent& event) {
  const isa::Address& at = event.buffer;
  const int space = static_cast<int>(at.space);
  if (at.space == isa::Space::gm) return;
  const uint64_t bytes = isa::round_up(at.room, kBlockBytes), top = at.offset() + bytes;
  if (at.buffer < isa::kMaxBuffers) {
    buffers_.resize(std::max<size_t>(buffers_.size(), at.buffer + 1));
    buffers_[at.buffer] = {at.ptr, static_cast<uint32_t>(bytes), event.site};
    extents_[at.buffer] = {at.ptr, core_.memory[space] + std::min<uint64_t>(top, core_.capacity[space])};
  }
  if (bytes == 0) return;

  Usage& usage = usage_[space];
  if (at.offset() == 0) {
    report_capacity(at.space);
    usage = {};
  }
  usage.top = std::max(usage.top, top);
  usage.queues += event.ordinal == 1;
  usage.queue_buffers += event.ordinal > 0;
  usage.queue_bytes += event.ordinal > 0 ? bytes : 0;
  const uint64_t capacity = core_.capacity[space];
  if (usage.overflowed) return;
  if (event.ordinal <= 1) {
    usage.before = usage.latest;
    usage.before_count = usage.latest_count;
    usage.before_bytes = usage.latest_bytes;
  }
  usage.latest = event.site;
  usage.latest_count = std::max<uint32_t>(event.ordinal, 1);
  usage.latest_bytes = bytes;
  usage.overflowed = top > capacity;
  if (usage.overflowed || (top > soc_.usable(at.space) && usage.past_usable.file == nullptr)) {
    (usage.overflowed ? usage.past_capacity : usage.past_usable) = event.site;
  }
}

bool Bounds::note_scratch_user(const char* api, uint64_t offset) {
  Usage& usage = usage_[static_cast<int>(isa::Space::ub)];
  if (usage.past_usable.file != nullptr && usage.scratch_user == nullptr) usage.scratch_user = api;
  // A kernel with no buffer places its tensors by address.
  return usage.top > offset || usage.top == 0;
}

void Bounds::finish() {
  for (int space = 1; space < isa::kSpaces; ++space) report_capacity(static_cast<isa::Space>(space));
}

void Bounds::report_capacity(isa::Space space) {
  Usage& usage = usage_[static_cast<int>(space)];
  const uint64_t limit = usage.scratch_user != nullptr ? soc_.usable(space) : soc_.reported(space);
  const uint64_t released = space == isa::Space::ub ? reporter_.kernel().released_ub : 0;
  if (usage.top <= limit + released || std::exchange(usage.reported, true)) return;
  reporter_.add(Rule::local_overflow, usage.fatal ? Severity::error : Severity::warning,
                usage.overflowed ? usage.past_capacity : usage.past_usable, Site::unknown(),
                [&] { return describe_usage(space); });
}

Message Bounds::describe_usage(isa::Space space) const {
  const Usage& usage = usage_[static_cast<int>(space)];
  const uint64_t usable = soc_.usable(space), others = usage.top - std::min(usage.top, usage.queue_bytes);
  Message message{fmt::format("the {} need {} bytes of {}, and {} has {}", others == 0 ? "queues" : "buffers",
                              usage.top, isa::name_of(space), soc_.name, usable)};
  if (!usage.overflowed && soc_.features.vector_functions) {
    message.text += fmt::format(" before the {} that the compiler reserves", soc_.reserved[static_cast<int>(space)]);
    message.notes.push_back(
        {{}, "--cce-disable-vf-stack-reserved-ubuf and --cce-disable-asc-reserved-ubuf release those"});
  } else if (!usage.overflowed) {
    message.text +=
        fmt::format(" before the {} that {} as scratch", soc_.reserved[static_cast<int>(space)],
                    usage.scratch_user != nullptr ? fmt::format("{} uses", usage.scratch_user) : "some APIs use");
    if (usage.scratch_user != nullptr && !same(usage.latest, usage.past_usable))
      message.notes.push_back({usage.latest, "the last buffer, which lies there, is made here"});
  } else if (!usage.fatal) {
    message.text += "; no instruction of this run went past the end";
  } else if (usage.before_count > 0) {
    message.notes.push_back({usage.before, usage.before_count == 1
                                               ? fmt::format("a buffer of {} bytes was taken here", usage.before_bytes)
                                               : fmt::format("{} buffers of {} bytes were taken here",
                                                             usage.before_count, usage.before_bytes)});
  }
  if (others == 0 && usage.queue_buffers % usage.queues == 0) {
    const uint32_t each = usage.queue_buffers / usage.queues;
    message.notes.push_back({{},
                             fmt::format("with {} queue{} of {} buffer{}, a tile can hold at most {} bytes",
                                         usage.queues, usage.queues == 1 ? "" : "s", each, each == 1 ? "" : "s",
                                         usable / usage.queue_buffers / kBlockBytes * kBlockBytes)});
  } else {
    message.notes.push_back(
        {{}, fmt::format("they fit if every buffer shrinks to {}% of its size", 100 * usable / usage.top)});
  }
  return message;
}

void Bounds::check_tensor_length(const Record& record, const Access& access, uint64_t extent, Severity severity) {
  // Copies move whole blocks, so the last may be partial.
  if (access.base.room == isa::kUnknownRoom || access.start + extent < access.base.room + uint64_t{kBlockBytes}) return;
  const Rule rule = access.base.space == isa::Space::gm ? Rule::global_bounds : Rule::local_bounds;
  reporter_.add(rule, severity, record.site, Site::unknown(), [&] {
    return Message{fmt::format("{}, and the tensor's declared length leaves {}", describe(record, access, extent),
                               access.base.room - std::min<uint64_t>(access.base.room, access.start))};
  });
}

void Bounds::report_stray_address(const Record& record, const Access& access, uint64_t extent) {
  reporter_.error(Rule::global_bounds, record.site, [&] {
    Message message{fmt::format("{} at address {}, which lies in no allocation", describe(record, access, extent),
                                static_cast<const void*>(access.first()))};
    if (reinterpret_cast<uintptr_t>(access.first()) >> 32 == 0) {
      message.notes.push_back({{}, "the tensor needs SetGlobalBuffer, with a pointer that is not null"});
      return message;
    }
    message.notes.push_back(
        {{}, "check the offset, and that the pointer comes from aclrtMalloc and has not been freed"});
    if (launch_ != nullptr)
      message.notes.push_back(
          {launch_->location(), "the kernel gets its pointers here, and cannot reach the host's memory"});
    return message;
  });
}

Residence Bounds::check_global(const Record& record, const Access& access, uint64_t extent) {
  const uint8_t* const first = access.first();
  Region* const region = recent_[slot_of(first)] = global_.near(first);
  if (region == nullptr) {
    report_stray_address(record, access, extent);
    isa::fail(Rule::global_bounds);
  }
  const int64_t begin = first - region->begin;
  const auto end = static_cast<int64_t>(begin + extent), size = static_cast<int64_t>(region->bytes);
  if (begin >= 0 && end <= size) {
    check_tensor_length(record, access, extent, Severity::warning);
    return {extent, region, true};
  }
  const bool is_scalar = record.pipe == isa::Pipe::scalar || record.kind == isa::Kind::function_access;
  // Allocations are padded to whole blocks, and much working code relies on it.
  const bool in_last_block = begin >= 0 && !is_scalar && end < size + kBlockBytes &&
                             (begin < size || end <= static_cast<int64_t>(isa::round_up(size, kBlockBytes)));
  // A scalar that lies wholly beyond the end is a wrong index. One that starts inside copies the last bytes as a word.
  const bool reads_padding = !in_last_block && begin >= 0 && (!is_scalar || begin < size) && !isa::writes(access.use) &&
                             end <= static_cast<int64_t>(region->padded_bytes());
  reporter_.add(
      Rule::global_bounds, in_last_block || reads_padding ? Severity::warning : Severity::error, record.site,
      Site::unknown(), [&] {
        const std::string overrun = begin < 0 ? fmt::format("{} bytes before the start", -begin)
                                              : fmt::format("{} bytes past the end", end - size);
        const char* const repair = in_last_block   ? "DataCopyPad copies an exact number of bytes"
                                   : reads_padding ? "that is safe only because the allocation is padded"
                                   : access.pattern.depth > 0
                                       ? "a stride of DataCopy is the gap between two pieces, not their pitch"
                                       : "check the offset, and shorten the last tile to what remains";
        Message message{fmt::format("{} at offset {}, {} of an allocation of {} bytes",
                                    describe(record, access, extent), begin, overrun, size),
                        {{{}, repair}}};
        if (const int64_t bits = element_bits(record, access); bits != 0) {
          const int64_t first = 8 * begin / bits, last = (8 * end - 1) / bits;
          message.notes.push_back({{},
                                   fmt::format("that is index {}{} of {} elements", first,
                                               last > first ? fmt::format(" to {}", last) : "", 8 * size / bits)});
        }
        return message;
      });
  if (begin < -static_cast<int64_t>(isa::kGlobalSlack) || end > size + static_cast<int64_t>(isa::kGlobalSlack)) {
    isa::fail(Rule::global_bounds);
  }
  return {extent, region, end > 0 && begin < size, reads_padding};
}

Residence Bounds::check_local(const Record& record, const Access& access, uint64_t extent) {
  const isa::Address& base = access.base;
  const int space = static_cast<int>(base.space);
  if (reinterpret_cast<uintptr_t>(base.ptr) >> 32 == 0) {
    reporter_.error(Rule::local_bounds, record.site, [&] {
      return Message{fmt::format("{} of {} is a tensor that was never given memory", access.operand, record.api),
                     {{{}, "take it from AllocTensor, DeQue or TBuf::Get first"}}};
    });
    isa::fail(Rule::local_bounds);
  }
  if (base.offset() % access.alignment != 0) {
    reporter_.error(Rule::alignment, record.site, [&] {
      const uint32_t bits = isa::bits_of(record.type);
      return Message{fmt::format("{} of {} starts at offset {} of the {}, which is not a multiple of {}",
                                 access.operand, record.api, base.offset(), isa::name_of(base.space), access.alignment),
                     {{{},
                       fmt::format("index the tensor by multiples of {} elements of {} bits",
                                   access.alignment * 8 / bits, bits)}}};
    });
    if (base.space == isa::Space::ub) isa::fail(Rule::alignment);
  }

  const int64_t begin = static_cast<int32_t>(base.offset()) + static_cast<int64_t>(access.start);
  const auto end = static_cast<int64_t>(begin + extent);
  const bool in_memory = begin >= 0 && end <= core_.capacity[space];
  const bool own = access.first() == core_.memory[space] + begin;
  const Buffer* const buffer = own && base.buffer < buffers_.size() ? &buffers_[base.buffer] : nullptr;
  const int64_t room = buffer != nullptr ? buffer->begin + buffer->bytes - access.first()
                                         : int64_t{base.room} - static_cast<int64_t>(access.start);
  if (in_memory && room > 0 && rounds_up_a_comparison(record, access, extent, room)) {
    reporter_.warning(Rule::local_bounds, record.site, [&] {
      return Message{fmt::format("{}, which has only {}", describe(record, access, extent), room),
                     {{{}, "it compares whole repeats of 256 bytes: do not use the last results, or make room"}}};
    });
    return {static_cast<uint64_t>(room), nullptr, own};
  }
  if (buffer != nullptr &&
      (access.first() < buffer->begin || access.first() + extent > buffer->begin + buffer->bytes)) {
    reporter_.add(Rule::local_bounds, Severity::error, record.site, buffer->site, [&] {
      const int64_t into = access.first() - buffer->begin;
      return Message{fmt::format("{}, from byte {} of a buffer of {} bytes", describe(record, access, extent), into,
                                 buffer->bytes),
                     {{buffer->site,
                       buffer->bytes == 0 ? "the buffer is empty: it needs InitBuffer, with a length"
                       : into < 0         ? "the buffer is made here"
                                  : fmt::format("the buffer is made here, and would need {} bytes", into + extent)}}};
    });
  } else if (!in_memory && !usage_[space].overflowed) {
    reporter_.error(
        buffer == nullptr && access.start + extent <= base.room ? Rule::local_overflow : Rule::local_bounds,
        record.site, [&] {
          return Message{fmt::format("{} at offset {}, and the {} of {} has {}", describe(record, access, extent),
                                     begin, isa::name_of(base.space), soc_.name, core_.capacity[space])};
        });
  } else if (in_memory && !record.internal) {
    // The cube's own memories are written in whole squares of fractals, which declared lengths often leave out.
    const bool tolerated = buffer != nullptr || base.space > isa::Space::l1;
    check_tensor_length(record, access, extent, tolerated ? Severity::warning : Severity::error);
  }
  if (!in_memory) {
    usage_[space].fatal = usage_[space].overflowed;
    if (usage_[space].fatal) report_capacity(base.space);
    isa::fail(Rule::local_bounds);
  }
  return {extent, nullptr, own};
}

}  // namespace ascsim::check
