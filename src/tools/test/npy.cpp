#include "tools/test/npy.h"

#include <fmt/format.h>

namespace ascsim::test {

void write_npy(const fs::path& path, const op::Tensor& tensor) {
  constexpr size_t kPreamble = 10, kAlignment = 64;
  const Scalars scalars(tensor);
  std::string data(static_cast<const char*>(tensor.data), tensor.bytes());
  const char kind = tensor.dtype == ge::DT_BOOL ? 'b' : scalars.is_float() ? 'f' : scalars.is_signed() ? 'i' : 'u';
  uint64_t size = scalars.size();
  if (scalars.is_float() && size < sizeof(float) && scalars.dtype() != ge::DT_FLOAT16) {
    std::vector<double> values(scalars.count());
    scalars.read(0, values);
    const std::vector<float> floats(values.begin(), values.end());
    size = sizeof(float);
    data.assign(reinterpret_cast<const char*>(floats.data()), floats.size() * size);
  }
  const auto count = static_cast<int64_t>(scalars.count());
  const op::Shape shape = count == tensor.elements() ? tensor.shape : op::Shape{count};
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{})}}", kind, size,
                                   to_text(shape), shape.empty() ? "" : ",");
  header.append(kAlignment - 1 - (kPreamble + header.size()) % kAlignment, ' ') += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  write_file(path, "\x93NUMPY" + version_and_length + header + data);
}

}  // namespace ascsim::test
