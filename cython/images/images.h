/* The images of a square of at most 32 bytes, by byte shuffles. It reads and writes 32 bytes at a time. */
#include "lanes.h"

#if PERMUTED_BYTES

typedef uint8_t square_t __attribute__((vector_size(32)));
typedef uint16_t keys_t __attribute__((vector_size(16)));

#ifdef __aarch64__
typedef uint8x16x2_t table_t;
LANE_OP table_t table_of(square_t square) { return vld1q_u8_x2((const uint8_t *)&square); }
LANE_OP keys_t pick_keys(table_t table, const uint8_t *places) { return (keys_t)vqtbl2q_u8(table, vld1q_u8(places)); }
LANE_OP void pick_square(table_t table, const uint8_t *places, uint8_t *out) {
    for (int half = 0; half < 32; half += 16) vst1q_u8(out + half, (uint8x16_t)pick_keys(table, places + half));
}
LANE_OP size_t place_of_least(keys_t keys) {
    return vminvq_u16((uint16x8_t)((keys_t){0, 1, 2, 3, 4, 5, 6, 7} | (keys_t)(keys != vminvq_u16((uint16x8_t)keys))));
}
#else
typedef struct { __m256i low, high; } table_t;
#if VECTOR_BYTES == 64
LANE_OP table_t table_of(square_t square) { return (table_t){(__m256i)square}; }
LANE_OP __m256i pick(table_t table, __m256i places) { return _mm256_permutexvar_epi8(places, table.low); }
#else
LANE_OP table_t table_of(square_t square) {
    return (table_t){_mm256_permute4x64_epi64((__m256i)square, 0x44), _mm256_permute4x64_epi64((__m256i)square, 0xEE)};
}
LANE_OP __m256i pick(table_t table, __m256i places) {
    __m256i low = _mm256_shuffle_epi8(table.low, places), high = _mm256_shuffle_epi8(table.high, places);
    return _mm256_blendv_epi8(low, high, _mm256_slli_epi16(places, 3));
}
#endif
LANE_OP keys_t pick_keys(table_t table, const uint8_t *places) {
    __m256i widened = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)places));
    return (keys_t)_mm256_castsi256_si128(pick(table, widened));
}
LANE_OP void pick_square(table_t table, const uint8_t *places, uint8_t *out) {
    _mm256_storeu_si256((__m256i *)out, pick(table, _mm256_loadu_si256((const __m256i *)places)));
}
LANE_OP size_t place_of_least(keys_t keys) {
    return (uint32_t)_mm_cvtsi128_si32(_mm_minpos_epu16((__m128i)keys)) >> 16;
}
#endif

/* `keys` has 16 bytes for each choice: for each isometry, its second cell and its first.
   If `pair` is not 0, the images are those of the complement, pair - square. */
LANE_OP void shuffled_images(const uint8_t *source, uint8_t pair, size_t size, const uint8_t *choices,
                             size_t choice_count, size_t isometries, const uint8_t *keys, uint8_t *out) {
    square_t square;
    memcpy(&square, source, 32);
    table_t table = table_of(pair ? pair - square : square);
    for (const uint8_t *end = out + choice_count * size; out < end; out += size, keys += 16) {
        pick_square(table, choices + (isometries > 1 ? size * place_of_least(pick_keys(table, keys)) : 0), out);
        choices += isometries * size;
    }
}

#else
#define shuffled_images(...) ((void)0)
#endif
