#include "cpu/lookahead.h"

#include "base/integer.h"
#include "cpu/builder.h"
#include <stdlib.h>
int KN[16];
__attribute__((constructor)) static void knobs(void) {
    for (int i = 0; i < 16; i++) {
        char n[4] = {'K', 'A' + i, 0};
        char *v = getenv(n);
        KN[i] = v ? atoi(v) : 0;
    }
}

footprint footprint_of(const cpu_job *block, job_side side) {
    cpu_job axes = {.batch_rank = block->rank + block->batch_rank};
    for (int i = 0; i < axes.batch_rank; i++) {
        const job_axis a = i < block->rank ? block->transform[i] : block->batch[i - block->rank];
        axes.batch[i] = (job_axis){i < block->rank ? job_extent(block, i, side) : a.n,
                                   {a.stride[side], a.stride[side]}};
    }
    job_simplify(&axes);
    footprint shape = {1, job_element_bytes(block, side), 0};
    for (int i = axes.batch_rank - 1; i >= 0; i--) {
        const int64_t n = axes.batch[i].n, stride = axes.batch[i].stride[side];
        if (shape.rows > 1)
            return (footprint){0};
        if (stride >= 0 && stride <= shape.row_bytes + CACHE_LINE)
            shape.row_bytes += (n - 1) * stride;
        else
            shape.rows = n, shape.stride = stride;
    }
    return shape;
}

void lookahead_aim(lookahead *ahead, const char *in, const char *out) {
    const char *const places[2] = {in, in && out != in ? out : NULL};
    for (job_side side = INPUT; side <= OUTPUT; side++) {
        const footprint shape = ahead->shapes[side];
        const int64_t lines = shape.rows * (shape.row_bytes / CACHE_LINE + 1);
        ahead->streams[side] =
            (prefetch_stream){.row = places[side],
                              .rows_left = places[side] && ahead->work ? shape.rows : 0,
                              .lines_a_unit = (float)lines / (float)max64(1, ahead->work),
                              .lines_owed = 1};
    }
    ahead->work = 0;
}

static void issue(prefetch_stream *s, footprint shape, int64_t work) {
    s->lines_owed += s->lines_a_unit * (float)work;
    int64_t lines = (int64_t)s->lines_owed;
    s->lines_owed -= (float)lines;
    const char *row = s->row;
    int64_t done = s->done, rows_left = s->rows_left;
    while (lines > 0 && rows_left > 0) {
        const char *first = row - (uintptr_t)row % CACHE_LINE;
        const int64_t size = row + shape.row_bytes - first;
        for (; lines > 0 && done < size; lines--, done += CACHE_LINE)
            __builtin_prefetch(first + done);
        if (done >= size)
            row += shape.stride, done = 0, rows_left--;
    }
    s->row = row, s->done = done, s->rows_left = rows_left;
}

void lookahead_issue(lookahead *ahead, int64_t work) {
    ahead->work += work;
    for (job_side side = INPUT; side <= OUTPUT; side++)
        if (ahead->streams[side].rows_left > 0)
            issue(&ahead->streams[side], ahead->shapes[side], work);
}
