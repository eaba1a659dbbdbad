// z = x + y, with only those APIs that every chip has. The 910A and the 310P lack DataCopyPad.
#include "add_custom_plan.h"
#include "kernel_operator.h"

using ascsim::tiling::Range;
using ascsim::tiling::Tiles;
using T = DTYPE_X;

// DataCopy moves the whole cache lines of a tile. If `kRagged`, the scalar unit moves what is left, at most once in
// a launch, and barriers order it against the pipes.
template <bool kRagged, typename To, typename From>
__aicore__ inline void Move(To to, const From& from, uint32_t count) {
  const uint32_t whole = kRagged ? count - count % (kCacheLineBytes / sizeof(T)) : count;
  if (whole != 0) AscendC::DataCopy(to, from, whole);
  if (whole == count) return;
  AscendC::PipeBarrier<PIPE_ALL>();
  for (uint32_t i = whole; i < count; ++i) to.SetValue(i, from.GetValue(i));
  AscendC::PipeBarrier<PIPE_ALL>();
}

__aicore__ inline AscendC::GlobalTensor<T> Slice(GM_ADDR tensor, const Range& range) {
  AscendC::GlobalTensor<T> slice;
  slice.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(tensor) + range.offset, range.count);
  return slice;
}

template <bool kRagged>
__aicore__ inline void AddTiles(GM_ADDR x, GM_ADDR y, GM_ADDR z, const Tiles& tiles) {
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> operands;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> sums;
  // One buffer holds both operands, which saves event IDs: the 910A has four.
  pipe.InitBuffer(operands, kBuffers, 2 * tiles.size * sizeof(T));
  pipe.InitBuffer(sums, kBuffers, tiles.size * sizeof(T));

  for (uint64_t i = 0; i < tiles.count(); ++i) {
    const Range tile = tiles[i];
    AscendC::LocalTensor<T> pair = operands.AllocTensor<T>();
    Move<kRagged>(pair, Slice(x, tile), tile.count);
    Move<kRagged>(pair[tiles.size], Slice(y, tile), tile.count);
    operands.EnQue(pair);

    pair = operands.DeQue<T>();
    AscendC::LocalTensor<T> sum = sums.AllocTensor<T>();
    AscendC::Add(sum, pair, pair[tiles.size], static_cast<int32_t>(tile.count));
    sums.EnQue(sum);
    operands.FreeTensor(pair);

    sum = sums.DeQue<T>();
    Move<kRagged>(Slice(z, tile), sum, tile.count);
    sums.FreeTensor(sum);
  }
}

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  const uint64_t core = AscendC::GetBlockIdx();
  if (TILING_KEY_IS(KEY_FIXED_SHAPE)) {
    AddTiles<false>(x, y, z, {{core * kFixedCoreLength, kFixedCoreLength}, kFixedTileLength});
  } else if (TILING_KEY_IS(KEY_ANY_SHAPE)) {
    GET_TILING_DATA(data, tiling);
    const auto budget = BudgetOf(data.ub_bytes, sizeof(T));
    const auto split = ascsim::tiling::split_elements(data.length, AscendC::GetBlockNum(), budget);
    AddTiles<true>(x, y, z, ascsim::tiling::core_tiles(split, core));
  }
}
