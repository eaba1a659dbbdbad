// Between the prelude and the user's source: the keywords stop being empty macros, so that the rewriter sees them.
// They stay defined, for sources that supply their own under #ifndef.
#pragma once

#undef __global__
#define __global__ __global__
#undef __aicore__
#define __aicore__ __aicore__
#undef __vector__
#define __vector__ __vector__
#undef __cube__
#define __cube__ __cube__
#undef __mix__
#define __mix__ __mix__
#undef __kfc_workspace__
#define __kfc_workspace__ __kfc_workspace__
#undef __BLOCK_LOCAL__
#define __BLOCK_LOCAL__ __BLOCK_LOCAL__
#undef __gm__
#define __gm__ __gm__
#undef __ubuf__
#define __ubuf__ __ubuf__
#undef __cbuf__
#define __cbuf__ __cbuf__
#undef __ca__
#define __ca__ __ca__
#undef __cb__
#define __cb__ __cb__
#undef __cc__
#define __cc__ __cc__
#undef __fbuf__
#define __fbuf__ __fbuf__
#undef __biasbuf__
#define __biasbuf__ __biasbuf__

#undef KERNEL_TASK_TYPE_DEFAULT
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE_DEFAULT(type) __ascsim_task_type(type)
#define KERNEL_TASK_TYPE(key, type) __ascsim_task_type(((key) == TILING_KEY_VAR), type)

// The driver defines this when it compiles for one kind of core.
#ifdef ASCSIM_CORE_TYPE
#undef ASCSIM_ROLE_TEST
#define ASCSIM_ROLE_TEST(test) constexpr(test(g_coreType))
#define g_coreType (::AscendC::ASCSIM_CORE_TYPE)
#endif
