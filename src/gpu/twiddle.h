/* Twiddle factors, from tables that neighbouring threads read side by side. */
#ifndef DEFFT_TWIDDLE_H
#define DEFFT_TWIDDLE_H

#include "gpu/emitter.h"

/* The part of a frequency index that earlier digits have settled: outer + done * inner. */
typedef struct {
    ir_ref outer; /* by earlier passes */
    int64_t done;
    ir_ref inner; /* by earlier stages of this tile */
    int64_t inner_values;
} settled;

/* w[t] = exp(-2 pi i t bin / (done * inner_values * radix)) for 0 < t < radix. */
void emit_twiddles(emitter *e, int radix, settled bin, cvalue *w);

/* Up to this radix, the turn of a convolution keeps its twiddles for the way back. */
enum { KEPT_TWIDDLE_RADIX = 10 };

/* exp(-2 pi i index / order), or any finite value unless 0 <= index < entries. */
cvalue emit_root(emitter *e, ir_ref index, int64_t entries, int64_t order);

/* Starts the first few loads of emit_twiddles, for a caller that is about to wait. */
void preload_twiddles(emitter *e, int radix, settled bin);

/* How many of those are read from a table when `bin` takes this many values. The rest are
 * products, which spare the cache. */
int twiddles_loaded(int radix, int64_t bins, int complex_bytes);

#endif
