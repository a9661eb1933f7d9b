/* Where the array lies at each stage of a transform. It is arithmetic alone, so each rank can work
 * out every other rank's part. */
#ifndef DEFFT_MPI_ROUTE_H
#define DEFFT_MPI_ROUTE_H

#include "defft_mpi.h"

#include <stdbool.h>

enum { AXES = DEFFT_MPI_MAX_AXES, MAX_HOPS = 4, WHOLE = -1 };

/* For each axis, the dimension of the grid that splits it, or WHOLE. */
typedef struct {
    int split[AXES];
} distribution;

/* The axes of an array in memory, slowest first. */
typedef struct {
    int axes[AXES];
} axis_order;

extern const axis_order row_major;

/* Transforms some whole axes, then moves the array to the next hop's distribution, a chunk at a
 * time. The last hop moves nothing, and the first or last may transform nothing. */
typedef struct {
    distribution at;
    axis_order order; /* in which the array arrives */
    unsigned transform_mask;
    defft_kind kind;
    int chunk_axis;
    int64_t thickness; /* of a chunk */
} hop;

typedef struct {
    int grid[2];
    int64_t shape[AXES], complex_shape[AXES];
    int count;
    hop hops[MAX_HOPS];
} route;

/* `p` is valid for this many ranks. Chunks have about `chunk_elements` elements. */
route route_for(const defft_mpi_problem *p, int ranks, int64_t chunk_elements);

/* A rank's part of the array before hop h's transform, or after it. */
defft_mpi_block route_block(const route *r, int h, int rank, bool after);

int64_t hop_chunk_count(const hop *h, defft_mpi_block block);
defft_mpi_block hop_chunk(const hop *h, defft_mpi_block block, int64_t index);

defft_mpi_block block_overlap(defft_mpi_block a, defft_mpi_block b);

/* In elements, when the block is packed in that order. */
int64_t block_stride(defft_mpi_block block, axis_order order, int axis);

#endif
