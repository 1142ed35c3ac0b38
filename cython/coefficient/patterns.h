/* Sums a product of polynomials over every pattern of signs, each pattern weighted by the product of its signs. */
#include "polynomials.h"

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
INLINE void finish_dense(Vector *x, const Vector *values, int group, Field field, const int dense) {
    UNROLLED for (int i = 0; i < 8; i++) x[i] = values[dense == 7 ? group + 16 * i : 8 * group + i];
    if (dense == 7) add_subsets(x, 8, 3);
    UNROLLED for (int i = 0; i < 8; i++) x[i] = reduced(x[i], field);
}

INLINE void multiply_eight(Vector *x, const Vector *y, Field field) {
    UNROLLED for (int i = 0; i < 8; i++) x[i] = times(x[i], y[i], field);
}

INLINE void add_signed(Products *even, Products *odd, const Vector *a, const Vector *b, Field field) {
    UNROLLED for (int i = 0; i < 8; i++) add_product(__builtin_parity(i) ? odd : even, a[i], b[i], field);
}

/* The last multiplication of each product is left to the sum, which makes it cheaper. */
INLINE Vector signed_products(const Patterns *job, Field field, int first, int end, const int dense) {
    Products plus = no_products(), minus = no_products();
    for (int group = first; group < end; group++) {
        Vector product[8], x[8];
        UNROLLED for (int i = 0; i < 8; i++) product[i] = x[i] = broadcast(1);
        for (int f = 0; f < job->count; f++) {
            int power = job->factors[f].power;
            finish_dense(x, job->values[f], group, field, dense);
            for (; power > 2 && power % 2 == 0; power /= 2) multiply_eight(x, x, field);
            power -= f == job->count - 1;
            if (!f && power && power--)
                UNROLLED for (int i = 0; i < 8; i++) product[i] = x[i];
            for (; power; power--) multiply_eight(product, x, field);
        }
        if (__builtin_parity(group))
            add_signed(&minus, &plus, product, x, field);
        else
            add_signed(&plus, &minus, product, x, field);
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
        for (int first = 0; first < 16 && job->dense == 7; first += 8)
            sum += signed_products(job, field, first, first + 8, 7);
        job->totals[p] = reduced(job->totals[p] + sign_of(pattern) * sum, field);
    }
}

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

/* Writes a vector for each prime. It spoils the tables. */
static void sum_patterns(Patterns *job, double *out) {
    Degrees rows[MOST_FACTORS];
    uint8_t seen[8] = {0};
    for (int set = 0; set < 128; set++) job->rank_of[set] = seen[job->degree_of[set] = __builtin_popcount(set)]++;
    for (int p = 0; p < job->primes; p++) job->fields[p] = field_of(job->prime[p]), job->totals[p] = broadcast(0);
    for (int f = 0; f < job->count; f++) prepare_factor(job, f, rows[f]);
    descend(job, rows, job->signs, 0);
    memcpy(out, job->totals, job->primes * sizeof(Vector));
}
