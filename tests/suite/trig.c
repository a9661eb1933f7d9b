#include "suite/trig.h"

#include "suite/reference.h"
#include "suite/side.h"
#include "support/allocate.h"

#include <fftw3.h>
#include <math.h>

trig_axis trig_axis_of(const defft_problem *p, int64_t transform, int64_t n) {
    static const struct {
        defft_transform inverse;
        int fftw_kind, period_excess, in_shift, out_shift, in_on_axis[2], out_on_axis[2];
    } kinds[] = {[DEFFT_DCT1] = {DEFFT_DCT1, FFTW_REDFT00, -2, 0, 0, {1, 1}, {1, 1}},
                 [DEFFT_DCT2] = {DEFFT_DCT3, FFTW_REDFT10, 0, 1, 0, {0, 0}, {1, 0}},
                 [DEFFT_DCT3] = {DEFFT_DCT2, FFTW_REDFT01, 0, 0, 1, {1, 0}, {0, 0}},
                 [DEFFT_DCT4] = {DEFFT_DCT4, FFTW_REDFT11, 0, 1, 1, {0, 0}, {0, 0}},
                 [DEFFT_DST1] = {DEFFT_DST1, FFTW_RODFT00, 2, 2, 2, {0, 0}, {0, 0}},
                 [DEFFT_DST2] = {DEFFT_DST3, FFTW_RODFT10, 0, 1, 2, {0, 0}, {0, 1}},
                 [DEFFT_DST3] = {DEFFT_DST2, FFTW_RODFT01, 0, 2, 1, {0, 1}, {0, 0}},
                 [DEFFT_DST4] = {DEFFT_DST4, FFTW_RODFT11, 0, 1, 1, {0, 0}, {0, 0}}};
    int64_t t = p->direction == DEFFT_INVERSE ? kinds[transform].inverse : transform;
    bool by_norm = p->orthogonalize == DEFFT_ORTHOGONALIZE_BY_NORM && p->norm == DEFFT_NORM_ORTHO;
    return (trig_axis){.n = n,
                       .fftw_kind = kinds[t].fftw_kind,
                       .period = 2 * n + kinds[t].period_excess,
                       .sine = t >= DEFFT_DST1,
                       .in_shift = kinds[t].in_shift,
                       .out_shift = kinds[t].out_shift,
                       .in_on_axis = {kinds[t].in_on_axis[0], kinds[t].in_on_axis[1]},
                       .out_on_axis = {kinds[t].out_on_axis[0], kinds[t].out_on_axis[1]},
                       .orthogonal = by_norm || p->orthogonalize == DEFFT_ORTHOGONALIZE_YES};
}

static bool is_on_axis(const trig_axis *axis, const int *on_axis, int64_t index) {
    return (index == 0 && on_axis[0]) || (index == axis->n - 1 && on_axis[1]);
}

static long double orthogonal_weight(const trig_axis *axis, const int *on_axis, int64_t index) {
    return axis->orthogonal && is_on_axis(axis, on_axis, index) ? M_SQRT2l : 1;
}

long double trig_entry(const trig_axis *axis, int64_t j, int64_t k) {
    int64_t whole_turn = 4 * axis->period;
    int64_t phase =
        (int64_t)((__int128)(2 * j + axis->in_shift) * (2 * k + axis->out_shift) % whole_turn);
    long double angle = 2 * M_PIl * phase / whole_turn;
    return (is_on_axis(axis, axis->in_on_axis, j) ? 1 : 2) *
           (axis->sine ? sinl(angle) : cosl(angle)) * orthogonal_weight(axis, axis->in_on_axis, j) /
           orthogonal_weight(axis, axis->out_on_axis, k);
}

static void transform_axis(const trig_axis *axis, long double *values, int64_t count,
                           int64_t stride) {
    int64_t span = axis->n * stride;
    fftwl_iodim64 along = {axis->n, stride, stride},
                  across[] = {{count / span, span, span}, {stride, 1, 1}};
    fftwl_r2r_kind kind = axis->fftw_kind;
    fftwl_plan plan = must_exist(
        fftwl_plan_guru64_r2r(1, &along, 2, across, values, values, &kind, FFTW_ESTIMATE));
    for (int64_t i = 0; axis->orthogonal && i < count; i++)
        values[i] *= orthogonal_weight(axis, axis->in_on_axis, i % span / stride);
    fftwl_execute(plan);
    for (int64_t i = 0; axis->orthogonal && i < count; i++)
        values[i] /= orthogonal_weight(axis, axis->out_on_axis, i % span / stride);
    fftwl_destroy_plan(plan);
}

long double *trig_reference(const defft_problem *p, const double *input) {
    side s = full_side(p);
    long double *values = allocate(s.elements, sizeof *values), scale = reference_scale(p);
    for (int64_t i = 0; i < s.elements; i++)
        values[i] = input[i] * scale;
    int64_t stride = 1;
    for (int i = s.rank - 1; i >= s.batch_rank; stride *= s.lengths[i--]) {
        trig_axis axis = trig_axis_of(p, s.transforms[i], s.lengths[i]);
        transform_axis(&axis, values, s.elements, stride);
    }
    return values;
}
