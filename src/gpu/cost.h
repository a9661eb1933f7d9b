/* Launches and passes, as the cost model sees them. */
#ifndef DEFFT_COST_H
#define DEFFT_COST_H

#include "gpu/launch.h"

/* With `count` indices along the counted dimension. */
workload launch_workload(const launch *l, const gpu_device *device, int64_t count);

/* In microseconds. */
double launch_time(const launch *l, const gpu_device *device);

/* No launch can do the pass faster. */
double least_time(const pass *p, const gpu_device *device);

/* Ranks shapes that are to run with the same threads. */
double demand_weight(const demand *d);

#endif
