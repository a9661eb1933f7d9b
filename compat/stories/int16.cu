/* Story 1: 4000 transforms of 50000 int16 I/Q samples, with a kernel that converts them first. */
#include "story.h"

enum { LENGTH = 50000, BATCH = 4000 };

static const size_t points = (size_t)LENGTH * BATCH;
static short2 *samples;
static cufftComplex *spectra;

__global__ void convert(const short2 *in, cufftComplex *out, size_t count) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = make_float2(in[i].x, in[i].y);
}

static void step() {
    static cufftHandle plan;
    if (!plan)
        CHECK(cufftPlan1d(&plan, LENGTH, CUFFT_C2C, BATCH));
    convert<<<(points + 255) / 256, 256>>>(samples, spectra, points);
    CHECK(cufftExecC2C(plan, spectra, spectra, CUFFT_FORWARD));
}

int main() {
    samples = (short2 *)noise_array(points * sizeof *samples);
    spectra = (cufftComplex *)device_array(points * sizeof *spectra);
    time_story("1 int16, converted first", step, 20, floats(spectra, points * sizeof *spectra));
}
