/* Gives a launch its threads, its occupancy and a shape for each tile. */
#include "gpu/search.h"

#include "base/integer.h"
#include "gpu/cost.h"
#include "gpu/demand.h"
#include "gpu/emitter.h"

#include <math.h>

enum { MAX_WARPS = 32, MAX_BLOCKS_PER_SM = 16, REGISTERS_PER_SCHEDULER = 16384, SCHEDULERS = 4 };

/* The shapes of one tile, and what each would ask with the threads under trial. */
typedef struct {
    const shape_list *list;
    shape_demand fixed[MAX_SHAPES];
    demand demands[MAX_SHAPES];
    double weights[MAX_SHAPES];
    int registers[MAX_SHAPES];
} options;

typedef struct {
    int threads, blocks_per_sm;
    int shapes[MAX_TILES];
    double microseconds;
} design;

static shape with_lanes(const options *o, int i, const pass *p) {
    shape s = o->list->shapes[i];
    shape_add_lanes(&s, p);
    return s;
}

/* The bytes of the link that a tile reads, and of Rader's spare points. */
static int64_t fixed_shared_bytes(const pass *p) {
    const port *source = &p->port[source_side(p)];
    if (source->buffer != BUFFER_SHARED)
        return 0;
    return pass_volume(p, source_side(p), TILE) * element_bytes(source);
}

/* A bit for each number of warps that fills some stage in one or two rounds. */
static uint64_t fitting_warps(const options *o) {
    uint64_t warps = 0;
    for (int i = 0; i < o->list->count; i++) {
        for (int v = 0; v < o->fixed[i].visits; v++) {
            for (int rounds = 1; rounds <= 64; rounds *= 2) {
                int64_t needed = ceil_div(o->fixed[i].visit[v].butterflies, (int64_t)rounds * WARP);
                int registers = rounds * o->fixed[i].visit[v].registers;
                if (needed <= MAX_WARPS && (rounds == 1 || (registers >= 16 && registers <= 64)))
                    warps |= (uint64_t)1 << needed;
            }
        }
    }
    return warps;
}

static int register_budget(int warps, int blocks_per_sm) {
    int64_t per_scheduler = ceil_div((int64_t)warps * blocks_per_sm, SCHEDULERS);
    return (int)min64(REGISTERS_PER_SCHEDULER / WARP / per_scheduler / 8 * 8, 255);
}

/* Registers for addresses, indices and the constants of a kernel. */
static int spare_registers(const launch *l) { return (is_ring(l) ? 26 : 14) + knob[8]; }

/* Picks each tile's lightest shape within the budgets, and sums their demands. */
static bool pick_shapes(const search *s, launch *l, const options *tiles, design *d) {
    int registers = register_budget(d->threads / WARP + is_ring(l), d->blocks_per_sm) - spare_registers(l);
    int shared = shared_budget(s->device, d->blocks_per_sm) - MAILBOX_BYTES;
    l->demand = (demand){0};
    for (int t = 0; t < l->count; t++) {
        const options *o = &tiles[t];
        int best = -1;
        for (int i = 0; i < o->list->count; i++)
            if (o->registers[i] <= registers && o->fixed[i].shared_bytes <= shared &&
                (best < 0 || o->weights[i] < o->weights[best]))
                best = i;
        if (best < 0)
            return false;
        d->shapes[t] = best;
        demand_add(&l->demand, &o->demands[best]);
    }
    l->threads = d->threads;
    l->blocks_per_sm = d->blocks_per_sm;
    return !is_ring(l) || ring_arrange(s, l);
}

static void weigh_shapes(search *s, const launch *l, options *tiles, int threads) {
    for (options *o = tiles; o < tiles + l->count; o++) {
        for (int i = 0; i < o->list->count; i++) {
            o->demands[i] = demand_with_threads(&o->fixed[i], threads, &o->registers[i]);
            o->weights[i] = demand_weight(&o->demands[i]) * sqrt(search_jitter(s));
        }
    }
}

/* Fewer blocks are worth a look only if their registers admit other shapes. */
static void try_occupancies(search *s, launch *l, const options *tiles, int threads, design *best) {
    design d = {.threads = threads};
    double lightest = INFINITY;
    int most = (int)min64(MAX_BLOCKS_PER_SM, s->device->threads_per_sm / (threads + is_ring(l) * WARP));
    for (d.blocks_per_sm = most; d.blocks_per_sm > 0; d.blocks_per_sm--) {
        if ((knob[13] && d.blocks_per_sm != knob[13]) || (knob[14] && threads != knob[14]) || !pick_shapes(s, l, tiles, &d))
            continue;
        if (demand_weight(&l->demand) >= lightest && !is_ring(l) && !s->steering.variant)
            continue;
        lightest = demand_weight(&l->demand);
        d.microseconds = launch_time(l, s->device) * search_jitter(s);
        if (d.microseconds < best->microseconds)
            *best = d;
    }
}

static bool list_options(search *s, const pass *p, options *o) {
    o->list = shapes_for(&s->shapes, p);
    s->out_of_memory |= !o->list;
    int64_t link_bytes = fixed_shared_bytes(p);
    int64_t spare_bytes = p->conv.method == RADER ? pass_lanes(p, TILE) * complex_bytes(p) : 0;
    for (int i = 0; o->list && i < o->list->count; i++) {
        shape form = with_lanes(o, i, p);
        o->fixed[i] = demand_of_shape(&form, p, s->device);
        /* With room for some padding. */
        int64_t bytes = max64(o->fixed[i].shared_bytes + spare_bytes, link_bytes);
        o->fixed[i].shared_bytes = (int)(bytes + bytes / 64);
    }
    return o->list != NULL;
}

bool design_launch(search *s, launch *l) {
    options tiles[MAX_TILES];
    uint64_t warps = 0;
    for (int t = 0; t < l->count; t++) {
        if (!list_options(s, &l->tiles[t].pass, &tiles[t]))
            return false;
        if (pass_lead(&l->tiles[t].pass) >= 0)
            warps |= fitting_warps(&tiles[t]);
    }
    design best = {.microseconds = INFINITY};
    for (int count = 1; count <= MAX_WARPS - is_ring(l); count++) {
        if (warps >> count & 1) {
            weigh_shapes(s, l, tiles, count * WARP);
            try_occupancies(s, l, tiles, count * WARP, &best);
        }
    }
    if (isinf(best.microseconds))
        return false;
    l->demand = (demand){0};
    l->registers = 999;
    for (int t = 0; t < l->count; t++) {
        int registers = 0;
        demand one = demand_with_threads(&tiles[t].fixed[best.shapes[t]], best.threads, &registers);
        demand_add(&l->demand, &one);
        l->registers = (int)min64(l->registers, register_budget(best.threads / WARP + is_ring(l), best.blocks_per_sm) - registers);
        l->tiles[t].shape = with_lanes(&tiles[t], best.shapes[t], &l->tiles[t].pass);
    }
    l->threads = best.threads;
    l->blocks_per_sm = best.blocks_per_sm;
    l->microseconds = best.microseconds;
    return !is_ring(l) || ring_arrange(s, l);
}
