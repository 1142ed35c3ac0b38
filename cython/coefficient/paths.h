/* Sums the weights of the paths through a layered diagram, for a frequency in each lane. */
#include "residues.h"

typedef struct {
    int64_t modulus, equations, options, bundles, layers, widest;
    const int64_t *additions;  /* For each option, what it adds to each equation. */
    const int32_t *bundle_of;  /* Options that lead to the same node share an edge. */
    const int32_t *layer_ends, *node_ends;
    const int32_t *edges;  /* A node of the layer before, and a bundle. */
} Diagram;

INLINE void weigh_bundles(const Diagram *diagram, const int64_t *frequencies, const double *roots, Field field,
                          Vector *weights) {
    int64_t equations = diagram->equations, modulus = diagram->modulus;
    memset(weights, 0, diagram->bundles * sizeof(Vector));
    for (int64_t option = 0; option < diagram->options; option++) {
        const int64_t *addition = diagram->additions + option * equations;
        Vector root, *weight = weights + diagram->bundle_of[option];
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
            uint64_t exponent = 0;
            for (int64_t i = 0; i < equations; i++) exponent += frequencies[lane * equations + i] * addition[i];
            root[lane] = roots[exponent % modulus];
        }
        *weight = reduced(*weight + root, field);
    }
}

/* `frequencies` has a row for each lane, and `scratch` room for the bundles and two layers. */
static void sum_paths(const Diagram *diagram, const int64_t *frequencies, const double *roots, double prime,
                      double *scratch, double *out) {
    Field field = field_of(prime);
    Vector *weights = (Vector *)scratch, *before = weights + diagram->bundles, *after = before + diagram->widest;
    const int32_t *edges = diagram->edges;
    weigh_bundles(diagram, frequencies, roots, field, weights);
    before[0] = broadcast(1);
    for (int64_t layer = 0, node = 0, edge = 0; layer < diagram->layers; layer++) {
        for (Vector *target = after; node < diagram->layer_ends[layer]; node++) {
            Vector carried = broadcast(0);
            for (int64_t end = diagram->node_ends[node]; edge < end;) {
                Products sum = no_products();
                sum.low = carried;
                for (int64_t last = end - edge > MOST_PRODUCTS ? edge + MOST_PRODUCTS : end; edge < last; edge++)
                    add_product(&sum, before[edges[2 * edge]], weights[edges[2 * edge + 1]], field);
                carried = total_of(sum, field);
            }
            *target++ = carried;
        }
        Vector *spare = before;
        before = after, after = spare;
    }
    *(Vector *)out = before[0];
}
