/* Operations on the same vectors as lanes.h, seen as 32 bytes or 16 shorts, for the order-5 series kernel. */
#ifndef MAGICENUM_SERIES_LANES_H
#define MAGICENUM_SERIES_LANES_H
#include "lanes.h"

typedef uint16_t short_lanes_t __attribute__((vector_size(32)));
typedef uint64_t long_lanes_t __attribute__((vector_size(32)));
typedef float float_lanes_t __attribute__((vector_size(32)));

LANE_OP lanes_t lanes_splat_long(uint64_t x) { return (lanes_t)(long_lanes_t){x, x, x, x}; }

/* A different number below 16 for each short with one bit set. */
#define SERIES_DE_BRUIJN 0x09AF
LANE_OP lanes_t lanes_hash_bits(lanes_t a) { return (lanes_t)((short_lanes_t)a * SERIES_DE_BRUIJN >> 12); }

/* The position of each lane's only bit, read from the exponent of its value as a float. */
LANE_OP lanes_t lanes_bit_position(lanes_t a) {
    return (((lanes_t)__builtin_convertvector((signed_lanes_t)a, float_lanes_t) >> 23) + 1) & 31;
}

#ifdef __AVX2__

#define ON_AVX2(name, instruction) \
    LANE_OP lanes_t name(lanes_t a, lanes_t b) { return (lanes_t)instruction((__m256i)a, (__m256i)b); }
ON_AVX2(lanes_look_up, _mm256_shuffle_epi8)
ON_AVX2(lanes_zip_low, _mm256_unpacklo_epi16)
ON_AVX2(lanes_zip_high, _mm256_unpackhi_epi16)
LANE_OP lanes_t lanes_low_halves(lanes_t a, lanes_t b) { return (lanes_t)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x20); }
LANE_OP lanes_t lanes_high_halves(lanes_t a, lanes_t b) { return (lanes_t)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x31); }
LANE_OP int lanes_overlap(lanes_t a, lanes_t b) { return !_mm256_testz_si256((__m256i)a, (__m256i)b); }
LANE_OP uint32_t lanes_byte_top_bits(lanes_t a) { return (uint32_t)_mm256_movemask_epi8((__m256i)a); }

/* A rounded average with 0 or 255 is that shift, in one instruction, while the bit that drops out is 0. */
LANE_OP lanes_t lanes_shift_in_equal(lanes_t bits, lanes_t a, lanes_t b) {
    return (lanes_t)_mm256_avg_epu8((__m256i)bits, _mm256_cmpeq_epi8((__m256i)a, (__m256i)b));
}

#else

#define EACH(type, count, expression) \
    type x = (type)a, y = (type)b, out; \
    _Pragma("GCC unroll 32") for (int i = 0; i < count; i++) out[i] = (expression); \
    return (lanes_t)out
LANE_OP lanes_t lanes_look_up(lanes_t a, lanes_t b) { EACH(byte_lanes_t, 32, y[i] & 128 ? 0 : x[(i & 16) | (y[i] & 15)]); }
LANE_OP lanes_t lanes_zip_low(lanes_t a, lanes_t b) { EACH(short_lanes_t, 16, (i & 1 ? y : x)[(i & 8) + (i & 7) / 2]); }
LANE_OP lanes_t lanes_zip_high(lanes_t a, lanes_t b) { EACH(short_lanes_t, 16, (i & 1 ? y : x)[(i & 8) + (i & 7) / 2 + 4]); }
LANE_OP lanes_t lanes_low_halves(lanes_t a, lanes_t b) { return (lanes_t){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]}; }
LANE_OP lanes_t lanes_high_halves(lanes_t a, lanes_t b) { return (lanes_t){a[4], a[5], a[6], a[7], b[4], b[5], b[6], b[7]}; }
LANE_OP int lanes_overlap(lanes_t a, lanes_t b) {
    long_lanes_t both = (long_lanes_t)(a & b);
    return (both[0] | both[1] | both[2] | both[3]) != 0;
}
LANE_OP uint32_t lanes_byte_top_bits(lanes_t a) {
    uint32_t bits = 0;
    for (int i = 0; i < 32; i++) bits |= (uint32_t)(((byte_lanes_t)a)[i] >> 7) << i;
    return bits;
}
LANE_OP lanes_t lanes_shift_in_equal(lanes_t bits, lanes_t a, lanes_t b) {
    lanes_t differ = a ^ b;
    return bits >> 1 | (~(((differ & 0x7F7F7F7F) + 0x7F7F7F7F) | differ) & 0x80808080);
}

#endif
#endif
