#include "math/trig.h"

#include <math.h>

static int type_of(trig_kind kind) { return (int)kind % 4 + 1; }
static bool is_sine(trig_kind kind) { return kind >= TRIG_DST1; }

trig_kind trig_inverse(trig_kind kind) {
    return type_of(kind) == 2 ? kind + 1 : type_of(kind) == 3 ? kind - 1 : kind;
}

int64_t trig_period(trig_kind kind, int64_t n) {
    return 2 * (kind == TRIG_DCT1 ? n - 1 : kind == TRIG_DST1 ? n + 1 : n);
}

static const trig_segment nothing = {.step = 1, .sign = 1};

/* The spectrum of the even extension is real. */
static void reduce_dct1(trig_reduction *r, bool orthogonal) {
    const int64_t n = r->n;
    r->time[0] = r->re = (trig_segment){0, n, 1, 0, 1, 1};
    r->time[1] = (trig_segment){n, r->length, 1, n - 2, -1, 1};
    r->im = nothing;
    /* With two points the weights cancel, and would only add rounding errors. */
    if (orthogonal && n > 2) {
        r->edge_weight = M_SQRT2l;
        r->first_gain = r->last_gain = M_SQRT1_2l;
    }
}

/* The spectrum of the odd extension is imaginary. */
static void reduce_dst1(trig_reduction *r) {
    const int64_t n = r->n;
    r->time[0] = (trig_segment){1, n + 1, 1, 0, 1, 1};
    r->time[1] = (trig_segment){n + 2, r->length, 1, n - 1, -1, -1};
    r->re = nothing;
    r->im = (trig_segment){1, n + 1, 1, 0, 1, -1};
}

/* Makhoul's order: even elements forwards from the start, odd ones backwards from the end. Then
 * bin k, turned by a quarter of a sample, holds cosine coefficients k and length - k. Type III is
 * the transpose of type II. Type IV is the odd coefficients of type II, padded to 2 n. */
static void reduce_cosine(trig_reduction *r, int type, bool orthogonal) {
    const int64_t n = r->n, odd = n / 2;
    r->reversed = type == 3;
    r->length = type == 4 ? 2 * n : n;
    r->time[0] = (trig_segment){0, n - odd, 1, 0, 2, 1};
    r->time[1] = (trig_segment){r->length - odd, r->length, 1, 2 * odd - 1, -2, 1};
    r->phase_order = 4 * r->length;
    r->gain = r->first_gain = r->last_gain = r->reversed ? 1 : 2;
    if (type == 4) {
        r->re = (trig_segment){1, n + 1, 2, 0, 1, 1};
        r->im = (trig_segment){1, n, 2, n - 1, -1, -1};
        return;
    }
    r->re = (trig_segment){0, n / 2 + 1, 1, 0, 1, 1};
    r->im = (trig_segment){1, r->reversed ? n / 2 + 1 : (n + 1) / 2, 1, n - 1, -1, -1};
    if (orthogonal)
        r->first_gain = M_SQRT2l;
}

static void reverse_array(trig_segment *s, int64_t n) {
    s->index = n - 1 - s->index;
    s->index_step = -s->index_step;
}

trig_reduction trig_reduce(trig_kind kind, int64_t n, bool orthogonal) {
    trig_reduction r = {.n = n,
                        .length = trig_period(kind, n),
                        .edge_weight = 1,
                        .gain = 1,
                        .first_gain = 1,
                        .last_gain = 1};
    if (kind == TRIG_DCT1)
        reduce_dct1(&r, orthogonal);
    else if (kind == TRIG_DST1)
        reduce_dst1(&r);
    else
        reduce_cosine(&r, type_of(kind), orthogonal);
    /* The other sines are cosines with the odd samples negated and the coefficients reversed. */
    if (is_sine(kind) && kind != TRIG_DST1) {
        r.time[1].sign = -1;
        reverse_array(&r.re, n);
        reverse_array(&r.im, n);
    }
    return r;
}

long double trig_bin_gain(const trig_reduction *r, int64_t k) {
    return k == 0 ? r->first_gain : k == r->length / 2 ? r->last_gain : r->gain;
}

root trig_bin_factor(const trig_reduction *r, int64_t k) {
    const root w = r->phase_order ? unit_root(r->reversed ? -k : k, r->phase_order) : (root){1, 0};
    const long double gain = trig_bin_gain(r, k);
    return (root){gain * w.re, gain * w.im};
}
