/* defft_mpi: 2D and 3D transforms of an array that is spread over MPI ranks.
 *
 *     defft_mpi_problem problem = defft_mpi_array(DEFFT_C2C, 3, shape, DEFFT_HOST);
 *     defft_mpi_plan *plan;
 *     if (defft_mpi_plan_create(&problem, MPI_COMM_WORLD, &plan))
 *         return complain(defft_mpi_last_error());
 *     defft_mpi_block mine = defft_mpi_input_block(plan);
 *     ... fill `in` with this rank's block ...
 *     defft_status status = defft_mpi_execute(plan, in, out, NULL);
 *     defft_mpi_plan_destroy(plan);
 *
 * Creating, executing and destroying a plan are collective. A failure on one rank is returned on
 * all. docs/mpi.md is the reference. */
#ifndef DEFFT_MPI_H
#define DEFFT_MPI_H

#include "defft.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DEFFT_MPI_MAX_AXES 3

/* The grid of ranks splits axes 0 and 1 of a natural array, and axes 1 and 2 of a transposed one.
 * Either side that is transposed saves an exchange. The real side is always natural. */
typedef enum {
    DEFFT_MPI_NATURAL,
    DEFFT_MPI_TRANSPOSED_OUT,
    DEFFT_MPI_TRANSPOSED_IN
} defft_mpi_layout;

/* Start from defft_mpi_array. Grows like defft_problem. Only `memory`, `in_place` and `threads` may
 * differ between ranks. */
typedef struct {
    size_t size; /* sizeof(defft_mpi_problem) */
    defft_kind kind;
    defft_direction direction;
    defft_memory memory;
    defft_type precision; /* of the arithmetic and the arrays: DEFFT_F32 or DEFFT_F64 */
    defft_norm norm;
    defft_mpi_layout layout;
    int32_t in_place; /* 1: the plan also accepts in == out, with room for the larger block */
    int32_t threads;  /* of each host rank; 1 by default, and 0 for each available core */
    /* {ranks, 1} is slabs, and others are pencils, which need 3 axes. {0, 0} is slabs as long as
     * each rank gets one. */
    int32_t grid[2];
    int64_t rank;                      /* the number of axes: 2 or 3 */
    int64_t shape[DEFFT_MPI_MAX_AXES]; /* of the real side; the last axis is the real one */
} defft_mpi_problem;

/* One rank's part of an array, packed in row-major order. It may be empty. A 2D array has a third
 * axis of one element. */
typedef struct {
    int64_t start[DEFFT_MPI_MAX_AXES];
    int64_t count[DEFFT_MPI_MAX_AXES];
    int64_t elements;
} defft_mpi_block;

typedef struct defft_mpi_plan defft_mpi_plan;

/* Natural f32 arrays, with the direction and norm of defft_array. */
static inline defft_mpi_problem defft_mpi_array(defft_kind kind, int rank, const int64_t *shape,
                                                defft_memory memory) {
    defft_mpi_problem problem = {sizeof problem,
                                 kind,
                                 kind == DEFFT_C2R ? DEFFT_INVERSE : DEFFT_FORWARD,
                                 memory,
                                 DEFFT_F32,
                                 DEFFT_NORM_BACKWARD,
                                 DEFFT_MPI_NATURAL,
                                 0,
                                 1,
                                 {0, 0},
                                 rank,
                                 {0, 0, 0}};
    for (int i = 0; shape && i < rank && i < DEFFT_MPI_MAX_AXES; i++)
        problem.shape[i] = shape[i];
    return problem;
}

/* The plan talks on its own duplicate of `comm`. On failure *plan is NULL. */
DEFFT_API DEFFT_MUST_CHECK defft_status defft_mpi_plan_create(const defft_mpi_problem *problem,
                                                              MPI_Comm comm, defft_mpi_plan **plan);

/* The same, for Fortran's handle of a communicator. */
DEFFT_API DEFFT_MUST_CHECK defft_status defft_mpi_plan_create_fortran(
    const defft_mpi_problem *problem, MPI_Fint comm, defft_mpi_plan **plan);

/* Before MPI_Finalize. Accepts NULL. */
DEFFT_API void defft_mpi_plan_destroy(defft_mpi_plan *plan);

DEFFT_API defft_mpi_block defft_mpi_input_block(const defft_mpi_plan *plan);
DEFFT_API defft_mpi_block defft_mpi_output_block(const defft_mpi_plan *plan);

/* Returns when `out` is complete. An empty block's pointer may be NULL. A device plan follows the
 * work already on `stream`. A plan owns its buffers, so it serves one execution at a time. */
DEFFT_API DEFFT_MUST_CHECK defft_status defft_mpi_execute(defft_mpi_plan *plan, const void *in,
                                                          void *out, void *stream);

/* The message of this thread's latest failure, which names the rank that it came from. */
DEFFT_API const char *defft_mpi_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
