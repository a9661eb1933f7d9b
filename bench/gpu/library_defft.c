#include "library.h"

static bool succeeded(defft_status status) {
    return status == DEFFT_OK || device_fail("%s", defft_last_error());
}

static void *plan(const bench_case *c, bool lean) {
    (void)lean;
    const defft_problem problem = case_problem(c);
    defft_plan *created;
    return succeeded(defft_plan_create(&problem, &created)) ? created : NULL;
}

static bool run(void *created, void *in, void *out) {
    return succeeded(defft_execute(created, in, out, device_stream()));
}

static void destroy(void *created) { defft_plan_destroy(created); }

static size_t workspace_bytes(const void *created) {
    defft_plan_info info = {.size = sizeof info};
    return defft_plan_get_info(created, &info) == DEFFT_OK ? info.workspace_bytes : 0;
}

const library defft_library = {"defft", true, plan, run, destroy, workspace_bytes};
