/* Each array is a nest of axes with padding after each. The padding is found by trying every
 * amount on one axis at a time, against a sample of the threads of each stage that uses it. */
#include "gpu/banks.h"

#include "base/integer.h"
#include "gpu/cut.h"

#include <string.h>

enum { BANK_BYTES = 128, SAMPLE = 96, MAX_AXES = MAX_DIGITS };

typedef struct {
    int count;
    int order[MAX_AXES]; /* innermost first */
    int extent[MAX_AXES];
    int pad[MAX_AXES];
    int stride[MAX_AXES];
    int size;
    int banks; /* how many elements one access can serve */
} nest;

/* The coordinates in a nest that some of a stage's threads touch first. */
typedef struct {
    int count;
    int16_t at[SAMPLE][MAX_AXES];
} pattern;

static void set_strides(nest *n) {
    n->size = 1;
    for (int i = 0; i < n->count; i++) {
        int axis = n->order[i];
        n->stride[axis] = n->size + n->pad[axis];
        n->size += n->stride[axis] * (n->extent[axis] - 1);
    }
}

/* The accesses beyond the first that the sample needs. */
static int conflicts(const nest *n, const pattern *p) {
    int total = 0;
    for (int first = 0; first < p->count; first += n->banks) {
        uint8_t hits[WARP] = {0};
        int worst = 1;
        for (int thread = first; thread < min64(first + n->banks, p->count); thread++) {
            int element = 0;
            for (int axis = 0; axis < n->count; axis++)
                element += p->at[thread][axis] * n->stride[axis];
            worst = (int)max64(worst, ++hits[element & (n->banks - 1)]);
        }
        total += worst - 1;
    }
    return total;
}

/* Patterns come in pairs, and the better one of a pair will be used. */
static int total_conflicts(const nest *n, const pattern *patterns, int pairs) {
    int total = 0;
    for (const pattern *pair = patterns; pair < patterns + 2 * (ptrdiff_t)pairs; pair += 2) {
        int first = conflicts(n, &pair[0]);
        total += first && pair[1].count ? (int)min64(first, conflicts(n, &pair[1])) : first;
    }
    return total;
}

static void pad_nest(nest *n, const pattern *patterns, int pairs, int capacity) {
    set_strides(n);
    /* More padding would cost more in L1 than it saves. */
    capacity = (int)min64(capacity, n->size + n->size / 4 + 4 * (int64_t)n->banks);
    int least = total_conflicts(n, patterns, pairs);
    for (int step = 0; least > 0 && step < 2 * n->count; step++) {
        int axis = n->order[step % n->count], best = n->pad[axis];
        for (int pad = 0; step % n->count > 0 && n->extent[axis] > 1 && pad < n->banks; pad++) {
            n->pad[axis] = pad;
            set_strides(n);
            int count = n->size <= capacity ? total_conflicts(n, patterns, pairs) : INT32_MAX;
            best = count < least ? pad : best;
            least = (int)min64(count, least);
        }
        n->pad[axis] = best;
    }
    set_strides(n);
}

/* With `at` < 0 the axes are the tile's digits, and else the dimensions on that side. */
static void sample_threads(const tile *t, int stage, bool follow_bins, int at, pattern *out) {
    int order[MAX_DIGITS];
    int count = stage_thread_digits(&t->shape, &t->pass, stage, follow_bins, order);
    out->count = (int)min64(SAMPLE, stage_butterflies(&t->shape, stage));
    memset(out->at, 0, sizeof out->at);
    for (int thread = 0; thread < out->count; thread++) {
        for (int i = 0, rest = thread; i < count && rest > 0; i++) {
            const digit *x = &t->shape.digits[order[i]];
            int value = rest % digit_extent_at(x, stage);
            rest /= digit_extent_at(x, stage);
            int axis = at < 0 ? order[i] : x->dim;
            if (at >= 0)
                value *= x->weight[port_indexing(&t->pass, (side)at)];
            if (at >= 0 && pass_gathers(&t->pass, (side)at, axis)) {
                value *= (int)t->pass.dims[axis].weight[at];
                axis = pass_lead(&t->pass);
            }
            out->at[thread][axis] = (int16_t)(out->at[thread][axis] + value);
        }
    }
}

/* The slots follow the threads of the first stage, with its own digits outermost. */
static nest slot_nest(tile *t) {
    shape *s = &t->shape;
    nest n = {.count = s->count, .banks = BANK_BYTES / complex_bytes(&t->pass)};
    int placed = stage_thread_digits(s, &t->pass, 0, false, n.order);
    for (int i = 0; i < s->count; i++) {
        n.extent[i] = s->digits[i].extent[FREQ];
        if (s->digits[i].stage == 0)
            n.order[placed++] = i;
    }
    for (int i = 0; i < s->count; i++)
        s->digits[n.order[i]].slot = i;
    return n;
}

/* What an arrangement takes. */
typedef struct {
    int bytes;
    double extra_passes; /* through the shared memory pipeline */
} usage;

/* For one access to each point of a stage. */
static double extra_passes(const nest *n, const pattern *p, const shape *s, int stage) {
    double points = (double)stage_butterflies(s, stage) * stage_radix(s, stage, FREQ);
    return conflicts(n, p) * points / p->count;
}

static usage arrange_slots(tile *t, int budget) {
    shape *s = &t->shape;
    int spare = t->pass.conv.method == RADER ? (int)pass_lanes(&t->pass, TILE) : 0;
    t->slots = 0;
    t->threads_follow_bins = 0;
    if (s->stages == 1)
        return (usage){0};
    nest n = slot_nest(t);
    pattern patterns[MAX_STAGES][2];
    for (int stage = 0; stage < s->stages; stage++) {
        sample_threads(t, stage, false, -1, &patterns[stage][0]);
        patterns[stage][1].count = 0;
        if (stage > 0 && stage < s->stages - 1)
            sample_threads(t, stage, true, -1, &patterns[stage][1]);
    }
    pad_nest(&n, patterns[0], s->stages, budget / complex_bytes(&t->pass) - spare);
    usage used = {.bytes = (n.size + spare) * complex_bytes(&t->pass)};
    for (int stage = 0; stage < s->stages; stage++) {
        const pattern *pair = patterns[stage];
        bool inner = pair[1].count > 0;
        bool follow_bins = inner && conflicts(&n, &pair[1]) < conflicts(&n, &pair[0]);
        t->threads_follow_bins |= (unsigned)follow_bins << stage;
        int accesses = (inner ? 2 : 1) * (t->pass.conv.turns ? 2 : 1);
        used.extra_passes += accesses * extra_passes(&n, &pair[follow_bins], s, stage);
    }
    for (int i = 0; i < s->count; i++)
        s->digits[i].slot = n.stride[i];
    t->slots = n.size;
    return used;
}

static usage arrange_link(tile *producer, tile *consumer, int budget) {
    pass *from = &producer->pass, *to = &consumer->pass;
    side sink = sink_side(from), source = source_side(to);
    int bytes = element_bytes(&to->port[source]);
    if (from->port[sink].renumbered || to->port[source].renumbered)
        return (usage){.bytes = (int)pass_volume(to, source, TILE) * bytes};
    nest n = {.count = to->count, .banks = BANK_BYTES / bytes};
    link_layout layout = link_like(to, source);
    order_by_key(layout.stride, n.count, n.order);
    for (int d = 0; d < n.count; d++)
        n.extent[d] = (int)pass_extent(to, source, d, TILE);
    pattern patterns[2][2];
    int last = port_stage(&producer->shape, from, sink),
        first = port_stage(&consumer->shape, to, source);
    sample_threads(producer, last, false, sink, patterns[0]);
    sample_threads(consumer, first, false, source, patterns[1]);
    patterns[0][1].count = patterns[1][1].count = 0;
    pad_nest(&n, patterns[0], 2, budget / bytes);
    for (int d = 0; d < n.count; d++)
        layout.stride[d] = n.stride[d];
    link_attach(from, sink, from->port[sink], &layout);
    link_attach(to, source, to->port[source], &layout);
    return (usage){n.size * bytes, extra_passes(&n, patterns[0], &producer->shape, last) +
                                       extra_passes(&n, patterns[1], &consumer->shape, first)};
}

static void add_usage(usage *sum, usage more) {
    sum->bytes = (int)max64(sum->bytes, more.bytes);
    sum->extra_passes += more.extra_passes;
}

static usage arrange_within(launch *l, const gpu_device *device, int per_sm) {
    int budget = shared_budget(device, per_sm, l->blocks_per_sm) - MAILBOX_BYTES;
    usage sum = {0};
    for (int i = 0; i + 1 < l->count; i++)
        if (!ends_chain(&l->tiles[i]))
            add_usage(&sum, arrange_link(&l->tiles[i], &l->tiles[i + 1], budget));
    for (int i = 0; i < l->count; i++)
        add_usage(&sum, arrange_slots(&l->tiles[i], budget));
    return sum;
}

void arrange_shared_memory(launch *l, const gpu_device *device) {
    /* Padding takes room from L1 only where that saves much. */
    int planned = shared_carve_out(l, device);
    usage used = arrange_within(l, device, planned);
    if (used.extra_passes > 0.15 * l->demand.lsu && planned < device->shared_per_sm)
        used = arrange_within(l, device, device->shared_per_sm);
    l->demand.lsu += used.extra_passes;
    l->shared_bytes = used.bytes;
    if (is_ring(l) || l->cluster > 1)
        l->shared_bytes = (int)round_up(used.bytes, MAILBOX_BYTES) + MAILBOX_BYTES;
}
