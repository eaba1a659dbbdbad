#include "ascsim/isa/image.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "ascsim/base/float16.h"
#include "sim/machine/issue.h"

namespace ascsim::machine {
namespace {

using isa::DType;
using isa::ExpandImage;

uint8_t* put(uint8_t* to, float value, DType type) {
  if (type != DType::f16) {
    *to = static_cast<uint8_t>(static_cast<int>(type == DType::s8 ? std::clamp(value, -128.0F, 127.0F) : value));
    return to + 1;
  }
  const half narrow = value;
  std::memcpy(to, &narrow, sizeof(narrow));
  return to + sizeof(narrow);
}

float converted(float sample, const ExpandImage::Channel& channel, DType type) {
  if (type == DType::u8) return sample;
  return type == DType::s8 ? sample - channel.mean : (sample - channel.mean - channel.minimum) * channel.scale;
}

void execute(const ExpandImage& image) {
  const std::vector<uint8_t> staged(image.dst.ptr, image.dst.ptr + image.staged_bytes);
  uint8_t* to = image.dst.ptr;
  for (uint32_t row = 0; row < image.top + image.height + image.bottom; ++row) {
    for (uint32_t column = 0; column < image.left + image.width + image.right; ++column) {
      const uint32_t y = std::clamp(row, image.top, image.top + image.height - 1) - image.top;
      const uint32_t x = std::clamp(column, image.left, image.left + image.width - 1) - image.left;
      const bool constant = !image.repeat_edges && (y + image.top != row || x + image.left != column);
      for (uint32_t i = 0; i < image.channel_count; ++i) {
        const ExpandImage::Channel& channel = image.channels[i];
        const uint8_t sample = staged[channel.start + (y >> channel.halved) * channel.row_stride +
                                      (x >> channel.halved) * channel.pixel_stride];
        to = put(to, constant ? channel.border : converted(sample, channel, image.type), image.type);
      }
      for (uint32_t i = image.channel_count; i < image.padded_channels; ++i) to = put(to, image.filler, image.type);
    }
  }
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const ExpandImage& image) { machine::issue_with<machine::execute>(image); }
