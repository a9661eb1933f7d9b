#include "gpu/pass.h"

#include "base/integer.h"

/* Stands in for the stride of a listed axis, so that it sorts as the outermost. */
static const int64_t listed_stride = (int64_t)1 << 50;

static dim dim_of_axis(problem_axis axis, bool reversed, bool active) {
    dim d = {.n = axis.n, .active = active, .weight = {active, active}};
    d.stride[reversed ? FREQ : TIME] = axis.in_stride;
    d.stride[reversed ? TIME : FREQ] = axis.out_stride;
    for (level at = CHUNK; at < LEVELS; at++)
        d.extent[at] = axis.n;
    return d;
}

pass pass_of_problem(const problem *p) {
    pass whole = {.precision = p->precision, .reversed = p->kind == DEFFT_C2R, .sign = -1};
    for (int i = p->transform_rank - 1; i >= 0; i--)
        whole.dims[whole.count++] = dim_of_axis(p->transform[i], whole.reversed, true);
    for (int i = p->batch_rank - 1; i >= 0; i--) {
        problem_axis axis = p->batch[i];
        bool listed = i == 0 && (p->in_listed || p->out_listed);
        axis.in_stride = listed && p->in_listed ? listed_stride : axis.in_stride;
        axis.out_stride = listed && p->out_listed ? listed_stride : axis.out_stride;
        whole.dims[whole.count] = dim_of_axis(axis, whole.reversed, false);
        whole.dims[whole.count++].listed = listed;
    }
    whole.port[source_side(&whole)] =
        (port){.buffer = BUFFER_IN, .stored = p->in_type, .listed = p->in_listed, .terminal = true};
    whole.port[sink_side(&whole)] = (port){
        .buffer = BUFFER_OUT, .stored = p->out_type, .listed = p->out_listed, .terminal = true};
    whole.port[TIME].real = p->kind != DEFFT_C2C;
    whole.fold = p->kind != DEFFT_C2C ? whole.dims[0].n : 0;
    return whole;
}

int element_bytes(const port *at) { return type_bytes(at->stored) * (at->real ? 1 : 2); }
int complex_bytes(const pass *p) { return 2 * type_bytes(p->precision); }

int pass_lead(const pass *p) {
    for (int d = 0; d < p->count; d++)
        if (p->dims[d].active)
            return d;
    return -1;
}

int pass_active_dims(const pass *p) {
    int count = 0;
    for (int d = 0; d < p->count; d++)
        count += p->dims[d].active;
    return count;
}

int64_t pass_done(const pass *p) {
    int lead = pass_lead(p);
    return lead < 0 ? 1 : p->dims[lead].weight[FREQ];
}

int64_t pass_length(const pass *p, int d) {
    return p->conv.method != DIRECT && !p->conv.is_cut ? p->conv.length : p->dims[d].n;
}

int64_t pass_points(const pass *p) {
    int64_t points = 1;
    for (int d = 0; d < p->count; d++)
        points *= p->dims[d].active ? pass_length(p, d) : 1;
    return points;
}

bool pass_folds(const pass *p, side s, int d) {
    if (s != FREQ || !p->fold)
        return false;
    return p->dims[d].active ? d == pass_lead(p) : p->dims[d].weight[FREQ] != 0;
}

int64_t pass_extent(const pass *p, side s, int d, level at) {
    if (pass_folds(p, s, d))
        return p->dims[d].active ? p->fold / 2 + 1 : 1;
    return p->dims[d].extent[at];
}

int64_t pass_volume(const pass *p, side s, level at) {
    int64_t volume = 1;
    for (int d = 0; d < p->count; d++)
        volume *= pass_extent(p, s, d, at);
    return volume;
}

void pass_order(const pass *p, side s, int *order) {
    int64_t keys[MAX_DIMS];
    for (int d = 0; d < p->count; d++) {
        /* A broadcast dimension gives no width. */
        bool spans_memory = p->dims[d].n > 1 && p->dims[d].stride[s] != 0;
        keys[d] = spans_memory ? abs64(p->dims[d].stride[s]) : INT64_MAX;
    }
    order_by_key(keys, p->count, order);
}

bool pass_runs_in_place(const pass *p) {
    side from = source_side(p), to = sink_side(p);
    int in_bytes = element_bytes(&p->port[from]), out_bytes = element_bytes(&p->port[to]);
    overlap_axis axes[MAX_DIMS];
    int count = 0;
    for (int d = 0; d < p->count; d++) {
        const dim *x = &p->dims[d];
        /* A mirrored bin lands in another unit's place. */
        if (pass_folds(p, FREQ, d) && !x->active)
            return false;
        if (!x->listed)
            axes[count++] = (overlap_axis){.in_n = pass_extent(p, from, d, CHUNK),
                                           .out_n = pass_extent(p, to, d, CHUNK),
                                           .in_stride = x->stride[from] * in_bytes,
                                           .out_stride = x->stride[to] * out_bytes,
                                           .independent = !x->active};
    }
    return overlap_is_safe(axes, count, in_bytes, out_bytes);
}

static bool is_plain(const dim *x) { return !x->active && !x->counted && !x->listed && x->n > 1; }
static bool is_weighted(const dim *x) { return x->weight[TIME] || x->weight[FREQ]; }

static bool continues(const pass *p, const dim *inner, const dim *outer) {
    if (!is_plain(inner) || !is_plain(outer) || inner->pitch[CHUNK])
        return false;
    /* Rows of bins are rarely whole cache lines, but a finished factor of such rows can be. */
    bool repeats = !is_weighted(inner) && !p->fold;
    int64_t values = inner->n / max64(inner->repeats, 1);
    for (side s = TIME; s <= FREQ; s++)
        if (outer->stride[s] != (__int128)inner->stride[s] * inner->n ||
            (!repeats && (outer->repeats || outer->weight[s] != inner->weight[s] * values)))
            return false;
    return true;
}

static void absorb(dim *inner, dim *outer) {
    if (!is_weighted(inner) && is_weighted(outer)) {
        inner->repeats = inner->n * max64(outer->repeats, 1);
        inner->weight[TIME] = outer->weight[TIME];
        inner->weight[FREQ] = outer->weight[FREQ];
    }
    for (level at = CHUNK; at < LEVELS; at++)
        inner->extent[at] *= outer->extent[at];
    inner->n *= outer->n;
    inner->pitch[CHUNK] = outer->pitch[CHUNK];
    *outer = (dim){.n = 1, .extent = {1, 1, 1}};
}

void pass_merge(pass *p) {
    int order[MAX_DIMS];
    pass_order(p, FREQ, order);
    for (int i = 0; i < p->count; i++)
        for (int j = i + 1; j < p->count; j++)
            if (continues(p, &p->dims[order[i]], &p->dims[order[j]]))
                absorb(&p->dims[order[i]], &p->dims[order[j]]);
}
