/* Times a complex 3D transform beside FFTW-MPI on the same ranks, and the two terms of the model in
 * docs/mpi.md: mpirun -n 2 build/defft-mpi-bench [POINTS_A_SIDE] */
#include "defft_mpi.h"

#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 15, CONTENDERS = 4 };

typedef struct {
    int64_t n, planes;
    int ranks;
    defft_mpi_problem problem;
    size_t bytes;
    void *in, *out, *theirs;
    defft_mpi_plan *plan;
    defft_plan *planes_alone, *columns_alone;
    fftw_plan wide;
    fftwf_plan narrow;
} contest;

static void require(int holds, const char *why) {
    if (holds)
        return;
    (void)fprintf(stderr, "defft-mpi-bench: %s\n", why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void run_defft(const contest *c) {
    require(!defft_mpi_execute(c->plan, c->in, c->out, NULL), defft_mpi_last_error());
}

static void run_fftw(const contest *c) {
    if (c->wide)
        fftw_execute(c->wide);
    else
        fftwf_execute(c->narrow);
}

static void run_arithmetic(const contest *c) {
    require(!defft_execute(c->planes_alone, c->in, c->theirs, NULL) &&
                !defft_execute(c->columns_alone, c->theirs, c->out, NULL),
            defft_last_error());
}

static void run_exchange(const contest *c) {
    int each = (int)(c->bytes / c->ranks / sizeof(double));
    MPI_Alltoall(c->in, each, MPI_DOUBLE, c->out, each, MPI_DOUBLE, MPI_COMM_WORLD);
}

static defft_plan *local_plan(const contest *c, const int64_t *shape, uint32_t mask) {
    defft_problem p = defft_array(DEFFT_C2C, 3, shape, mask, DEFFT_HOST);
    defft_plan *plan;
    p.precision = p.in_type = p.out_type = c->problem.precision;
    p.threads = 1;
    require(!defft_plan_create(&p, &plan), defft_last_error());
    return plan;
}

static void prepare(contest *c) {
    int64_t n = c->n;
    unsigned flags = FFTW_MEASURE | (c->problem.layout ? FFTW_MPI_TRANSPOSED_OUT : 0);
    c->bytes = c->planes * n * n * (c->problem.precision == DEFFT_F64 ? 16 : 8);
    c->in = aligned_alloc(64, c->bytes);
    c->out = aligned_alloc(64, c->bytes);
    c->theirs = aligned_alloc(64, c->bytes);
    require(c->in && c->out && c->theirs, "out of memory");
    require(!defft_mpi_plan_create(&c->problem, MPI_COMM_WORLD, &c->plan), defft_mpi_last_error());
    c->planes_alone = local_plan(c, (const int64_t[]){c->planes, n, n}, 6);
    c->columns_alone = local_plan(c, (const int64_t[]){n, c->planes, n}, 1);
    if (c->problem.precision == DEFFT_F64)
        c->wide =
            fftw_mpi_plan_dft_3d(n, n, n, c->in, c->theirs, MPI_COMM_WORLD, FFTW_FORWARD, flags);
    else
        c->narrow =
            fftwf_mpi_plan_dft_3d(n, n, n, c->in, c->theirs, MPI_COMM_WORLD, FFTW_FORWARD, flags);
    for (int64_t i = 0; i < 2 * c->planes * n * n; i++)
        if (c->wide)
            ((double *)c->in)[i] = drand48() - 0.5;
        else
            ((float *)c->in)[i] = (float)(drand48() - 0.5);
}

static double number(const contest *c, const void *array, int64_t index) {
    return c->wide ? ((const double *)array)[index] : ((const float *)array)[index];
}

/* FFTW's transposed output also swaps the first two axes in memory. */
static void check_agreement(const contest *c) {
    int64_t row = 2 * c->n;
    double error = 0, size = 0;
    run_defft(c);
    run_fftw(c);
    for (int64_t r = 0; r < c->planes * c->n; r++) {
        int64_t their_row = c->problem.layout ? r % c->planes * c->n + r / c->planes : r;
        for (int64_t i = 0; i < row; i++) {
            double theirs = number(c, c->theirs, their_row * row + i);
            error += pow(number(c, c->out, r * row + i) - theirs, 2);
            size += theirs * theirs;
        }
    }
    require(sqrt(error / size) < (c->wide ? 2e-15 : 1e-6), "the two libraries disagree");
}

/* The contenders take turns, so that a busy spell of the machine hits them alike. */
static void fastest_times(const contest *c, double *best) {
    void (*const contenders[CONTENDERS])(const contest *) = {run_defft, run_fftw, run_arithmetic,
                                                             run_exchange};
    for (int i = 0; i < ROUNDS * CONTENDERS; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        contenders[i % CONTENDERS](c);
        double ms = 1e3 * (MPI_Wtime() - start);
        MPI_Allreduce(MPI_IN_PLACE, &ms, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        best[i % CONTENDERS] = i < CONTENDERS ? ms : fmin(ms, best[i % CONTENDERS]);
    }
}

static void release(contest *c) {
    defft_mpi_plan_destroy(c->plan);
    defft_plan_destroy(c->planes_alone);
    defft_plan_destroy(c->columns_alone);
    fftw_destroy_plan(c->wide);
    fftwf_destroy_plan(c->narrow);
    free(c->in);
    free(c->out);
    free(c->theirs);
}

static void compete(int64_t n, int ranks, defft_type precision, defft_mpi_layout layout, int me) {
    contest c = {.n = n, .planes = n / ranks, .ranks = ranks};
    double ms[CONTENDERS];
    c.problem = defft_mpi_array(DEFFT_C2C, 3, (const int64_t[]){n, n, n}, DEFFT_HOST);
    c.problem.precision = precision;
    c.problem.layout = layout;
    prepare(&c);
    check_agreement(&c);
    fastest_times(&c, ms);
    int exchanges = ranks == 1 ? 0 : layout ? 1 : 2;
    if (me == 0)
        printf("%-4s %-10s %8.1f %8.1f %8.2f %10.1f %8.1f %8.1f\n", c.wide ? "f64" : "f32",
               layout ? "transposed" : "natural", ms[0], ms[1], ms[1] / ms[0], ms[2], ms[3],
               ms[2] + exchanges * ms[3]);
    release(&c);
}

int main(int argc, char **argv) {
    int me, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    fftw_mpi_init();
    fftwf_mpi_init();
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
    require(n > 0 && n <= 1024 && n % ranks == 0,
            "the side must be a multiple of the ranks, up to 1024");
    srand48(me);
    if (me == 0)
        printf("%ld^3 complex on %d ranks, fastest of %d, in ms\n%-15s %8s %8s %8s %10s %8s %8s\n",
               n, ranks, ROUNDS, "", "defft", "FFTW-MPI", "speed-up", "arithmetic", "exchange",
               "model");
    for (defft_type precision = DEFFT_F32; precision <= DEFFT_F64; precision++) {
        compete(n, ranks, precision, DEFFT_MPI_NATURAL, me);
        if (ranks > 1)
            compete(n, ranks, precision, DEFFT_MPI_TRANSPOSED_OUT, me);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
