/* Validates a problem, and that every rank gave the same one. */
#include "plan.h"

#include <inttypes.h>

enum { MAX_POINTS_LOG2 = 48 };

static bool check_range(outcome *o, const char *name, int64_t value, int64_t low, int64_t high) {
    return (value >= low && value <= high) ||
           refuse(o, DEFFT_INVALID_ARGUMENT,
                  "%s is %" PRId64 ": it must be from %" PRId64 " to %" PRId64, name, value, low,
                  high);
}

static void check_shape(const defft_mpi_problem *p, outcome *o) {
    static const char *const names[AXES] = {"shape[0]", "shape[1]", "shape[2]"};
    double points = 1;
    if (!check_range(o, "rank", p->rank, 2, AXES))
        return;
    for (int axis = 0; axis < p->rank; axis++) {
        check_range(o, names[axis], p->shape[axis], 1, INT32_MAX);
        points *= (double)p->shape[axis];
    }
    if (points > (double)(INT64_C(1) << MAX_POINTS_LOG2))
        refuse(o, DEFFT_INVALID_ARGUMENT, "shape is past the limit of 2^%d points",
               MAX_POINTS_LOG2);
}

static void check_distribution(const defft_mpi_problem *p, int ranks, outcome *o) {
    if ((p->grid[0] || p->grid[1]) && (p->grid[0] < 1 || (int64_t)p->grid[0] * p->grid[1] != ranks))
        refuse(o, DEFFT_INVALID_ARGUMENT, "grid is %d by %d, but there are %d ranks", p->grid[0],
               p->grid[1], ranks);
    if (p->rank == 2 && p->grid[1] > 1)
        refuse(o, DEFFT_INVALID_ARGUMENT, "grid[1] must be 1: pencils need 3 axes");
    if (p->kind != DEFFT_C2C &&
        p->layout == (p->kind == DEFFT_R2C ? DEFFT_MPI_TRANSPOSED_IN : DEFFT_MPI_TRANSPOSED_OUT))
        refuse(o, DEFFT_INVALID_ARGUMENT, "layout: the real side cannot be transposed");
}

static void check_problem(const defft_mpi_problem *p, int ranks, outcome *o) {
    check_range(o, "kind", p->kind, DEFFT_C2C, DEFFT_C2R);
    check_range(o, "direction", p->direction, DEFFT_FORWARD, DEFFT_INVERSE);
    check_range(o, "memory", p->memory, DEFFT_HOST, DEFFT_DEVICE);
    check_range(o, "precision", p->precision, DEFFT_F32, DEFFT_F64);
    check_range(o, "norm", p->norm, DEFFT_NORM_BACKWARD, DEFFT_NORM_NONE);
    check_range(o, "layout", p->layout, DEFFT_MPI_NATURAL, DEFFT_MPI_TRANSPOSED_IN);
    check_range(o, "in_place", p->in_place, 0, 1);
    check_range(o, "threads", p->threads, 0, INT32_MAX);
    check_shape(p, o);
    check_distribution(p, ranks, o);
}

static void copy_problem(defft_mpi_problem *ours, const defft_mpi_problem *given, outcome *o) {
    if (!given || given->size < sizeof *ours) {
        refuse(o, DEFFT_INVALID_ARGUMENT, given ? "problem->size is too small" : "problem is NULL");
        return;
    }
    *ours = *given;
    for (size_t i = sizeof *ours; i < given->size && o->status == DEFFT_OK; i++)
        if (((const char *)given)[i])
            refuse(o, DEFFT_INVALID_ARGUMENT, "problem sets a field that this version lacks");
}

static void compare_with_first_rank(const defft_mpi_plan *plan, outcome *o) {
    const defft_mpi_problem *p = &plan->problem;
    defft_mpi_problem first = *p;
    note_mpi(o, MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, plan->comm));
    const struct {
        const char *name;
        bool same;
    } fields[] = {{"kind", p->kind == first.kind},
                  {"direction", p->direction == first.direction},
                  {"precision", p->precision == first.precision},
                  {"norm", p->norm == first.norm},
                  {"layout", p->layout == first.layout},
                  {"grid", p->grid[0] == first.grid[0] && p->grid[1] == first.grid[1]},
                  {"rank", p->rank == first.rank},
                  {"shape", p->shape[0] == first.shape[0] && p->shape[1] == first.shape[1] &&
                                (p->rank == 2 || p->shape[2] == first.shape[2])}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (!fields[i].same)
            refuse(o, DEFFT_INVALID_ARGUMENT, "%s differs from that of rank 0", fields[i].name);
}

bool read_problem(defft_mpi_plan *plan, const defft_mpi_problem *given, outcome *o) {
    copy_problem(&plan->problem, given, o);
    check_problem(&plan->problem, plan->ranks, o);
    compare_with_first_rank(plan, o);
    int on_device = plan->problem.memory == DEFFT_DEVICE;
    note_mpi(o, MPI_Allreduce(MPI_IN_PLACE, &on_device, 1, MPI_INT, MPI_MAX, plan->comm));
    return on_device;
}
