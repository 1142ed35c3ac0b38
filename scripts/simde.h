/* For other-builds: SIMDe's AVX-512 under Intel's names. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/gfni.h>

/* SIMDe 0.8.2 lacks these. */
#define LEADING_ZEROS(bits) \
    static inline simde__m512i leading_zeros_##bits(simde__m512i a) { \
        typedef uint##bits##_t words_t __attribute__((vector_size(64))); \
        words_t words = (words_t)a; \
        for (int i = 0; i < 512 / bits; i++) words[i] = words[i] ? __builtin_clzll(words[i]) - (64 - bits) : bits; \
        return (simde__m512i)words; \
    }
LEADING_ZEROS(32)
LEADING_ZEROS(64)
#define _mm512_lzcnt_epi32 leading_zeros_32
#define _mm512_lzcnt_epi64 leading_zeros_64
