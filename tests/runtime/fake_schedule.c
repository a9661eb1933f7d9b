#include "fake_schedule.h"

#include "base/error.h"
#include "support/allocate.h"

struct gpu_schedule {
    int count;
    gpu_kernel kernels[FAKE_LONG_KERNELS];
};

defft_status gpu_schedule_create(const problem *p, const gpu_device *device, gpu_steering steering,
                                 gpu_schedule **schedule) {
    gpu_schedule *s = *schedule = allocate(1, sizeof *s);
    int n = (int)p->transform[0].n + steering.variant;
    s->count = n < FAKE_LONG ? 1 : FAKE_LONG_KERNELS;
    for (int i = 0; i < s->count; i++) {
        gpu_kernel *k = &s->kernels[i];
        snprintf(k->name, sizeof k->name, "fake_%d_%d", n, i);
        k->entry = (ptx_entry){.name = k->name,
                               .sm = device->sm,
                               .params = GPU_PARAMS,
                               .threads = 32,
                               .blocks_per_sm = 1};
        ir_effect(&k->code, IR_BARRIER, 0, 0);
        ir_finish(&k->code);
        k->shared_bytes = device->shared_per_block;
        k->cluster = n < FAKE_LONG ? 1 : device->max_cluster;
        k->dependent_launch = device->dependent_launch;
        k->table_bytes = n;
        k->table = allocate(1, 1); /* the mock driver does not read it */
    }
    return DEFFT_OK;
}

void gpu_schedule_trim(gpu_schedule *schedule) {
    for (gpu_kernel *k = schedule->kernels; k < schedule->kernels + schedule->count; k++) {
        if (k->table)
            ir_free(&k->code);
        free(k->table);
        k->table = NULL;
    }
}

void gpu_schedule_destroy(gpu_schedule *schedule) {
    gpu_schedule_trim(schedule);
    free(schedule);
}

void gpu_schedule_info(const gpu_schedule *schedule, defft_plan_info *info) {
    info->kernels = info->launches = info->trips = schedule->count;
    info->workspace_bytes = schedule->count > 1 ? FAKE_WORKSPACE : 0;
}

void gpu_schedule_explain(const gpu_schedule *schedule, text *out) {
    text_add(out, "%s", schedule->kernels[0].name);
}

const gpu_kernel *gpu_schedule_kernel(const gpu_schedule *schedule, int index) {
    return &schedule->kernels[index];
}

defft_status gpu_schedule_run(const gpu_schedule *schedule, const problem_run *run,
                              const gpu_queue *queue) {
    uint64_t params[GPU_PARAMS] = {[FAKE_PARAM_WORKSPACE] = (uintptr_t)run->workspace};
    if (schedule->count > 1)
        TRY(queue->zero(queue->context, run->workspace, FAKE_WORKSPACE));
    for (int i = 0; i < schedule->count; i++)
        TRY(queue->launch(queue->context, i, schedule->kernels[i].cluster, params));
    return DEFFT_OK;
}
