/* Copies between the caller's types and strides and a packed buffer. */
#include "base/integer.h"
#include "cpu/solvers.h"

#include <inttypes.h>

enum { PIECE_ELEMENTS = 1024, ELEMENTS_LIKE_A_POINT = 16 };

typedef struct {
    cpu_step step;
    converter *convert;
    int parts;
    job_axis outer, inner; /* pieces cut the inner axis */
} copy_step;

static void run_copy(const cpu_step *step, const step_call *call, int64_t begin, int64_t end) {
    const copy_step *s = (const copy_step *)step;
    for (int64_t first = begin * PIECE_ELEMENTS; first < end * PIECE_ELEMENTS;
         first += PIECE_ELEMENTS) {
        const number_run run = {min64(PIECE_ELEMENTS, s->inner.n - first), s->parts,
                                s->inner.stride[INPUT], s->inner.stride[OUTPUT]};
        const char *in = call->in + first * run.in_stride;
        char *out = call->out + first * run.out_stride;
        for (int64_t i = 0; i < s->outer.n; i++) {
            lookahead_tick(call->ahead, 1 + run.count / ELEMENTS_LIKE_A_POINT);
            s->convert(in + i * s->outer.stride[INPUT], out + i * s->outer.stride[OUTPUT], &run);
        }
    }
}

static void describe_copy(const cpu_step *step, text *out) {
    const copy_step *s = (const copy_step *)step;
    text_add(out, "copy %" PRId64 " elements", s->outer.n * s->inner.n);
}

static bool is_inner(job_axis a, job_axis other) {
    if (a.n == 1 || other.n == 1)
        return other.n == 1;
    return abs64(a.stride[INPUT]) + abs64(a.stride[OUTPUT]) <
           abs64(other.stride[INPUT]) + abs64(other.stride[OUTPUT]);
}

const cpu_step *plan_copy(plan_builder *b, const copy_spec *spec, int threads) {
    const kernel_set *kernels = b->kernels.sets[0];
    const int inner = is_inner(spec->axes[1], spec->axes[0]);
    copy_step s = {.convert = spec->type[OUTPUT] == b->precision
                                  ? kernels->from_type[spec->type[INPUT]]
                                  : kernels->to_type[spec->type[OUTPUT]],
                   .parts = spec->parts,
                   .outer = spec->axes[!inner],
                   .inner = spec->axes[inner]};
    if (job_axis_continues(s.outer, s.inner)) {
        s.inner.n *= s.outer.n;
        s.outer.n = 1;
    }
    s.step = step_of_pieces(ceil_div(s.inner.n, PIECE_ELEMENTS), threads,
                            s.outer.n * s.inner.n * b->complex_bytes, 0);
    s.step.run = run_copy;
    s.step.describe = describe_copy;
    s.step.only_moves = true;
    return KEEP(b, s);
}
