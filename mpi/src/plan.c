/* Turns a route into local plans, messages and buffers. */
#include "plan.h"

#include <stdlib.h>

/* A host chunk stays in cache between its transform and its sending. A device chunk is large
 * enough to fill a GPU. Both grow if their messages would be too short to be worth their latency.
 */
enum { HOST_CHUNK_BYTES = 1 << 19, DEVICE_CHUNK_BYTES = 1 << 23, LEAST_MESSAGE_BYTES = 1 << 15 };

/* Each hop divides by its own lengths, which together is the norm of the whole. */
static defft_plan *plan_chunk(defft_mpi_plan *plan, int h, int64_t index, outcome *o) {
    const route *r = &plan->route;
    const hop *at = &r->hops[h];
    const step *s = &plan->steps[h];
    defft_mpi_block written = hop_chunk(at, s->after, index);
    defft_mpi_block read = hop_chunk(at, s->before, index);
    const int64_t *shape = at->kind == DEFFT_C2R ? written.count : read.count;
    defft_problem p = defft_array(at->kind, AXES, shape, at->transform_mask, plan->problem.memory);
    for (int axis = 0; axis < AXES; axis++) {
        p.axes[axis].in_stride = block_stride(s->before, at->order, axis);
        p.axes[axis].out_stride =
            block_stride(written, h + 1 < r->count ? at[1].order : row_major, axis);
    }
    p.direction = plan->problem.direction;
    p.precision = p.in_type = p.out_type = plan->problem.precision;
    p.norm = plan->problem.norm;
    p.threads = plan->problem.threads;
    p.in_place = plan->problem.in_place && r->count == 1;
    defft_plan *local = NULL;
    defft_plan_info info = {.size = sizeof info};
    if (note_defft(o, defft_plan_create(&p, &local)) &&
        note_defft(o, defft_plan_get_info(local, &info)) &&
        info.workspace_bytes > plan->workspace.bytes)
        plan->workspace.bytes = info.workspace_bytes;
    return local;
}

static void plan_step(defft_mpi_plan *plan, int h, outcome *o) {
    const hop *at = &plan->route.hops[h];
    step *s = &plan->steps[h];
    int64_t element_bytes = plan->complex_bytes / (at->kind == DEFFT_R2C ? 2 : 1);
    s->before = route_block(&plan->route, h, plan->me, false);
    s->after = route_block(&plan->route, h, plan->me, true);
    s->chunks = hop_chunk_count(at, s->after);
    s->source_step =
        at->thickness * block_stride(s->before, at->order, at->chunk_axis) * element_bytes;
    if (at->transform_mask && s->chunks > 0) {
        s->whole_chunk = plan_chunk(plan, h, 0, o);
        s->last_chunk = plan_chunk(plan, h, s->chunks - 1, o);
    }
}

static void build(defft_mpi_plan *plan, bool any_device, outcome *o) {
    int64_t chunk_bytes = any_device ? DEVICE_CHUNK_BYTES : HOST_CHUNK_BYTES;
    if (chunk_bytes < (int64_t)plan->ranks * LEAST_MESSAGE_BYTES)
        chunk_bytes = (int64_t)plan->ranks * LEAST_MESSAGE_BYTES;
    plan->complex_bytes = plan->problem.precision == DEFFT_F64 ? 16 : 8;
    plan->route = route_for(&plan->problem, plan->ranks, chunk_bytes / plan->complex_bytes);
    for (int h = 0; h < plan->route.count && o->status == DEFFT_OK; h++)
        plan_step(plan, h, o);
    if (o->status == DEFFT_OK)
        create_buffers(plan, o);
    for (int h = 0; h + 1 < plan->route.count && o->status == DEFFT_OK; h++)
        list_messages(plan, h, o);
}

static void release(defft_mpi_plan *plan) {
    for (step *s = plan->steps; s < plan->steps + MAX_HOPS; s++) {
        defft_plan_destroy(s->whole_chunk);
        defft_plan_destroy(s->last_chunk);
        free_messages(&s->sends);
        free_messages(&s->receives);
    }
    free_buffers(plan);
    MPI_Comm_free(&plan->comm);
}

static bool mpi_is_running(outcome *o) {
    int started, finished;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return (started && !finished) ||
           refuse(o, DEFFT_INVALID_ARGUMENT, "MPI is not running: plan after MPI_Init");
}

static bool join(defft_mpi_plan *plan, MPI_Comm comm, outcome *o) {
    int between_groups;
    if (!mpi_is_running(o))
        return false;
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &between_groups) || between_groups)
        return refuse(o, DEFFT_INVALID_ARGUMENT, "comm is null or an intercommunicator");
    return note_mpi(o, MPI_Comm_dup(comm, &plan->comm)) &&
           note_mpi(o, MPI_Comm_set_errhandler(plan->comm, MPI_ERRORS_RETURN)) &&
           note_mpi(o, MPI_Comm_rank(plan->comm, &plan->me)) &&
           note_mpi(o, MPI_Comm_size(plan->comm, &plan->ranks));
}

defft_status defft_mpi_plan_create(const defft_mpi_problem *problem, MPI_Comm comm,
                                   defft_mpi_plan **plan) {
    outcome o = {0};
    defft_mpi_plan built = {0};
    if (plan)
        *plan = NULL;
    if (!join(&built, comm, &o))
        return conclude(&o);
    if (!plan)
        refuse(&o, DEFFT_INVALID_ARGUMENT, "plan is NULL");
    bool any_device = read_problem(&built, problem, &o);
    defft_mpi_plan *kept = allocate_or_refuse(&o, 1, sizeof *kept);
    if (agree(&o, built.comm) == DEFFT_OK) {
        build(&built, any_device, &o);
        if (agree(&o, built.comm) == DEFFT_OK) {
            *kept = built;
            *plan = kept;
            return DEFFT_OK;
        }
    }
    release(&built);
    free(kept);
    return o.status;
}

defft_status defft_mpi_plan_create_fortran(const defft_mpi_problem *problem, MPI_Fint comm,
                                           defft_mpi_plan **plan) {
    outcome o = {0};
    return defft_mpi_plan_create(problem, mpi_is_running(&o) ? MPI_Comm_f2c(comm) : MPI_COMM_NULL,
                                 plan);
}

void defft_mpi_plan_destroy(defft_mpi_plan *plan) {
    if (plan)
        release(plan);
    free(plan);
}

defft_mpi_block defft_mpi_input_block(const defft_mpi_plan *plan) {
    return plan ? plan->steps[0].before : (defft_mpi_block){0};
}

defft_mpi_block defft_mpi_output_block(const defft_mpi_plan *plan) {
    return plan ? plan->steps[plan->route.count - 1].after : (defft_mpi_block){0};
}
