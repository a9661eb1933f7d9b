/* Story 3: Fourier upsampling of one real 1366 x 2049 image, as R2C, a kernel that spreads the
 * spectrum over one twice the size, and an inverse C2C. */
#include "story.h"

enum { ROWS = 1366, COLUMNS = 2049, BINS = COLUMNS / 2 + 1 };

static cufftReal *image;
static cufftComplex *spectrum, *large;

__global__ void spread(const cufftComplex *half, cufftComplex *out) {
    int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= 2 * COLUMNS)
        return;
    int v = row < ROWS ? row : row - 2 * ROWS, u = column < COLUMNS ? column : column - 2 * COLUMNS;
    cufftComplex value = {0, 0};
    if (abs(v) <= ROWS / 2 && abs(u) < BINS) {
        value = half[((u < 0 ? -v : v) + ROWS) % ROWS * BINS + abs(u)];
        float scale = (abs(v) == ROWS / 2 ? 0.5f : 1.0f) / (ROWS * COLUMNS);
        value = make_float2(value.x * scale, value.y * (u < 0 ? -scale : scale));
    }
    out[row * 2 * COLUMNS + column] = value;
}

static void step() {
    static cufftHandle forward, inverse;
    if (!forward) {
        CHECK(cufftPlan2d(&forward, ROWS, COLUMNS, CUFFT_R2C));
        CHECK(cufftPlan2d(&inverse, 2 * ROWS, 2 * COLUMNS, CUFFT_C2C));
    }
    CHECK(cufftExecR2C(forward, image, spectrum));
    spread<<<dim3((2 * COLUMNS + 255) / 256, 2 * ROWS), 256>>>(spectrum, large);
    CHECK(cufftExecC2C(inverse, large, large, CUFFT_INVERSE));
}

int main() {
    size_t large_bytes = sizeof *large * 4 * ROWS * COLUMNS;
    image = (cufftReal *)noise_array(sizeof *image * ROWS * COLUMNS);
    spectrum = (cufftComplex *)device_array(sizeof *spectrum * ROWS * BINS);
    large = (cufftComplex *)device_array(large_bytes);
    time_story("3 upsample", step, 100, floats(large, large_bytes));
}
