#include "variants.h"

#include "log.h"

#include <string.h>

static cufft_result translate(defft_status status, bool is_executing) {
    switch (status) {
    case DEFFT_INVALID_ARGUMENT:
        return is_executing ? CUFFT_INVALID_VALUE : CUFFT_INVALID_SIZE;
    case DEFFT_OVERLAP:
    case DEFFT_WORKSPACE_LIMIT:
        return CUFFT_NOT_SUPPORTED;
    case DEFFT_OUT_OF_MEMORY:
        return CUFFT_ALLOC_FAILED;
    case DEFFT_WRONG_CONTEXT:
        return CUFFT_INVALID_DEVICE;
    default:
        return is_executing ? CUFFT_EXEC_FAILED : CUFFT_INTERNAL_ERROR;
    }
}

cufft_result refuse_status(defft_status status, bool is_executing) {
    return refuse(translate(status, is_executing), defft_last_error());
}

static void log_plan(const defft_problem *problem, const defft_plan *plan) {
    char words[900], *rest;
    defft_problem_format(problem, words, sizeof words);
    log_line("plan %s", words);
    defft_plan_explain(plan, words, sizeof words);
    for (char *step = strtok_r(words, "\n", &rest); step; step = strtok_r(NULL, "\n", &rest))
        log_line("  %s", step);
}

static defft_status plan_placement(variants *v, bool in_place, int64_t workspace_limit) {
    defft_problem problem = request_problem(&v->request, in_place);
    problem.workspace_limit = workspace_limit;
    defft_plan **plan = &v->plans[in_place][problem.direction];
    defft_plan_info info = {.size = sizeof info};
    defft_status status = defft_plan_create(&problem, plan);
    if (status == DEFFT_OK)
        status = defft_plan_get_info(*plan, &info);
    if (status != DEFFT_OK)
        return status;
    if ((size_t)info.workspace_bytes > v->work_bytes)
        v->work_bytes = info.workspace_bytes;
    if (log_is_on())
        log_plan(&problem, *plan);
    if (problem.kind != DEFFT_C2C)
        return DEFFT_OK;
    problem.direction = DEFFT_INVERSE;
    return defft_plan_create(&problem, &v->plans[in_place][DEFFT_INVERSE]);
}

cufft_result variants_create(const request *r, int64_t workspace_limit, variants *v) {
    cufft_result checked = request_check(r);
    if (checked != CUFFT_SUCCESS)
        return checked;
    variants made = {.request = *r};
    defft_status status = plan_placement(&made, false, workspace_limit);
    if (status == DEFFT_OK) {
        status = plan_placement(&made, true, workspace_limit);
        if (status == DEFFT_OVERLAP || status == DEFFT_WORKSPACE_LIMIT)
            status = DEFFT_OK;
    }
    if (status != DEFFT_OK) {
        variants_destroy(&made);
        return refuse_status(status, false);
    }
    *v = made;
    return CUFFT_SUCCESS;
}

void variants_destroy(variants *v) {
    for (int in_place = 0; in_place < 2; in_place++)
        for (int direction = 0; direction < 2; direction++)
            defft_plan_destroy(v->plans[in_place][direction]);
}
