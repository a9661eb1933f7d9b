/* Runs a transform from file to file, in pieces along a batch axis. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include "sink.h"
#include "source.h"

typedef struct {
    defft_problem settings; /* everything but the axes */
    array in, out;
    bool transformed[ARRAY_MAX_RANK];
    int real_axis;         /* the one that R2C halves and C2R restores */
    int64_t memory_budget; /* bytes for one piece's input and output, unless one member is more */
} file_transform;

void stream_transform(const file_transform *t, source *from, const sink *to);

#endif
