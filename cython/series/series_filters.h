/* Filters on lists of 64-bit masks. Each returns how many it kept, and may write four masks past those. */
#ifndef MAGICENUM_SERIES_FILTERS_H
#define MAGICENUM_SERIES_FILTERS_H
#include "lanes.h"

#ifdef __AVX2__

typedef uint64_t four_masks_t __attribute__((vector_size(32)));
#define FILTER(test) \
    size_t halves = 0; \
    for (long long left = size; left > 0; left -= 4, from += 4) { \
        four_masks_t present = (four_masks_t)_mm256_cmpgt_epi64(_mm256_set1_epi64x(left), (__m256i){0, 1, 2, 3}); \
        four_masks_t masks = (four_masks_t)_mm256_maskload_epi64((const long long *)from, (__m256i)present); \
        four_masks_t held = masks & values; \
        unsigned chosen = lanes_top_bits((lanes_t)(present & (four_masks_t)(test))); \
        lanes_pack((uint32_t *)to + halves, (lanes_t)masks, chosen); \
        halves += __builtin_popcount(chosen); \
    } \
    return halves / 2

#else

#define FILTER(test) \
    int kept = 0; \
    for (int i = 0; i < size; i++) { \
        uint64_t held = (to[kept] = from[i]) & values; \
        kept += (test); \
    } \
    return kept

#endif

static inline int keep_holding(const uint64_t *from, int size, uint64_t values, uint64_t wanted, uint64_t *to) {
    FILTER(held == wanted);
}

static inline int keep_holding_one(const uint64_t *from, int size, uint64_t values, uint64_t *to) {
    FILTER((held != 0) & ((held & (held - 1)) == 0));
}

#endif
