/* Blocks take tickets from a counter, and a ticket waits only for lower tickets, which running
 * blocks hold. So the ring advances in any start order, and with one resident block.
 *
 * Each slot has a counter for each chain. A group adds to it once it has written the slot or, in
 * the last chain, read it. All waiting is done by single threads while the block's loads are in
 * flight, and all signalling just after a barrier that the tiles need anyway. */
#include "gpu/ring.h"

#include "base/integer.h"
#include "gpu/program.h"

/* One chain's share of a ticket. */
typedef struct {
    ir_ref enabled, chunk, group, slot, lap;
    int64_t groups; /* in a chunk */
} job;

typedef struct {
    const launch *l;
    job jobs[MAX_CHAINS];
    int chain;
    unsigned finished; /* a bit for each chain whose signal is due at the next barrier */
} ring;

static ir_ref counter(emitter *e, const ring *r, int chain, ir_ref slot) {
    int64_t offset = r->l->ring.offset + (1 + chain * r->l->ring.slots) * COUNTER_BYTES;
    ir_ref first = ir_offset(e->ir, ir_pointer_param(e->ir, PARAM_WORK), offset);
    return ir_add_scaled(e->ir, first, slot, COUNTER_BYTES);
}

static void begin_in_thread(emitter *e, int thread, ir_ref condition) {
    ir_ref chosen = ir_equals(e->ir, e->thread, thread % e->threads);
    ir_effect(e->ir, IR_IF, ir_and(e->ir, chosen, condition), 0);
}

static ir_ref ticket_word(emitter *e, const ring *r) {
    return ir_int(e->ir, r->l->shared_bytes - TICKET_BYTES);
}

static const ir_access ticket_access = {.space = IR_SHARED, .stored = DEFFT_I32, .parts = 1};

static void take_ticket(emitter *e, const ring *r) {
    ir_code *ir = e->ir;
    begin_in_thread(e, 0, ir_bool(ir, true));
    ir_ref ticket = ir_ticket(ir, ir_offset(ir, ir_pointer_param(ir, PARAM_WORK), r->l->ring.offset));
    ir_store(ir, ticket_access, ticket_word(e, r), ir_bool(ir, true), &ticket);
    ir_effect(ir, IR_END_IF, 0, 0);
}

/* Holds back chain `waiter` until its predecessor is done with the slot. The first chain follows
 * the last one of the lap before. */
static void await_slot(emitter *e, const ring *r, int waiter, int thread) {
    const job *mine = &r->jobs[waiter];
    int before = (waiter + r->l->chains - 1) % r->l->chains;
    begin_in_thread(e, thread, mine->enabled);
    ir_ref laps = ir_offset(e->ir, mine->lap, waiter > 0);
    ir_effect(e->ir, IR_AWAIT, counter(e, r, before, mine->slot),
              ir_scale(e->ir, laps, r->jobs[before].groups));
    ir_effect(e->ir, IR_END_IF, 0, 0);
}

static void after_loads(emitter *e) {
    ring *r = e->ring;
    if (r->chain == 0)
        await_slot(e, r, 0, WARP);
    if (r->chain + 1 < r->l->chains) {
        await_slot(e, r, r->chain + 1, 0);
    } else {
        take_ticket(e, r);
        r->finished |= 1U << r->chain;
    }
    e->sink_awaited = true;
}

static void after_barrier(emitter *e) {
    ring *r = e->ring;
    for (int chain = 0; chain < r->l->chains; chain++) {
        if (r->finished >> chain & 1) {
            begin_in_thread(e, e->threads - 1 + chain * (e->threads - WARP), r->jobs[chain].enabled);
            ir_effect(e->ir, IR_SIGNAL, counter(e, r, chain, r->jobs[chain].slot), 0);
            ir_effect(e->ir, IR_END_IF, 0, 0);
        }
    }
    r->finished = 0;
}

static ir_ref chunk_count(emitter *e, const pass *p) {
    int counted = pass_counted(p);
    if (counted < 0)
        return ir_int(e->ir, pass_units(p, CHUNK, 1));
    int64_t extent = p->dims[counted].extent[CHUNK];
    ir_ref along = ir_div(e->ir, ir_offset(e->ir, emit_count(e), extent - 1), extent);
    return ir_scale(e->ir, along, pass_units(p, CHUNK, 1));
}

static job job_of(emitter *e, const ring *r, int chain, const pass *p, ir_ref ticket, ir_ref end) {
    ir_code *ir = e->ir;
    const ring_layout *layout = &r->l->ring;
    int64_t delay = chain * layout->lag;
    ir_ref started = ir_not(ir, ir_below(ir, ticket, delay));
    ir_ref number = ticket;
    if (delay)
        number = ir_scale(ir, ir_min(ir, ir_sub(ir, ir_int(ir, delay), ticket), ir_int(ir, 0)), -1);
    job j = {.chunk = ir_div(ir, number, layout->width),
             .group = ir_rem(ir, number, layout->width),
             .groups = pass_units(p, GROUP, 1)};
    j.slot = ir_rem(ir, j.chunk, layout->slots);
    j.lap = ir_div(ir, j.chunk, layout->slots);
    j.enabled = ir_and(ir, ir_and(ir, started, ir_less(ir, number, end)),
                       ir_below(ir, j.group, j.groups));
    return j;
}

static void emit_chains(emitter *e, ring *r) {
    const launch *l = r->l;
    ir_ref slots = ir_offset(e->ir, ir_pointer_param(e->ir, PARAM_WORK),
                             l->ring.offset + ring_counter_bytes(l));
    for (int i = 0; i < l->count; i++) {
        const job *j = &r->jobs[r->chain];
        e->enabled = j->enabled;
        e->unit[CHUNK] = j->chunk;
        e->unit[GROUP] = j->group;
        e->ring_slot = ir_add_scaled(e->ir, slots, j->slot, l->ring.slot_bytes);
        emit_tile(e, &l->tiles[i]);
        if (ends_chain(&l->tiles[i]) && i + 1 < l->count)
            r->finished |= 1U << r->chain++;
    }
}

void emit_ring(emitter *e, const launch *l) {
    ir_code *ir = e->ir;
    ring r = {.l = l};
    e->ring = &r;
    e->after_global_loads = after_loads;
    e->after_barrier = after_barrier;
    ir_ref end = ir_scale(ir, chunk_count(e, &l->tiles[0].pass), l->ring.width);
    end = ir_min(ir, end, ir_int(ir, INT32_MAX - (l->chains - 1) * l->ring.lag));
    take_ticket(e, &r);
    emit_barrier(e);

    ir_effect(ir, IR_LOOP, 0, 0);
    ir_ref ticket = ir_load_int(ir, ticket_access, ticket_word(e, &r), ir_bool(ir, true), 0, INT32_MAX);
    ir_ref last = ir_offset(ir, end, (l->chains - 1) * l->ring.lag - 1);
    ir_effect(ir, IR_BREAK, ir_less(ir, last, ticket), 0);
    for (int i = 0, chain = 0; i < l->count; i++) {
        if (ends_chain(&l->tiles[i])) {
            r.jobs[chain] = job_of(e, &r, chain, &l->tiles[i].pass, ticket, end);
            chain++;
        }
    }
    e->shared_read = true; /* by the ticket before */
    emit_chains(e, &r);
    ir_effect(ir, IR_END_LOOP, 0, 0);
    e->ring = NULL;
}
