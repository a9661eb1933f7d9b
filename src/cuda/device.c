#include "cuda/device.h"

enum { OLDEST_SM = 75, FIRST_CLUSTER_SM = 90 };

/* Cluster kernels use st.async, which came with PTX 8.1. */
enum { FIRST_CLUSTER_DRIVER = 12010 };

typedef struct {
    int ordinal;
    defft_status status; /* the first failure */
} query;

static int ask(query *q, unsigned attribute) {
    int value = 0;
    if (q->status == DEFFT_OK)
        q->status = CU(cuDeviceGetAttribute, &value, attribute, q->ordinal);
    return value;
}

defft_status device_describe(int ordinal, gpu_device *device, bool *reads_pageable_memory) {
    query q = {ordinal, DEFFT_OK};
    device->sm = 10 * ask(&q, DEVICE_MAJOR);
    device->sm += ask(&q, DEVICE_MINOR);
    device->sm_count = ask(&q, DEVICE_SM_COUNT);
    device->threads_per_sm = ask(&q, DEVICE_SM_THREADS);
    device->shared_per_block = ask(&q, DEVICE_BLOCK_SHARED);
    device->shared_per_sm = ask(&q, DEVICE_SM_SHARED);
    device->f64_slowdown = ask(&q, DEVICE_F64_RATIO);
    device->l2_bytes = ask(&q, DEVICE_L2_BYTES);
    device->clock_ghz = ask(&q, DEVICE_CLOCK_KHZ) / 1e6;
    double transfers_per_ns = 2 * (ask(&q, DEVICE_MEMORY_KHZ) / 1e6);
    device->memory_gbps = transfers_per_ns * ask(&q, DEVICE_BUS_BITS) / 8;
    device->dependent_launch = device->sm >= FIRST_CLUSTER_SM && driver.cuLaunchKernelEx;
    device->max_cluster = 1;
    if (device->dependent_launch && driver.version >= FIRST_CLUSTER_DRIVER &&
        ask(&q, DEVICE_HAS_CLUSTERS))
        /* Only the data-centre parts go past the portable size. */
        device->max_cluster = device->sm < 110 ? 2 * PORTABLE_CLUSTER : PORTABLE_CLUSTER;
    *reads_pageable_memory = ask(&q, DEVICE_READS_PAGEABLE);
    if (q.status == DEFFT_OK && device->sm < OLDEST_SM)
        return fail(DEFFT_NO_GPU, "no GPU: the device is sm_%d, and the oldest supported is sm_%d",
                    device->sm, OLDEST_SM);
    return q.status;
}

defft_status device_create_pool(int ordinal, cu_pool *pool) {
    query q = {ordinal, DEFFT_OK};
    *pool = NULL;
    if (!ask(&q, DEVICE_HAS_POOLS))
        return q.status;
    cu_pool_properties properties = {
        .allocation_type = POOL_PINNED, .location_type = POOL_ON_DEVICE, .device = ordinal};
    TRY(CU(cuMemPoolCreate, pool, &properties));
    uint64_t keep_all = UINT64_MAX;
    defft_status status = CU(cuMemPoolSetAttribute, *pool, POOL_RELEASE_THRESHOLD, &keep_all);
    if (status != DEFFT_OK)
        driver.cuMemPoolDestroy(*pool);
    return status;
}
