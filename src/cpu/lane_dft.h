/* A forward DFT in every lane of a tile: decimation in time, depth first, so that it suits any
 * cache. Primes that no codelet has are the leaves, as convolutions. */
#ifndef DEFFT_LANE_DFT_H
#define DEFFT_LANE_DFT_H

#include "base/text.h"
#include "cpu/prime_tables.h"
#include "cpu/step.h"

typedef struct lane_dft lane_dft;

struct lane_dft {
    const kernel_set *kernels;
    int64_t n;
    int radix;             /* of the last stage; 0 for a convolution, or if n is 1 */
    codelet *const *forms; /* of that radix */
    const lane_dft *inner; /* of length n / radix, or of the convolution; NULL for one stage */
    int64_t pitch;         /* between the results of `inner` */
    int64_t work_bytes;
    bool reads_arrays, writes_arrays;
    const char *twiddles;
    const prime_tables *prime;
};

/* Points of a tile, or vectors of complex numbers in an array. */
typedef struct {
    char *at;
    int64_t stride;
    int64_t array_lanes; /* 0 for a tile */
} lane_port;

const lane_dft *plan_lane_dft(plan_builder *b, const kernel_set *kernels, int64_t n);

/* The ports may be the same. Of `call`, the
 * lookahead is used, and the factors for arrays. */
void lane_dft_run(const lane_dft *dft, const lane_port *in, const lane_port *out, char *work,
                  const step_call *call);

/* In place, from an odd number n of real vectors to bins 0 to n / 2. The tile has room for n
 * points. With several stages this is little more than half the work of a complex DFT. */
void lane_real_dft_run(const lane_dft *dft, char *tile, char *work, const step_call *call);

void lane_dft_describe(const lane_dft *dft, text *out);

#endif
