/* Sums a product of polynomials over every pattern of signs, each pattern weighted by the product of its signs.

   A polynomial's coefficients lie by degree, and within a degree in the numerical order of their sets of variables.
   So those without the last variable come first, and the rest line up with the degree below. With the sign
   x = 1 - 2y, setting the last y to 0 costs nothing, and setting it to 1 is one pass of additions. A polynomial of
   degree d then takes d additions for each pattern, however many terms it has. */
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
    int first_may_be_large;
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

/* Sets the first four signs in the monomials whose other signs are `base`. */
INLINE void set_four_signs(const Patterns *job, const Vector *const *rows, int base, Vector *out, const int64_t width,
                           const int packed, const int room) {
    static const uint8_t RANK[16] = {0, 0, 1, 0, 2, 1, 2, 0, 3, 3, 4, 1, 5, 2, 3, 0};
    const Vector *row[5];
    UNROLLED for (int k = 0; k <= room; k++)
        row[k] = rows[job->degree_of[base] + k] + job->rank_of[base + (1 << k) - 1] * width;
    for (int64_t leaf = 0; leaf < width; leaf++, out += 2 * TILE) {
        Vector x[16] = {0};
        UNROLLED for (int i = 0; i < 16; i++)
            if (__builtin_popcount(i) <= room) x[i] = row[__builtin_popcount(i)][RANK[i] * width + leaf];
        add_subsets(x, 16, room);
        UNROLLED for (int i = 0; i < 16; i++) {
            if (packed) {
                Vector *pair = out + (i - i % TILE) * 2 * width + i % TILE;
                pair[TILE] = multiply_add(x[i], broadcast(1 / PACKING), broadcast(0x1.8p52)) - 0x1.8p52;
                pair[0] = multiply_add(pair[TILE], broadcast(-PACKING), x[i]);
            } else
                out[base + i] = x[i];
        }
    }
}

/* Packed polynomials are parted here, and each tile of patterns has them side by side. */
INLINE void begin_dense(const Patterns *job, int degree, const Vector *const *rows, Vector *out, const int64_t width,
                        const int packed) {
    for (int base = 0; base < 1 << job->dense; base += 16) {
        int room = degree - job->degree_of[base];
        if (room >= 4) set_four_signs(job, rows, base, out, width, packed, 4);
        else if (room == 3) set_four_signs(job, rows, base, out, width, packed, 3);
        else if (room == 2) set_four_signs(job, rows, base, out, width, packed, 2);
        else if (room == 1) set_four_signs(job, rows, base, out, width, packed, 1);
        else if (room == 0) set_four_signs(job, rows, base, out, width, packed, 0);
        else memset(out + base, 0, 16 * sizeof(Vector));
    }
}

/* Terms come in runs that differ only in their last polynomial, and in signs that are not dense. */
static void sum_terms(const Factor *factor, const Vector *leaves, uint32_t pattern, Vector *out) {
    const int64_t arity = factor->arity, length = arity + 2;
    const int32_t *end = factor->leaves + factor->terms * length;
    Vector *weights = out + 16;
    for (int64_t term = 0; term < factor->terms; term++)
        weights[term] = ((const Vector *)factor->weights)[term] * sign_of(factor->leaves[term * length + 1] & pattern);
    for (int base = 0; base < 16; base += TILE, leaves += 2 * TILE * factor->width) {
        Vector total[TILE] = {0};
        const Vector *weight = weights;
        for (const int32_t *term = factor->leaves, *first; (first = term) < end;) {
            Vector sum[TILE] = {0};
            for (int64_t left = first[0]; left; left--, term += length, weight++) {
                const Vector *leaf = leaves + TILE * (int64_t)term[length - 1];
                UNROLLED for (int i = 0; i < TILE; i++) sum[i] = multiply_add(*weight, leaf[i], sum[i]);
            }
            for (int64_t k = 2; k <= arity; k++) {
                const Vector *leaf = leaves + TILE * (int64_t)first[k];
                UNROLLED for (int i = 0; i < TILE; i++) sum[i] *= leaf[i];
            }
            const double *signs = DENSE_SIGNS[first[1] & 15] + base;
            UNROLLED for (int i = 0; i < TILE; i++) total[i] = multiply_add(broadcast(signs[i]), sum[i], total[i]);
        }
        UNROLLED for (int i = 0; i < TILE; i++) out[base + i] = total[i];
    }
}

/* A factor's residues at eight patterns. Of seven dense signs, the last three are set here. */
INLINE void finish_dense(Vector *x, const Vector *values, int group, int reducing, Field field, const int dense) {
    UNROLLED for (int i = 0; i < 8; i++) x[i] = values[dense == 7 ? group + 16 * i : 8 * group + i];
    if (dense == 7) add_subsets(x, 8, 3);
    if (reducing) reduce_eight(x, field);
}

/* The last multiplication of each product is left to the sum, which makes it cheaper. */
INLINE Vector signed_products(const Patterns *job, Field field, int first, int end, const int dense) {
    Products plus = no_products(), minus = no_products();
    for (int group = first; group < end; group++) {
        Vector product[8], x[8];
        UNROLLED for (int i = 0; i < 8; i++) product[i] = x[i] = broadcast(1);
        for (int f = 0; f < job->count; f++) {
            int power = job->factors[f].power;
            finish_dense(x, job->values[f], group, f || !job->first_may_be_large, field, dense);
            for (; power > 2 && power % 2 == 0; power /= 2) multiply_eight(x, x, field);
            power -= f == job->count - 1;
            if (!f && power && power--)
                UNROLLED for (int i = 0; i < 8; i++) product[i] = x[i];
            for (; power; power--) multiply_eight(product, x, field);
        }
        if (__builtin_parity(group))
            UNROLLED for (int i = 0; i < 8; i++) add_product(__builtin_parity(i) ? &plus : &minus, product[i], x[i], field);
        else
            UNROLLED for (int i = 0; i < 8; i++) add_product(__builtin_parity(i) ? &minus : &plus, product[i], x[i], field);
    }
    return total_of(plus, field) - total_of(minus, field);
}

static void sum_dense(Patterns *job, Degrees *rows, uint32_t pattern) {
    for (int f = 0; f < job->count; f++) {
        const Factor *factor = job->factors + f;
        Vector *values = job->values[f], *leaves = values + 16 + factor->terms;
        if (factor->terms) {
            begin_dense(job, factor->degree, rows[f], leaves, factor->width, 1);
            sum_terms(factor, leaves, pattern, values);
        } else
            begin_dense(job, factor->degree, rows[f], values, 1, 0);
    }
    for (int p = 0; p < job->primes; p++) {
        Field field = job->fields[p];
        Vector sum = job->dense == 4 ? signed_products(job, field, 0, 2, 4) : broadcast(0);
        for (int first = 0; first < 16 && job->dense == 7; first += 8) sum += signed_products(job, field, first, first + 8, 7);
        job->totals[p] = reduced(job->totals[p] + sign_of(pattern) * sum, field);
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

static void descend(Patterns *job, Degrees *rows, int signs, uint32_t pattern) {
    if (signs == job->dense) return sum_dense(job, rows, pattern);
    if (signs >= QUIET_SIGNS && magicenum_stopped(job->stop)) return;
    int rest = after_stage(job, signs), count = 1 << (signs - rest);
    Degrees child[job->count];
    for (int f = 0; f < job->count; f++) make_children(job, f, rows[f], rest, count);
    descend(job, rows, rest, pattern);
    for (int set = 1; set < count; set++) {
        for (int f = 0; f < job->count; f++) {
            int64_t degree = job->factors[f].degree, width = job->factors[f].width;
            const Vector *row = job->children[f][rest] + (set - 1) * job->strides[f][rest];
            for (int k = 0; k < degree && k <= rest; row += CHOOSE[rest][k++] * width) child[f][k] = row;
            child[f][degree] = rows[f][degree];
        }
        descend(job, child, rest, pattern | (uint32_t)set << rest);
    }
}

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
    for (int k = 0; k <= factor->degree; k++) rows[k + 1] = rows[k] + CHOOSE[job->signs][k] * factor->width, out[k] = rows[k];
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

/* Writes a vector for each prime. It spoils the tables. */
static void sum_patterns(Patterns *job, double *out) {
    Degrees rows[MOST_FACTORS];
    uint8_t seen[8] = {0};
    for (int set = 0; set < 128; set++) job->rank_of[set] = seen[job->degree_of[set] = __builtin_popcount(set)]++;
    for (int p = 0; p < job->primes; p++) job->fields[p] = field_of(job->prime[p]), job->totals[p] = broadcast(0);
    /* A cubic is a sum of 64 residues at most, and two multiplications by reduced numbers make that small. */
    const Factor *last = job->factors + job->count - 1;
    job->first_may_be_large = job->modular && job->factors->degree <= 3 && job->factors->power == 1 && last->power == 3;
    for (int f = 0; f < job->count; f++) prepare_factor(job, f, rows[f]);
    descend(job, rows, job->signs, 0);
    memcpy(out, job->totals, job->primes * sizeof(Vector));
}
