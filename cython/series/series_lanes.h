/* Operations on the same vectors as lanes.h, seen as 32 bytes or 16 shorts, for the order-5 series kernel. */
#ifndef MAGICENUM_SERIES_LANES_H
#define MAGICENUM_SERIES_LANES_H
#include "lanes.h"

/* The kernel's short loops must be unrolled for their arrays to stay in registers. Clang does that at -O2. */
#ifndef __clang__
#pragma GCC optimize("O3")
#endif

typedef uint16_t short_lanes_t __attribute__((vector_size(32)));
typedef uint64_t long_lanes_t __attribute__((vector_size(32)));
typedef float float_lanes_t __attribute__((vector_size(32)));

/* A different number below 16 for each short with one bit set. */
#define SERIES_DE_BRUIJN 0x09AF
LANE_OP lanes_t lanes_hash_bits(lanes_t a) { return (lanes_t)((short_lanes_t)a * SERIES_DE_BRUIJN >> 12); }

/* The position of each lane's only bit, read from the exponent of its value as a float. */
LANE_OP lanes_t lanes_bit_position(lanes_t a) {
    return (((lanes_t)__builtin_convertvector((signed_lanes_t)a, float_lanes_t) >> 23) + 1) & 31;
}

LANE_OP int lanes_sum_bytes(lanes_t a) {
    a = (a & 0x00FF00FF) + (a >> 8 & 0x00FF00FF);
    uint32_t both = a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7];
    return (both & 0xFFFF) + (both >> 16);
}

/* The numbers of the chosen lanes, side by side. */
LANE_OP lanes_t lanes_chosen(unsigned chosen) { return lanes_order[chosen]; }

#ifdef __AVX2__

#define ON_AVX2(name, instruction) \
    LANE_OP lanes_t name(lanes_t a, lanes_t b) { return (lanes_t)instruction((__m256i)a, (__m256i)b); }
ON_AVX2(lanes_look_up, _mm256_shuffle_epi8)
ON_AVX2(lanes_zip_low, _mm256_unpacklo_epi16)
ON_AVX2(lanes_zip_high, _mm256_unpackhi_epi16)
LANE_OP lanes_t lanes_splat_long(uint64_t x) { return (lanes_t)(long_lanes_t){x, x, x, x}; }
LANE_OP lanes_t lanes_low_halves(lanes_t a, lanes_t b) {
    return (lanes_t)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x20);
}
LANE_OP lanes_t lanes_high_halves(lanes_t a, lanes_t b) {
    return (lanes_t)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x31);
}
LANE_OP int lanes_overlap(lanes_t a, lanes_t b) { return !_mm256_testz_si256((__m256i)a, (__m256i)b); }
LANE_OP uint32_t lanes_byte_top_bits(lanes_t a) { return (uint32_t)_mm256_movemask_epi8((__m256i)a); }

/* A load that the compiler cannot repeat in each instruction that uses it. */
LANE_OP lanes_t lanes_load_once(const lanes_t *from) { lanes_t v = *from; __asm__("" : "+x"(v)); return v; }

/* Add each byte's number of set bits to that byte of `counts`. */
LANE_OP lanes_t lanes_add_popcounts(lanes_t counts, lanes_t a) {
    const lanes_t bits_in = {0x02010100, 0x03020201, 0x03020201, 0x04030302,
                             0x02010100, 0x03020201, 0x03020201, 0x04030302};
    return counts + lanes_look_up(bits_in, a & 0x0F0F0F0F) + lanes_look_up(bits_in, a >> 4 & 0x0F0F0F0F);
}

/* A rounded average with 0 or 255 is that shift, in one instruction, while the bit that drops out is 0. */
LANE_OP lanes_t lanes_shift_in_equal(lanes_t bits, lanes_t a, lanes_t b) {
    return (lanes_t)_mm256_avg_epu8((__m256i)bits, _mm256_cmpeq_epi8((__m256i)a, (__m256i)b));
}

#else

/* Compilers take comparisons and shuffles apart unless the vector fits a register, so these work on halves. */
typedef uint8_t half_bytes_t __attribute__((vector_size(16)));
typedef uint16_t half_shorts_t __attribute__((vector_size(16)));
typedef uint64_t half_longs_t __attribute__((vector_size(16)));
typedef union {
    lanes_t whole;
    half_bytes_t half_bytes[2];
    half_shorts_t half_shorts[2];
    half_longs_t half_longs[2];
    uint8_t bytes[32];
} halves_t;

LANE_OP lanes_t lanes_splat_long(uint64_t x) { return (halves_t){.half_longs = {{x, x}, {x, x}}}.whole; }

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (half_shorts_t){__VA_ARGS__})
#endif
#define ZIP(...) \
    halves_t x = {a}, y = {b}; \
    for (int h = 0; h < 2; h++) x.half_shorts[h] = SHUFFLE(x.half_shorts[h], y.half_shorts[h], __VA_ARGS__); \
    return x.whole
LANE_OP lanes_t lanes_zip_low(lanes_t a, lanes_t b) { ZIP(0, 8, 1, 9, 2, 10, 3, 11); }
LANE_OP lanes_t lanes_zip_high(lanes_t a, lanes_t b) { ZIP(4, 12, 5, 13, 6, 14, 7, 15); }

/* Not inlined: 32 lookups at each use would only add time to the compile. */
static __attribute__((noinline)) void look_up_bytes(halves_t *indices, const halves_t *table) {
    for (int i = 0; i < 32; i++) indices->bytes[i] = table->bytes[indices->bytes[i]];
}
LANE_OP lanes_t lanes_look_up(lanes_t table, lanes_t indices) {
    lanes_t dropped = indices >> 7 & 0x01010101;
    halves_t from = {table}, found = {indices & 0x0F0F0F0F};
    look_up_bytes(&found, &from);
    return found.whole & ~((dropped << 8) - dropped);
}
LANE_OP lanes_t lanes_low_halves(lanes_t a, lanes_t b) {
    return (lanes_t){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
}
LANE_OP lanes_t lanes_high_halves(lanes_t a, lanes_t b) {
    return (lanes_t){a[4], a[5], a[6], a[7], b[4], b[5], b[6], b[7]};
}
LANE_OP int lanes_overlap(lanes_t a, lanes_t b) {
    long_lanes_t both = (long_lanes_t)(a & b);
    return (both[0] | both[1] | both[2] | both[3]) != 0;
}
LANE_OP uint32_t lanes_byte_top_bits(lanes_t a) {
    uint32_t bits = 0;
    for (int i = 0; i < 8; i++) bits |= (a[i] & 0x80808080) * 0x00204081 >> 28 << 4 * i;
    return bits;
}
LANE_OP lanes_t lanes_load_once(const lanes_t *from) { return *from; }
LANE_OP lanes_t lanes_add_popcounts(lanes_t counts, lanes_t a) {
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return counts + ((a + (a >> 4)) & 0x0F0F0F0F);
}
LANE_OP lanes_t lanes_shift_in_equal(lanes_t bits, lanes_t a, lanes_t b) {
    halves_t x = {a}, y = {b};
    for (int h = 0; h < 2; h++) x.half_bytes[h] = (half_bytes_t)(x.half_bytes[h] == y.half_bytes[h]);
    return bits >> 1 | (x.whole & 0x80808080);
}

#endif
#endif
