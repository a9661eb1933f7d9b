#include "request.h"

#include "log.h"

/* Tests build this layer over host plans too, to check it with no GPU. */
#ifndef COMPAT_MEMORY
#define COMPAT_MEMORY DEFFT_DEVICE
#endif

extents extents_of_ints(int rank, const int *values) {
    extents e = {.is_given = values != NULL};
    for (int i = 0; values && i < rank && rank <= CUFFT_MAX_RANK; i++)
        e.values[i] = values[i];
    return e;
}

extents extents_of_longs(int rank, const long long *values) {
    extents e = {.is_given = values != NULL};
    for (int i = 0; values && i < rank && rank <= CUFFT_MAX_RANK; i++)
        e.values[i] = values[i];
    return e;
}

transform_type type_of_code(int cufft_type) {
    static const int codes[][3] = {
        [DEFFT_F32] = {[DEFFT_C2C] = CUFFT_C2C, [DEFFT_R2C] = CUFFT_R2C, [DEFFT_C2R] = CUFFT_C2R},
        [DEFFT_F64] = {[DEFFT_C2C] = CUFFT_Z2Z, [DEFFT_R2C] = CUFFT_D2Z, [DEFFT_C2R] = CUFFT_Z2D}};
    for (defft_type stored = DEFFT_F32; stored <= DEFFT_F64; stored++)
        for (defft_kind kind = DEFFT_C2C; kind <= DEFFT_C2R; kind++)
            if (codes[stored][kind] == cufft_type)
                return (transform_type){true, kind, stored};
    return (transform_type){0};
}

transform_type type_of_data(int input_type, int output_type, int execution_type) {
    static const struct {
        int real, complex;
    } codes[] = {[DEFFT_F32] = {CUDA_R_32F, CUDA_C_32F},
                 [DEFFT_F64] = {CUDA_R_64F, CUDA_C_64F},
                 [DEFFT_F16] = {CUDA_R_16F, CUDA_C_16F},
                 [DEFFT_BF16] = {CUDA_R_16BF, CUDA_C_16BF}};
    for (defft_type stored = DEFFT_F32; stored <= DEFFT_BF16; stored++) {
        int real = codes[stored].real, complex = codes[stored].complex;
        if (execution_type != complex && execution_type != real)
            continue;
        if (input_type == complex && output_type == complex)
            return (transform_type){true, DEFFT_C2C, stored};
        if (input_type == real && output_type == complex)
            return (transform_type){true, DEFFT_R2C, stored};
        if (input_type == complex && output_type == real)
            return (transform_type){true, DEFFT_C2R, stored};
    }
    return (transform_type){0};
}

cufft_result request_check(const request *r) {
    if (r->rank < 1 || r->rank > CUFFT_MAX_RANK)
        return refuse(CUFFT_INVALID_VALUE, "rank must be 1, 2 or 3");
    if (!r->lengths.is_given)
        return refuse(CUFFT_INVALID_VALUE, "n is NULL");
    for (int i = 0; i < r->rank; i++)
        if (r->lengths.values[i] < 1)
            return refuse(CUFFT_INVALID_SIZE, "a length is below 1");
    if (r->batch < 1)
        return refuse(CUFFT_INVALID_SIZE, "batch is below 1");
    if (!r->type.is_valid)
        return refuse(CUFFT_INVALID_TYPE, "the types name no transform of one precision");
    return CUFFT_SUCCESS;
}

/* Saturates, so that the library refuses a layout that is too large. */
static int64_t times(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* What cuFFT assumes without embeds: packed, but with padded real rows in place. */
static side basic_side(const request *r, bool is_real, bool in_place) {
    side s = {.embed = r->lengths, .stride = 1, .distance = 1};
    int64_t *last = &s.embed.values[r->rank - 1];
    if (r->type.kind != DEFFT_C2C && (!is_real || in_place))
        *last = times(*last / 2 + 1, is_real ? 2 : 1);
    for (int i = 0; i < r->rank; i++)
        s.distance = times(s.distance, s.embed.values[i]);
    return s;
}

defft_problem request_problem(const request *r, bool in_place) {
    bool is_advanced = r->in.embed.is_given && r->out.embed.is_given;
    side in = is_advanced ? r->in : basic_side(r, r->type.kind == DEFFT_R2C, in_place);
    side out = is_advanced ? r->out : basic_side(r, r->type.kind == DEFFT_C2R, in_place);
    defft_problem p = defft_batch_1d(r->type.kind, 1, 1, COMPAT_MEMORY);
    p.precision = r->type.stored == DEFFT_F64 ? DEFFT_F64 : DEFFT_F32;
    p.in_type = p.out_type = r->type.stored;
    p.norm = DEFFT_NORM_NONE;
    p.in_place = in_place;
    p.planning = r->is_patient ? DEFFT_PLAN_SPECIALISED : DEFFT_PLAN_AUTO;
    p.rank = 1 + r->rank;
    p.axes[0] = (defft_axis){r->batch, in.distance, out.distance, 0};
    for (int i = r->rank - 1; i >= 0; i--) {
        p.axes[1 + i] = (defft_axis){r->lengths.values[i], in.stride, out.stride, 1};
        in.stride = times(in.stride, in.embed.values[i]);
        out.stride = times(out.stride, out.embed.values[i]);
    }
    return p;
}
