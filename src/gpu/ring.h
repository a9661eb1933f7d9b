/* The persistent loop of a ring kernel. */
#ifndef DEFFT_RING_H
#define DEFFT_RING_H

#include "gpu/emitter.h"
#include "gpu/launch.h"

void emit_ring(emitter *e, const launch *l);

#endif
