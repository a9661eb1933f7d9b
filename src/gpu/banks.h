/* Lays out a launch's shared memory so that a warp's accesses fall in different banks. */
#ifndef DEFFT_BANKS_H
#define DEFFT_BANKS_H

#include "gpu/launch.h"

/* Sets the slots of every tile, the strides of the links in shared memory, and the total. Adds
 * the conflicts that remain to the launch's demand. */
void arrange_shared_memory(launch *l, const gpu_device *device);

#endif
