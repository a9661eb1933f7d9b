/* Steps one warp through the program: control flow, variables and synchronisation. */
#include "emulator/machine.h"

enum { MAX_ITERATIONS = 1 << 22 };

static lane_mask *saved_mask(const warp *w, const instruction *in, int which) {
    return &w->slots[in->result[which]].mask;
}

static const instruction *opener_of(const warp *w, const instruction *in) {
    return &w->launch->program.instructions[in->opener];
}

/* Saves the lanes that rejoin at the region's end, and skips the region if none enters. */
static void enter_branch(warp *w, const instruction *in, lane_mask outer, lane_mask taking) {
    *saved_mask(w, in, 0) = outer;
    w->active = taking;
    if (!taking)
        w->pc = in->closer - 1;
}

static void begin_if(warp *w, const instruction *in) {
    lane_mask condition = operand(w, in->args[0])->mask;
    *saved_mask(w, in, 1) = w->active & ~condition;
    enter_branch(w, in, w->active, w->active & condition);
}

static void break_loop(warp *w, const instruction *in) {
    const instruction *loop = opener_of(w, in);
    lane_mask leaving = w->active & operand(w, in->args[0])->mask;
    if (!leaving)
        return;
    if (leaving != *saved_mask(w, loop, 0))
        fault(w, __builtin_ctz(leaving), "a divergent break");
    w->pc = loop->closer;
}

static void set_variable(warp *w, const instruction *in) {
    slot *variable = operand(w, in->args[0]);
    const slot *value = operand(w, in->args[1]);
    operand(w, in->args[2])->mask |= w->active;
    if (in->value_type == IR_BOOL)
        variable->mask = (variable->mask & ~w->active) | (value->mask & w->active);
    else if (w->active == w->present)
        *variable = *value;
    else if (in->value_type == IR_F32)
        EACH_LANE(lane, w->active) { variable->f32[lane] = value->f32[lane]; }
    else
        EACH_LANE(lane, w->active) { variable->integer[lane] = value->integer[lane]; }
    if (is_integer(in->value_type))
        check_range(w, ir_at(&w->launch->kernel->code, in->node.args[0]), variable);
}

static void get_variable(warp *w, const instruction *in) {
    lane_mask unset = w->active & ~operand(w, in->args[2])->mask;
    if (unset)
        fault(w, __builtin_ctz(unset), "read of an unset variable");
    compute(w, in);
}

static void require_whole_warp(const warp *w) {
    if (w->active != w->present)
        fault(w, __builtin_ctz(w->active), "a divergent barrier");
}

static void next_phase(warp *w) {
    require_whole_warp(w);
    if (++w->phase > MAX_PHASE)
        fault(w, 0, "a loop that does not end");
}

static void reach_barrier(warp *w) {
    block *b = w->block;
    next_phase(w);
    w->state = WARP_AT_BARRIER;
    if (++b->warps_at_barrier < w->launch->warps_per_block)
        return;
    for (warp *other = b->warps; other < b->warps + b->warps_at_barrier; other++) {
        if (other->phase != w->phase || (other != w && other->pc != w->pc + 1))
            fault(w, 0, "a divergent barrier: another warp waits at a different one");
        other->state = WARP_READY;
    }
    b->warps_at_barrier = 0;
    b->barrier_phase = w->phase;
    order_barrier(b);
}

static void arrive(warp *w, bool release) {
    arrival *arrivals = w->block->cluster->arrivals;
    next_phase(w);
    if (w->arrivals != w->waits)
        fault(w, 0, "an unpaired cluster arrival");
    if (release)
        w->released_phase = w->phase;
    arrival *this_one = &arrivals[++w->arrivals % ARRIVALS_KEPT];
    arrivals[(w->arrivals + 1) % ARRIVALS_KEPT].warps = 0;
    this_one->warps++;
    this_one->phase[w->block->rank] = w->phase;
    this_one->released_phase[w->block->rank] = w->released_phase;
}

static bool wait_for_cluster(warp *w) {
    const launch *l = w->launch;
    require_whole_warp(w);
    if (w->arrivals != w->waits + 1)
        fault(w, 0, "an unpaired cluster wait");
    const arrival *awaited = &w->block->cluster->arrivals[w->arrivals % ARRIVALS_KEPT];
    if (awaited->warps < l->kernel->cluster * l->warps_per_block)
        return false;
    w->waits++;
    return true;
}

static uint32_t *counter_of(warp *w, const instruction *in, unsigned lane) {
    return memory_counter(w, lane, operand(w, in->args[0])->integer[lane]);
}

static void take_ticket(warp *w, const instruction *in) {
    slot *ticket = &w->slots[in->result[0]];
    EACH_LANE(lane, w->active) { ticket->integer[lane] = (*counter_of(w, in, lane))++; }
    check_range(w, &in->node, ticket);
}

static void send_signal(warp *w, const instruction *in) {
    EACH_LANE(lane, w->active) {
        uint32_t *address = counter_of(w, in, lane);
        order_signal(w, lane, address);
        ++*address;
    }
}

static bool await_counter(warp *w, const instruction *in) {
    const int64_t *least = operand(w, in->args[1])->integer;
    EACH_LANE(lane, w->active) {
        if (least[lane] < 0)
            fault(w, lane, "an await of the negative count %ld", (long)least[lane]);
        if (*counter_of(w, in, lane) < least[lane])
            return false;
    }
    EACH_LANE(lane, w->active) { order_acquire(w, lane, counter_of(w, in, lane), least[lane]); }
    return true;
}

static void steer(warp *w, const instruction *in) {
    switch (in->node.op) {
    case IR_IF:
        begin_if(w, in);
        break;
    case IR_ELSE:
        enter_branch(w, in, *saved_mask(w, opener_of(w, in), 0),
                     *saved_mask(w, opener_of(w, in), 1));
        break;
    case IR_END_IF:
        w->active = *saved_mask(w, opener_of(w, in), 0);
        break;
    case IR_LOOP:
        *saved_mask(w, in, 0) = w->active;
        break;
    case IR_BREAK:
        break_loop(w, in);
        break;
    default:
        if (++w->iterations > MAX_ITERATIONS)
            fault(w, 0, "a loop that does not end");
        w->pc = in->opener;
    }
}

/* False if the instruction has to be tried again later. */
static bool synchronise(warp *w, const instruction *in) {
    switch (in->node.op) {
    case IR_BARRIER:
        reach_barrier(w);
        break;
    case IR_CLUSTER_ARRIVE:
        arrive(w, in->node.integer == 1);
        break;
    case IR_CLUSTER_WAIT:
        return wait_for_cluster(w);
    case IR_TICKET:
        take_ticket(w, in);
        break;
    case IR_SIGNAL:
        send_signal(w, in);
        break;
    case IR_AWAIT:
        return await_counter(w, in);
    case IR_AWAIT_PREVIOUS:
        w->past_previous |= w->active;
        break;
    case IR_ADMIT_FOLLOWING:
        break;
    default:
        fault(w, 0, "unknown operation %d", in->node.op);
    }
    return true;
}

static bool step(warp *w, const instruction *in) {
    int op = in->node.op;
    if (op < IR_LOAD)
        compute(w, in);
    else if (op == IR_LOAD || op == IR_STORE)
        memory_access(w, in);
    else if (op == IR_VARIABLE)
        *saved_mask(w, in, 1) = 0;
    else if (op == IR_GET)
        get_variable(w, in);
    else if (op == IR_SET)
        set_variable(w, in);
    else if (op >= IR_IF && op <= IR_END_LOOP)
        steer(w, in);
    else if (op != IR_PREFETCH)
        return synchronise(w, in);
    return true;
}

static void finish(warp *w) {
    block *b = w->block;
    w->state = WARP_DONE;
    if (--b->running_warps > 0)
        return;
    if (w->waits < b->waits_owed)
        fault(w, 0, "a block exits while others may still access its shared memory");
    b->cluster->running_blocks--;
}

bool warp_run(warp *w) {
    const program *p = &w->launch->program;
    emulator_counts *counts = w->launch->counts;
    bool progressed = false;
    while (w->state == WARP_READY) {
        if (w->pc == p->count) {
            finish(w);
            return true;
        }
        const instruction *in = &p->instructions[w->pc];
        if (!step(w, in))
            break;
        if (counts && in->work != WORK_KINDS)
            counts->instructions[in->work]++;
        w->pc++;
        progressed = true;
        /* Other blocks get their turn here even if this warp was the last to arrive. */
        if (in->node.op == IR_BARRIER)
            break;
    }
    return progressed;
}
