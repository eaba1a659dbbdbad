#include <utility>

#include "base/per_thread.h"
#include "sim/isa/permute_walk.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

using Op = Permute::Op;

constexpr Lanes whole_repeats(uint64_t repeats) {
  return {{~uint64_t{0}, ~uint64_t{0}}, static_cast<uint32_t>(repeats), false};
}

// Takes runs in rising order, and joins those of equal length and spacing into one access.
class RunJoiner {
 public:
  RunJoiner(Footprint& out, const char* name, const Address& base, Use use)
      : out_(out), name_(name), base_(base), use_(use) {}

  void add(uint64_t offset, uint64_t bytes) {
    if (count_ == 1 && bytes == bytes_) stride_ = offset - first_;
    if (count_ == 0 || bytes != bytes_ || offset != first_ + count_ * stride_) {
      flush();
      first_ = offset;
      bytes_ = bytes;
    }
    ++count_;
  }
  void flush() {
    out_.add(name_, base_, use_, kBlockBytes, Pattern(bytes_).repeat(count_, stride_), first_ - base_.offset());
    count_ = 0;
  }

 private:
  Footprint& out_;
  const char* name_;
  Address base_;
  Use use_;
  uint64_t first_ = 0, bytes_ = 0, stride_ = 0, count_ = 0;
};

// The bytes that the table points at. Of those outside the memory, only the first.
void add_indexed(const Permute& permute, const char* name, Use use, const CoreState& core, Footprint& out) {
  if (!readable(permute.table, table_extent(permute), core)) return;
  const Address& base = indexed_side(permute);
  const uint32_t size = indexed_bytes(permute), shift = std::countr_zero(size);
  const uint32_t places = core.capacity[static_cast<int>(Space::ub)] >> shift;
  static const PerThread<std::vector<uint64_t>> scratch;
  std::vector<uint64_t>& touched = scratch.get();  // A bit for each place; all clear between calls.
  touched.resize(std::max<size_t>(touched.size(), places / 64 + 2));
  uint32_t low = places, high = 0;
  bool outside = false;
  for_each_entry(permute, [&, words = touched.data()](uint64_t /*entry*/, const uint8_t* /*plain*/, uint32_t offset) {
    const uint32_t place = offset >> shift;
    if (place < places) {
      words[place / 64] |= uint64_t{1} << place % 64;
      low = std::min(low, place);
      high = std::max(high, place + 1);
    } else if (!outside) {
      outside = true;
      out.add(name, base, use, kBlockBytes, Pattern(size), (place << shift) - base.offset());
    }
  });
  RunJoiner joiner(out, name, base, use);
  uint64_t carry = 0, start = 0;
  for (uint32_t word = low / 64; word <= high / 64; ++word) {
    const uint64_t bits = std::exchange(touched[word], 0);
    for (uint64_t edges = bits ^ (bits << 1 | carry); edges != 0; edges &= edges - 1) {
      const uint32_t bit = std::countr_zero(edges);
      const uint64_t offset = (uint64_t{word} * 64 + bit) << shift;
      if ((bits >> bit & 1) != 0) {
        start = offset;
      } else {
        joiner.add(start, offset - start);
      }
    }
    carry = bits >> 63;
  }
  joiner.flush();
}

void add_compression(const Permute& permute, const CoreState& core, Footprint& out) {
  const Permute::Compression& compression = permute.compression;
  if (compression.total == 0) return;
  const uint32_t size = permute.element_bytes();
  const uint64_t block_stride = uint64_t{permute.src.block_stride} * kBlockBytes;
  const uint64_t src_stride = uint64_t{permute.src.repeat_stride} * kBlockBytes;
  const uint64_t table_stride = uint64_t{compression.table_stride} * kBlockBytes;
  bool known = true;
  const auto add_repeats = [&](uint64_t first, uint64_t repeats, uint64_t lanes) {
    if (lanes == 0 || repeats == 0) return;
    const auto add = [&](const char* name, const Address& base, Use use, Pattern pattern, uint64_t stride,
                         uint64_t skip) {
      out.add(name, base, use, kBlockBytes, pattern.repeat(repeats, stride), first * stride + skip);
    };
    const uint64_t blocks = lanes * size / kBlockBytes;
    add("src0", permute.src.at, Use::read, Pattern(kBlockBytes).repeat(blocks, block_stride), src_stride, 0);
    add("src0", permute.src.at, Use::read, Pattern(lanes * size % kBlockBytes), src_stride, blocks * block_stride);
    if (compression.fixed != 0) return;
    add("src1Pattern", permute.table, Use::index, Pattern(lanes / 8), table_stride, 0);
    // The unused bits of a last byte may well come from padding.
    add("src1Pattern", permute.table, Use::read, Pattern(lanes % 8 != 0), table_stride, lanes / 8);
    known &= readable(permute.table, (first + repeats - 1) * table_stride + divide_up(lanes, 8), core);
  };
  add_repeats(0, compression.total / compression.width, compression.width);
  add_repeats(compression.total / compression.width, 1, compression.total % compression.width);
  uint64_t kept = 0;
  // A count beyond all memory is reported from the source alone.
  if (known && compression.width <= core.capacity[static_cast<int>(Space::ub)]) {
    for_each_kept(permute, [&](const uint8_t* /*src*/) { ++kept; });
  }
  out.add("dst", permute.dst.at, Use::write, kBlockBytes, Pattern(kept * size));
}

// The order of loops is nothing to a footprint, and they coalesce best with the shortest stride first.
Pattern rearranged(const Permute::Rearrangement& rearrangement, uint64_t Copy::Loop::*stride) {
  Copy::Loop loops[3] = {rearrangement.loops[0], rearrangement.loops[1], rearrangement.loops[2]};
  std::ranges::sort(loops, {}, stride);
  Pattern pattern(rearrangement.bytes);
  for (const Copy::Loop& loop : loops) pattern.repeat(loop.count, loop.*stride);
  return pattern;
}

void add_block_list(const BlockTranspose& transpose, bool dst, Footprint& out) {
  const Address* const blocks = dst ? transpose.dst_blocks : transpose.src_blocks;
  const uint64_t repeat_stride = uint64_t{(dst ? transpose.dst : transpose.src).repeat_stride} * kBlockBytes;
  // Evenly spaced blocks of one buffer are the rule, and make one access.
  const int64_t step = blocks[1].ptr - blocks[0].ptr;
  bool even = step >= 0 && step % kBlockBytes == 0;
  for (uint32_t i = 1; i < BlockTranspose::kRows; ++i) {
    even &= blocks[i].ptr - blocks[i - 1].ptr == step && blocks[i].buffer == blocks[0].buffer &&
            (blocks[i].room == kUnknownRoom || blocks[i].ptr + blocks[i].room == blocks[0].ptr + blocks[0].room);
  }
  const Permute::Rearrangement loops = {{{even ? BlockTranspose::kRows : 1, static_cast<uint64_t>(step), 0},
                                         {transpose.repeats(), repeat_stride, 0},
                                         {1, 0, 0}},
                                        block_share(transpose),
                                        kBlockBytes};
  const Pattern pattern = rearranged(loops, &Copy::Loop::dst_stride);
  for (uint32_t i = 0; i < (even ? 1 : BlockTranspose::kRows); ++i) {
    out.add(dst ? "dstList" : "srcList", blocks[i], dst ? Use::write : Use::read, kBlockBytes, pattern,
            dst ? transpose.dst_skip : transpose.src_skip);
  }
}

uint64_t weight_count(const Permute& permute) {
  return permute.repeats() * terms_of(permute) * (permute.interpolation.weight_per_block ? kBlocksPerRepeat : 1);
}

void transposed_flows(const BlockTranspose& transpose, FlowSink& out) {
  const uint32_t size = transpose.element_bytes(), share = block_share(transpose);
  for (uint64_t repeat = 0; repeat < transpose.repeats(); ++repeat) {
    const uint64_t to = transpose.dst.offset(repeat, 0) + transpose.dst_skip;
    const uint64_t from = transpose.src.offset(repeat, 0) + transpose.src_skip;
    for (uint32_t at = 0; at < BlockTranspose::kRows * share; at += size) {
      const uint32_t element = at / size;
      out.move(
          transpose.dst_blocks[at / share].ptr + to + at % share,
          transpose.src_blocks[element % BlockTranspose::kRows].ptr + from + element / BlockTranspose::kRows * size,
          size);
    }
  }
}

void indexed_flows(const Permute& permute, const CoreState& core, FlowSink& out) {
  const uint32_t size = indexed_bytes(permute);
  for_each_entry(permute, [&](uint64_t entry, const uint8_t* plain, uint32_t offset) {
    const uint8_t* const indexed = core.memory[static_cast<int>(Space::ub)] + (offset & ~(size - 1));
    if (permute.op == Op::scatter) return out.move(indexed, plain, size);
    if (permute.op != Op::interpolate) return out.move(plain, indexed, size);
    const uint64_t weight = permute.interpolation.weight_per_block ? entry : entry / kBlocksPerRepeat;
    const uint32_t bits = permute.dst.bits, per_block = 8 * kBlockBytes / bits;
    for (uint32_t i = 0, lane = entry % kBlocksPerRepeat * per_block; i < per_block; ++i, ++lane) {
      if ((permute.lanes.mask[lane / 64] >> lane % 64 & 1) == 0) continue;
      out.add({plain + i * bits / 8, indexed + i * bits / 8, 1, bits, bits, true});
      out.add({plain + i * bits / 8, permute.interpolation.weights.ptr + weight * bits / 8, 1, bits, bits, true});
    }
  });
}

}  // namespace

void footprint_of(const Permute& permute, const CoreState& core, Footprint& out) {
  const uint32_t per_repeat = permute.per_repeat(), size = permute.element_bytes();
  switch (permute.op) {
    case Op::spread:
      out.add("src", permute.src.at, Use::read, kBlockBytes, Pattern(permute.repeats() * kBlocksPerRepeat * size));
      out.add("dst", permute.dst.at, Use::write, kBlockBytes,
              Pattern(kBlockBytes)
                  .repeat(kBlocksPerRepeat, uint64_t{permute.dst.block_stride} * kBlockBytes)
                  .repeat(permute.repeats(), uint64_t{permute.dst.repeat_stride} * kBlockBytes));
      break;
    case Op::gather:
      add_lanes(out, "srcOffset", table_lanes(permute), Use::index, permute.lanes, per_repeat);
      add_indexed(permute, "src", Use::read, core, out);
      add_lanes(out, "dst", permute.dst, Use::write, permute.lanes, per_repeat);
      break;
    case Op::scatter:
      add_lanes(out, "dstOffset", table_lanes(permute), Use::index, permute.lanes, per_repeat);
      add_lanes(out, "src", permute.src, Use::read, permute.lanes, per_repeat);
      add_indexed(permute, "dst", Use::write, core, out);
      break;
    case Op::gather_blocks:
      out.add("offset", permute.table, Use::index, kBlockBytes, Pattern(table_extent(permute)));
      add_indexed(permute, "src", Use::read, core, out);
      add_lanes(out, "dst", permute.dst, Use::write, whole_repeats(permute.repeats()), kRepeatBytes / size);
      break;
    case Op::interpolate:
      out.add("src0Offset", permute.table, Use::index, kBlockBytes, Pattern(table_extent(permute)));
      add_indexed(permute, "src0", Use::read, core, out);
      out.add("src1", permute.interpolation.weights, Use::read, kBlockBytes, Pattern(weight_count(permute) * size));
      add_lanes(out, "dst", permute.dst, Use::write, permute.lanes, per_repeat);
      break;
    case Op::compress:
      add_compression(permute, core, out);
      break;
    case Op::mirror: {
      // Whole blocks are read, whatever the mask.
      const Lanes blocks = Lanes::first(round_up(permute.lanes.mask[0], kBlockBytes / size));
      add_lanes(out, "src", permute.src, Use::read, permute.lanes.counted ? blocks : whole_repeats(permute.repeats()),
                per_repeat);
      add_lanes(out, "dst", permute.dst, Use::write, permute.lanes, per_repeat);
      break;
    }
    case Op::rearrange: {
      const Permute::Rearrangement& loops = permute.rearrangement;
      out.add("src", permute.src.at, Use::read, loops.alignment, rearranged(loops, &Copy::Loop::src_stride));
      out.add("dst", permute.dst.at, Use::write, loops.alignment, rearranged(loops, &Copy::Loop::dst_stride));
      break;
    }
    case Op::transpose_blocks:
      add_block_list(static_cast<const BlockTranspose&>(permute), false, out);
      add_block_list(static_cast<const BlockTranspose&>(permute), true, out);
      break;
  }
  out.add("sharedTmpBuffer", permute.work, Use::scratch, kBlockBytes, Pattern(permute.work_bytes));
}

void flows_of(const Permute& permute, const CoreState& core, FlowSink& out) {
  const uint32_t size = permute.element_bytes();
  switch (permute.op) {
    case Op::spread:
      for (uint64_t i = 0; i < permute.repeats() * kBlocksPerRepeat; ++i) {
        out.add({permute.dst.lane(i / kBlocksPerRepeat, i % kBlocksPerRepeat * (kBlockBytes / size)),
                 permute.src.at.ptr + i * size, 1, 8 * kBlockBytes, 8 * size, false});
      }
      return;
    case Op::compress:
      return for_each_kept(permute, [&, dst = permute.dst.at.ptr](const uint8_t* src) mutable {
        out.move(std::exchange(dst, dst + size), src, size);
      });
    case Op::mirror:
      return for_each_mirrored(permute, [&](const uint8_t* dst, const uint8_t* src) {
        if (src != nullptr) out.move(dst, src, size);
      });
    case Op::rearrange:
      return for_each_line(permute, [&](const uint8_t* dst, const uint8_t* src) {
        const Copy::Loop& inner = permute.rearrangement.loops[0];
        for (uint64_t i = 0; i < inner.count; ++i) {
          out.move(dst + i * inner.dst_stride, src + i * inner.src_stride, permute.rearrangement.bytes);
        }
      });
    case Op::transpose_blocks:
      return transposed_flows(static_cast<const BlockTranspose&>(permute), out);
    default:
      return indexed_flows(permute, core, out);
  }
}

}  // namespace ascsim::isa
