/* Straight-line DFTs of any small length, derived as IR. */
#ifndef DEFFT_BUTTERFLY_H
#define DEFFT_BUTTERFLY_H

#include "math/complex_value.h"

enum { BUTTERFLY_MAX = 128 };

/* x[k] = sum over t of x[t] exp(sign 2 pi i t k / n), in place, in the precision of x. Inputs that
 * are the constant 0 cost nothing, nor do outputs that go unused. Real input costs half. */
void butterfly(ir_code *ir, int n, int sign, cvalue *x);

/* The same for a Hermitian input, of which x[0..n/2] is given, at half the cost. The result is
 * real. The imaginary parts of x[0] and of the Nyquist bin are ignored. */
void butterfly_hermitian(ir_code *ir, int n, int sign, cvalue *x);

/* About how many instructions `butterfly` spends on each complex point. */
double butterfly_cost(int n);

#endif
