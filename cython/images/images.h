#include "lanes.h"

/* At most 32 bytes, which is all that a square needs. A wider load would always span two cache lines. */
LANE_OP lanes_t load_square(const void *from) {
#if VECTOR_BYTES == 64
    return (lanes_t)_mm512_castsi256_si512(_mm256_loadu_si256(from));
#else
    return lanes_load(from);
#endif
}

/* Among the first eight shorts. */
LANE_OP size_t place_of_least(lanes_t lanes) {
#if !PERMUTED_BYTES
    return 0; /* It is never asked. */
#elif defined(__aarch64__)
    uint16x8_t keys = (uint16x8_t)lanes;
    return vminvq_u16((uint16x8_t){0, 1, 2, 3, 4, 5, 6, 7} | (uint16x8_t)(keys != vminvq_u16(keys)));
#else
    return (uint32_t)_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_loadu_si128((const __m128i *)&lanes))) >> 16;
#endif
}
