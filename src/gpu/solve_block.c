/* One block holds whole transforms. */
#include "gpu/search.h"

#include <math.h>

/* Wide strips of columns keep to the pages of device memory only in powers of two. */
static int64_t wider(const pass *p, int64_t lanes) {
    return pass_needs_lanes(p) && lanes >= 32 ? 2 * lanes : next_lanes(lanes);
}

static void try_lanes(search *s, const pass *p, recipe r) {
    enum { SMALLEST_TILE = 4 << 10, LARGEST_TILE_OF_ROWS = 48 << 10 };
    double bytes = lane_bytes(p, r), capacity = s->device->shared_per_block;
    double all_lanes = (double)pass_lanes(p, CHUNK);
    double largest =
        pass_needs_lanes(p) ? capacity : fmin(capacity, fmax(bytes, LARGEST_TILE_OF_ROWS));
    int64_t previous = 0;
    for (int64_t lanes = 1; (double)lanes * bytes <= largest; lanes = wider(p, lanes)) {
        bool fills_device = all_lanes / (double)lanes > 2.0 * s->device->sm_count;
        if (fills_device && (double)wider(p, lanes) * bytes <= fmin(SMALLEST_TILE, largest))
            continue;
        pass tiled = *p;
        pass_take_lanes(&tiled, GROUP, lanes);
        if (pass_lanes(&tiled, TILE) == previous)
            continue;
        previous = pass_lanes(&tiled, TILE);
        trial_begin(s);
        if (trial_add_chain(s, &tiled, r))
            trial_submit(s);
    }
}

void solve_block(search *s, const pass *p) {
    recipes ways = recipes_for(&s->methods, p);
    for (int i = 0; i < MAX_RECIPES && ways.ranked[i].cost < 1.6 * ways.ranked[0].cost + 1; i++)
        try_lanes(s, p, ways.ranked[i]);
}
