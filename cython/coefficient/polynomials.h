/* Polynomials in signs, and what is left of them as the signs are set.

   A polynomial's coefficients lie by degree, and within a degree in the numerical order of their sets of variables.
   So those without the last variable come first, and the rest line up with the degree below. With the sign
   x = 1 - 2y, setting the last y to 0 costs nothing, and setting it to 1 is one pass of additions. A polynomial of
   degree d then takes d additions for each pattern, however many terms it has. */
#pragma once
#include "residues.h"

enum { MOST_SIGNS = 32, MOST_FACTORS = 32, MOST_PRIMES = 16, TILE = 8, STAGE = 3, QUIET_SIGNS = 12 };

#define PACKING 0x1p24

/* One polynomial; or, if there are `terms`, a sum of products of `arity` polynomials. Those have small values, so the
   table has `width` pairs of them, interleaved, each as the first plus PACKING times the second. */
typedef struct {
    int64_t degree, width, power, terms, arity;
    const int32_t *leaves;  /* For each term: the length of its run, the signs that it has, and its polynomials. */
    const double *weights;  /* A vector for each term. */
    double *table, *scratch;
} Factor;

typedef const Vector *Degrees[MOST_SIGNS + 1];

typedef struct {
    int signs, dense, count, primes;  /* The last `dense` signs, 4 or 7, are done together. */
    int modular;  /* Whether coefficients are residues of the one prime. If not, all is exact up to the product. */
    Factor factors[MOST_FACTORS];
    double prime[MOST_PRIMES];
    int64_t *stop;
    /* The rest is set by `sum_patterns`. */
    Vector *values[MOST_FACTORS], *children[MOST_FACTORS][MOST_SIGNS], totals[MOST_PRIMES];
    int64_t strides[MOST_FACTORS][MOST_SIGNS];
    uint8_t degree_of[128], rank_of[128];
    Field fields[MOST_PRIMES];
} Patterns;

static int64_t CHOOSE[MOST_SIGNS + 1][MOST_SIGNS + 2];
static double DENSE_SIGNS[16][16];

static void fill_constants(void) {
    for (int i = 0; i < 256; i++) DENSE_SIGNS[i / 16][i % 16] = 1 - 2 * __builtin_parity(i / 16 & i);
    for (int n = 0; n <= MOST_SIGNS; n++)
        for (int k = 0; k <= n; k++) CHOOSE[n][k] = k ? CHOOSE[n - 1][k - 1] + CHOOSE[n - 1][k] : 1;
}

INLINE Vector sign_of(uint32_t minuses) { return broadcast(1 - 2 * __builtin_parity(minuses)); }

INLINE void add_rows(Vector *out, const Vector *a, const Vector *b, int64_t length, int modular, Field field) {
    if (modular)
        for (int64_t i = 0; i < length; i++) out[i] = reduced(a[i] + b[i], field);
    else
        for (int64_t i = 0; i < length; i++) out[i] = a[i] + b[i];
}

/* Adds terms to a table. The signs that the lanes have fixed are looked up a byte at a time. */
static void add_terms(double *table, const uint32_t *places, const uint16_t *fixed, int64_t count,
                      const double *lane_signs, const double *weights, double prime) {
    const Vector *signs = (const Vector *)lane_signs;
    Field field = field_of(prime ? prime : 1);
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch((Vector *)table + places[i + 32 < count ? i + 32 : i], 1);
        Vector sign = signs[fixed[i] & 255] * signs[256 + (fixed[i] >> 8)], *target = (Vector *)table + places[i];
        if (prime)
            *target = reduced(multiply_add(sign, ((const Vector *)weights)[i], *target), field);
        else
            *target = multiply_add(sign, broadcast(weights[i]), *target);
    }
}

/* Substitutes 1 + x for each x: every coefficient gains those of its supersets. */
static void shift(const Patterns *job, Vector *const *rows, int signs, int degree, int64_t width) {
    Field field = job->fields[0];
    if (signs > QUIET_SIGNS && degree > 3 && magicenum_stopped(job->stop)) return;
    for (int last = 0; last < signs; last++) {
        Vector *with_last[MOST_SIGNS];
        int most = degree - 1 < last ? degree - 1 : last;
        for (int k = 0; k <= most; k++) with_last[k] = rows[k + 1] + CHOOSE[last][k + 1] * width;
        if (most) shift(job, with_last, last, most, width);
        for (int k = 0; k <= most; k++)
            add_rows(rows[k], rows[k], with_last[k], CHOOSE[last][k] * width, job->modular, field);
    }
}

/* Each of `count` numbers gains those of its subsets. Sets with more than `room` members start as 0. */
INLINE void add_subsets(Vector *x, const int count, const int room) {
    UNROLLED for (int bit = 1; bit < count; bit *= 2)
        UNROLLED for (int i = 0; i < count; i++) {
            if (i & bit && __builtin_popcount(i & -bit) > room)
                x[i] = x[i ^ bit];
            else if (i & bit)
                x[i] += x[i ^ bit];
        }
}

/* One degree of a polynomial's children: its parts without and with each of the last signs, added in every way. */
INLINE void add_parts(const Vector *const *parts, Vector *out, int64_t length, int64_t stride, int reducing,
                      Field field, const int count, const int room) {
    for (int64_t place = 0; place < length; place++) {
        Vector x[8] = {0};
        UNROLLED for (int i = 0; i < count; i++)
            if (__builtin_popcount(i) <= room) x[i] = parts[i][place];
        add_subsets(x, count, room);
        if (reducing)
            UNROLLED for (int i = 1; i < count; i++) x[i] = reduced(x[i], field);
        UNROLLED for (int i = 1; i < count; i++) out[(i - 1) * stride + place] = x[i];
    }
}

/* Writes the polynomials that are left when the last signs are set, in all ways but the first. */
static void make_children(const Patterns *job, int f, const Vector *const *rows, int rest, int count) {
    int64_t degree = job->factors[f].degree, width = job->factors[f].width, stride = job->strides[f][rest];
    int reducing = job->modular;  /* At every stage: the first child is its parent's own rows. */
    Vector *out = job->children[f][rest];
    for (int k = 0; k < degree && k <= rest; out += CHOOSE[rest][k++] * width) {
        const Vector *parts[8];
        int64_t length = CHOOSE[rest][k] * width, room = degree - k;
        for (int set = 0; set < count; set++) {
            int64_t size = k, start = 0;
            for (int sign = 0; sign < STAGE; sign++)
                if (set >> sign & 1) start += CHOOSE[rest + sign][++size];
            parts[set] = size <= degree ? rows[size] + start * width : 0;
        }
        if (count == 2) add_parts(parts, out, length, stride, reducing, job->fields[0], 2, 1);
        else if (count == 4) add_parts(parts, out, length, stride, reducing, job->fields[0], 4, room);
        else if (room == 1) add_parts(parts, out, length, stride, reducing, job->fields[0], 8, 1);
        else if (room == 2) add_parts(parts, out, length, stride, reducing, job->fields[0], 8, 2);
        else add_parts(parts, out, length, stride, reducing, job->fields[0], 8, 3);
    }
}

/* How many signs are left after the next stage. Only the first stage may be a short one. */
INLINE int after_stage(const Patterns *job, int signs) { return signs - 1 - (signs - 1 - job->dense) % STAGE; }

/* Lays out a factor's scratch space, and rewrites its table in terms of y. */
static void prepare_factor(Patterns *job, int f, const Vector **out) {
    const Factor *factor = job->factors + f;
    Vector *rows[MOST_SIGNS + 2] = {(Vector *)factor->table}, *spare = (Vector *)factor->scratch;
    Field field = job->fields[0];
    job->values[f] = spare;
    spare += factor->terms ? 16 * (1 + 2 * factor->width) + factor->terms : 128;
    for (int signs = job->signs, rest; signs > job->dense; signs = rest) {
        int64_t size = 0;
        rest = after_stage(job, signs);
        for (int k = 0; k < factor->degree; k++) size += CHOOSE[rest][k] * factor->width;
        job->children[f][rest] = spare, job->strides[f][rest] = size | 1;  /* Odd, to spread them over the cache. */
        spare += (size | 1) * ((1 << (signs - rest)) - 1);
    }
    for (int k = 0; k <= factor->degree; k++) {
        out[k] = rows[k];
        rows[k + 1] = rows[k] + CHOOSE[job->signs][k] * factor->width;
    }
    shift(job, rows, job->signs, factor->degree, factor->width);
    Vector scale = broadcast(-2);
    for (int k = 1; k <= factor->degree; k++, scale *= -2.0)
        for (Vector *x = rows[k]; x < rows[k + 1]; x++) {
            if (job->modular)
                *x = reduced(times(*x, scale, field), field);
            else
                *x *= scale;
        }
}
