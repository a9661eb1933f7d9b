/* Story 5: plan, run and destroy in a loop. */
#include "story.h"

enum { LENGTH = 128, BATCH = 1000, BYTES = sizeof(cufftComplex) * LENGTH * BATCH };

static cufftComplex *in, *out;

static void transform_into(cufftComplex *result) {
    cufftHandle plan;
    CHECK(cufftPlan1d(&plan, LENGTH, CUFFT_C2C, BATCH));
    CHECK(cufftExecC2C(plan, in, result, CUFFT_FORWARD));
    CHECK(cufftDestroy(plan));
}

static void step(void) { transform_into(out); }

static void step_with_allocation(void) {
    cufftComplex *result = device_array(BYTES);
    transform_into(result);
    CHECK(cudaFree(result));
}

int main(void) {
    in = noise_array(BYTES);
    out = device_array(BYTES);
    time_story("5 planning", step, 1000, floats(out, BYTES));
    time_story("5 planning, with cudaMalloc", step_with_allocation, 500, floats(out, BYTES));
    return 0;
}
