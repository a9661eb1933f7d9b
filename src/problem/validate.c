/* Checks each field of a description. Past these checks no size or offset can overflow. */
#include "base/error.h"
#include "base/integer.h"
#include "problem/layout.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_POINTS_LOG2 = 40, MAX_SPAN_LOG2 = 48 };

static defft_status check_range(const char *name, int64_t value, int64_t low, int64_t high) {
    if (value >= low && value <= high)
        return DEFFT_OK;
    return fail(DEFFT_INVALID_ARGUMENT,
                "%s is %" PRId64 ": it must be from %" PRId64 " to %" PRId64, name, value, low,
                high);
}

defft_status check_fields(const defft_problem *d) {
    TRY(check_range("kind", d->kind, DEFFT_C2C, DEFFT_R2R));
    TRY(check_range("direction", d->direction, DEFFT_FORWARD, DEFFT_INVERSE));
    TRY(check_range("memory", d->memory, DEFFT_HOST, DEFFT_DEVICE));
    TRY(check_range("precision", d->precision, DEFFT_F32, DEFFT_I32));
    TRY(check_range("in_type", d->in_type, DEFFT_F32, DEFFT_I32));
    TRY(check_range("out_type", d->out_type, DEFFT_F32, DEFFT_I32));
    TRY(check_range("norm", d->norm, DEFFT_NORM_BACKWARD, DEFFT_NORM_NONE));
    TRY(check_range("rank", d->rank, 1, DEFFT_MAX_AXES));
    TRY(check_range("in_place", d->in_place, 0, 1));
    TRY(check_range("in_offsets", d->in_offsets, 0, 1));
    TRY(check_range("out_offsets", d->out_offsets, 0, 1));
    TRY(check_range("threads", d->threads, 0, INT32_MAX));
    TRY(check_range("planning", d->planning, DEFFT_PLAN_AUTO, DEFFT_PLAN_SPECIALISED));
    TRY(check_range("orthogonalize", d->orthogonalize, 0, DEFFT_ORTHOGONALIZE_NO));
    for (int i = 0; i < d->rank; i++)
        if (d->axes[i].transform < DEFFT_BATCH || d->axes[i].transform > DEFFT_DST4)
            return fail(DEFFT_INVALID_ARGUMENT, "axes[%d].transform is not a defft_transform", i);
    return check_range("workspace_limit", d->workspace_limit, 0, DEFFT_NO_LIMIT);
}

static defft_status check_choices(const defft_problem *d) {
    if (d->precision > DEFFT_F64)
        return fail(DEFFT_INVALID_ARGUMENT,
                    "precision must be f32 or f64: other types are for in_type and out_type");
    if (d->out_type > DEFFT_BF16)
        return fail(DEFFT_INVALID_ARGUMENT, "out_type cannot be an integer type");
    if (d->orthogonalize && d->kind != DEFFT_R2R)
        return fail(DEFFT_INVALID_ARGUMENT, "orthogonalize is only for R2R");
    if (!isfinite(d->scale) || d->scale == 0)
        return fail(DEFFT_INVALID_ARGUMENT, "scale must be finite and not zero");
    if ((d->in_offsets || d->out_offsets) && d->axes[0].transform)
        return fail(DEFFT_INVALID_ARGUMENT, "%s needs axis 0 to be a batch axis",
                    d->in_offsets ? "in_offsets" : "out_offsets");
    if (d->in_place && d->in_offsets != d->out_offsets)
        return fail(DEFFT_INVALID_ARGUMENT,
                    "in_place needs both in_offsets and out_offsets, or neither");
    return DEFFT_OK;
}

static defft_status check_axis(const defft_problem *d, int i) {
    const defft_axis *axis = &d->axes[i];
    if (axis->transform && (axis->transform == DEFFT_FOURIER) == (d->kind == DEFFT_R2R))
        return fail(DEFFT_INVALID_ARGUMENT, "axes[%d].transform must be %s", i,
                    d->kind == DEFFT_R2R ? "a DCT or DST for R2R"
                                         : "DEFFT_FOURIER: only R2R has a DCT or DST");
    int least = axis->transform == DEFFT_DCT1 ? 2 : axis->transform != DEFFT_BATCH;
    if (axis->length < least)
        return fail(DEFFT_INVALID_ARGUMENT,
                    "axes[%d].length is %" PRId64 ": it must be at least %d", i, axis->length,
                    least);
    return DEFFT_OK;
}

static defft_status check_lengths(const defft_problem *d) {
    int64_t points = 1, transformed = 0;
    for (int i = 0; i < d->rank; i++) {
        const defft_axis *axis = &d->axes[i];
        TRY(check_axis(d, i));
        if (__builtin_mul_overflow(points, max64(axis->length, 1), &points) ||
            points > INT64_C(1) << MAX_POINTS_LOG2)
            return fail(DEFFT_INVALID_ARGUMENT,
                        "axes[%d].length takes the problem past the limit of 2^%d points", i,
                        MAX_POINTS_LOG2);
        transformed += axis->transform;
    }
    if (!transformed)
        return fail(DEFFT_INVALID_ARGUMENT, "axes: none has transform set");
    return DEFFT_OK;
}

static defft_status check_span(const defft_problem *d, bool input) {
    double span = 0;
    for (int i = input ? d->in_offsets : d->out_offsets; i < d->rank; i++) {
        const defft_axis *axis = &d->axes[i];
        double stride = (double)(input ? axis->in_stride : axis->out_stride);
        span += fabs(stride) * (double)max64(axis->length - 1, 0);
        if (span > (double)(INT64_C(1) << MAX_SPAN_LOG2))
            return fail(DEFFT_INVALID_ARGUMENT,
                        "axes[%d].%s takes the array past the limit of 2^%d elements", i,
                        input ? "in_stride" : "out_stride", MAX_SPAN_LOG2);
    }
    return DEFFT_OK;
}

defft_status check_description(const defft_problem *described) {
    TRY(check_fields(described));
    TRY(check_lengths(described));
    TRY(check_choices(described));
    TRY(check_span(described, true));
    return check_span(described, false);
}
