/* Bluestein's and Rader's algorithms, as operations at the ends and the turn of a tile. */
#ifndef DEFFT_CONVOLVE_H
#define DEFFT_CONVOLVE_H

#include "gpu/port.h"

/* Takes points indexed by the convolution to the DFT's own indices on side s: padding becomes
 * invalid, and Rader's order is undone. `factors` gets the table index of each point's factor. */
void convolve_locate(emitter *e, const pass *p, side s, point *points, int count, ir_ref *factors);

/* Multiplies by the chirp, and by the twiddles that earlier passes left. */
void convolve_weigh(emitter *e, const pass *p, side s, point *points, int count,
                    const ir_ref *factors);

/* Bin `bin` of the spectrum that the turn multiplies by. No caller asks beyond `last_bin`. */
cvalue convolve_spectrum(emitter *e, const pass *p, ir_ref bin, int64_t last_bin);

#endif
