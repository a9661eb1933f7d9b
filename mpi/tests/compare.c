#include "compare.h"

#include "base/error.h"
#include "base/integer.h"
#include "suite/fenced.h"
#include "suite/reference.h"
#include "suite/side.h"
#include "support/allocate.h"
#include "support/random.h"
#include "support/storage.h"

typedef struct {
    defft_problem whole;
    side in, out;
    double *input;
    defft_mpi_block in_block, out_block;
    fenced in_array, out_array;
} comparison;

static defft_problem whole_problem(const defft_mpi_problem *p) {
    defft_problem whole =
        defft_array(p->kind, (int)p->rank, p->shape, (1U << p->rank) - 1, DEFFT_HOST);
    whole.direction = p->direction;
    whole.precision = whole.in_type = whole.out_type = p->precision;
    whole.norm = p->norm;
    return whole;
}

/* Where number `index` of a block lies among the numbers of the whole side. */
static int64_t whole_index(const side *s, const defft_mpi_block *b, int64_t index) {
    int64_t place = index % s->parts, stride = s->parts;
    index /= s->parts;
    for (int axis = s->rank - 1; axis >= 0; stride *= s->lengths[axis--]) {
        place += (b->start[axis] + index % b->count[axis]) * stride;
        index /= b->count[axis];
    }
    return place;
}

/* In place, the input lies in out_array. */
static fenced *lay_out(comparison *c, const defft_mpi_problem *p) {
    target_kind kind = p->memory == DEFFT_DEVICE ? ON_GPU : ON_CPU;
    int64_t in_bytes = c->in_block.elements * c->in.element_bytes;
    int64_t out_bytes =
        max64(c->out_block.elements * c->out.element_bytes, p->in_place ? in_bytes : 0);
    fenced_create(&c->in_array, kind, (byte_range){0, in_bytes}, PLACE_AT_END, 0xffff);
    fenced_create(&c->out_array, kind, (byte_range){0, out_bytes}, PLACE_ALIGNED, 0xfffe);
    fenced *source = p->in_place ? &c->out_array : &c->in_array;
    for (int64_t i = 0; i < c->in_block.elements * c->in.parts; i++)
        storage_write(p->precision, fenced_at(source, i * c->in.scalar_bytes),
                      c->input[whole_index(&c->in, &c->in_block, i)]);
    return source;
}

static defft_status run(comparison *c, const defft_mpi_problem *p, defft_mpi_plan *plan) {
    fenced *source = lay_out(c, p), *result = &c->out_array;
    bool sent = !fenced_send(&c->in_array) && !fenced_send(result);
    if (defft_mpi_execute(plan, sent ? source->seen + source->origin : NULL,
                          sent ? result->seen + result->origin : NULL, NULL))
        return fail(DEFFT_INTERNAL_ERROR, "%s", defft_mpi_last_error());
    TRY(fenced_fetch(&c->in_array));
    TRY(fenced_fetch(result));
    fenced_excuse(result, 0, result->range.end);
    TRY(fenced_check(&c->in_array, "the input"));
    return fenced_check(result, "the output");
}

static defft_status check_result(const comparison *c, MPI_Comm comm) {
    long double *exact = reference_transform(&c->whole, c->input);
    error_pool errors = {0};
    for (int64_t i = 0; i < c->out_block.elements * c->out.parts; i++)
        error_add(&errors, &c->whole,
                  storage_read(c->out.type, fenced_at(&c->out_array, i * c->out.scalar_bytes)),
                  exact[whole_index(&c->out, &c->out_block, i)]);
    free(exact);
    long double sums[] = {errors.squared_error, errors.squared_size, c->out_block.elements};
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT_OF(sums), MPI_LONG_DOUBLE, MPI_SUM, comm);
    double factor = error_factor(&(error_pool){sums[0], sums[1]}, &c->whole);
    if (sums[2] == c->out.elements && factor <= error_bound(&c->whole))
        return DEFFT_OK;
    return fail(DEFFT_INTERNAL_ERROR, "error factor %.3g over %.0Lf elements", factor, sums[2]);
}

static defft_status compare(comparison *c, const defft_mpi_problem *p, MPI_Comm comm) {
    defft_mpi_plan *plan;
    if (defft_mpi_plan_create(p, comm, &plan))
        return fail(DEFFT_INTERNAL_ERROR, "%s", defft_mpi_last_error());
    c->in_block = defft_mpi_input_block(plan);
    c->out_block = defft_mpi_output_block(plan);
    defft_status ran = run(c, p, plan);
    defft_mpi_plan_destroy(plan);
    if (ran != DEFFT_OK)
        (void)fprintf(stderr, "%s\n", defft_last_error());
    TRY(check_result(c, comm));
    return ran;
}

bool transforms_right(const defft_mpi_problem *p, MPI_Comm comm) {
    comparison c = {.whole = whole_problem(p)};
    random_source random = {0};
    c.in = input_side(&c.whole);
    c.out = output_side(&c.whole);
    c.input = allocate(c.in.elements, c.in.parts * sizeof *c.input);
    for (int64_t i = 0; i < c.in.elements * c.in.parts; i++)
        c.input[i] = (float)(2 * random_fraction(&random) - 1);
    defft_status status = compare(&c, p, comm);
    if (status != DEFFT_OK) {
        char notation[256];
        defft_problem_format(&c.whole, notation, sizeof notation);
        (void)fprintf(stderr, "%s, grid %d by %d, layout %d, in place %d, memory %d: %s\n",
                      notation, p->grid[0], p->grid[1], p->layout, p->in_place, p->memory,
                      defft_last_error());
    }
    fenced_destroy(&c.in_array);
    fenced_destroy(&c.out_array);
    free(c.input);
    return status == DEFFT_OK;
}
