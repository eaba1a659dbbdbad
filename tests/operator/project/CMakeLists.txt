cmake_minimum_required(VERSION 3.19)
project(operators CXX)
find_package(ASC REQUIRED)
set(ASCEND_COMPUTE_UNIT ascend910b)
set(PACKAGE_TYPE RUN CACHE STRING "")

npu_op_package(sample TYPE ${PACKAGE_TYPE} CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})

aux_source_directory(op_host host_sources)
npu_op_code_gen(SRC ${host_sources} PACKAGE sample OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(cust_opapi ACLNN ${aclnn_sources})
npu_op_library(cust_optiling TILING ${host_sources})
target_compile_options(cust_opapi PRIVATE -fvisibility=hidden)

npu_op_kernel_sources(kernels OP_TYPE Scale KERNEL_FILE scale.cpp)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR}/op_kernel TILING_LIBRARY cust_optiling)
npu_op_package_add(sample LIBRARY cust_opapi cust_optiling kernels)
