/* The emulator on kernels whose blocks work together, in clusters or through counters. */
#include "emulator/rig.h"
#include "support/unit.h"

enum { CLUSTER = 3, ITEMS = 8 };

static ir_ref row_element(rig *r, ir_ref base, ir_ref row) {
    return rig_at(r, base, ir_add_scaled(r->ir, r->thread, row, RIG_THREADS));
}

static void cluster_barrier(rig *r, bool release) {
    ir_cluster_arrive(r->ir, release);
    rig_do(r, IR_CLUSTER_WAIT);
}

static ir_ref in_next_block(rig *r, int step) {
    ir_ref rank = ir_rem(r->ir, ir_offset(r->ir, r->block, step), CLUSTER);
    return ir_remote(r->ir, rig_at(r, 0, r->thread), rank);
}

static int rotated(int i) {
    int span = CLUSTER * RIG_THREADS;
    return i / span * span + (i + RIG_THREADS) % span;
}

enum {
    NOT_STARTED = 1,
    NOT_RELEASED,
    NOT_AWAITED,
    EXITS_EARLY,
    TWO_ARRIVALS,
    RAGGED_GRID,
    SMALL_CLUSTER
};

static void rotate_by_stores(rig *r, int flaw) {
    r->kernel.cluster = CLUSTER - (flaw == SMALL_CLUSTER);
    r->blocks = 2 * CLUSTER + (flaw == RAGGED_GRID);
    ir_ref value = rig_load(r, IR_GLOBAL, row_element(r, r->in, r->block));
    if (flaw == TWO_ARRIVALS)
        ir_cluster_arrive(r->ir, false);
    if (flaw != NOT_STARTED)
        cluster_barrier(r, false);
    rig_store(r, IR_CLUSTER, in_next_block(r, CLUSTER - 1), value);
    cluster_barrier(r, flaw != NOT_RELEASED);
    rig_store(r, IR_GLOBAL, row_element(r, r->out, r->block),
              rig_load(r, IR_SHARED, rig_at(r, 0, r->thread)));
}

static void rotate_by_loads(rig *r, int flaw) {
    r->kernel.cluster = CLUSTER;
    r->blocks = 2 * CLUSTER;
    ir_ref own = rig_at(r, 0, r->thread);
    rig_store(r, IR_SHARED, own, rig_load(r, IR_GLOBAL, row_element(r, r->in, r->block)));
    cluster_barrier(r, true);
    ir_ref value = rig_load(r, IR_CLUSTER, in_next_block(r, 1));
    rig_store(r, IR_GLOBAL, row_element(r, r->out, r->block), value);
    if (flaw == EXITS_EARLY)
        return;
    ir_cluster_arrive(r->ir, false);
    if (flaw == NOT_AWAITED)
        rig_store(r, IR_SHARED, own, value);
    rig_do(r, IR_CLUSTER_WAIT);
    rig_store(r, IR_SHARED, own, value);
}

static void clusters_are_checked(void **state) {
    (void)state;
    expect_right(rotate_by_stores, 2 * CLUSTER * RIG_THREADS, rotated);
    expect_right(rotate_by_loads, 2 * CLUSTER * RIG_THREADS, rotated);
    expect_fault(rotate_by_stores, NOT_STARTED, "may not have started");
    expect_fault(rotate_by_stores, NOT_RELEASED, "race on shared memory: read after a write");
    expect_fault(rotate_by_stores, TWO_ARRIVALS, "unpaired cluster arrival");
    expect_fault(rotate_by_stores, RAGGED_GRID, "bad launch");
    expect_fault(rotate_by_stores, SMALL_CLUSTER, "outside the cluster");
    expect_fault(rotate_by_loads, NOT_AWAITED, "race on shared memory");
    expect_fault(rotate_by_loads, EXITS_EARLY, "exits");
}

enum { EARLY_SIGNAL = 1, UNSHARED_AWAIT, EARLY_REUSE, BLOCK_ORDER, UNZEROED };

static void in_first_thread(rig *r, ir_op op, ir_ref a, ir_ref b) {
    ir_effect(r->ir, IR_IF, ir_equals(r->ir, r->thread, 0), 0);
    ir_effect(r->ir, op, a, b);
    rig_do(r, IR_END_IF);
}

static ir_ref take_ticket(rig *r, int flaw) {
    ir_code *ir = r->ir;
    ir_access word = {IR_SHARED, DEFFT_I32, 1, 0};
    if (flaw == BLOCK_ORDER)
        return r->block;
    ir_effect(ir, IR_IF, ir_equals(ir, r->thread, 0), 0);
    ir_ref ticket = ir_ticket(ir, ir_offset(ir, r->work, flaw == UNZEROED ? 4 * RIG_COUNTERS : 0));
    ir_store(ir, word, ir_int(ir, 0), r->always, &ticket);
    rig_do(r, IR_END_IF);
    rig_do(r, IR_BARRIER);
    return ir_load_int(ir, word, ir_int(ir, 0), r->always, 0, INT32_MAX);
}

/* Even tickets fill a buffer of one row, and odd ones empty it. Each block takes one ticket. */
static void relay(rig *r, int flaw) {
    ir_code *ir = r->ir;
    r->blocks = 2 * ITEMS;
    r->resident_blocks = flaw == BLOCK_ORDER;
    ir_ref ticket = take_ticket(r, flaw), row = ir_div(ir, ticket, 2);
    ir_ref fills = ir_equals(ir, ir_rem(ir, ticket, 2), 0), done = ir_offset(ir, r->work, 4);
    ir_ref buffer = rig_at(r, r->work, ir_offset(ir, r->thread, RIG_COUNTERS));
    ir_ref before_reader = ir_min(ir, ticket, ir_int(ir, 1));
    in_first_thread(r, IR_AWAIT, done,
                    flaw == EARLY_REUSE ? ir_select(ir, fills, before_reader, ticket) : ticket);
    if (flaw != UNSHARED_AWAIT)
        rig_do(r, IR_BARRIER);
    ir_effect(ir, IR_IF, fills, 0);
    rig_store(r, IR_GLOBAL, buffer, rig_load(r, IR_GLOBAL, row_element(r, r->in, row)));
    rig_do(r, IR_ELSE);
    rig_store(r, IR_GLOBAL, row_element(r, r->out, row), rig_load(r, IR_GLOBAL, buffer));
    rig_do(r, IR_END_IF);
    if (flaw != EARLY_SIGNAL)
        rig_do(r, IR_BARRIER);
    in_first_thread(r, IR_SIGNAL, done, 0);
}

static int same(int i) { return i; }

static void counters_are_checked(void **state) {
    (void)state;
    expect_right(relay, ITEMS * RIG_THREADS, same);
    expect_fault(relay, EARLY_SIGNAL, "the workspace");
    expect_fault(relay, UNSHARED_AWAIT, "the workspace");
    expect_fault(relay, EARLY_REUSE, "race on the workspace");
    expect_fault(relay, BLOCK_ORDER, "deadlock");
    expect_fault(relay, UNZEROED, "unwritten part of the workspace");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(clusters_are_checked),
                                       cmocka_unit_test(counters_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
