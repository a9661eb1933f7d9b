#include "cpu/turn_tables.h"

#include "base/integer.h"

/* Lane l is the root to the power factor (first + l). */
static void set_point(plan_builder *b, void *table, int64_t index, int lanes, int64_t factor,
                      int64_t first) {
    const int64_t order = b->roots.order / b->roots.step;
    int64_t power = factor * first % order;
    for (int lane = 0; lane < lanes; lane++) {
        const complex_number w = fast_root(&b->roots, power);
        table_set_real(b, table, 2 * index * lanes + lane, w.re);
        table_set_real(b, table, (2 * index + 1) * lanes + lane, w.im);
        for (power += factor; power >= order;)
            power -= order;
    }
}

static turn_job make_turn_tables(plan_builder *b, int lanes, int64_t first, int64_t second) {
    const int64_t squares = ceil_div(first, lanes), tiles = ceil_div(second, lanes);
    char *within = builder_table(b, tiles * lanes * lanes);
    char *across = builder_table(b, squares * lanes);
    char *corners = builder_table(b, tiles * squares);
    const fast_roots *roots = builder_roots(b, first * second);
    for (int64_t square = 0; square < squares; square++)
        set_point(b, across, square, lanes, square * lanes, 0);
    for (int64_t tile = 0; tile < tiles; tile++) {
        for (int i = 0; i < lanes; i++)
            set_point(b, within, tile * lanes + i, lanes, i, tile * lanes);
        for (int64_t square = 0; square < squares; square++)
            table_set(b, corners, tile * squares + square,
                      fast_root(roots, tile * square * lanes * lanes));
    }
    return (turn_job){.within = within, .across = across, .corners = corners};
}

turn_job plan_turn(plan_builder *b, const kernel_set *kernels, int64_t first, int64_t second,
                   int64_t pitch) {
    const void **known =
        builder_memo(b, MEMO_TURN, first * second, first * MAX_RADIX + kernels->lanes);
    turn_job job = {0};
    if (*known) {
        job = *(const turn_job *)*known;
    } else if (!b->measuring) {
        job = make_turn_tables(b, kernels->lanes, first, second);
        *known = KEEP(b, job);
    }
    job.count = first;
    job.pitch = pitch;
    return job;
}
