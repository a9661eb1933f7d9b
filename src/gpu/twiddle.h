/* Twiddle factors, from tables that neighbouring threads read side by side. */
#ifndef DEFFT_TWIDDLE_H
#define DEFFT_TWIDDLE_H

#include "gpu/emitter.h"

/* Point t of a butterfly is turned by exp(-2 pi i bin (t + rest / rests) / (bins radix)). A tile's
 * first digit settles all that earlier passes left, for which it needs the `rest` of the time
 * index. Its later digits then share small tables, with `rests` = 1. */
typedef struct {
    int radix;
    ir_ref bin;
    int64_t bins;
    ir_ref rest;
    int64_t rests;
    bool bins_run_fastest; /* among neighbouring threads */
} twiddles;

void emit_twiddles(emitter *e, const twiddles *wanted, cvalue *w);

/* Starts the first few loads of emit_twiddles, for a caller that is about to wait. */
void preload_twiddles(emitter *e, const twiddles *wanted);

/* Whether they are all read from tables. If not, most are products, which spares the cache. */
bool twiddles_all_loaded(int radix, int64_t bins, int64_t rests, int complex_bytes);

/* gain exp(-2 pi i index / order). Indices that differ by a constant share one load. */
cvalue emit_root(emitter *e, ir_ref index, int64_t order, long double gain);

/* Up to this radix, the turn of a convolution keeps its twiddles for the way back. */
enum { KEPT_TWIDDLE_RADIX = 10 };

#endif
