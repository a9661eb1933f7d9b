#include "outcome.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local char last_error[sizeof(outcome) + 32];

const char *defft_mpi_last_error(void) { return last_error; }

bool refuse(outcome *o, defft_status status, const char *format, ...) {
    if (o->status != DEFFT_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(o->message, sizeof o->message, format, arguments);
    va_end(arguments);
    o->status = status;
    return false;
}

bool note_defft(outcome *o, defft_status status) {
    return status ? refuse(o, status, "%s", defft_last_error()) : o->status == DEFFT_OK;
}

bool note_mpi(outcome *o, int code) {
    if (code == MPI_SUCCESS)
        return o->status == DEFFT_OK;
    char words[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, words, &length);
    return refuse(o, DEFFT_DRIVER_ERROR, "MPI failed: %s", words);
}

void *allocate_or_refuse(outcome *o, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        refuse(o, DEFFT_OUT_OF_MEMORY, "out of host memory");
    return memory;
}

defft_status conclude(const outcome *o) {
    if (o->status != DEFFT_OK)
        (void)snprintf(last_error, sizeof last_error, "%s", o->message);
    return o->status;
}

defft_status agree(outcome *o, MPI_Comm comm) {
    int failing = INT_MAX;
    if (o->status != DEFFT_OK)
        MPI_Comm_rank(comm, &failing);
    note_mpi(o, MPI_Allreduce(MPI_IN_PLACE, &failing, 1, MPI_INT, MPI_MIN, comm));
    if (failing == INT_MAX)
        return conclude(o);
    note_mpi(o, MPI_Bcast(o, sizeof *o, MPI_BYTE, failing, comm));
    (void)snprintf(last_error, sizeof last_error, "rank %d: %s", failing, o->message);
    return o->status;
}
