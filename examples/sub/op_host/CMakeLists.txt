file(GLOB host_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
npu_op_code_gen(SRC ${host_sources} PACKAGE ${package_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})

file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
file(GLOB proto_sources ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
set_source_files_properties(${aclnn_sources} ${proto_sources} PROPERTIES GENERATED TRUE)

npu_op_library(cust_opapi ACLNN ${aclnn_sources})
npu_op_library(cust_op_proto GRAPH ${host_sources} ${proto_sources})
npu_op_library(cust_optiling TILING ${host_sources})
set_target_properties(cust_op_proto cust_optiling PROPERTIES CXX_STANDARD 17)
npu_op_package_add(${package_name} LIBRARY cust_opapi cust_op_proto cust_optiling)
