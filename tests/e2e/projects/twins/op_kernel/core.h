// What the vector kernels share: the walk over tiles, and copies that convert on the way.
#pragma once

#include "kernel_operator.h"
#include "tilings.h"

using namespace AscendC;
using Floats = LocalTensor<float>;

// A piece of one row. `offset` counts from the start of the tensor.
struct Tile {
  int64_t row, column, offset;
  int32_t count;
};

// A range for a loop. Tiles are numbered along the rows.
struct Tiles {
  int64_t index, limit, step, columns, size;

  __aicore__ inline Tiles begin() const { return *this; }
  __aicore__ inline Tiles end() const { return *this; }
  __aicore__ inline bool operator!=(const Tiles& last) const { return index < last.limit; }
  __aicore__ inline void operator++() { index += step; }
  __aicore__ inline Tile operator*() const {
    const int64_t each = (columns + size - 1) / size, row = index / each, column = index % each * size;
    return {row, column, row * columns + column,
            static_cast<int32_t>(columns - column < size ? columns - column : size)};
  }
};

// The cores take tiles in turn.
__aicore__ inline Tiles TilesOfCore(int64_t rows, int64_t columns, int64_t size = kTile) {
  return {GetBlockIdx(), rows * ((columns + size - 1) / size), GetBlockNum(), columns, size};
}

__aicore__ inline Tiles TilesOfRow(int64_t row, int64_t columns) {
  const int64_t each = (columns + kTile - 1) / kTile;
  return {row * each, (row + 1) * each, 1, columns, kTile};
}

// A comparison takes whole repeats.
__aicore__ inline int32_t WholeRepeats(int32_t floats) { return (floats + 63) / 64 * 64; }

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

class Core {
 public:
  __aicore__ inline explicit Core(int32_t tile = kTile, int32_t stored_bytes = sizeof(float)) : tile_(tile) {
    pipe_.InitBuffer(in_, 1, tile * stored_bytes);
    pipe_.InitBuffer(out_, 1, tile * stored_bytes);
  }

  // A new buffer of one tile.
  template <typename T = float>
  __aicore__ inline LocalTensor<T> Buffer() {
    TBuf<TPosition::VECCALC>& buffer = buffers_[taken_++];
    pipe_.InitBuffer(buffer, tile_ * sizeof(T));
    return buffer.Get<T>();
  }

  // T is the type in global memory.
  template <typename T, typename U>
  __aicore__ inline void Load(const LocalTensor<U>& to, GM_ADDR from, int64_t offset, int32_t count) {
    LocalTensor<T> staged = in_.AllocTensor<T>();
    DataCopyPad(staged, Global<T>(from, offset), Exactly<T>(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
    in_.EnQue(staged);
    staged = in_.DeQue<T>();
    Convert(to, staged, count);
    in_.FreeTensor(staged);
  }

  template <typename T, typename U>
  __aicore__ inline void Store(GM_ADDR to, int64_t offset, const LocalTensor<U>& from, int32_t count) {
    LocalTensor<T> staged = out_.AllocTensor<T>();
    Convert(staged, from, count);
    out_.EnQue(staged);
    staged = out_.DeQue<T>();
    DataCopyPad(Global<T>(to, offset), staged, Exactly<T>(count));
    out_.FreeTensor(staged);
  }

 private:
  template <typename T>
  __aicore__ static inline DataCopyExtParams Exactly(int32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
  }

  template <typename To, typename From>
  __aicore__ static inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, int32_t count) {
    if constexpr (IsSameType<To, From>::value) {
      Max(to, from, from, count);
    } else {
      Cast(to, from, sizeof(To) > sizeof(From) ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, count);
    }
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, 1> in_;
  TQue<TPosition::VECOUT, 1> out_;
  TBuf<TPosition::VECCALC> buffers_[6];
  int32_t tile_, taken_ = 0;
};
