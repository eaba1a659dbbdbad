// The tiled transpose of kernels/threads.asc, in OpenCL. Usage: opencl SIDE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <string>

#include "timing.h"

namespace {

constexpr const char* kSource = R"(
__kernel void transpose(__global const float* x, __global float* z, uint side) {
  __local float tile[32][33];
  const uint left = get_group_id(0) * 32, top = get_group_id(1) * 32, column = get_local_id(0);
  for (uint row = get_local_id(1); row < 32; row += 8) tile[row][column] = x[(top + row) * side + left + column];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint row = get_local_id(1); row < 32; row += 8) z[(left + row) * side + top + column] = tile[column][row];
})";

void expect_success(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL failed with %d\n", status);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto side = static_cast<cl_uint>(std::stoul(argv[1]));
  const size_t count = size_t{side} * side;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  expect_success(clGetPlatformIDs(1, &platform, nullptr));
  expect_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = kSource;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  expect_success(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "transpose", nullptr);
  for (const cl_uint argument : {0, 1}) {
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_USE_HOST_PTR, count * sizeof(float), filled_array<float>(count, 1), nullptr);
    expect_success(clSetKernelArg(kernel, argument, sizeof(cl_mem), static_cast<const void*>(&buffer)));
  }
  expect_success(clSetKernelArg(kernel, 2, sizeof(side), &side));
  const size_t all[] = {side, side / 4}, group[] = {32, 8};
  print_best_time([&] {
    expect_success(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, all, group, 0, nullptr, nullptr));
    expect_success(clFinish(queue));
  });
}
