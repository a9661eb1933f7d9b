/* Solves -laplacian(u) = f in the periodic cube of side 2 pi, on any number of ranks:
 *
 *     mpirun -n 4 build/examples/mpi_poisson [POINTS_A_SIDE]
 *
 * The spectrum stays transposed between the two transforms, which saves two exchanges. */
#include "defft_mpi.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SIDE = 64 };
static const double tolerance = 1e-12; /* met from 32 points a side */

static int64_t whole_index(const defft_mpi_block *block, int64_t element, int axis) {
    for (int faster = 2; faster > axis; faster--)
        element /= block->count[faster];
    return block->start[axis] + element % block->count[axis];
}

/* The solution is a product of exp(sin(x + axis)) over the axes. */
static void evaluate(const defft_mpi_block *block, int64_t element, int64_t n, double *u,
                     double *f) {
    double curvature = 0;
    *u = 1;
    for (int axis = 0; axis < 3; axis++) {
        double x = 2 * M_PI * (double)whole_index(block, element, axis) / (double)n + axis;
        *u *= exp(sin(x));
        curvature += cos(x) * cos(x) - sin(x);
    }
    *f = -curvature * *u;
    /* The equation leaves the mean open. Each factor's is the Bessel function I0 at 1. */
    *u -= pow(1.2660658777520083, 3);
}

static void divide_by_wave_numbers(const defft_mpi_block *block, int64_t n,
                                   double complex *spectrum) {
    for (int64_t i = 0; i < block->elements; i++) {
        int64_t squares = 0;
        for (int axis = 0; axis < 3; axis++) {
            int64_t k = whole_index(block, i, axis);
            squares += k <= n / 2 ? k * k : (n - k) * (n - k);
        }
        spectrum[i] = squares ? spectrum[i] / (double)squares : 0;
    }
}

/* The largest error on this rank, or -1 if a transform failed. A failed allocation reaches every
 * rank as a NULL argument. */
static double solve(defft_mpi_plan *forward, defft_mpi_plan *inverse, int64_t n) {
    defft_mpi_block space = defft_mpi_input_block(forward), waves = defft_mpi_output_block(forward);
    double *field = malloc(space.elements * sizeof *field), exact, source, error = -1;
    double complex *spectrum = malloc(waves.elements * sizeof *spectrum);
    for (int64_t i = 0; field && i < space.elements; i++)
        evaluate(&space, i, n, &exact, &field[i]);
    if (defft_mpi_execute(forward, field, spectrum, NULL) == DEFFT_OK) {
        divide_by_wave_numbers(&waves, n, spectrum);
        error = defft_mpi_execute(inverse, spectrum, field, NULL) == DEFFT_OK ? 0 : -1;
    }
    for (int64_t i = 0; error >= 0 && i < space.elements; i++) {
        evaluate(&space, i, n, &exact, &source);
        error = isnan(field[i]) ? INFINITY : fmax(error, fabs(field[i] - exact));
    }
    free(field);
    free(spectrum);
    return error;
}

static double plan_and_solve(int64_t n) {
    const int64_t shape[3] = {n, n, n};
    defft_mpi_problem there = defft_mpi_array(DEFFT_R2C, 3, shape, DEFFT_HOST);
    defft_mpi_problem back = defft_mpi_array(DEFFT_C2R, 3, shape, DEFFT_HOST);
    there.precision = back.precision = DEFFT_F64;
    there.layout = DEFFT_MPI_TRANSPOSED_OUT;
    back.layout = DEFFT_MPI_TRANSPOSED_IN;
    defft_mpi_plan *forward, *inverse = NULL;
    double error = -1;
    if (defft_mpi_plan_create(&there, MPI_COMM_WORLD, &forward) == DEFFT_OK &&
        defft_mpi_plan_create(&back, MPI_COMM_WORLD, &inverse) == DEFFT_OK)
        error = solve(forward, inverse, n);
    defft_mpi_plan_destroy(forward);
    defft_mpi_plan_destroy(inverse);
    return error;
}

int main(int argc, char **argv) {
    int me, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_SIDE;
    double error = -1;
    if (argc > 2 || *rest || n < 1) {
        if (me == 0)
            fputs("usage: mpi_poisson [POINTS_A_SIDE]\n", stderr);
    } else {
        error = plan_and_solve(n);
        MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (me == 0 && error < 0)
            fprintf(stderr, "mpi_poisson: %s\n", defft_mpi_last_error());
        else if (me == 0)
            printf("%ld^3 points on %d ranks: largest error %.2e, tolerance %.0e\n", n, ranks,
                   error, tolerance);
    }
    MPI_Finalize();
    return error >= 0 && error <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}
