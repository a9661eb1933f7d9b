/* The loads and stores that make a real FFT a DCT or a DST, as math/trig.h describes them. */
#ifndef DEFFT_REARRANGE_H
#define DEFFT_REARRANGE_H

#include "gpu/port.h"

/* In place of port_load and port_store, for a rearranged port. Bins are already folded. */
void rearranged_load(emitter *e, const pass *p, point *points, int count);
void rearranged_store(emitter *e, const pass *p, point *points, int count);

#endif
