/* The state that a kernel's tiles share while their code is built. */
#ifndef DEFFT_EMITTER_H
#define DEFFT_EMITTER_H

#include "gpu/gpu.h"
#include "gpu/tables.h"
#include "gpu/tile.h"
#include "math/complex_value.h"

enum {
    PARAM_IN = GPU_PARAM_TABLE + 1,
    PARAM_OUT,
    PARAM_WORK,
    PARAM_COUNT, /* the length of the counted dimension */
    PARAM_IN_LIST,
    PARAM_OUT_LIST,
    /* Kernels have one sign. The other is the conjugate of the transform of the conjugate. */
    PARAM_IN_IMAGINARY,
    PARAM_OUT_REAL,
    PARAM_OUT_IMAGINARY
};

extern _Thread_local int knob[16]; /* TEMPORARY */

typedef struct emitter emitter;

struct emitter {
    ir_code *ir;
    tables tables;
    ir_type type;
    int threads;
    ir_ref thread;
    ir_ref unit[LEVELS]; /* the number of the current chunk, group and tile */
    ir_ref enabled;      /* false where a ring has no work for this pass */
    ir_ref ring_slot;    /* the address of the current chunk's link */
    ir_reuse streaming;  /* the hint for the problem's own arrays */

    /* What has happened since the last barrier, and so must not be overtaken. */
    bool shared_read, shared_written, sink_awaited;

    /* A ring hides its signalling behind the tiles' own loads and barriers. */
    void (*after_global_loads)(emitter *e);
    void (*after_barrier)(emitter *e);
    void *ring;
};

void emit_barrier(emitter *e);

ir_ref emit_count(emitter *e);

/* The first index of dimension d in the current tile, counted from the start of the enclosing
 * unit at level `from` - 1: CHUNK gives the index in the whole array. */
ir_ref emit_origin(emitter *e, const pass *p, int d, level from);

ir_ref emit_table_address(emitter *e, int64_t offset, ir_ref index, int entry_bytes);
cvalue emit_table_entry(emitter *e, int64_t offset, ir_ref index, ir_ref condition);

int emit_complex_bytes(const emitter *e);

#endif
