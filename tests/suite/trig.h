/* SciPy's cosine and sine transforms along one axis, written from its documentation. */
#ifndef DEFFT_SUITE_TRIG_H
#define DEFFT_SUITE_TRIG_H

#include "defft.h"

/* Output k sums input j times the cosine or sine of 2 pi (j + in_shift) (k + out_shift) / period.
 */
typedef struct {
    int64_t n;
    int fftw_kind;
    int64_t period; /* what the norms divide by */
    int sine;
    int in_shift, out_shift; /* in halves */
    /* The first and the last element of a side can lie on an axis of symmetry. */
    int in_on_axis[2], out_on_axis[2];
    int orthogonal;
} trig_axis;

/* For the direction, norm and orthogonalize of `p`. */
trig_axis trig_axis_of(const defft_problem *p, int64_t transform, int64_t n);

/* The weight of input j in output k, before the norm. */
long double trig_entry(const trig_axis *axis, int64_t j, int64_t k);

/* The R2R case of reference_transform. */
long double *trig_reference(const defft_problem *p, const double *input);

#endif
