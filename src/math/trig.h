/* Each DCT and DST, in SciPy's unscaled definition, as one real FFT between two rearrangements.
 *
 *   usual:     input -> `time` -> forward R2C -> bin factors -> `re` and `im` -> output
 *   reversed:  input -> `re` and `im` -> bin factors -> unscaled inverse C2R -> `time` -> output
 *
 * On the way in, what no segment covers is zero. On the way out, every element is written once. */
#ifndef DEFFT_TRIG_H
#define DEFFT_TRIG_H

#include "math/roots.h"

typedef enum {
    TRIG_DCT1,
    TRIG_DCT2,
    TRIG_DCT3,
    TRIG_DCT4,
    TRIG_DST1,
    TRIG_DST2,
    TRIG_DST3,
    TRIG_DST4
} trig_kind;

/* For i from 0, while it is below `end`, place first + i step of the FFT's time or frequency side
 * holds `sign` times element index + i index_step of the array. It may be empty. */
typedef struct {
    int64_t first, end, step;
    int64_t index, index_step;
    int sign;
} trig_segment;

enum { TRIG_TIME_SEGMENTS = 2 };

typedef struct {
    int64_t n;      /* of the array */
    int64_t length; /* of the real FFT, whose bins are 0 to length / 2 */
    bool reversed;
    trig_segment time[TRIG_TIME_SEGMENTS]; /* in order, with steps of 1 */
    trig_segment re, im;
    /* Multiplies the input's first and last elements. Only an orthogonal DCT-I has one besides 1,
     * and there they are the two ends of time[0]. */
    long double edge_weight;
    /* The factor of bin k is its gain times exp(-2 pi i k / phase_order), conjugated if reversed.
     * Type I has no phase, and the order 0. */
    int64_t phase_order;
    long double gain, first_gain, last_gain; /* the last is that of bin length / 2 */
} trig_reduction;

/* `orthogonal` is SciPy's orthogonalize. A DCT-I needs n > 1. */
trig_reduction trig_reduce(trig_kind kind, int64_t n, bool orthogonal);

long double trig_bin_gain(const trig_reduction *r, int64_t k);
root trig_bin_factor(const trig_reduction *r, int64_t k);

static inline int64_t trig_segment_count(trig_segment s) {
    return s.end > s.first ? (s.end - s.first - 1) / s.step + 1 : 0;
}

/* The kind that undoes this one, but for a factor of trig_period. Norms divide by that factor. */
trig_kind trig_inverse(trig_kind kind);
int64_t trig_period(trig_kind kind, int64_t n);

#endif
