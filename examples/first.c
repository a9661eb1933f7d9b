/* The shortest use of defft: a batch of transforms on the CPU. For the GPU, say DEFFT_DEVICE, and
 * pass device pointers and a stream. */
#include <complex.h>
#include <defft.h>
#include <math.h>
#include <stdio.h>

static float complex in[1000][1024], out[1000][1024];

int main(void) {
    for (int row = 0; row < 1000; row++) /* a tone that makes `row` turns */
        for (int i = 0; i < 1024; i++)
            in[row][i] = cexp(2 * acos(-1) * I * row * i / 1024);

    defft_problem problem = defft_batch_1d(DEFFT_C2C, 1024, 1000, DEFFT_HOST);
    defft_plan *plan;
    if (defft_plan_create(&problem, &plan) || defft_execute(plan, in, out, NULL))
        fprintf(stderr, "%s\n", defft_last_error());
    defft_plan_destroy(plan);

    printf("row 7: %.1f in bin 7, %.1f in bin 8\n", cabsf(out[7][7]), cabsf(out[7][8]));
    return 0;
}
