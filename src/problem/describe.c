/* Default descriptions, and the facts that follow from one. */
#include "base/integer.h"
#include "problem/layout.h"

#include <math.h>
#include <string.h>

int real_axis(const defft_problem *described) {
    int axis = input_is_real(described->kind) == output_is_real(described->kind)
                   ? -1
                   : described->rank - 1;
    while (axis >= 0 && !described->axes[axis].transform)
        axis--;
    return axis;
}

/* Saturates, so that validation sees a shape that is too large. */
static int64_t next_stride(int64_t stride, int64_t length) {
    int64_t product;
    return __builtin_mul_overflow(stride, max64(length, 1), &product) ? INT64_MAX : product;
}

void pack_strides(defft_problem *described) {
    int real = real_axis(described);
    bool real_in = described->kind == DEFFT_R2C;
    int64_t full_stride = 1, half_stride = 1;
    for (int i = described->rank - 1; i >= 0; i--) {
        defft_axis *axis = &described->axes[i];
        axis->in_stride = real_in ? full_stride : half_stride;
        axis->out_stride = real_in ? half_stride : full_stride;
        int64_t half = i == real ? axis->length / 2 + 1 : axis->length;
        int64_t full = i == real && described->in_place ? next_stride(2, half) : axis->length;
        full_stride = next_stride(full_stride, full);
        half_stride = next_stride(half_stride, half);
    }
}

void defft_problem_init(defft_problem *described, size_t size, defft_kind kind, int rank,
                        const int64_t *shape, uint32_t transform_mask, defft_memory memory) {
    defft_problem ours = {.kind = kind,
                          .direction = kind == DEFFT_C2R ? DEFFT_INVERSE : DEFFT_FORWARD,
                          .memory = memory,
                          .rank = shape ? rank : 0,
                          .scale = 1,
                          .workspace_limit = DEFFT_NO_LIMIT};
    if (ours.rank > 0 && ours.rank <= DEFFT_MAX_AXES) {
        defft_transform usual = usual_transform(kind);
        for (int i = 0; i < ours.rank; i++)
            ours.axes[i] = (defft_axis){.length = shape[i],
                                        .transform = transform_mask >> i & 1 ? usual : DEFFT_BATCH};
        pack_strides(&ours);
    }
    if (described && size >= sizeof size)
        sized_write(described, size, &ours, sizeof ours);
}

/* A cosine or sine transform of one point only multiplies it. This is the factor's square. */
static int squared_gain_of_one_point(trig_kind kind, bool orthogonal) {
    if (kind == TRIG_DST1)
        return 4;
    if (orthogonal || kind == TRIG_DCT4 || kind == TRIG_DST4)
        return 2;
    return kind == TRIG_DCT2 || kind == TRIG_DST2 ? 4 : 1;
}

double problem_scale(const defft_problem *described) {
    defft_problem d = {0};
    memcpy(&d, described, described->size < sizeof d ? described->size : sizeof d);
    long double points = 1, squared_gain = 1;
    for (const defft_axis *axis = d.axes; axis < d.axes + d.rank; axis++) {
        if (axis->transform == DEFFT_FOURIER)
            points *= axis->length;
        if (axis->transform <= DEFFT_FOURIER)
            continue;
        points *= trig_period(trig_of(&d, axis), axis->length);
        if (axis->length == 1)
            squared_gain *= squared_gain_of_one_point(trig_of(&d, axis), is_orthogonal(&d));
    }
    if (d.norm == DEFFT_NORM_ORTHO)
        return (double)(d.scale * sqrtl(squared_gain / points));
    bool divided =
        d.norm == (d.direction == DEFFT_INVERSE ? DEFFT_NORM_BACKWARD : DEFFT_NORM_FORWARD);
    return (double)(d.scale * sqrtl(squared_gain) / (divided ? points : 1));
}
