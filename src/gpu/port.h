/* The loads and stores at the two ends of a tile, in whichever memory its ports name. */
#ifndef DEFFT_PORT_H
#define DEFFT_PORT_H

#include "gpu/emitter.h"

enum { MAX_POINTS = 160 };

/* One value of one thread. */
typedef struct {
    ir_ref index[MAX_DIMS]; /* within the tile */
    ir_ref valid;
    cvalue value;
} point;

/* Whether these indices of the passive dimensions lie inside the array. */
ir_ref port_in_range(emitter *e, const pass *p, const ir_ref *index);

/* What the current tile loads, if its lead axis is whole. */
ir_ref port_source_bytes(emitter *e, const pass *p);

/* The lead axis's index on one side, from the passive dimensions alone. */
ir_ref port_outer_index(emitter *e, const pass *p, side s, const ir_ref *index);

/* Whether a bin is its own negative modulo `length`. */
ir_ref port_is_own_mirror(ir_code *ir, ir_ref bin, int64_t length);

/* Invalid points read as zero. */
void port_load(emitter *e, const pass *p, point *points, int count);

/* `halved` is the first factor of a real axis: its upper bins exist only as mirror images. */
void port_store(emitter *e, const pass *p, int64_t halved, point *points, int count);

#endif
