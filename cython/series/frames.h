/* The arithmetic of the frame kernel that Cython cannot spell. The .pxd files say what it is for. */
#ifndef MAGICENUM_FRAMES_H
#define MAGICENUM_FRAMES_H
#include "lanes.h"
#include "unrolling.h"

/* Multiplying by it leaves a different number in the top four bits of each short that has one bit set. */
#define DE_BRUIJN 0x09AF
#define HASH_SHORTS(even, odd) ((even) * DE_BRUIJN >> 12 | ((odd) * DE_BRUIJN >> 4 & 0x0F00))
LANE_OP lanes_t hash_cells(lanes_t even, lanes_t odd) { return (lanes_t)HASH_SHORTS((shorts_t)even, (shorts_t)odd); }

typedef uint16_t eight_shorts_t __attribute__((vector_size(16)));
LANE_OP void hash_square(uint32_t rows, uint32_t columns, uint8_t *hashes) {
    const eight_shorts_t one = {0, 0, 0xFFFF, 0xFFFF, 0, 0, 0xFFFF, 0xFFFF};
    const eight_shorts_t two = {0, 0xFFFF, 0, 0xFFFF, 0, 0xFFFF, 0, 0xFFFF};
    const eight_shorts_t four = {0, 0, 0, 0, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};
    eight_shorts_t both = (one ^ (uint16_t)columns) & (two ^ (uint16_t)(columns >> 16)) & (four ^ (uint16_t)(rows >> 16));
    both = HASH_SHORTS(both & (uint16_t)rows, both & (uint16_t)~rows);
    memcpy(hashes, &both, 16);
}

LANE_OP lanes_t gather(const uint32_t *table, const uint32_t *labels, int shift) {
#ifdef GATHER
#if VECTOR_BYTES == 64
    return (lanes_t)_mm512_i32gather_epi32((__m512i)(lanes_load(labels) >> shift & 0xFFFF), table, 4);
#else
    return (lanes_t)_mm256_i32gather_epi32((const int *)table, (__m256i)(lanes_load(labels) >> shift & 0xFFFF), 4);
#endif
#else
#define AT(i) table[((const uint16_t *)labels)[2 * (i) + shift / 16]]
#define FOUR(i) AT(i), AT(i + 1), AT(i + 2), AT(i + 3)
#if VECTOR_BYTES == 64
    return (lanes_t){FOUR(0), FOUR(4), FOUR(8), FOUR(12)};
#elif VECTOR_BYTES == 32
    return (lanes_t){FOUR(0), FOUR(4)};
#else
    return (lanes_t){FOUR(0)};
#endif
#endif
}

LANE_OP lanes_t where_zero(lanes_t a) { return (lanes_t)(a == 0); }

LANE_OP int sum_bytes(lanes_t a) {
    uint32_t both = 0;
    a = (a & 0x00FF00FF) + (a >> 8 & 0x00FF00FF);
    for (int i = 0; i < LANES; i++) both += a[i];
    return (both & 0xFFFF) + (both >> 16);
}

/* The bits of `a` at the places that are set in `places`, side by side. */
LANE_OP uint64_t extract_bits(uint64_t a, uint64_t places) {
    uint64_t bits = 0;
#ifdef __BMI2__
    bits = _pext_u64(a, places);
#else
    for (a &= places; a; a &= a - 1) bits |= 1ull << __builtin_popcountll(places & ((a & -a) - 1));
#endif
    return bits;
}

#endif
