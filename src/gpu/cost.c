#include "gpu/cost.h"

#include <math.h>

static const double launch_microseconds = 2.2;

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
    return d->issue / 4 + 0.9 * d->lsu + (d->l2_read + d->l2_write) / 30 + d->serial / 2 + 4 * d->packets + 2 * d->lines;
}

static double e8(double x) { x *= x; x *= x; return x * x; }

double launch_time(const launch *l, const gpu_device *device) {
    const demand *d = &l->demand;
    double jobs = (double)launch_jobs(l, launch_planned_count(l));
    double memory = d->memory + 4 * d->read_spans + 21 * d->write_spans + 60 * d->split_reads + 70 * d->split_writes + 0.18 * (d->l2_write - d->written);
    if (is_ring(l)) {
        double share = (double)(l->ring.slots * l->ring.slot_bytes) / (double)device->l2_bytes;
        memory += fmax(0, 1.5 * (share - 0.3)) * (d->l2_read + d->l2_write - d->memory);
    }
    memory *= (fits_cache(jobs * d->memory, device) ? 0.3 : 1) * device->clock_ghz * device->sm_count / 0.9 / device->memory_gbps;
    double l1 = device->shared_per_sm + 28672 - shared_carve_out(l, device), missed = d->tables * d->tables / (d->tables + l1);
    int b = l->blocks_per_sm, c = l->cluster;
    double u = c == 1 ? 1 : (double)(18 * b / c * c) / (18 * b) * (c > 8 ? 0.94 : 1);
    double tight = (1 + 0.0043 * fmax(0, 59 - l->registers)) * (1 + 6e-5 * d->serial);
    double remote = 0.5 * d->remote + 64 * d->packets;
    double alone = 711 * l->chains + 0.0354 * (d->l2_read + d->l2_write) + 0.06 * d->l2_read * (32768 / l1) * (32768 / l1) + 0.05 * remote + 0.002 * missed + 1.5 * (d->read_spans + d->write_spans) + tight * (0.55 * d->serial + 0.124 * d->issue + 0.845 * d->lsu) + (c > 1) * (563 + 67 * c);
    alone *= is_ring(l) ? 0.79 : 1;
    double per = jobs / device->sm_count / u;
    double sum = e8(memory * u) + e8(u * (0.08 * d->l2_read + 0.049 * d->l2_write + 0.006 * missed)) + e8(0.277 * d->issue * tight) + e8(1.09 * d->lsu * tight) + e8(0.0216 * (d->l2_read + d->l2_write) + 0.1 * remote) + e8(alone / sqrt(fmin(b, ceil(per))));
    double steady = sqrt(sqrt(sqrt(sum)));
    double time = 0.5 + is_ring(l) * 3 + (alone + steady * fmax(0, ceil(per) - 1)) / device->clock_ghz / 1e3;
    return sqrt(sqrt(time * time * time * time + 55));
}
