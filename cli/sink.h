/* The output file. It is written under another name and renamed when complete, so a failure or a
 * signal leaves nothing behind, and any older file as it was. One can be open at a time. */
#ifndef CLI_SINK_H
#define CLI_SINK_H

#include "array.h"

typedef struct {
    const char *name;
    char *target; /* the file that `name` leads to */
    int descriptor;
    int element_bytes;
    int64_t data_offset;
} sink;

/* Exits unless the name ends in .npy, or in .raw for bare samples. */
void sink_check_name(const char *name);

sink sink_open(const char *name, const array *a);

/* Writes `count` elements, from number `first` in storage order. */
void sink_write(const sink *s, int64_t first, int64_t count, const void *data);

void sink_commit(const sink *s);

#endif
