// The dialect's qualifiers in OpenCL C. `__local` has two names here because CUDA marks the
// declaration of a group's memory (KW_SHARED), but must not mark a pointer to it (KW_LOCAL).
#ifndef __CUDACC_RTC__

#ifdef KW_ANY_GROUP
#define KW_KERNEL __kernel
#else
#define KW_KERNEL __kernel __attribute__((reqd_work_group_size(KW_GROUP_X, KW_GROUP_Y, KW_GROUP_Z)))
#endif
#define KW_FUNCTION static inline __attribute__((always_inline))
#define KW_SHARED __local
#define KW_LOCAL __local

#endif
