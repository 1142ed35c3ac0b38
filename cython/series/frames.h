/* The arithmetic of the frame kernel that Cython cannot spell. frames.pxd says what each part does. */
#ifndef MAGICENUM_FRAMES_H
#define MAGICENUM_FRAMES_H
#include "lanes.h"
#include "unrolling.h"

/* Each inline function must be specialised for the order that it is called with. This needs Cython 3.3: before it, the
   inline helpers that convert Python ints call themselves. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))

/* Multiplying by it leaves a different number in the top four bits of each short that has one bit set. */
#define DE_BRUIJN 0x09AF
#define HASH_SHORTS(even, odd) ((even) * DE_BRUIJN >> 12 | ((odd) * DE_BRUIJN >> 4 & 0x0F00))

#if PERMUTED_BYTES
typedef struct { uint8_t by_hash[16]; } value_table_t;
LANE_OP void fill_value_table(value_table_t *table, const uint8_t *by_hash) { memcpy(table, by_hash, 16); }
LANE_OP lanes_t values_of(const value_table_t *table, lanes_t even, lanes_t odd) {
    return lanes_look_up(table->by_hash, (lanes_t)HASH_SHORTS((shorts_t)even, (shorts_t)odd));
}
#else /* With no shuffle of bytes, they are looked up two at a time. */
typedef struct { uint16_t by_hashes[256]; } value_table_t;
LANE_OP void fill_value_table(value_table_t *table, const uint8_t *by_hash) {
    for (int odd = 0; odd < 16; odd++)
        for (int even = 0; even < 16; even++) table->by_hashes[16 * odd + even] = by_hash[even] | by_hash[odd] << 8;
}
LANE_OP lanes_t values_of(const value_table_t *table, lanes_t even, lanes_t odd) {
    shorts_t both = (shorts_t)even * DE_BRUIJN >> 12 | ((shorts_t)odd * DE_BRUIJN >> 8 & 0xF0), values = both;
    for (int i = 0; i < 8; i++) values[i] = table->by_hashes[both[i]];
    return (lanes_t)values;
}
#endif

typedef uint16_t eight_shorts_t __attribute__((vector_size(16)));
LANE_OP void hash_square(uint32_t rows, uint32_t columns, uint8_t *hashes) {
    const eight_shorts_t one = {0, 0, 0xFFFF, 0xFFFF, 0, 0, 0xFFFF, 0xFFFF};
    const eight_shorts_t two = {0, 0xFFFF, 0, 0xFFFF, 0, 0xFFFF, 0, 0xFFFF};
    const eight_shorts_t four = {0, 0, 0, 0, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};
    eight_shorts_t both = (one ^ (uint16_t)columns) & (two ^ (uint16_t)(columns >> 16))
            & (four ^ (uint16_t)(rows >> 16));
    both = HASH_SHORTS(both & (uint16_t)rows, both & (uint16_t)~rows);
    memcpy(hashes, &both, 16);
}

/* Two at a time, as stores are scarcer than loads. Vector gathers are no faster on AMD. */
LANE_OP void look_up_words(const uint32_t *table, uint32_t *places, size_t count) {
    places[count] = 0;
    for (uint32_t *end = places + count; places < end; places += 2) {
        uint64_t both = table[places[0]] | (uint64_t)table[places[1]] << 32;
        __asm__("" : "+r"(both)); /* Or the compiler makes vectors of it, at great cost. */
        memcpy(places, &both, 8);
    }
}

LANE_OP lanes_t lane_numbers(void) {
    lanes_t numbers;
    for (int i = 0; i < LANES; i++) numbers[i] = i;
    return numbers;
}

LANE_OP lanes_t where_zero(lanes_t a) { return (lanes_t)(a == 0); }

LANE_OP lanes_t byte_sums(lanes_t a) {
    a = (a & 0x00FF00FF) + (a >> 8 & 0x00FF00FF);
    return (a & 0xFFFF) + (a >> 16);
}

LANE_OP int sum_lanes(lanes_t a) {
    int sum = 0;
    for (int i = 0; i < LANES; i++) sum += a[i];
    return sum;
}

LANE_OP uint64_t extract_bits(uint64_t a, uint64_t places) {
    uint64_t bits = 0;
#ifdef __BMI2__
    bits = _pext_u64(a, places);
#else
    for (a &= places; a; a &= a - 1) bits |= 1ull << __builtin_popcountll(places & ((a & -a) - 1));
#endif
    return bits;
}

#endif
