/* For kernels whose short loops must be unrolled for their arrays to stay in registers. Clang does that at -O2. */
#ifndef __clang__
#pragma GCC optimize("O3")
#endif

/* An inline function is specialised for the constants that it is called with. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
