/* Failures are kept rather than returned at once: a rank that left early would hang the others. */
#ifndef DEFFT_MPI_OUTCOME_H
#define DEFFT_MPI_OUTCOME_H

#include "defft_mpi.h"

#include <stdbool.h>

/* The first failure of one call on one rank. Start from {0}. */
typedef struct {
    defft_status status;
    char message[300];
} outcome;

/* Each says whether all is still well. */
bool refuse(outcome *o, defft_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool note_defft(outcome *o, defft_status status);
bool note_mpi(outcome *o, int code);

/* Zeroed host memory, or NULL and a failure. */
void *allocate_or_refuse(outcome *o, size_t count, size_t size);

/* Makes the failure this thread's latest, without telling other ranks. */
defft_status conclude(const outcome *o);

/* Collective: every rank concludes with the failure of the lowest rank that has one. */
defft_status agree(outcome *o, MPI_Comm comm);

#endif
