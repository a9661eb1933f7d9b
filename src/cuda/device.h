/* Questions about one device. */
#ifndef DEFFT_DEVICE_H
#define DEFFT_DEVICE_H

#include "cuda/driver.h"
#include "gpu/gpu.h"

enum { PORTABLE_CLUSTER = 8 };

/* Refuses a device that is too old. */
defft_status device_describe(int ordinal, gpu_device *device, bool *reads_pageable_memory);

/* A pool that keeps its memory between runs, or NULL if the device has no pools. */
defft_status device_create_pool(int ordinal, cu_pool *pool);

#endif
