// Between the prelude and the user's source: the keywords stop being empty macros, so that the rewriter sees them.
#pragma once

#undef __global__
#undef __aicore__
#undef __vector__
#undef __cube__
#undef __mix__
#undef __kfc_workspace__
#undef __BLOCK_LOCAL__
#undef __gm__
#undef __ubuf__
#undef __cbuf__
#undef __ca__
#undef __cb__
#undef __cc__
#undef __fbuf__
#undef __biasbuf__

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
