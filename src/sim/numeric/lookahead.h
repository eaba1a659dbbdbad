// Fetches the next tiles from memory while a product or a reduction keeps the arithmetic units busy.
//
// A kernel's tiles advance by a fixed step, which the hardware cannot foresee: their rows lie too far apart, and
// nothing reads memory meanwhile. Without this, waiting for them takes a seventh of a large product's time, and half of
// a sum's. A wrong guess changes no result.
#pragma once

#include <cstdint>

namespace ascsim::numeric {

class Lookahead {
 public:
  static constexpr uint32_t kBytesAtOnce = 512;

  // A tile is being read.
  void note(const uint8_t* tile, uint64_t rows, uint64_t row_bytes, uint64_t stride) {
    const auto at = reinterpret_cast<uintptr_t>(tile);
    if (rows * row_bytes > kLargestTile) return;
    Stream* stream = streams_;
    while (stream != streams_ + kStreams && stream->last / kRegion != at / kRegion) ++stream;
    if (stream == streams_ + kStreams) stream = streams_ + replaced_++ % kStreams;
    // One odd jump, to the start of the next row of tiles, does not unseat the step.
    const uint64_t jump = at - stream->last, step = jump == stream->jump ? jump : stream->step;
    *stream = {at, jump, step, at + step, 0, step == 0 ? 0 : rows, row_bytes, stride};
  }

  // Asks for that much more.
  void advance(uint32_t bytes = kBytesAtOnce) {
    for (Stream& stream : streams_) {
      if (stream.rows_left == 0) continue;
      for (uint32_t i = 0; i < bytes / kLine && stream.rows_left != 0; ++i) {
        __builtin_prefetch(reinterpret_cast<const void*>(stream.row + stream.done), 0, 1);
        if ((stream.done += kLine) < stream.row_bytes) continue;
        stream.row += stream.stride;
        stream.done = 0;
        --stream.rows_left;
      }
      return;
    }
  }

 private:
  static constexpr uint32_t kStreams = 4, kLine = 64;
  static constexpr uint64_t kRegion = 256 << 20;  // Allocations lie further apart, so this tells operands apart.
  static constexpr uint64_t kLargestTile = 256 << 10;

  struct Stream {
    uint64_t last, jump, step;
    uint64_t row, done, rows_left, row_bytes, stride;
  };
  Stream streams_[kStreams];
  uint32_t replaced_;
};

extern __thread Lookahead lookahead __attribute__((tls_model("initial-exec")));

}  // namespace ascsim::numeric
