// The profiler's controls. A program that calls them runs, and is told once that they record nothing.
#pragma once

#include "ascsim/host/acl/acl_base.h"

#define ACL_PROF_ACL_API 0x0001ULL
#define ACL_PROF_TASK_TIME 0x0002ULL
#define ACL_PROF_AICORE_METRICS 0x0004ULL
#define ACL_PROF_AICPU 0x0008ULL
#define ACL_PROF_L2CACHE 0x0010ULL
#define ACL_PROF_HCCL_TRACE 0x0020ULL
#define ACL_PROF_TRAINING_TRACE 0x0040ULL
#define ACL_PROF_MSPROFTX 0x0080ULL
#define ACL_PROF_RUNTIME_API 0x0100ULL
#define ACL_PROF_TASK_TIME_L0 0x0800ULL
#define ACL_PROF_TASK_MEMORY 0x1000ULL
#define ACL_PROF_OP_ATTR 0x4000ULL
#define ACL_PROF_EVENT_ATTR_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  ACL_AICORE_ARITHMETIC_UTILIZATION = 0,
  ACL_AICORE_PIPE_UTILIZATION,
  ACL_AICORE_MEMORY_BANDWIDTH,
  ACL_AICORE_L0B_AND_WIDTH,
  ACL_AICORE_RESOURCE_CONFLICT_RATIO,
  ACL_AICORE_MEMORY_UB,
  ACL_AICORE_L2_CACHE,
  ACL_AICORE_PIPE_EXECUTE_UTILIZATION,
  ACL_AICORE_MEMORY_ACCESS,
  ACL_AICORE_NONE = 0xFF
} aclprofAicoreMetrics;
typedef enum {
  ACL_PROF_ARGS_MIN = 0,
  ACL_PROF_STORAGE_LIMIT = 1,
  ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3,
  ACL_PROF_LLC_MODE,
  ACL_PROF_SYS_IO_FREQ,
  ACL_PROF_SYS_INTERCONNECTION_FREQ,
  ACL_PROF_DVPP_FREQ,
  ACL_PROF_HOST_SYS,
  ACL_PROF_HOST_SYS_USAGE,
  ACL_PROF_HOST_SYS_USAGE_FREQ
} aclprofConfigType;
typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;

// Programs written for older toolkits define these themselves, under the same guard.
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
typedef struct aclprofTensor {
  uint32_t type, format, dataType, shapeDim;
  uint32_t shape[8];
} aclprofTensor;
typedef struct aclprofTensorInfo {
  uint64_t opNameId, opTypeId;
  uint32_t resv, tensorNum, kernelType, blockNums;
  void* stream;
  aclprofTensor* tensors;
} aclprofTensorInfo;
typedef struct aclprofEventAttributes {
  uint16_t version, size;
  uint32_t messageType;
  union {
    aclprofTensorInfo* tensorInfo;
  } message;
} aclprofEventAttributes;
#endif
enum { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO = 0 };

aclError aclprofInit(const char* profilerResultPath, size_t length);
aclError aclprofFinalize(void);
aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums, aclprofAicoreMetrics aicoreMetrics,
                                   const aclprofAicoreEvents* aicoreEvents, uint64_t dataTypeConfig);
aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig);
aclError aclprofSetConfig(aclprofConfigType configType, const char* config, size_t configLength);
aclError aclprofStart(const aclprofConfig* profilerConfig);
aclError aclprofStop(const aclprofConfig* profilerConfig);
aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream);
aclError aclprofRangePushEx(struct aclprofEventAttributes* attr);
aclError aclprofRangePop(void);
uint64_t aclprofStr2Id(const char* message);

#ifdef __cplusplus
}
#endif
