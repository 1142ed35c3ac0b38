/* Exact arithmetic modulo a prime just below 2^47, on vectors of doubles that hold whole numbers.

   A number is "small" if it is at most 0.52 primes from 0. Results agree modulo the prime on every target. */
#pragma once
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(__AVX512F__)
#include <immintrin.h>
#define WIDTH 8
#define FUSED(a, b, c) ((Vector)_mm512_fmadd_pd(a, b, c))
#elif defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#define WIDTH 4
#define FUSED(a, b, c) ((Vector)_mm256_fmadd_pd(a, b, c))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define WIDTH 2
#define FUSED(a, b, c) ((Vector)vfmaq_f64((float64x2_t)(c), (float64x2_t)(a), (float64x2_t)(b)))
#else
#define WIDTH 2
#endif

typedef double Vector __attribute__((vector_size(8 * WIDTH), aligned(8)));
typedef struct { Vector prime, inverse; } Field;

/* A sum of up to MOST_PRODUCTS products of small numbers, not yet reduced. */
typedef struct { Vector high, low; } Products;
enum { MOST_PRODUCTS = 48 };

INLINE Vector broadcast(double x) { return x - (Vector){0}; }
INLINE Field field_of(double prime) { return (Field){broadcast(prime), broadcast(1 / prime)}; }

/* a * b + c, where both steps are exact or the rounding does not matter. */
INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
#ifdef FUSED
    return FUSED(a, b, c);
#else
    return a * b + c;
#endif
}

INLINE Vector nearest_quotient(Vector x, Field field) {
    return multiply_add(x, field.inverse, broadcast(0x1.8p52)) - 0x1.8p52;
}

/* Any whole number up to 2^53 - 2^46, brought to within half a prime of 0. */
INLINE Vector reduced(Vector x, Field field) { return multiply_add(nearest_quotient(x, field), -field.prime, x); }

#ifdef FUSED
/* A fused multiply-add gives the exact error of a rounded product. */
INLINE Vector times(Vector a, Vector b, Field field) {
    Vector high = a * b;
    return reduced(high, field) + FUSED(a, b, -high);
}

/* `high` stays between 2^99 and 2^100, so its changes are exact, and `low` takes what they round off. */
INLINE Products no_products(void) { return (Products){broadcast(0x1.8p99), broadcast(0)}; }

INLINE void add_product(Products *sum, Vector a, Vector b, Field field) {
    Vector high = FUSED(a, b, sum->high);
    sum->low += FUSED(a, b, sum->high - high);
    sum->high = high;
}

INLINE void add_products(Products *sum, Products other) { sum->high += other.high - 0x1.8p99, sum->low += other.low; }

INLINE Vector total_of(Products sum, Field field) {
    return reduced(reduced(sum.high - 0x1.8p99, field) + sum.low, field);
}
#else
/* The remainder is small, so 64-bit products that wrap around still give it. */
INLINE Vector times(Vector a, Vector b, Field field) {
    Vector quotient = nearest_quotient(a * b, field), result;
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
        uint64_t product = (uint64_t)(int64_t)a[lane] * (uint64_t)(int64_t)b[lane];
        result[lane] = (int64_t)(product - (uint64_t)(int64_t)quotient[lane] * (uint64_t)(int64_t)field.prime[0]);
    }
    return result;
}

INLINE Products no_products(void) { return (Products){broadcast(0), broadcast(0)}; }
INLINE void add_product(Products *sum, Vector a, Vector b, Field field) { sum->low += times(a, b, field); }
INLINE void add_products(Products *sum, Products other) { sum->low += other.low; }
INLINE Vector total_of(Products sum, Field field) { return reduced(sum.low, field); }
#endif
