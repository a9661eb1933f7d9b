#include "cpu/prime_tables.h"

#include "cpu/cpu.h"
#include "math/roots.h"

#include <stdlib.h>
#include <string.h>

/* h is stored backwards. */
static void set_term(double *kernel, int64_t padded, int64_t m, complex_number value) {
    double *entry = kernel + 2 * (m ? padded - m : 0);
    entry[0] = value.re;
    entry[1] = value.im;
}

static void fill_rader(const fast_roots *roots, int64_t n, int32_t *powers, int32_t *logarithms,
                       double *kernel) {
    const int64_t generator = primitive_root(n);
    for (int64_t t = 0, power = 1; t < n - 1; t++, power = power * generator % n) {
        powers[t] = (int32_t)power;
        logarithms[power - 1] = (int32_t)t;
        set_term(kernel, n - 1, t, fast_root(roots, power));
    }
}

static void fill_bluestein(const plan_builder *b, const fast_roots *roots, int64_t n,
                           int64_t padded, void *chirp, double *kernel) {
    memset(kernel + 2, 0, (size_t)(padded - (2 * n - 1)) * 2 * sizeof *kernel);
    for (int64_t t = 0, square = 0; t < n; t++) {
        const complex_number c = fast_root(roots, square);
        square += 2 * t + 1;
        square -= square < 2 * n ? 0 : 2 * n;
        table_set(b, chirp, t, (complex_number){c.re, -c.im});
        set_term(kernel, padded, t, c);
        if (t + 1 < n)
            set_term(kernel, padded, t + n, n % 2 ? (complex_number){-c.re, -c.im} : c);
    }
}

static prime_tables make_tables(plan_builder *b, int64_t n, int64_t padded) {
    const bool rader = padded < n;
    int32_t *powers = rader ? builder_alloc(b, 2 * padded * (int64_t)sizeof *powers) : NULL;
    void *chirp = rader ? NULL : builder_table(b, n);
    void *spectrum = builder_table(b, padded);
    const fast_roots *roots = builder_roots(b, rader ? n : 2 * n);
    double *kernel = allocate_aligned(2 * padded * (int64_t)sizeof *kernel);
    if (kernel && rader)
        fill_rader(roots, n, powers, powers + padded, kernel);
    else if (kernel)
        fill_bluestein(b, roots, n, padded, chirp, kernel);
    const bool done = kernel && cpu_transform_table(kernel, padded) == DEFFT_OK;
    for (int64_t i = 0; done && i < 2 * padded; i++)
        table_set_real(b, spectrum, i, kernel[i] / (double)padded);
    free(kernel);
    if (!done)
        longjmp(b->out_of_memory, 1);
    return (prime_tables){powers, rader ? powers + padded : NULL, chirp, spectrum};
}

const prime_tables *plan_prime_tables(plan_builder *b, int64_t n, int64_t padded) {
    const void **known = builder_memo(b, MEMO_PRIME, n, padded);
    if (!*known && !b->measuring) {
        const prime_tables tables = make_tables(b, n, padded);
        *known = KEEP(b, tables);
    }
    return *known;
}
