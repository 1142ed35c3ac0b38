/* The step of Laplace's expansion: permanents of larger sets of values from those of two smaller sets. */
#include "residues.h"

typedef struct {
    const double *rows;
    int64_t length;  /* Of a row, in vectors. */
} Rows;

/* Each pair names a row on the left and one on the right. It makes `outputs` sums of `terms` products, and `recipe`
   has the two places in those rows for each product. */
static void expand(Rows left, Rows right, const int32_t *pairs, int64_t count, const int32_t *recipe, int64_t outputs,
                   int64_t terms, double prime, double *sums) {
    Field field = field_of(prime);
    Vector *out = (Vector *)sums;
    for (const int32_t *pair = pairs; pair < pairs + 2 * count; pair += 2) {
        const Vector *a = (const Vector *)left.rows + pair[0] * left.length;
        const Vector *b = (const Vector *)right.rows + pair[1] * right.length;
        const int32_t *term = recipe;
        for (int64_t output = 0; output < outputs; output++) {
            Vector carried = broadcast(0);
            for (int64_t rest = terms; rest > 0; rest -= MOST_PRODUCTS) {
                const int32_t *end = term + 2 * (rest < MOST_PRODUCTS ? rest : MOST_PRODUCTS);
                Products sum = no_products();
                sum.low = carried;
                if (end - term > 16) {  /* A second sum need not wait for the first. */
                    Products other = no_products();
                    for (; end - term >= 4; term += 4) {
                        add_product(&sum, a[term[0]], b[term[1]], field);
                        add_product(&other, a[term[2]], b[term[3]], field);
                    }
                    add_products(&sum, other);
                }
                for (; term < end; term += 2) add_product(&sum, a[term[0]], b[term[1]], field);
                carried = total_of(sum, field);
            }
            *out++ = carried;
        }
    }
}
