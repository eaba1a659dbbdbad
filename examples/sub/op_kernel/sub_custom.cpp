// z = x - y, for any length.
#include "kernel_operator.h"
#include "sub_custom_tiling.h"

using ascsim::tiling::Range;

template <typename T>
class Subtract {
 public:
  __aicore__ inline Subtract(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ascsim::tiling::ElementSplit& split,
                             AscendC::TPipe& pipe)
      : tiles_(ascsim::tiling::core_tiles(split, AscendC::GetBlockIdx())) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), split.totalDataNum);
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), split.totalDataNum);
    z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z), split.totalDataNum);
    const uint32_t tile_bytes = split.tileDataNum * sizeof(T);
    pipe.InitBuffer(x_queue_, kBuffers, tile_bytes);
    pipe.InitBuffer(y_queue_, kBuffers, tile_bytes);
    pipe.InitBuffer(z_queue_, kBuffers, tile_bytes);
  }

  __aicore__ inline void Run() {
    for (uint64_t i = 0; i < tiles_.count(); ++i) {
      const Range tile = tiles_[i];
      Load(x_queue_, x_, tile);
      Load(y_queue_, y_, tile);
      Compute(tile);
      Store(tile);
    }
  }

 private:
  using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;

  // DataCopyPad counts bytes rather than blocks, so the last tile stops at the tensor's end.
  __aicore__ static inline AscendC::DataCopyExtParams Exactly(const Range& tile) {
    return {1, static_cast<uint32_t>(tile.count * sizeof(T)), 0, 0, 0};
  }

  __aicore__ inline void Load(InputQueue& queue, const AscendC::GlobalTensor<T>& source, const Range& tile) {
    const AscendC::LocalTensor<T> local = queue.template AllocTensor<T>();
    AscendC::DataCopyPad(local, source[tile.offset], Exactly(tile), AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(local);
  }

  __aicore__ inline void Compute(const Range& tile) {
    AscendC::LocalTensor<T> x = x_queue_.template DeQue<T>();
    AscendC::LocalTensor<T> y = y_queue_.template DeQue<T>();
    const AscendC::LocalTensor<T> z = z_queue_.template AllocTensor<T>();
    AscendC::Sub(z, x, y, static_cast<int32_t>(tile.count));
    z_queue_.EnQue(z);
    x_queue_.FreeTensor(x);
    y_queue_.FreeTensor(y);
  }

  __aicore__ inline void Store(const Range& tile) {
    AscendC::LocalTensor<T> z = z_queue_.template DeQue<T>();
    AscendC::DataCopyPad(z_[tile.offset], z, Exactly(tile));
    z_queue_.FreeTensor(z);
  }

  ascsim::tiling::Tiles tiles_;
  AscendC::GlobalTensor<T> x_, y_, z_;
  InputQueue x_queue_, y_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> z_queue_;
};

extern "C" __global__ __aicore__ void sub_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SubCustomTilingData);
  GET_TILING_DATA(data, tiling);
  AscendC::TPipe pipe;
  Subtract<DTYPE_X>(x, y, z, data.split, pipe).Run();
}
