#include "suite/target.h"

#include "api/plan.h"
#include "base/error.h"
#include "base/integer.h"
#include "support/allocate.h"

#include <string.h>

static defft_status check_fit(const gpu_kernel *kernel, const gpu_device *device) {
    if (kernel->shared_bytes <= device->shared_per_block &&
        kernel->cluster <= device->max_cluster &&
        kernel->entry.threads * kernel->entry.blocks_per_sm <= device->threads_per_sm &&
        kernel->entry.sm == device->sm && (device->dependent_launch || !kernel->dependent_launch))
        return DEFFT_OK;
    return fail(DEFFT_INTERNAL_ERROR,
                "kernel %s does not fit the device: sm_%d, %d blocks of %d threads an SM, "
                "%d shared bytes, cluster of %d, dependent launch %d",
                kernel->name, kernel->entry.sm, kernel->entry.blocks_per_sm, kernel->entry.threads,
                kernel->shared_bytes, kernel->cluster, kernel->dependent_launch);
}

static defft_status plan_for_emulator(subject *s) {
    const gpu_device *device = &s->target.device->limits;
    problem canonical;
    TRY(problem_canonical(&s->problem, &canonical));
    TRY(gpu_schedule_create(&canonical, device, s->target.steering, &s->schedule));
    gpu_schedule_info(s->schedule, &s->info);
    for (int i = 0; i < s->info.kernels; i++)
        TRY(check_fit(gpu_schedule_kernel(s->schedule, i), device));
    return DEFFT_OK;
}

defft_status subject_plan(subject *s, target on, const defft_problem *described) {
    *s = (subject){.target = on, .problem = *described, .info.size = sizeof s->info};
    s->problem.memory = on.kind == ON_CPU ? DEFFT_HOST : DEFFT_DEVICE;
    if (on.kind == ON_EMULATOR)
        return plan_for_emulator(s);
    TRY(plan_create_steered(&s->problem, on.steering, on.device ? &on.device->limits : NULL,
                            &s->plan));
    return defft_plan_get_info(s->plan, &s->info);
}

void subject_destroy(subject *s) {
    if (s->schedule)
        gpu_schedule_destroy(s->schedule);
    if (s->plan)
        defft_plan_destroy(s->plan);
}

void subject_explain(const subject *s, text *out) {
    if (s->schedule) {
        gpu_schedule_explain(s->schedule, out);
        return;
    }
    char steps[4096];
    defft_plan_explain(s->plan, steps, sizeof steps);
    text_add(out, "%s", steps);
}

unsigned subject_ways(const subject *s) {
    unsigned ways = 0;
    for (int k = 0; s->schedule && k < s->info.kernels; k++) {
        const gpu_kernel *kernel = gpu_schedule_kernel(s->schedule, k);
        ways |= kernel->cluster > 1 ? GPU_CLUSTER : 0;
        for (int i = 0; i < kernel->code.count; i++)
            ways |= kernel->code.nodes[i].op == IR_AWAIT ? GPU_RING : 0;
    }
    return ways;
}

static defft_status emulate(const subject *s, const execution *x) {
    const gpu_kernel **kernels = allocate(s->info.kernels, sizeof *kernels);
    for (int i = 0; i < s->info.kernels; i++)
        kernels[i] = gpu_schedule_kernel(s->schedule, i);
    emulator *e = emulator_create(&(emulator_setup){.kernels = kernels,
                                                    .kernel_count = (int)s->info.kernels,
                                                    .buffers = x->buffers,
                                                    .buffer_count = ROLE_COUNT,
                                                    .seed = x->seed,
                                                    .counts = x->counts});
    gpu_queue queue = emulator_queue(e);
    problem_run run = {.in = x->run.in,
                       .out = x->run.out,
                       .workspace = x->run.workspace,
                       .in_offsets = x->run.in_offsets,
                       .out_offsets = x->run.out_offsets,
                       .inverse = s->problem.direction == DEFFT_INVERSE,
                       .scale = problem_scale(&s->problem)};
    defft_status status = gpu_schedule_run(s->schedule, &run, &queue);
    emulator_destroy(e);
    free(kernels);
    return status;
}

defft_status subject_run(const subject *s, const execution *x) {
    return s->schedule ? emulate(s, x) : defft_execute_run(s->plan, &x->run);
}

defft_status target_alloc(target_kind kind, size_t bytes, void **memory) {
    if (kind == ON_GPU)
        return defft_device_alloc(bytes, memory);
    *memory = allocate_aligned(bytes);
    return DEFFT_OK;
}

void target_free(target_kind kind, void *memory) {
    if (kind == ON_GPU)
        defft_device_free(memory);
    else
        free(memory);
}

defft_status target_copy(target_kind kind, void *to, const void *from, size_t bytes) {
    if (kind == ON_GPU)
        return defft_device_copy(to, from, bytes);
    memcpy(to, from, bytes);
    return DEFFT_OK;
}
