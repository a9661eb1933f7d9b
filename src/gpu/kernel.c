/* From a planned launch to its kernel. */
#include "base/error.h"
#include "gpu/program.h"
#include "gpu/ring.h"

#include <inttypes.h>
#include <stdio.h>

/* A block that has its SM to itself cannot hide its loads behind another's arithmetic, so it
 * fetches the group that will follow it there into L2. */
static void prefetch_successor(emitter *e) {
    const launch *l = e->ring;
    emitter ahead = *e;
    ahead.unit[GROUP] = ir_offset(e->ir, e->unit[GROUP], knob[5] * l->blocks_per_sm / l->cluster);
    ahead.enabled = ir_less(e->ir, ahead.unit[GROUP], ir_scale(e->ir, ir_div(e->ir, emit_count(e), pass_counted(&l->tiles[0].pass) < 0 ? 1 : l->tiles[0].pass.dims[pass_counted(&l->tiles[0].pass)].extent[GROUP]), pass_units(&l->tiles[0].pass, GROUP, 1)));
    emit_tile_prefetch(&ahead, &l->tiles[0]);
    e->tables = ahead.tables;
    e->after_barrier = NULL;
}

static void emit_chain(emitter *e, const launch *l) {
    e->unit[GROUP] = ir_div(e->ir, ir_block(e->ir), l->cluster);
    e->unit[TILE] = ir_rem(e->ir, ir_block(e->ir), l->cluster);
    if (knob[5]) {
        e->ring = (void *)l;
        e->after_barrier = prefetch_successor;
    }
    for (int i = 0; i < l->count; i++)
        emit_tile(e, &l->tiles[i]);
}

/* Profilers show this name. */
static void name_kernel(const launch *l, gpu_kernel *kernel) {
    const char *way = is_ring(l) ? "ring" : l->cluster > 1 ? "cluster" : "block";
    size_t room = sizeof kernel->name, length = (size_t)snprintf(kernel->name, room, "defft_%s", way);
    for (int i = 0; i < l->count && length < room; i++)
        length += (size_t)snprintf(kernel->name + length, room - length, "_%" PRId64,
                                   pass_points(&l->tiles[i].pass));
}

defft_status launch_build(const launch *l, const gpu_device *device, gpu_kernel *kernel) {
    *kernel = (gpu_kernel){.shared_bytes = l->shared_bytes,
                           .cluster = l->cluster,
                           .dependent_launch = device->dependent_launch && !is_ring(l)};
    name_kernel(l, kernel);
    kernel->entry = (ptx_entry){.name = kernel->name,
                                .sm = device->sm,
                                .params = GPU_PARAMS,
                                .threads = l->threads,
                                .blocks_per_sm = l->blocks_per_sm};
    ir_code *ir = &kernel->code;
    defft_type precision = l->tiles[0].pass.precision;
    emitter e = {.ir = ir,
                 .tables = {.precision = precision},
                 .type = precision == DEFFT_F64 ? IR_F64 : IR_F32,
                 .threads = l->threads,
                 .thread = ir_thread(ir, l->threads),
                 .enabled = ir_bool(ir, true)};
    if (kernel->dependent_launch) {
        ir_effect(ir, IR_ADMIT_FOLLOWING, 0, 0);
        ir_effect(ir, IR_AWAIT_PREVIOUS, 0, 0);
    }
    if (is_ring(l))
        emit_ring(&e, l);
    else
        emit_chain(&e, l);
    tables_finish(&e.tables);
    kernel->table = e.tables.bytes;
    kernel->table_bytes = e.tables.size;
    if (!ir_finish(ir) || e.tables.failed)
        return fail(DEFFT_OUT_OF_MEMORY, "out of host memory while building a kernel");
    return DEFFT_OK;
}
