// Between registers and the Unified Buffer (Reg矢量计算/Reg数据搬入 and Reg数据搬出).
#include "sim/machine/core.h"
#include "sim/machine/registers/lanes.h"

namespace ascsim::isa::reg {
namespace {

// The register AR, and what Squeeze has added to it that no store has taken yet.
struct Count {
  static constexpr char kKey = 0;
  uint64_t bytes, unstored;
  bool is_cleared, awaits_store;
};

// The chip faults on an address that is not aligned.
uint8_t* aligned(const void* pointer, uint32_t alignment, const Call& call) {
  const Address at = raw_address(Space::ub, pointer);
  if (ASCSIM_UNLIKELY(at.offset() % alignment != 0)) {
    trap(Rule::alignment, call.site,
         "%s starts at offset %u of the Unified Buffer, which is not a multiple of %u\n"
         "pad the rows, or use LoadUnAlign and StoreUnAlign",
         call.api, at.offset(), alignment);
  }
  return at.ptr;
}

const uint8_t* block_of(const void* pointer) {
  const Address at = raw_address(Space::ub, pointer);
  return at.ptr - at.offset() % kBlockBytes;
}

// Up to a register's bytes, of which at least the first `used` matter.
void read(Vector& part, uint32_t first, const uint8_t* at, uint32_t bytes, uint32_t used, const void* to,
          const Call& call) {
  if (must_announce()) machine::current_core().running.register_load(to, at, bytes, used, first, part.taint, call);
  std::memcpy(part.bytes + first, at, bytes);
}

Lanes read(const uint8_t* at, uint32_t bytes, uint32_t used, const void* to, const Call& call) {
  Lanes lanes;
  for (uint32_t done = 0; done < bytes; done += kRepeatBytes) {
    Vector part;
    part.taint = {};
    read(part, 0, at + done, std::min(bytes - done, kRepeatBytes), used, to, call);
    lanes.take(part, done);
  }
  return lanes;
}

void write(uint8_t* at, const Vector& part, const Bits& written, const void* from, const Call& call) {
  if (must_announce()) machine::current_core().running.register_store(from, at, written, part.taint, call);
  if (is_full(written, 1)) return static_cast<void>(std::memcpy(at, part.bytes, kRepeatBytes));
  for (uint32_t word = 0; word < 4; ++word) {
    for (uint64_t left = written.words[word]; left != 0; left &= left + (left & -left)) {
      const uint32_t first = std::countr_zero(left);
      std::memcpy(at + 64 * word + first, part.bytes + 64 * word + first, std::countr_one(left >> first));
    }
  }
}

// The bytes [offset, offset + bytes) of the lanes.
void write(uint8_t* at, const Lanes& lanes, uint32_t offset, uint64_t bytes, const void* from, const Call& call) {
  const Lanes moved = offset == 0 ? lanes : lanes.moved<uint8_t>([&](uint8_t* dst, const uint8_t* src) {
    std::memcpy(dst, src + offset, bytes);
  });
  for (uint32_t done = 0; done < bytes; done += kRepeatBytes) {
    Vector part;
    moved.give(part, done);
    write(at + done, part, first_elements(bytes - done, 1), from, call);
  }
}

// How many bytes of memory a distribution covers.
uint32_t extent_of(Distribution distribution, uint32_t registers) {
  switch (distribution.spread) {
    case Spread::whole:
      return registers * kRepeatBytes;
    case Spread::element:
      return distribution.bytes;
    case Spread::twice:
    case Spread::half_width:
      return kRepeatBytes / 2;
    case Spread::quarter_width:
      return kRepeatBytes / 4;
    case Spread::block:
      return kBlockBytes;
    case Spread::element_to_block:
      return kBlocksPerRepeat * distribution.bytes;
    default:
      return kMostBytes;
  }
}

template <typename T>
void spread_out(Spread spread, T* dst, const T* src) {
  constexpr uint32_t kLanes = kRepeatBytes / sizeof(T), kPerBlock = kBlockBytes / sizeof(T);
  const auto each = [&](uint32_t count, auto move) {
    for (uint32_t i = 0; i < count; ++i) move(i);
  };
  switch (spread) {
    // clang-format off
    case Spread::whole: return each(2 * kLanes, [&](uint32_t i) { dst[i] = src[i]; });
    case Spread::element: return each(2 * kLanes, [&](uint32_t i) { dst[i] = src[0]; });
    case Spread::twice: return each(kLanes / 2, [&](uint32_t i) { dst[2 * i] = dst[2 * i + 1] = src[i]; });
    case Spread::every_other: return each(kLanes, [&](uint32_t i) { dst[i] = src[2 * i]; });
    case Spread::half_width: return each(kLanes / 2, [&](uint32_t i) { dst[2 * i] = src[i], dst[2 * i + 1] = 0; });
    case Spread::quarter_width: return each(kLanes / 4, [&](uint32_t i) { dst[4 * i] = src[i]; });
    case Spread::block: return each(kLanes, [&](uint32_t i) { dst[i] = src[i % kPerBlock]; });
    case Spread::element_to_block: return each(kLanes, [&](uint32_t i) { dst[i] = src[i / kPerBlock]; });
    case Spread::two_registers:
      return each(kLanes, [&](uint32_t i) { dst[i] = src[2 * i], dst[kLanes + i] = src[2 * i + 1]; });
      // clang-format on
  }
}

// Calls visit(lane, index) for the lanes that the mask selects. Undefined indices are reported.
template <typename Visit>
void for_each_index(const Operand& indices, uint32_t lanes, uint32_t stride, const Bits& mask, const Call& call,
                    Visit&& visit) {
  const Lanes values(indices);
  with_size(indices.element_bytes(), [&]<typename T>(T) {
    for (uint32_t lane = 0; lane < std::min(lanes, indices.lanes()); ++lane) {
      if (!bit_at(mask, lane * stride)) continue;
      if (values.is_marked && (values.as<T>(1)[lane] & Lanes::kUndefined) != 0) {
        error(Rule::uninitialized_read, call.site,
              "the index in lane %u of %s is undefined\nmask that lane off, or set it", lane, call.api);
      }
      visit(lane, uint64_t{values.as<T>()[lane]});
    }
  });
}

void note_unaligned_store(SideRegister& side, const uint8_t* at, uint64_t bytes, const Call& call) {
  const uint8_t* const earlier = std::exchange(side.end, at + bytes);
  if (!must_announce()) return;
  machine::RunningFunction& running = machine::current_core().running;
  const auto open = std::ranges::find(running.open_stores, &side, &machine::RunningFunction::OpenStore::side);
  if (open != running.open_stores.end()) {
    if (earlier != at) running.report_open_store(*open);
    running.open_stores.erase(open);
  }
  if (side.end != block_of(side.end) && (bytes != 0 || earlier == at)) running.open_stores.push_back({&side, call});
}

Vector packed_mask(Bits mask, uint32_t stride) {
  for (uint32_t left = stride; left > 1; left /= 2) mask = pack_mask(false, mask);
  Vector part;
  part.taint = {};
  std::memcpy(part.bytes, &mask, sizeof(mask));
  return part;
}

}  // namespace

void load(Distribution distribution, Operand dst, Operand second, const void* pointer, const Call& call) {
  const uint32_t bytes = extent_of(distribution, dst.count), alignment = std::min(bytes, kBlockBytes);
  const uint8_t* const at = aligned(pointer, alignment, call);
  work().loads += divide_up(bytes, kRepeatBytes);
  if (distribution.spread == Spread::whole && dst.count == 1) {
    dst.parts->taint = {};
    return read(*dst.parts, 0, at, bytes, alignment, dst.parts, call);
  }
  const uint32_t used = distribution.spread == Spread::whole ? alignment : distribution.bytes;
  with_size(distribution.bytes, [&]<typename T>(T) {
    const Lanes lanes = read(at, bytes, used, dst.parts, call).moved<T>([&](T* to, const T* from) {
      spread_out(distribution.spread, to, from);
    });
    lanes.store(dst);
    if (second.parts != nullptr) lanes.give(*second.parts, kRepeatBytes);
  });
}

void store(Distribution distribution, void* pointer, Operand src, Operand second, const Bits& mask, const Call& call) {
  const Spread spread = distribution.spread;
  const uint32_t bytes = extent_of(distribution, src.count), stride = distribution.bytes / src.count;
  uint8_t* const at = aligned(pointer, std::min(bytes, kBlockBytes), call);
  work().stores += divide_up(bytes, kRepeatBytes);
  if (spread == Spread::element) return write(at, *src.parts, first_elements(bytes, 1), src.parts, call);
  if (spread == Spread::whole && src.count == 1) return write(at, *src.parts, widened(mask, stride), src.parts, call);
  Lanes lanes(src);
  Vector part;
  if (spread == Spread::whole) {
    for (const bool upper : {false, true}) {
      lanes.give(part, upper * kRepeatBytes);
      write(at + upper * kRepeatBytes, part, widened(unpack_mask(upper, mask), 2 * stride), src.parts, call);
    }
  } else if (spread == Spread::two_registers) {
    lanes.take(*second.parts, kRepeatBytes);
    with_size(stride, [&]<typename T>(T) {
      constexpr uint32_t kLanes = kRepeatBytes / sizeof(T);
      const auto move = [](T* to, const T* from) {
        for (uint32_t i = 0; i < kLanes; ++i) to[2 * i] = from[i], to[2 * i + 1] = from[kLanes + i];
      };
      write(at, lanes.moved<T>(move), 0, kMostBytes, src.parts, call);
    });
  } else {
    const bool is_half = spread == Spread::half_width;
    const uint32_t kept = stride / (is_half ? 2 : 4);
    with_size(kept, [&]<typename T>(T) {
      lanes
          .moved<T>([&](T* to, const T* from) {
            for (uint32_t i = 0; i < kRepeatBytes / 2 / sizeof(T) && is_half; ++i) to[i] = from[2 * i];
            for (uint32_t i = 0; i < kRepeatBytes / 4 / sizeof(T) && !is_half; ++i) to[i] = from[4 * i];
          })
          .give(part, 0);
    });
    const Bits packed = pack_mask(false, is_half ? mask : pack_mask(false, mask));
    write(at, part, widened(packed, kept), src.parts, call);
  }
}

void load_blocks(Operand dst, const void* pointer, uint32_t stride, const Bits& mask, const Call& call) {
  const uint8_t* const at = aligned(pointer, kBlockBytes, call);
  work().loads += 4;
  Vector& part = *dst.parts;
  part.taint = {};
  std::memset(part.bytes, 0, kRepeatBytes);
  for (uint32_t block = 0; block < kBlocksPerRepeat; ++block) {
    if (static_cast<uint32_t>((mask.words[block / 2] & lowest_bits(dst.mask_stride())) >> block % 2 * 32) == 0)
      continue;
    read(part, block * kBlockBytes, at + uint64_t{block} * stride * kBlockBytes, kBlockBytes,
         block == 0 ? kBlockBytes : 0, &part, call);
  }
}

void store_blocks(void* pointer, Operand src, uint32_t stride, const Bits& mask, const Call& call) {
  uint8_t* const at = aligned(pointer, kBlockBytes, call);
  work().stores += 2;
  const Bits written = widened(mask, src.mask_stride());
  for (uint32_t block = 0; block < kBlocksPerRepeat; ++block) {
    const auto of_block = [&](const Bits& bits) {
      return Bits{{bits.words[block / 2] >> block % 2 * 32 & 0xffffffff}};
    };
    const Taint& taint = src.parts->taint;
    Vector part;
    std::memcpy(part.bytes, src.parts->bytes + block * kBlockBytes, kBlockBytes);
    part.taint = {of_block(taint.undefined), of_block(taint.stale), taint.suspects, taint.loads};
    write(at + uint64_t{block} * stride * kBlockBytes, part, of_block(written), src.parts, call);
  }
}

// An element narrower than its lane is filled up with zeros.
void gather(Operand dst, const void* pointer, uint32_t element_bytes, Operand indices, const Bits& mask,
            const Call& call) {
  const uint8_t* const at = aligned(pointer, element_bytes, call);
  work().loads += 4 * dst.count;
  const uint32_t lane_bytes = std::max(dst.element_bytes(), 2U);
  Vector parts[2];
  for (Vector& part : parts) std::memset(static_cast<void*>(&part), 0, sizeof(part));
  for_each_index(indices, dst.count * kRepeatBytes / lane_bytes, lane_bytes / dst.count, mask, call,
                 [&](uint32_t lane, uint64_t index) {
                   const uint32_t first = lane * lane_bytes;
                   read(parts[first / kRepeatBytes], first % kRepeatBytes, at + index * element_bytes, element_bytes,
                        lane == 0 ? element_bytes : 0, dst.parts, call);
                 });
  Lanes lanes;
  for (uint32_t part = 0; part < dst.count; ++part) lanes.take(parts[part], part * kRepeatBytes);
  lanes.loads |= indices.parts->taint.loads;
  lanes.store(dst);
}

void gather_blocks(Operand dst, const void* pointer, Operand offsets, const Bits& mask, const Call& call) {
  const uint8_t* const at = aligned(pointer, kBlockBytes, call);
  work().loads += 4;
  Vector part;
  std::memset(static_cast<void*>(&part), 0, sizeof(part));
  for_each_index(offsets, kBlocksPerRepeat, 4, mask, call, [&](uint32_t block, uint64_t offset) {
    read(part, block * kBlockBytes, aligned(at + offset, kBlockBytes, call), kBlockBytes, kBlockBytes, dst.parts, call);
  });
  *dst.parts = part;
}

// Of 8-bit elements, every other one is stored.
void scatter(void* pointer, Operand src, Operand indices, const Bits& mask, const Call& call) {
  const uint32_t bytes = src.element_bytes(), lane_bytes = std::max(bytes, 2U);
  uint8_t* const at = aligned(pointer, bytes, call);
  work().stores += 2 * src.count;
  const Lanes lanes(src);
  std::array<uint64_t, kRepeatBytes> seen;
  auto end = seen.begin();
  for_each_index(indices, src.count * kRepeatBytes / lane_bytes, lane_bytes / src.count, mask, call,
                 [&](uint32_t lane, uint64_t index) {
                   *end++ = index;
                   if (must_announce())
                     return write(at + index * bytes, lanes, lane * lane_bytes, bytes, src.parts, call);
                   std::memcpy(at + index * bytes, lanes.as<uint8_t>() + lane * lane_bytes, bytes);
                 });
  if (!must_announce()) return;
  std::sort(seen.begin(), end);
  if (const auto twice = std::adjacent_find(seen.begin(), end); twice != end) {
    error(Rule::overlap, call.site,
          "two lanes of %s have the index %llu, and either may win\nmask all but one of them off", call.api,
          static_cast<unsigned long long>(*twice));
  }
}

void load_mask(Spread spread, Bits& dst, const void* pointer, const Call& call) {
  const uint32_t bytes = spread == Spread::twice   ? sizeof(Bits) / 2
                         : spread == Spread::whole ? sizeof(Bits)
                                                   : 2 * sizeof(Bits);
  ++work().loads;
  const Lanes lanes = read(aligned(pointer, std::min(bytes, kBlockBytes), call), bytes, 1, &dst, call);
  const Bits* const halves = lanes.as<Bits>();
  dst = spread == Spread::twice   ? spread_bits(halves, 2)
        : spread == Spread::whole ? halves[0]
                                  : pack_mask(false, halves[0]);
  for (int i = 2; i < 4 && spread == Spread::every_other; ++i) dst.words[i] = pack_mask(true, halves[1]).words[i];
}

void store_mask(void* pointer, Bits mask, uint32_t stride, const Call& call) {
  const uint32_t bytes = sizeof(Bits) / stride;
  ++work().stores;
  write(aligned(pointer, bytes, call), packed_mask(mask, stride), first_elements(bytes, 1), &work(), call);
}

void prime(SideRegister& side, const void* at) {
  ++work().loads;
  side.block = block_of(at);
}

void load_unaligned(Operand dst, SideRegister& side, const void* pointer, const void* next, const Call& call) {
  const uint8_t* const at = raw_address(Space::ub, pointer).ptr;
  work().loads += dst.count;
  if (at != block_of(at) && side.block != block_of(at)) {
    error(Rule::uninitialized_read, call.site,
          "the first bytes of this %s come from a side register that %s\n"
          "call LoadUnAlignPre with this address, unless the load follows on from the last",
          call.api, side.block == nullptr ? "was never primed" : "holds another block");
  }
  side.block = block_of(next);
  read(at, dst.count * kRepeatBytes, dst.element_bytes(), dst.parts, call).store(dst);
}

void store_unaligned(void* pointer, Operand src, SideRegister& side, uint64_t bytes, const Call& call) {
  uint8_t* const at = raw_address(Space::ub, pointer).ptr;
  work().stores += src.count;
  if (const uint64_t most = src.count * kRepeatBytes; bytes > most) {
    error(Rule::parameter_range, call.site, "%s is to write %llu bytes, and its register has %llu", call.api,
          static_cast<unsigned long long>(bytes), static_cast<unsigned long long>(most));
    bytes = most;
  }
  note_unaligned_store(side, at, bytes, call);
  if (src.count == 1) return write(at, *src.parts, first_elements(bytes, 1), src.parts, call);
  write(at, Lanes(src), 0, bytes, src.parts, call);
}

void store_mask_unaligned(void* pointer, Bits mask, uint32_t stride, SideRegister& side, const Call& call) {
  const uint32_t bytes = sizeof(Bits) / stride;
  Vector part = packed_mask(mask, stride);
  store_unaligned(aligned(pointer, bytes, call), {&part, DType::u8, 1}, side, bytes, call);
}

void close(SideRegister& side) {
  ++work().stores;
  side.end = nullptr;
  std::erase_if(machine::current_core().running.open_stores, [&](const auto& open) { return open.side == &side; });
}

void squeeze(bool counts, Operand dst, Operand src, const Bits& mask, const Call& call) {
  work().single += 5;
  uint32_t kept = 0;
  with_size(src.element_bytes(), [&]<typename T>(T) {
    Lanes(src)
        .moved<T>([&](T* to, const T* from) {
          kept = 0;
          for (uint32_t lane = 0; lane < src.lanes(); ++lane) {
            if (selects(mask, src, lane)) to[kept++] = from[lane];
          }
        })
        .store(dst);
  });
  if (!counts) return;
  Count& count = registers<Count>();
  if (!count.is_cleared)
    error(Rule::uninitialized_read, call.site, "%s adds to the register AR, which nothing has set\ncall ClearSpr first",
          call.api);
  if (std::exchange(count.awaits_store, true)) {
    error(Rule::parameter_range, call.site,
          "%s counts again before StoreUnAlign has taken the last count\nwith STORE_REG the two must alternate",
          call.api);
  }
  count.bytes += count.unstored = uint64_t{kept} * src.element_bytes();
}

void store_squeezed(void* at, Operand src, SideRegister& side, bool follows, const Call& call) {
  Count& count = registers<Count>();
  if (!std::exchange(count.awaits_store, false)) {
    error(Rule::parameter_range, call.site,
          "%s takes its length from a Squeeze with STORE_REG, and none came before it", call.api);
  }
  const uint64_t bytes = std::exchange(count.unstored, 0);
  store_unaligned(static_cast<uint8_t*>(at) + (follows ? count.bytes - bytes : 0), src, side, bytes, call);
}

void clear_count() { registers<Count>() = {0, 0, true, false}; }
int64_t read_count() { return static_cast<int64_t>(registers<Count>().bytes); }

void order_accesses(uint8_t from, uint8_t to) {
  ++work().barriers;
  FunctionWatcher* const watcher = machine::current_core().running.watcher;
  if (core().function.kind == FunctionState::Kind::registers && watcher != nullptr) watcher->accesses_ordered(from, to);
}

}  // namespace ascsim::isa::reg
