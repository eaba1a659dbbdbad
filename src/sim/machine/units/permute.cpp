// Executes isa::Permute.
#include <utility>

#include "ascsim/base/float16.h"
#include "ascsim/isa/reduce.h"
#include "ascsim/isa/rules.h"
#include "sim/isa/permute_walk.h"
#include "sim/machine/issue.h"
#include "sim/machine/units/scratch.h"
#include "sim/numeric/transpose.h"

namespace ascsim::machine {
namespace {

using isa::kBlockBytes;
using isa::kBlocksPerRepeat;
using isa::Permute;
using Op = Permute::Op;

template <typename Word>
Word load(const uint8_t* at) {
  Word value;
  std::memcpy(&value, at, sizeof(Word));
  return value;
}

template <typename Word>
void store(uint8_t* at, Word value) {
  std::memcpy(at, &value, sizeof(Word));
}

template <typename Word>
void fill_block(uint8_t* dst, Word value) {
  Word block[kBlockBytes / sizeof(Word)];
  for (Word& word : block) word = value;
  std::memcpy(dst, block, kBlockBytes);
}

// Calls visit(Word{}) with the unsigned type of that size. False if there is none.
template <typename Visit>
bool with_word(uint32_t bytes, Visit&& visit) {
  switch (bytes) {
    case 1:
      return visit(uint8_t{}), true;
    case 2:
      return visit(uint16_t{}), true;
    case 4:
      return visit(uint32_t{}), true;
    case 8:
      return visit(uint64_t{}), true;
    default:
      return false;
  }
}

template <typename Word>
void spread(const Permute& permute) {
  const isa::VectorOperand dst = permute.dst;
  const uint8_t* src = permute.src.at.ptr;
  for (uint64_t repeat = 0, repeats = permute.repeats(); repeat < repeats; ++repeat) {
    Word values[kBlocksPerRepeat];
    std::memcpy(values, std::exchange(src, src + sizeof(values)), sizeof(values));
    for (uint32_t i = 0; i < kBlocksPerRepeat; ++i) {
      fill_block(dst.lane(repeat, 0) + uint64_t{i} * dst.block_stride * kBlockBytes, values[i]);
    }
  }
}

[[noreturn]] void trap_outside(const Permute& permute, uint64_t entry) {
  isa::trap(isa::Rule::local_bounds, permute.site,
            "offset %llu of %s is %u bytes, which points outside the Unified Buffer\n"
            "offsets count bytes from the start of the tensor",
            static_cast<unsigned long long>(entry), permute.api, load<uint32_t>(permute.table.ptr + entry * 4));
}

// Calls visit(entry, plain, indexed). An offset can reach anywhere in 4 GiB, so guard pages would not stop it.
template <uint32_t kBytes, typename Visit>
void for_each_indexed(const Permute& permute, Visit&& visit) {
  uint8_t* const memory = isa::core().memory[static_cast<int>(isa::Space::ub)];
  const uint32_t capacity = isa::core().capacity[static_cast<int>(isa::Space::ub)];
  isa::for_each_entry(permute, [&, memory, capacity](uint64_t entry, uint8_t* plain, uint32_t offset) {
    if (ASCSIM_UNLIKELY(offset >= capacity)) trap_outside(permute, entry);
    visit(entry, plain, memory + (offset & ~(kBytes - 1)));
  });
}

void interpolate(const Permute& permute) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(half);
  const Permute::Interpolation& terms = permute.interpolation;
  for_each_indexed<kBlockBytes>(permute, [&](uint64_t entry, uint8_t* dst, const uint8_t* src) {
    const uint64_t term = entry / kBlocksPerRepeat;
    const half weight = load<half>(terms.weights.ptr + (terms.weight_per_block ? entry : term) * sizeof(half));
    for (uint32_t at = 0, lane = entry % kBlocksPerRepeat * kPerBlock; at < kBlockBytes; at += sizeof(half), ++lane) {
      if ((permute.lanes.mask[lane / 64] >> lane % 64 & 1) == 0) continue;
      const half product = load<half>(src + at) * weight;
      store(dst + at, term % terms.terms == 0 ? product : load<half>(dst + at) + product);
    }
  });
}

template <typename Word>
void compress(const Permute& permute) {
  uint8_t* dst = permute.dst.at.ptr;
  isa::for_each_kept(permute,
                     [&](const uint8_t* src) { store(std::exchange(dst, dst + sizeof(Word)), load<Word>(src)); });
  isa::registers<isa::VectorResults>().kept = (dst - permute.dst.at.ptr) / sizeof(Word);
}

// Reads each source block before it writes any of it, so that it works in place.
void mirror(const Permute& permute) {
  uint8_t block[kBlockBytes];
  const uint8_t* held = nullptr;
  isa::for_each_mirrored(permute, [&](uint8_t* dst, const uint8_t* src) {
    const size_t within = reinterpret_cast<uintptr_t>(src) % kBlockBytes;
    const uint8_t* const start = src != nullptr ? src - within : dst - reinterpret_cast<uintptr_t>(dst) % kBlockBytes;
    if (start != held) std::memcpy(block, held = start, kBlockBytes);
    src != nullptr ? std::memcpy(dst, block + within, permute.element_bytes())
                   : std::memset(dst, 0, permute.element_bytes());
  });
}

// dst[column][row] = src[row][column]. Strides are in bytes.
template <typename Word>
void transpose(uint8_t* dst, uint64_t dst_stride, const uint8_t* src, uint64_t src_stride, uint64_t rows,
               uint64_t columns) {
  constexpr uint64_t kSide = numeric::kSquareSide<Word>;
  const auto to = [=](uint64_t row, uint64_t column) { return dst + column * dst_stride + row * sizeof(Word); };
  const auto from = [=](uint64_t row, uint64_t column) { return src + row * src_stride + column * sizeof(Word); };
  const uint64_t whole_rows = rows / kSide * kSide, whole_columns = columns / kSide * kSide;
  for (uint64_t row = 0; row < whole_rows; row += kSide) {
    for (uint64_t column = 0; column < whole_columns; column += kSide) {
      numeric::transpose_square<Word>([=](size_t i) { return to(row, column + i); },
                                      [=](size_t i) { return from(row + i, column); });
    }
  }
  for (uint64_t row = 0; row < rows; ++row) {
    for (uint64_t column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      store(to(row, column), load<Word>(from(row, column)));
    }
  }
}

template <typename Word>
void rearrange_words(const Permute& permute) {
  const auto [inner, middle, outer] = permute.rearrangement.loops;
  if (inner.src_stride == sizeof(Word) && middle.dst_stride == sizeof(Word) && middle.count > 1) {
    for (uint64_t i = 0; i < outer.count; ++i) {
      uint8_t* const dst = permute.dst.at.ptr + i * outer.dst_stride;
      const uint8_t* src = permute.src.at.ptr + i * outer.src_stride;
      uint8_t copy[2 * isa::kRepeatBytes];  // The 16 x 16 transposition works in place.
      if (src == dst && middle.count * middle.src_stride <= sizeof(copy)) {
        src = static_cast<const uint8_t*>(std::memcpy(copy, src, middle.count * middle.src_stride));
      }
      transpose<Word>(dst, inner.dst_stride, src, middle.src_stride, middle.count, inner.count);
    }
    return;
  }
  isa::for_each_line(permute, [inner = inner](uint8_t* dst, const uint8_t* src) {
    constexpr uint64_t kPerBlock = kBlockBytes / sizeof(Word);
    uint64_t i = 0;
    if (inner.src_stride == 0 && inner.dst_stride == sizeof(Word)) {
      for (const Word value = load<Word>(src); i + kPerBlock <= inner.count; i += kPerBlock) {
        fill_block(dst + i * sizeof(Word), value);
      }
    }
    for (; i < inner.count; ++i) store(dst + i * inner.dst_stride, load<Word>(src + i * inner.src_stride));
  });
}

void rearrange(const Permute& permute) {
  const uint32_t bytes = permute.rearrangement.bytes;
  if (with_word(bytes, [&](auto word) { rearrange_words<decltype(word)>(permute); })) return;
  isa::for_each_line(permute, [bytes, inner = permute.rearrangement.loops[0]](uint8_t* dst, const uint8_t* src) {
    for (uint64_t i = 0; i < inner.count; ++i)
      std::memmove(dst + i * inner.dst_stride, src + i * inner.src_stride, bytes);
  });
}

template <typename Word>
void transpose_blocks(const isa::BlockTranspose& record) {
  constexpr uint32_t kRows = isa::BlockTranspose::kRows, kShare = sizeof(Word) == 1 ? kBlockBytes / 2 : kBlockBytes;
  for (uint64_t repeat = 0, repeats = record.repeats(); repeat < repeats; ++repeat) {
    const uint64_t to = record.dst.offset(repeat, 0) + record.dst_skip;
    const uint64_t from = record.src.offset(repeat, 0) + record.src_skip;
    uint8_t before[kRows * kShare], after[kRows * kShare];
    for (uint32_t i = 0; i < kRows; ++i) std::memcpy(before + i * kShare, record.src_blocks[i].ptr + from, kShare);
    transpose<Word>(after, kRows * sizeof(Word), before, kShare, kRows, kShare / sizeof(Word));
    for (uint32_t i = 0; i < kRows; ++i) std::memcpy(record.dst_blocks[i].ptr + to, after + i * kShare, kShare);
  }
}

template <typename Word>
void execute_on(const Permute& permute) {
  switch (permute.op) {
    case Op::spread:
      return spread<Word>(permute);
    case Op::gather:
      return for_each_indexed<sizeof(Word)>(
          permute, [](uint64_t /*entry*/, uint8_t* dst, const uint8_t* src) { store(dst, load<Word>(src)); });
    case Op::scatter:
      return for_each_indexed<sizeof(Word)>(
          permute, [](uint64_t /*entry*/, const uint8_t* src, uint8_t* dst) { store(dst, load<Word>(src)); });
    case Op::compress:
      return compress<Word>(permute);
    default:
      return transpose_blocks<Word>(static_cast<const isa::BlockTranspose&>(permute));
  }
}

void move_lanes(const Permute& permute) {
  switch (permute.op) {
    case Op::gather_blocks:
      return for_each_indexed<kBlockBytes>(
          permute, [](uint64_t /*entry*/, uint8_t* dst, const uint8_t* src) { std::memmove(dst, src, kBlockBytes); });
    case Op::interpolate:
      return interpolate(permute);
    case Op::mirror:
      return mirror(permute);
    case Op::rearrange:
      return rearrange(permute);
    default:
      with_word(permute.element_bytes(), [&](auto word) { execute_on<decltype(word)>(permute); });
  }
}

void execute(const Permute& permute) {
  move_lanes(permute);
  if (permute.work_bytes != 0) spoil(permute.work, permute.work_bytes);
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const Permute& permute) { machine::issue_with<machine::execute>(permute); }
void ascsim::isa::issue(const BlockTranspose& transpose) { machine::issue_with<machine::execute>(transpose); }
