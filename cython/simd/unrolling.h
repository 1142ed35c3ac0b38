/* For kernels whose short loops must be unrolled for their arrays to stay in registers. Clang does that at -O2. */
#ifndef __clang__
#pragma GCC optimize("O3")
#endif
