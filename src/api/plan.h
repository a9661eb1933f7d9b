/* A plan is a small handle on compiled work that many plans may share. */
#ifndef DEFFT_PLAN_H
#define DEFFT_PLAN_H

#include "base/cache.h"
#include "cpu/cpu.h"
#include "cuda/program.h"

typedef struct {
    problem problem;
    const cuda_context *context; /* NULL on the host */
} plan_key;

/* Has one back end, or none for an empty batch. */
typedef struct {
    cache_entry entry;
    plan_key key;
    cpu_plan *cpu;
    cuda_program *cuda;
    defft_plan_info info; /* as users see it */
    byte_range in_range, out_range;
} compiled_plan;

struct defft_plan {
    compiled_plan *compiled;
    bool inverse;
    double scale;
};

/* The caller's workspace may start anywhere, so it is this much larger than a back end's. */
enum { WORKSPACE_SLACK = WORKSPACE_ALIGNMENT - 1 };

/* For tests and tuning: defft_plan_create past the plan cache, with a steered GPU planner that
 * plans for `device`, or for the current one if that is NULL. Kernels are still cached. */
defft_status plan_create_steered(const defft_problem *described, gpu_steering steering,
                                 const gpu_device *device, defft_plan **plan);

#endif
