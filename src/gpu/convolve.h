/* Bluestein's and Rader's algorithms, as operations at the ends and the turn of a tile. */
#ifndef DEFFT_CONVOLVE_H
#define DEFFT_CONVOLVE_H

#include "gpu/port.h"

/* The part of a frequency index that earlier digits have settled: outer + done * inner. */
typedef struct {
    ir_ref outer; /* by earlier passes */
    int64_t done;
    ir_ref inner; /* by earlier stages of this tile */
    int64_t inner_values;
} settled;

/* Takes points indexed by the convolution to the DFT's own indices on side s: padding becomes
 * invalid, and Rader's order is undone. `factors` gets the table index of each point's factor. */
void convolve_locate(emitter *e, const pass *p, side s, point *points, int count, ir_ref *factors);

/* Multiplies by the chirp, and by the twiddles that earlier passes left. */
void convolve_weigh(emitter *e, const pass *p, side s, point *points, int count,
                    const ir_ref *factors);

/* What the turn multiplies the bins of one butterfly by. */
void convolve_spectrum(emitter *e, const pass *p, settled bin, int radix, cvalue *filter);

#endif
