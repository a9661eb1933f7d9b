/* Roots of unity and the number theory around them, on the host. */
#ifndef DEFFT_ROOTS_H
#define DEFFT_ROOTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    long double re, im;
} root;

static inline root root_product(root a, root b) {
    return (root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* exp(-2 pi i power / order), exact on the axes and symmetric across octants. */
root unit_root(int64_t power, int64_t order);

/* Gives many roots of one order for a multiplication each. */
typedef struct {
    int64_t order;
    int shift;
    root *coarse, *fine;
} root_table;

bool root_table_init(root_table *table, int64_t order);
void root_table_free(root_table *table);
/* For 0 <= power < order. */
static inline root root_table_at(const root_table *table, int64_t power) {
    int64_t fine = power & (((int64_t)1 << table->shift) - 1);
    return root_product(table->coarse[power >> table->shift], table->fine[fine]);
}

/* Bluestein's chirp exp(-pi i t^2 / n), from a table of order 2 n. */
root chirp_at(const root_table *table, int64_t t);

int64_t smallest_prime_factor(int64_t n);
int64_t largest_prime_factor(int64_t n);
int64_t multiply_mod(int64_t a, int64_t b, int64_t modulus);
int64_t power_mod(int64_t base, int64_t exponent, int64_t modulus);
/* The least generator of the multiplicative group modulo an odd prime, for Rader's algorithm. */
int64_t primitive_root(int64_t prime);

#endif
