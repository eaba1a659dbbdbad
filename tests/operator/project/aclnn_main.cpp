// Calls both operators through their generated functions, and prints what they give.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclnn_count_list.h"
#include "aclnn_scale.h"

template <typename T>
void* on_device(const std::vector<T>& values) {
  void* data = nullptr;
  aclrtMalloc(&data, values.size() * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, values.size() * sizeof(T), values.data(), values.size() * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
  return data;
}

template <typename T>
T element(const void* data, size_t index) {
  T value;
  aclrtMemcpy(&value, sizeof(T), static_cast<const T*>(data) + index, sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
  return value;
}

aclTensor* tensor(std::vector<int64_t> shape, aclDataType dtype, void* data, const int64_t* strides = nullptr) {
  return aclCreateTensor(shape.data(), shape.size(), dtype, strides, 0, ACL_FORMAT_ND, shape.data(), shape.size(),
                         data);
}

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;

  std::vector<float> ramp(32);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = i;
  const int64_t transposed[] = {1, 4};
  void *y = on_device(ramp), *workspace = nullptr;
  aclTensor *x = tensor({4, 8}, ACL_FLOAT, on_device(ramp), transposed), *out = tensor({4, 8}, ACL_FLOAT, y);
  aclnnScaleGetWorkspaceSize(x, nullptr, 10.0, out, &bytes, &executor);
  aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  std::printf("small workspace %d\n", aclnnScale(workspace, 8, executor, stream));
  aclnnScale(workspace, bytes, executor, stream);
  aclrtSynchronizeStream(stream);
  std::printf("scale %g %g\n", element<float>(y, 1), element<float>(y, 8));
  std::printf("used again %d\n", aclnnScale(workspace, bytes, executor, stream));
  std::printf("null input %d\n", aclnnScaleGetWorkspaceSize(nullptr, nullptr, 1.0, out, &bytes, &executor));

  const aclTensor* members[] = {tensor({1}, ACL_INT32, on_device(std::vector<int32_t>{7}))};
  const int64_t weights[] = {100, 1000};
  void* total = on_device(std::vector<int32_t>(2));
  aclTensor* count = tensor({2}, ACL_INT32, total);
  aclTensorList* list = aclCreateTensorList(members, 1);
  aclIntArray* array = aclCreateIntArray(weights, 2);
  if (aclnnCountListGetWorkspaceSize(list, array, 10, true, count, &bytes, &executor) == ACLNN_SUCCESS) {
    aclnnCountList(nullptr, 0, executor, stream);
    aclrtSynchronizeStream(stream);
    int64_t* dims = nullptr;
    uint64_t rank = 0;
    aclGetViewShape(count, &dims, &rank);
    std::printf("count %d of %d\n", element<int32_t>(total, 0), static_cast<int>(dims[0]));
    delete[] dims;
  }
  std::printf("chip %s\n", aclrtGetSocName());
  aclDestroyTensorList(list);
  aclDestroyIntArray(array);
  for (aclTensor* each : {x, out, count}) aclDestroyTensor(each);
}
