/* Twiddle factors, from tables that neighbouring threads read side by side. */
#ifndef DEFFT_TWIDDLE_H
#define DEFFT_TWIDDLE_H

#include "gpu/emitter.h"

/* w[t] = exp(-2 pi i t bin / order) for 0 < t < radix. */
void emit_twiddles(emitter *e, int radix, ir_ref bin, int64_t order, cvalue *w);

/* Up to this radix, the turn of a convolution keeps its twiddles for the way back. */
enum { KEPT_TWIDDLE_RADIX = 10 };

/* How many of those are read from a table when `bin` takes this many values. The rest are
 * products, which spare the cache. */
int twiddles_loaded(int radix, int64_t bins, int complex_bytes);

#endif
