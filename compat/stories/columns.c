/* Story 2: the columns of an 8192 x 8192 complex matrix. */
#include "story.h"

enum { SIDE = 8192 };

static cufftHandle plan;
static cudaDataType type;
static void *in, *out;

static void step(void) {
    if (!plan) {
        long long n = SIDE;
        size_t work_bytes;
        CHECK(cufftCreate(&plan));
        CHECK(cufftXtMakePlanMany(plan, 1, &n, &n, SIDE, 1, type, &n, SIDE, 1, type, SIDE,
                                  &work_bytes, type));
    }
    CHECK(cufftXtExec(plan, in, out, CUFFT_FORWARD));
}

int main(void) {
    size_t bytes = sizeof(cufftComplex) * SIDE * SIDE;
    in = noise_array(bytes);
    out = device_array(bytes);
    type = CUDA_C_32F;
    time_story("2 columns, f32", step, 50, floats(out, bytes));
    CHECK(cufftDestroy(plan));
    plan = 0;
    type = CUDA_C_16F;
    time_story("2 columns, f16", step, 50, (story_result){out, bytes / 2, .is_half = 1});
    return 0;
}
