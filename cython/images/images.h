/* The images of a square of at most 32 bytes, by byte shuffles. It reads and writes 32 bytes at a time. */
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#define HAS_BYTE_SHUFFLES 1

static inline __m256i shuffle_bytes(__m256i low, __m256i high, __m256i order) {
    return _mm256_blendv_epi8(_mm256_shuffle_epi8(low, order), _mm256_shuffle_epi8(high, order), _mm256_slli_epi16(order, 3));
}

/* `keys` has 32 bytes for each choice: for each isometry, its second cell and its first. */
static inline void shuffled_images(const uint8_t *square, size_t size, const uint8_t *choices, size_t choice_count,
                                   size_t isometries, const uint8_t *keys, uint8_t *out) {
    __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)square));
    __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(square + 16)));
    for (size_t choice = 0; choice < choice_count; choice++, out += size) {
        size_t isometry = 0;
        if (isometries > 1) {
            __m256i beginnings = shuffle_bytes(low, high, _mm256_loadu_si256((const __m256i *)(keys + 32 * choice)));
            isometry = _mm_extract_epi16(_mm_minpos_epu16(_mm256_castsi256_si128(beginnings)), 1);
        }
        __m256i order = _mm256_loadu_si256((const __m256i *)(choices + (choice * isometries + isometry) * size));
        _mm256_storeu_si256((__m256i *)out, shuffle_bytes(low, high, order));
    }
}

#else
#define HAS_BYTE_SHUFFLES 0
#define shuffled_images(...) ((void)0)
#endif
