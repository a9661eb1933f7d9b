/* A tile's program: load, stages, and store. */
#ifndef DEFFT_PROGRAM_H
#define DEFFT_PROGRAM_H

#include "gpu/emitter.h"

void emit_tile(emitter *e, const tile *t);

#endif
