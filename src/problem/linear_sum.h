/* Decides whether a sum of bounded multiples can land in an interval. Every question about
 * overlapping strided arrays has this form. */
#ifndef DEFFT_LINEAR_SUM_H
#define DEFFT_LINEAR_SUM_H

#include <stdbool.h>
#include <stdint.h>

enum { LINEAR_SUM_MAX_TERMS = 64 };

typedef struct {
    int64_t factor; /* positive */
    int64_t most;   /* the variable runs from 0 to this */
} linear_term;

typedef struct {
    int64_t low, high; /* the interval, inclusive */
    int count;
    linear_term terms[LINEAR_SUM_MAX_TERMS]; /* largest factor first */
} linear_sum;

void linear_sum_start(linear_sum *sum, int64_t low, int64_t high);

/* Adds factor * x, for any x from `first` to `last`. */
void linear_sum_add(linear_sum *sum, int64_t factor, int64_t first, int64_t last);

/* True if the sum cannot land in the interval. The search is bounded, and false if it gives up. */
bool linear_sum_misses(linear_sum *sum);

#endif
