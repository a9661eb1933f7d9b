/* Twiddle factors, from tables that neighbouring threads read side by side. */
#ifndef DEFFT_TWIDDLE_H
#define DEFFT_TWIDDLE_H

#include "gpu/emitter.h"

/* The turn of a convolution up to this radix does keep its twiddles. */
enum { SHARED_TWIDDLE_RADIX = 10 };

/* w[t] = exp(sign 2 pi i t bin / order) for 0 < t < radix. Each sign has its own tables, so that
 * no factor is held in registers from a convolution's way out to its way back. */
void emit_twiddles(emitter *e, int radix, ir_ref bin, int64_t order, int sign, cvalue *w);

/* How many of those are read from a table when `bin` takes this many values. The rest are
 * products, which spare the cache. */
int twiddles_loaded(int radix, int64_t bins, int complex_bytes);

#endif
