/* One case on one library: the transforms and helper kernels that a user of that library needs. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "library.h"

/* Device arrays that all jobs share. */
typedef struct {
    void *in, *out, *reference;
    void *spectrum, *staged; /* between the steps of a job */
} job_buffers;

typedef struct {
    const library *library;
    const bench_case *c;
    const job_buffers *buffers;
    void *out;
    int count; /* of transforms */
    bench_case transforms[2];
    void *plans[2];
    size_t in_step, out_step; /* bytes from one call's arrays to the next's */
    int64_t call;
} job;

/* Large enough for each of the cases. They last as long as the process. */
bool job_buffers_allocate(const case_list *list, job_buffers *buffers);

/* Whether the comparison makes sense for this library. */
bool job_applies(const library *l, const bench_case *c);

/* Safe to destroy after a failure too. The job writes to buffers->out until `out` is changed. */
bool job_plan(job *j, const library *l, const bench_case *c, const job_buffers *buffers, bool lean);
void job_destroy(job *j);

/* Calls that make up the whole case. */
int job_calls(const bench_case *c);

/* One call, and the refill that it needs if it destroys its input. */
device_task job_task(job *j);

/* Queues the whole case on fresh input and a poisoned output. */
bool job_run_clean(job *j);

/* device_spot_error of the latest job_run_clean. Of several transforms it checks the last. */
double job_spot_error(const job *j);

size_t job_workspace_bytes(const job *j);

#endif
