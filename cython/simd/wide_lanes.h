/* Four 64-bit lanes in AVX2, for generated loops over more than 32 values. See narrow_lanes.h and lanes.h
   for what each operation means. */
#ifndef MAGICENUM_WIDE_LANES_H
#define MAGICENUM_WIDE_LANES_H
#include "narrow_lanes.h"

typedef uint64_t wide_t __attribute__((vector_size(32)));
#define WIDE(operation, a, b) ((wide_t)_mm256_##operation((__m256i)(a), (__m256i)(b)))

static lanes_t wide_order[16];
static inline void wide_prepare(void) {
    for (int chosen = 0; chosen < 16; chosen++)
        for (int half = 0, next = 0; half < 8; half++)
            if (chosen >> half / 2 & 1) wide_order[chosen][next++] = half;
}

LANE_OP wide_t wide_splat(uint64_t x) { return (wide_t){x, x, x, x}; }
LANE_OP wide_t wide_load(const void *from) { return (wide_t)lanes_load(from); }
LANE_OP void wide_store(void *to, wide_t a) { lanes_store(to, (lanes_t)a); }
LANE_OP void wide_pack(void *to, wide_t a, unsigned chosen) { lanes_store(to, lanes_permute((lanes_t)a, wide_order[chosen])); }
LANE_OP unsigned wide_top_bits(wide_t a) { return (unsigned)_mm256_movemask_pd((__m256d)a); }
LANE_OP wide_t wide_greater(wide_t a, wide_t b) { return WIDE(cmpgt_epi64, a, b); }
LANE_OP wide_t wide_is_zero(wide_t a) { return WIDE(cmpeq_epi64, a, wide_splat(0)); }
LANE_OP unsigned wide_nonzero(wide_t a) { return 15 ^ wide_top_bits(wide_is_zero(a)); }
LANE_OP wide_t wide_shift_left(wide_t a, wide_t by) { return WIDE(sllv_epi64, a, by); }
LANE_OP wide_t wide_shift_right(wide_t a, wide_t by) { return WIDE(srlv_epi64, a, by); }
LANE_OP wide_t wide_add_bytes(wide_t a, wide_t b) { return WIDE(add_epi8, a, b); }
LANE_OP wide_t wide_subtract_bytes(wide_t a, wide_t b) { return WIDE(sub_epi8, a, b); }
LANE_OP wide_t wide_add_signed(wide_t sums, wide_t x, uint64_t signs) { return wide_add_bytes(sums, WIDE(sign_epi8, x, wide_splat(signs))); }
LANE_OP wide_t wide_without_lowest(wide_t a) { return a & (a - 1); }
LANE_OP wide_t wide_lowest(wide_t a) { return a & -a; }

LANE_OP wide_t wide_pick_bytes(wide_t a, uint64_t pattern) {
    return WIDE(shuffle_epi8, a, ((wide_t){0, 0x0808080808080808, 0, 0x0808080808080808} + pattern));
}

LANE_OP wide_t wide_byte(wide_t a, int which) {
    return which == 0 ? a & 0xff : which == 7 ? a >> 56 : wide_pick_bytes(a, 0x8080808080808000 + which);
}

LANE_OP wide_t wide_mirror(wide_t a) { return (wide_t)lanes_mirror_bytes((lanes_t)wide_pick_bytes(a, 0x0001020304050607)); }

/* Of a single bit. The exponent of one half gives it, and that of the other half is negative. */
LANE_OP wide_t wide_position(wide_t bit) {
    lanes_t twice = lanes_as_float((lanes_t)bit) + lanes_as_float((lanes_t)bit);
    wide_t halves = wide_subtract_bytes((wide_t)twice, wide_splat((127ull - 32) << 56 | 127ull << 24));
    return WIDE(max_epi8, wide_pick_bytes(halves, 0x0303030303030303), wide_pick_bytes(halves, 0x0707070707070707));
}

LANE_OP wide_t wide_slide(wide_t a, wide_t right) {
    return wide_shift_right(a, right) | wide_shift_left(a, wide_subtract_bytes(wide_splat(0), right));
}

LANE_OP wide_t wide_midpoint(wide_t right) { return wide_shift_left(right & 1, wide_subtract_bytes(wide_splat(63), right) >> 1); }

#endif
