/* Rader's and Bluestein's algorithms both compute y[k] = sum over t of a[t] h[t + k]. That is two
 * forward transforms around a product with a fixed spectrum, with no inverse and no reversal.
 *
 * Rader, for a prime n with generator g: a[t] = x[g^t], h[m] = w^(g^m), X[g^k] = x[0] + y[k].
 * Bluestein, with the chirp c: a[t] = x[t] conj(c[t]), h = c, X[k] = y[k] conj(c[k]). */
#ifndef DEFFT_PRIME_TABLES_H
#define DEFFT_PRIME_TABLES_H

#include "cpu/builder.h"

typedef struct {
    const int32_t *powers;     /* Rader: g^t */
    const int32_t *logarithms; /* Rader: entry g^t - 1 is t */
    const void *chirp;         /* Bluestein: conj(c) */
    const void *spectrum;
} prime_tables;

/* `padded` is n - 1 for Rader. */
const prime_tables *plan_prime_tables(plan_builder *b, int64_t n, int64_t padded);

static inline const char *prime_algorithm(int64_t n, int64_t padded) {
    return padded < n ? "Rader" : "Bluestein";
}

#endif
