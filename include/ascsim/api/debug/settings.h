// What a source's own macros decide. It has no include guard: the other headers are precompiled before those macros
// are known, and this is read again where the source includes kernel_operator.h.

// A later <cassert> brings back the C library's macro. It takes no format, but fails a launch in the same way.
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(condition, ...) ASCSIM_ASSERT(condition, #condition, ##__VA_ARGS__)
#endif

#undef ASCSIM_CPU_ASSERT
#if defined(ASCENDC_CPU_DEBUG) || defined(__CCE_KT_TEST__)
#define ASCSIM_CPU_ASSERT(condition) ASCSIM_ASSERT(condition, #condition)
// One compilation serves every tiling key, and ICPU_SET_TILING_KEY chooses.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR (::ascsim::isa::tiling_key)
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif
#else
// The device compiler drops the argument unread, and much working code could not compile it.
#define ASCSIM_CPU_ASSERT(...)
#endif

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0 && !defined(ASCSIM_SILENT)
#define ASCSIM_SILENT
template <>
inline constexpr bool ascsim::lowering::kPrintsInKernels<void> = false;
#endif

#if defined(ASCENDC_TIME_STAMP_ON) && !defined(ASCSIM_STAMPS)
#define ASCSIM_STAMPS
template <>
inline constexpr bool ascsim::lowering::kPrintsStamps<void> = true;
#endif
