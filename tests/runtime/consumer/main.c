#include <defft.h>
#include <stdio.h>

/* The library has an internal function of this name, which must not clash. */
int fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    return 1;
}

int main(void) {
    float in[] = {1, 0, 2, 0}, out[4];
    defft_problem problem = defft_batch_1d(DEFFT_C2C, 2, 1, DEFFT_HOST);
    defft_plan *plan;
    if (defft_plan_create(&problem, &plan) || defft_execute(plan, in, out, NULL))
        return fail(defft_last_error());
    defft_plan_destroy(plan);
    return out[0] == 3 && out[2] == -1 ? 0 : fail("a wrong result");
}
