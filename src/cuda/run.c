/* Queues one execution of a program, on a stream or into the graph that it is capturing. */
#include "base/integer.h"
#include "cuda/loaded.h"

enum { FIRST_DRIVER_TO_CAPTURE_DEPENDENT_LAUNCH = 12030 };

typedef struct {
    const cuda_program *program;
    problem_run run;
    cu_stream stream;
    bool may_overlap_launches;
} execution;

static defft_status launch(void *context, int kernel, int64_t blocks, uint64_t *params) {
    const execution *e = context;
    const resident *r = e->program->resident;
    if (blocks > INT32_MAX)
        return fail(DEFFT_INTERNAL_ERROR, "a launch has more blocks than a grid holds");
    params[GPU_PARAM_TABLE] = r->memory + e->program->table_offsets[kernel];
    return module_launch(r->modules[kernel], (unsigned)blocks, params, e->stream,
                         e->may_overlap_launches);
}

static defft_status zero(void *context, void *address, size_t bytes) {
    const execution *e = context;
    return CU(cuMemsetD8Async, (cu_address)address, 0, bytes, e->stream);
}

static defft_status queue(execution *e) {
    return gpu_schedule_run(e->program->schedule, &e->run, &(gpu_queue){e, launch, zero});
}

static bool needs_scratch(const execution *e) {
    return e->program->workspace_bytes > 0 && !e->run.workspace;
}

/* ---- On a stream ---- */

typedef struct {
    cu_address start;
    size_t bytes;
} allocation;

/* A kernel that touches ordinary host memory kills the whole context. The latest allocations seen
 * are remembered, so that a loop over the same arrays asks the driver nothing. */
static defft_status check_reachable(const void *pointer, const char *name) {
    static _Thread_local allocation seen[8];
    static _Thread_local unsigned next;
    cu_address address = (cu_address)pointer;
    if (!pointer)
        return DEFFT_OK;
    for (int i = 0; i < COUNT_OF(seen); i++)
        if (address - seen[i].start < seen[i].bytes)
            return DEFFT_OK;
    unsigned memory_type = 0;
    allocation found = {0};
    unsigned questions[] = {POINTER_MEMORY_TYPE, POINTER_RANGE_START, POINTER_RANGE_BYTES};
    void *answers[] = {&memory_type, &found.start, &found.bytes};
    TRY(CU(cuPointerGetAttributes, COUNT_OF(questions), questions, answers, address));
    if (memory_type == 0)
        return fail(DEFFT_INVALID_ARGUMENT,
                    "%s is not device, managed or pinned memory, and this is a device plan", name);
    seen[next++ % COUNT_OF(seen)] = found;
    return DEFFT_OK;
}

static defft_status check_all_reachable(const problem_run *run) {
    TRY(check_reachable(run->in, "in"));
    TRY(check_reachable(run->out, "out"));
    TRY(check_reachable(run->workspace, "workspace"));
    TRY(check_reachable(run->in_offsets, "in_offsets"));
    return check_reachable(run->out_offsets, "out_offsets");
}

static defft_status queue_with_pool(execution *e, cu_pool pool) {
    if (!pool)
        return fail(DEFFT_WORKSPACE_LIMIT, "workspace is NULL, and this GPU has no memory pools");
    cu_address scratch;
    TRY(CU(cuMemAllocFromPoolAsync, &scratch, e->program->workspace_bytes, pool, e->stream));
    e->run.workspace = (void *)scratch;
    defft_status status = queue(e);
    cu_result freed = driver.cuMemFreeAsync(scratch, e->stream);
    return status != DEFFT_OK ? status : driver_status(freed, "cuMemFreeAsync");
}

static defft_status run_on_stream(execution *e) {
    const cuda_context *context = e->program->resident->context;
    if (!context->reads_pageable_memory)
        TRY(check_all_reachable(&e->run));
    if (!needs_scratch(e))
        return queue(e);
    unsigned mode = capture_relax();
    defft_status status = queue_with_pool(e, context->pool);
    capture_restore(mode);
    return status;
}

/* ---- Into a graph ---- */

/* The graph owns its scratch: an allocation node would forbid cloning it. Executions captured one
 * after another on one stream run in order, so they share. */
static defft_status take_graph_scratch(execution *e, cu_graph graph, uint64_t capture) {
    static _Thread_local struct {
        uint64_t capture;
        cu_stream stream;
        allocation scratch;
    } latest;
    size_t bytes = e->program->workspace_bytes;
    if (latest.capture != capture || latest.stream != e->stream || latest.scratch.bytes < bytes) {
        resident *scratch;
        unsigned mode = capture_relax();
        defft_status status = resident_create(e->program->resident->context, bytes, 0, &scratch);
        capture_restore(mode);
        TRY(status);
        allocation taken = {scratch->memory, bytes};
        status = resident_attach(scratch, graph);
        resident_release(scratch);
        TRY(status);
        latest.capture = capture;
        latest.stream = e->stream;
        latest.scratch = taken;
    }
    e->run.workspace = (void *)latest.scratch.start;
    return DEFFT_OK;
}

static defft_status run_into_graph(execution *e) {
    unsigned state;
    uint64_t capture;
    cu_graph graph;
    TRY(CU(cuStreamGetCaptureInfo_v2, e->stream, &state, &capture, &graph, NULL, NULL));
    if (state != CAPTURE_ACTIVE)
        return fail(DEFFT_DRIVER_ERROR, "stream: an earlier error has invalidated its capture");
    TRY(resident_attach(e->program->resident, graph));
    if (needs_scratch(e))
        TRY(take_graph_scratch(e, graph, capture));
    e->may_overlap_launches = driver.version >= FIRST_DRIVER_TO_CAPTURE_DEPENDENT_LAUNCH;
    return queue(e);
}

static defft_status run_in_context(execution *e) {
    unsigned state = CAPTURE_NONE;
    if (e->stream) /* the default stream cannot capture */
        TRY(CU(cuStreamIsCapturing, e->stream, &state));
    return state == CAPTURE_NONE ? run_on_stream(e) : run_into_graph(e);
}

defft_status cuda_program_run(const cuda_program *program, const problem_run *run, void *stream) {
    const cuda_context *context = program->resident->context;
    execution e = {program, *run, stream, true};
    bool is_current = false;
    TRY(context_check_caller(context, &is_current));
    if (is_current)
        return run_in_context(&e);
    TRY(CU(cuCtxSetCurrent, context->handle));
    defft_status status = run_in_context(&e);
    driver.cuCtxSetCurrent(NULL);
    return status;
}
