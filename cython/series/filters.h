/* Filters on lists of 64-bit masks. Each returns how many it kept, and may read and write a vector past the ends. */
#ifndef MAGICENUM_FILTERS_H
#define MAGICENUM_FILTERS_H
#include "lanes.h"

#if VECTOR_BYTES > 16

typedef uint64_t masks_t __attribute__((vector_size(VECTOR_BYTES)));
#define FILTER(test) \
    size_t halves = 0; \
    for (int left = 2 * size; left > 0; left -= LANES, from += LANES / 2) { \
        masks_t masks = (masks_t)lanes_load(from), held = masks & values; \
        unsigned chosen = lanes_nonzero((lanes_t)(test)) & (left < LANES ? (1u << left) - 1 : ~0u); \
        lanes_pack((uint32_t *)to + halves, (lanes_t)masks, chosen); \
        halves += lanes_count(chosen); \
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
