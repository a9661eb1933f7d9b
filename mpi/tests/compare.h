/* Runs a distributed transform and compares it with the transform of the whole array. */
#ifndef DEFFT_MPI_COMPARE_H
#define DEFFT_MPI_COMPARE_H

#include "defft_mpi.h"

#include <stdbool.h>

/* Collective. Prints what is wrong. */
bool transforms_right(const defft_mpi_problem *p, MPI_Comm comm);

#endif
