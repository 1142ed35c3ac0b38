/* The AVX2 operations that only the generated loops need. A lane is a set of values, bit v - 1 for
   the value v, or four signed bytes of partial sums. */
#ifndef MAGICENUM_NARROW_LANES_H
#define MAGICENUM_NARROW_LANES_H
#include "lanes.h"

LANE_OP lanes_t lanes_pick_bytes(lanes_t a, lanes_t pattern) {
    lanes_t lane_start = {0, 0x04040404, 0x08080808, 0x0c0c0c0c, 0, 0x04040404, 0x08080808, 0x0c0c0c0c};
    return (lanes_t)_mm256_shuffle_epi8((__m256i)a, (__m256i)(pattern + lane_start));
}

LANE_OP lanes_t lanes_byte(lanes_t a, int which) {
    return which == 0 ? a & 0xff : which == 3 ? a >> 24 : lanes_pick_bytes(a, lanes_splat(0x80808000u + which));
}

LANE_OP lanes_t lanes_mirror_bytes(lanes_t a) {
    lanes_t nibbles = {0x0c040800, 0x0e060a02, 0x0d050901, 0x0f070b03, 0x0c040800, 0x0e060a02, 0x0d050901, 0x0f070b03};
    return (lanes_t)(_mm256_shuffle_epi8((__m256i)(nibbles << 4), (__m256i)(a & 0x0f0f0f0f))
                     | _mm256_shuffle_epi8((__m256i)nibbles, (__m256i)(a >> 4 & 0x0f0f0f0f)));
}

LANE_OP lanes_t lanes_mirror(lanes_t a) { return lanes_mirror_bytes(lanes_pick_bytes(a, lanes_splat(0x00010203))); }

/* A float's exponent finds the highest bit. Rounding could carry into it only from a run of 24 bits. */
LANE_OP lanes_t lanes_as_float(lanes_t a) { return (lanes_t)_mm256_cvtepi32_ps((__m256i)a); }
LANE_OP lanes_t lanes_highest(lanes_t a) { return (lanes_t)_mm256_cvttps_epi32((__m256)(lanes_as_float(a) & 0x7f800000)); }
LANE_OP lanes_t lanes_position(lanes_t a) {
    lanes_t exponent = lanes_as_float(a) + lanes_as_float(a) - (127u << 24);
    return lanes_pick_bytes(exponent, lanes_splat(0x03030303));
}

LANE_OP lanes_t lanes_add_signed(lanes_t sums, lanes_t x, uint32_t signs) {
    return lanes_add_bytes(sums, (lanes_t)_mm256_sign_epi8((__m256i)x, (__m256i)lanes_splat(signs)));
}

/* Shift right by a signed byte. One of the two counts is always too large, and gives 0. */
LANE_OP lanes_t lanes_slide(lanes_t a, lanes_t right) {
    return lanes_shift_right(a, right) | lanes_shift_left(a, lanes_subtract_bytes(lanes_splat(0), right));
}

/* The bit that lanes_slide(mirror, right) pairs with itself, if there is one. */
LANE_OP lanes_t lanes_midpoint(lanes_t right) {
    return lanes_shift_left(right & 1, lanes_subtract_bytes(lanes_splat(31), right) >> 1);
}

LANE_OP unsigned lanes_nonzero(lanes_t a) { return 255 ^ lanes_top_bits(lanes_is_zero(a)); }
LANE_OP lanes_t lanes_without_lowest(lanes_t a) { return a & (a - 1); }
LANE_OP lanes_t lanes_lowest(lanes_t a) { return a & -a; }

/* Keeps the call to the next sweep, and the registers that it needs saved, out of the way. */
#define lanes_rarely(condition) __builtin_expect_with_probability(condition, 0, 0.9999)

#endif
