#include "gpu/cost.h"

#include <math.h>

static const double launch_microseconds = 2.2;

static double memory_bytes_per_cycle(const gpu_device *device) {
    return 0.9 * device->memory_gbps / device->clock_ghz / device->sm_count;
}

static double array_bytes(const pass *p) {
    double bytes = 0;
    for (side s = TIME; s <= FREQ; s++)
        bytes += (double)pass_volume(p, s, CHUNK) * element_bytes(&p->port[s]);
    return bytes;
}

static bool fits_cache(double bytes, const gpu_device *device) {
    return bytes < 0.6 * (double)device->l2_bytes;
}

double least_time(const pass *p, const gpu_device *device) {
    double bytes = array_bytes(p), speed = 0.9e3 * device->memory_gbps;
    return launch_microseconds + bytes / (fits_cache(bytes, device) ? 2 * speed : speed);
}

double demand_weight(const demand *d) {
    return d->issue / 4 + 0.7 * d->lsu + (d->l2_read + d->l2_write) / 48 + d->serial / 2;
}

static double fourth(double x) { return x * x * x * x; }

double launch_time(const launch *l, const gpu_device *device) {
    const demand *d = &l->demand;
    double jobs = (double)launch_jobs(l, launch_planned_count(l));
    double memory = d->memory + 12 * d->read_spans + 20 * d->write_spans;
    if (is_ring(l)) {
        double share = (double)(l->ring.slots * l->ring.slot_bytes) / (double)device->l2_bytes;
        memory += fmax(0, 1.5 * (share - 0.35)) * (d->l2_read + d->l2_write - d->memory);
    }
    if (fits_cache(jobs * d->memory, device))
        memory = 0;
    double l2 = d->l2_read + d->l2_write;
    double alone = 1000 * l->chains + (l2 + d->remote) / 56 + fmax(d->issue / 4, 1.6 * d->serial) +
                   0.6 * d->lsu + 40 * d->barriers + (l->cluster > 1 ? 1200 : 0);
    double sum = fourth(fourth(memory / memory_bytes_per_cycle(device))) + fourth(fourth(l2 / 22)) +
                 fourth(fourth(d->issue / 3.2)) + fourth(fourth(d->lsu / 0.75)) +
                 fourth(fourth((is_ring(l) ? 0.8 : 1.15) * alone / l->blocks_per_sm));
    double steady = sqrt(sqrt(sqrt(sqrt(sum)))) + 0.12 * alone / l->blocks_per_sm + d->remote / 100;
    if (shared_carve_out(l, device) > 200 << 10)
        steady *= 1.1;
    steady *= 1 + 0.008 * fmax(0, 24 - l->registers);
    if (l->cluster > 1)
        steady *= sqrt(18.0 * l->blocks_per_sm / (18 * l->blocks_per_sm / l->cluster * l->cluster));
    double cycles = alone + steady * (ceil(jobs / device->sm_count) - 1);
    return launch_microseconds * (is_ring(l) ? 3 : 1) + cycles / device->clock_ghz / 1e3;
}
