// The preprocessing of an image.
#pragma once

#include "ascsim/isa/cube.h"

namespace ascsim::isa {

// Turns the bytes of an image, which copies have left at the start of `dst`, into padded pixels in the same place.
// To listeners it is the Fill of the result.
struct ExpandImage : Fill {
  // A sample lies at start + (y >> halved) * row_stride + (x >> halved) * pixel_stride.
  struct Channel {
    uint32_t start, row_stride, pixel_stride, halved;
    float mean, minimum, scale;  // An integer result takes only the mean.
    float border;
  };

  uint32_t width, height, left, right, top, bottom;  // Pixels.
  uint32_t staged_bytes;
  uint32_t channel_count, padded_channels;
  Channel channels[3];
  float filler;       // Of the channels that the image lacks.
  bool repeat_edges;  // Rather than fill the border with constants.
};
void issue(const ExpandImage& image);

}  // namespace ascsim::isa
