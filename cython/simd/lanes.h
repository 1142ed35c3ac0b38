/* Eight 32-bit lanes. The operators & | ^ ~ + - act on each lane, as GCC and Clang define them for
   vectors; the functions below are the rest, in AVX2 and in plain C. */
#ifndef MAGICENUM_LANES_H
#define MAGICENUM_LANES_H
#include <stdint.h>
#include <string.h>

typedef uint32_t lanes_t __attribute__((vector_size(32)));
typedef int32_t signed_lanes_t __attribute__((vector_size(32)));
typedef uint8_t byte_lanes_t __attribute__((vector_size(32)));
#define LANE_OP static inline __attribute__((always_inline))

LANE_OP lanes_t lanes_splat(uint32_t x) { return (lanes_t){x, x, x, x, x, x, x, x}; }
LANE_OP lanes_t lanes_load(const void *from) { lanes_t v; memcpy(&v, from, sizeof v); return v; }
LANE_OP void lanes_store(void *to, lanes_t v) { memcpy(to, &v, sizeof v); }
LANE_OP lanes_t lanes_equal(lanes_t a, lanes_t b) { return (lanes_t)(a == b); }
LANE_OP lanes_t lanes_greater(lanes_t a, lanes_t b) { return (lanes_t)((signed_lanes_t)a > (signed_lanes_t)b); }
LANE_OP lanes_t lanes_is_zero(lanes_t a) { return lanes_equal(a, lanes_splat(0)); }
LANE_OP lanes_t lanes_add_bytes(lanes_t a, lanes_t b) { return (lanes_t)((byte_lanes_t)a + (byte_lanes_t)b); }
LANE_OP lanes_t lanes_subtract_bytes(lanes_t a, lanes_t b) { return (lanes_t)((byte_lanes_t)a - (byte_lanes_t)b); }

/* lanes_order[chosen] lists the lanes whose bits are set in `chosen`. Filled once, at import. */
static lanes_t lanes_order[256];
static inline void lanes_prepare(void) {
    for (int chosen = 0; chosen < 256; chosen++)
        for (int lane = 0, next = 0; lane < 8; lane++)
            if (chosen >> lane & 1) lanes_order[chosen][next++] = lane;
}

#ifdef __AVX2__
#include <immintrin.h>

LANE_OP lanes_t lanes_shift_left(lanes_t a, lanes_t by) { return (lanes_t)_mm256_sllv_epi32((__m256i)a, (__m256i)by); }
LANE_OP lanes_t lanes_shift_right(lanes_t a, lanes_t by) { return (lanes_t)_mm256_srlv_epi32((__m256i)a, (__m256i)by); }
LANE_OP unsigned lanes_top_bits(lanes_t a) { return (unsigned)_mm256_movemask_ps((__m256)a); }
LANE_OP lanes_t lanes_permute(lanes_t a, lanes_t order) {
    return (lanes_t)_mm256_permutevar8x32_epi32((__m256i)a, (__m256i)order);
}

#else

#define EACH_LANE(expression) lanes_t out; for (int i = 0; i < 8; i++) out[i] = (expression); return out
LANE_OP lanes_t lanes_shift_left(lanes_t a, lanes_t by) { EACH_LANE(by[i] < 32 ? a[i] << by[i] : 0); }
LANE_OP lanes_t lanes_shift_right(lanes_t a, lanes_t by) { EACH_LANE(by[i] < 32 ? a[i] >> by[i] : 0); }
LANE_OP lanes_t lanes_permute(lanes_t a, lanes_t order) { EACH_LANE(a[order[i]]); }
LANE_OP unsigned lanes_top_bits(lanes_t a) {
    unsigned bits = 0;
    for (int i = 0; i < 8; i++) bits |= (a[i] >> 31) << i;
    return bits;
}

#endif

/* Store the chosen lanes side by side. It writes eight lanes whatever was chosen. */
LANE_OP void lanes_pack(void *to, lanes_t a, unsigned chosen) { lanes_store(to, lanes_permute(a, lanes_order[chosen])); }

#endif
