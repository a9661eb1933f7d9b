/* Default descriptions, and the facts that follow from one. */
#include "base/integer.h"
#include "problem/layout.h"

#include <math.h>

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

double problem_scale(const defft_problem *described) {
    double points = 1;
    for (const defft_axis *axis = described->axes; axis < described->axes + described->rank; axis++)
        if (axis->transform == DEFFT_FOURIER)
            points *= (double)axis->length;
        else if (axis->transform != DEFFT_BATCH)
            points *= (double)trig_period(trig_of(axis), axis->length);
    if (described->norm == DEFFT_NORM_ORTHO)
        return described->scale / sqrt(points);
    bool inverse = described->direction == DEFFT_INVERSE;
    bool divided = described->norm == (inverse ? DEFFT_NORM_BACKWARD : DEFFT_NORM_FORWARD);
    return divided ? described->scale / points : described->scale;
}
