#include "contender.h"

#include <mkl_dfti.h>
#include <mkl_service.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    DFTI_DESCRIPTOR_HANDLE handle;
    bool backward;
} planned;

static void destroy(void *plan) {
    DftiFreeDescriptor(&((planned *)plan)->handle);
    free(plan);
}

static bool commit(const defft_problem *p, DFTI_DESCRIPTOR_HANDLE *h) {
    MKL_LONG lengths[DEFFT_MAX_AXES], in[DEFFT_MAX_AXES + 1] = {0}, out[DEFFT_MAX_AXES + 1] = {0};
    MKL_LONG rank = 0;
    defft_axis batch = {0};
    for (int i = 0; i < p->rank; i++) {
        if (!p->axes[i].transform) {
            batch = p->axes[i];
            continue;
        }
        lengths[rank++] = p->axes[i].length;
        in[rank] = p->axes[i].in_stride;
        out[rank] = p->axes[i].out_stride;
    }
    const bool backward = p->kind == DEFFT_C2R;
    const MKL_LONG distances[2] = {batch.in_stride, batch.out_stride};
    const enum DFTI_CONFIG_VALUE precision = p->precision == DEFFT_F32 ? DFTI_SINGLE : DFTI_DOUBLE;
    const enum DFTI_CONFIG_VALUE domain = p->kind == DEFFT_C2C ? DFTI_COMPLEX : DFTI_REAL;
    return !((rank == 1 ? DftiCreateDescriptor(h, precision, domain, 1, lengths[0])
                        : DftiCreateDescriptor(h, precision, domain, rank, lengths)) ||
             DftiSetValue(*h, DFTI_PLACEMENT, p->in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE) ||
             DftiSetValue(*h, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX) ||
             DftiSetValue(*h, DFTI_FWD_STRIDES, backward ? out : in) ||
             DftiSetValue(*h, DFTI_BWD_STRIDES, backward ? in : out) ||
             DftiSetValue(*h, DFTI_NUMBER_OF_TRANSFORMS, (MKL_LONG)batch.length) ||
             DftiSetValue(*h, DFTI_FWD_DISTANCE, distances[backward]) ||
             DftiSetValue(*h, DFTI_BWD_DISTANCE, distances[!backward]) || DftiCommitDescriptor(*h));
}

static void *plan(const defft_problem *p, void *in, void *out) {
    (void)in, (void)out;
    mkl_set_threading_layer(MKL_THREADING_GNU);
    mkl_set_num_threads(p->threads);
    planned *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->backward = p->kind == DEFFT_C2R;
    if (commit(p, &made->handle))
        return made;
    destroy(made);
    return NULL;
}

static void run(void *plan, void *in, void *out) {
    const planned *made = plan;
    (made->backward ? DftiComputeBackward : DftiComputeForward)(made->handle, in, out);
}

const contender mkl_contender = {"mkl", plan, run, destroy};
