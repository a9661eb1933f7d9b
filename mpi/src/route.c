#include "route.h"

static const distribution natural = {{0, 1, WHOLE}}, middle = {{0, WHOLE, 1}},
                          transposed = {{WHOLE, 0, 1}};
const axis_order row_major = {{0, 1, 2}};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

static defft_mpi_block counted(defft_mpi_block b) {
    b.elements = b.count[0] * b.count[1] * b.count[2];
    return b;
}

static bool is_split(const route *r, distribution d, int axis) {
    return d.split[axis] != WHOLE && r->grid[d.split[axis]] > 1;
}

defft_mpi_block route_block(const route *r, int h, int rank, bool after) {
    const hop *at = &r->hops[h];
    const int64_t *shape =
        at->kind == (after ? DEFFT_C2R : DEFFT_R2C) ? r->shape : r->complex_shape;
    const int place[2] = {rank / r->grid[1], rank % r->grid[1]};
    defft_mpi_block b = {0};
    for (int axis = 0; axis < AXES; axis++) {
        int split = at->at.split[axis];
        int64_t parts = split == WHOLE ? 1 : r->grid[split],
                part = split == WHOLE ? 0 : place[split];
        int64_t each = shape[axis] / parts, spare = shape[axis] % parts;
        b.start[axis] = part * each + least(part, spare);
        b.count[axis] = each + (part < spare);
    }
    return counted(b);
}

int64_t hop_chunk_count(const hop *h, defft_mpi_block block) {
    return block.elements ? (block.count[h->chunk_axis] - 1) / h->thickness + 1 : 0;
}

defft_mpi_block hop_chunk(const hop *h, defft_mpi_block block, int64_t index) {
    int64_t skipped = index * h->thickness;
    block.start[h->chunk_axis] += skipped;
    block.count[h->chunk_axis] = least(h->thickness, block.count[h->chunk_axis] - skipped);
    return counted(block);
}

defft_mpi_block block_overlap(defft_mpi_block a, defft_mpi_block b) {
    for (int axis = 0; axis < AXES; axis++) {
        int64_t end = least(a.start[axis] + a.count[axis], b.start[axis] + b.count[axis]);
        a.start[axis] = most(a.start[axis], b.start[axis]);
        a.count[axis] = most(0, end - a.start[axis]);
    }
    return counted(a);
}

int64_t block_stride(defft_mpi_block block, axis_order order, int axis) {
    int64_t stride = 1;
    for (int i = AXES - 1; order.axes[i] != axis; i--)
        stride *= block.count[order.axes[i]];
    return stride;
}

/* The same for a problem and for its inverse, whose blocks must match. */
static void choose_grid(route *r, const defft_mpi_problem *p, int ranks) {
    r->grid[0] = p->grid[0] ? p->grid[0] : ranks;
    r->grid[1] = ranks / r->grid[0];
    if (p->grid[0] || p->rank == 2 || ranks <= least(p->shape[0], p->shape[1]))
        return;
    for (int columns = 2; columns <= ranks / columns; columns++)
        if (ranks % columns == 0) {
            r->grid[0] = ranks / columns;
            r->grid[1] = columns;
        }
}

/* From natural to transposed, each hop taking the axes that have become whole. */
static void visit_distributions(route *r, const defft_mpi_problem *p) {
    const distribution stops[] = {natural, middle, transposed};
    unsigned pending = (1U << p->rank) - 1;
    for (int i = 0; i < AXES; i++) {
        unsigned whole = 0;
        for (int axis = 0; axis < AXES; axis++)
            whole |= (unsigned)!is_split(r, stops[i], axis) << axis;
        if (whole & pending)
            r->hops[r->count++] = (hop){.at = stops[i],
                                        .transform_mask = whole & pending,
                                        .kind = i == 0 ? p->kind : DEFFT_C2C};
        pending &= ~whole;
    }
}

static void reverse_hops(route *r) {
    for (int i = 0, j = r->count - 1; i < j; i++, j--) {
        hop kept = r->hops[i];
        r->hops[i] = r->hops[j];
        r->hops[j] = kept;
    }
}

static int first_axis(const route *r, distribution split_in, const distribution *whole_in) {
    int axis = 0;
    while (!is_split(r, split_in, axis) || (whole_in && is_split(r, *whole_in, axis)))
        axis++;
    return axis;
}

/* A transform writes its chunk in the order of the next hop. With the axis being gathered slowest,
 * and the one being scattered next, each message is a few long runs that land side by side. The
 * caller's own arrays are row-major. */
static void arrange_exchange(const route *r, hop *from, hop *to) {
    to->order = row_major;
    if (!from->transform_mask || !to->transform_mask) {
        from->chunk_axis = from->transform_mask ? first_axis(r, from->at, NULL) : 0;
        return;
    }
    int gathered = first_axis(r, from->at, &to->at), scattered = first_axis(r, to->at, &from->at);
    from->chunk_axis = gathered;
    to->order = (axis_order){{gathered, scattered, AXES - gathered - scattered}};
}

static void choose_thickness(route *r, int h, int64_t chunk_elements) {
    enum { LEAST_RUN = 16 }; /* shorter runs waste the cache lines that they are read from */
    hop *at = &r->hops[h];
    defft_mpi_block largest = route_block(r, h, 0, true);
    int64_t slice = largest.elements / largest.count[at->chunk_axis];
    int64_t run = block_stride(largest, at->order, at->chunk_axis);
    at->thickness = most(chunk_elements / slice, (LEAST_RUN - 1) / run + 1);
    if (h == r->count - 1)
        at->thickness = largest.count[at->chunk_axis];
}

route route_for(const defft_mpi_problem *p, int ranks, int64_t chunk_elements) {
    route r = {0};
    for (int axis = 0; axis < AXES; axis++)
        r.shape[axis] = r.complex_shape[axis] = axis < p->rank ? p->shape[axis] : 1;
    if (p->kind != DEFFT_C2C)
        r.complex_shape[p->rank - 1] = r.shape[p->rank - 1] / 2 + 1;
    choose_grid(&r, p, ranks);
    visit_distributions(&r, p);
    if (p->layout == DEFFT_MPI_NATURAL && r.count > 1)
        r.hops[r.count++] = (hop){.at = natural, .kind = DEFFT_C2C};
    if (p->layout == DEFFT_MPI_TRANSPOSED_IN || p->kind == DEFFT_C2R)
        reverse_hops(&r);
    r.hops[0].order = row_major;
    for (int h = 0; h + 1 < r.count; h++)
        arrange_exchange(&r, &r.hops[h], &r.hops[h + 1]);
    for (int h = 0; h < r.count; h++)
        choose_thickness(&r, h, chunk_elements);
    return r;
}
