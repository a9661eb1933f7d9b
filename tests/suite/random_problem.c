/* Draws problems. Each is valid by construction, so a refusal is a failure. */
#include "base/integer.h"
#include "suite/generate.h"
#include "suite/side.h"

#include <math.h>

static int64_t log_uniform(random_source *random, int64_t low, int64_t high) {
    return (int64_t)((double)low * pow((double)(high + 1) / (double)low, random_fraction(random)));
}

/* Most of `most`, in a product of the first `prime_count` primes. */
static int64_t smooth_length(random_source *random, int64_t most, int prime_count) {
    static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 31};
    int64_t n = 1;
    while (2 * n <= most) {
        int factor = primes[random_between(random, 0, prime_count - 1)];
        n *= n * factor <= most && !random_one_in(random, 3) ? factor : 2;
    }
    return n;
}

static int64_t random_length(random_source *random, int64_t most) {
    static const int prime_counts[] = {1, 1, 3, 4, 4, 6, 8};
    if (random_one_in(random, 4))
        return random_between(random, (most + 1) / 2, most);
    return smooth_length(random, most,
                         prime_counts[random_between(random, 0, COUNT_OF(prime_counts) - 1)]);
}

static void draw_shape(defft_problem *p, random_source *random, int64_t most_points) {
    static const int ranks[] = {1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, DEFFT_MAX_AXES};
    int64_t order[DEFFT_MAX_AXES] = {0, 1, 2, 3, 4, 5, 6, 7};
    int64_t least = random_one_in(random, 4) ? 1 : max64(1, most_points / 64);
    int64_t room = log_uniform(random, least, most_points);
    p->rank = ranks[random_between(random, 0, COUNT_OF(ranks) - 1)];
    random_shuffle(random, order, p->rank);
    for (int i = 0; i < p->rank; i++) {
        defft_axis *axis = &p->axes[order[i]];
        double share = i == p->rank - 1 ? 1 : pow(random_fraction(random), (p->rank - i) / 2.5);
        axis->length = random_length(random, (int64_t)pow((double)room, share));
        axis->transform = i == 0 || random_one_in(random, 2);
        room /= axis->length;
    }
}

static void draw_trig_kinds(defft_problem *p, random_source *random) {
    for (defft_axis *axis = p->axes; axis < p->axes + p->rank; axis++) {
        if (!axis->transform)
            continue;
        axis->transform =
            random_between(random, axis->length > 1 ? DEFFT_DCT1 : DEFFT_DCT2, DEFFT_DST4);
    }
    if (random_one_in(random, 4))
        p->orthogonalize = random_between(random, DEFFT_ORTHOGONALIZE_YES, DEFFT_ORTHOGONALIZE_NO);
}

static void draw_types(defft_problem *p, random_source *random) {
    p->precision = random_one_in(random, 3) ? DEFFT_F64 : DEFFT_F32;
    p->in_type = p->out_type = p->precision;
    if (random_one_in(random, 4))
        p->in_type = (defft_type)random_between(random, DEFFT_F32, DEFFT_I32);
    if (random_one_in(random, 5))
        p->out_type = (defft_type)random_between(random, DEFFT_F32, DEFFT_BF16);
}

typedef struct {
    int64_t order[DEFFT_MAX_AXES]; /* fastest first */
    int64_t gaps[DEFFT_MAX_AXES];  /* elements added to each stride */
    int64_t signs[DEFFT_MAX_AXES];
} style;

static style draw_style(const defft_problem *p, random_source *random) {
    style s;
    bool gapped = random_one_in(random, 3), reversed = random_one_in(random, 5);
    for (int i = 0; i < p->rank; i++) {
        s.order[i] = p->rank - 1 - i;
        s.gaps[i] = gapped && random_one_in(random, 2) ? random_between(random, 1, 3) : 0;
        s.signs[i] = reversed && random_one_in(random, 2) ? -1 : 1;
    }
    if (random_one_in(random, 4))
        random_shuffle(random, s.order, p->rank);
    return s;
}

static int real_axis_of(const defft_problem *p) {
    int found = -1;
    for (int i = 0; i < p->rank; i++)
        found = has_real_axis(p) && p->axes[i].transform ? i : found;
    return found;
}

/* Nests the axes on one side, all of them or only the transformed ones. */
static void lay_out(defft_problem *p, const style *s, bool input, bool with_batch) {
    bool halved = p->kind == (input ? DEFFT_C2R : DEFFT_R2C);
    int64_t stride = 1;
    for (int i = 0; i < p->rank; i++) {
        defft_axis *axis = &p->axes[s->order[i]];
        if (!axis->transform && !with_batch)
            continue;
        stride += s->gaps[i];
        *(input ? &axis->in_stride : &axis->out_stride) = stride * s->signs[i];
        stride *= halved && s->order[i] == real_axis_of(p) ? axis->length / 2 + 1 : axis->length;
    }
}

static void overlap_input(defft_problem *p, random_source *random) {
    defft_axis *axis = &p->axes[random_between(random, 0, p->rank - 1)];
    axis->in_stride = random_one_in(random, 3) ? 0 : axis->in_stride / random_between(random, 2, 4);
}

static void lay_out_apart(defft_problem *p, random_source *random) {
    style s = draw_style(p, random);
    lay_out(p, &s, true, true);
    if (random_one_in(random, 2))
        s = draw_style(p, random);
    lay_out(p, &s, false, true);
    if (random_one_in(random, 8))
        overlap_input(p, random);
}

/* The two sides of a member are laid out freely, and members are far enough apart for both. */
static void lay_out_member_by_member(defft_problem *p, random_source *random) {
    for (int input = 0; input < 2; input++) {
        style s = draw_style(p, random);
        lay_out(p, &s, input, false);
    }
    side in = input_side(p), out = output_side(p);
    byte_range a = side_range(&in), b = side_range(&out);
    int64_t pitch = round_up(max64(a.end, b.end) - min64(a.begin, b.begin),
                             max64(in.element_bytes, out.element_bytes));
    for (defft_axis *axis = p->axes + p->rank; axis-- > p->axes;)
        if (!axis->transform) {
            axis->in_stride = pitch / in.element_bytes;
            axis->out_stride = pitch / out.element_bytes;
            pitch *= axis->length;
        }
}

/* Both sides have the complex side's layout, in which two reals take one element's place. */
static void lay_out_alike(defft_problem *p, random_source *random) {
    style s = draw_style(p, random);
    bool complex_in = p->kind != DEFFT_R2C;
    int real = real_axis_of(p);
    lay_out(p, &s, complex_in, true);
    int64_t unit = real < 0 ? 1 : complex_in ? p->axes[real].in_stride : p->axes[real].out_stride;
    if (abs64(unit) != 1) {
        for (int i = 0; i < p->rank; i++)
            p->axes[i].in_stride = p->axes[i].out_stride = 0;
        lay_out_member_by_member(p, random);
        return;
    }
    for (int i = 0; i < p->rank; i++) {
        defft_axis *axis = &p->axes[i];
        int factor = real < 0 || i == real ? 1 : 2;
        if (complex_in)
            axis->out_stride = factor * axis->in_stride;
        else
            axis->in_stride = factor * axis->out_stride;
    }
}

static void draw_layout(defft_problem *p, random_source *random) {
    p->in_place = random_one_in(random, 4);
    if (!p->in_place)
        lay_out_apart(p, random);
    else if (type_bytes(p->in_type) == type_bytes(p->out_type) && !random_one_in(random, 5))
        lay_out_alike(p, random);
    else
        lay_out_member_by_member(p, random);
    /* The members of a list are laid end to end, so one must not reach across the whole array. */
    enum { MOST_INTERLEAVED = 8 };
    side out = output_side(p), in = input_side(p);
    int64_t n = p->axes[0].length;
    bool outermost = abs64(in.strides[0]) * n >= in.elements / 2 &&
                     abs64(out.strides[0]) * n >= out.elements / 2;
    if (p->axes[0].transform || (!outermost && n > MOST_INTERLEAVED) || !random_one_in(random, 4))
        return;
    int64_t lists = p->in_place ? 3 : random_between(random, 1, 3);
    p->in_offsets = lists & 1;
    p->out_offsets = lists >> 1;
}

defft_problem random_problem(random_source *random, defft_kind kind, int64_t most_points) {
    defft_problem p = defft_array(kind, 0, NULL, 0, DEFFT_DEVICE);
    p.direction = (defft_direction)random_between(random, DEFFT_FORWARD, DEFFT_INVERSE);
    p.norm = (defft_norm)random_between(random, DEFFT_NORM_BACKWARD, DEFFT_NORM_NONE);
    if (random_one_in(random, 6))
        p.scale = (double)(2 * random_between(random, -20, 20) + 1) / 10;
    if (random_one_in(random, 4))
        p.threads = (int32_t)random_between(random, 1, 5);
    p.planning = random_one_in(random, 3) ? DEFFT_PLAN_AUTO : DEFFT_PLAN_SPECIALISED;
    if (random_one_in(random, 8))
        p.planning = DEFFT_PLAN_QUICK;
    draw_shape(&p, random, most_points);
    if (kind == DEFFT_R2R)
        draw_trig_kinds(&p, random);
    draw_types(&p, random);
    draw_layout(&p, random);
    if (random_one_in(random, 8))
        p.workspace_limit = log_uniform(random, 1, 64) * full_side(&p).elements - 1;
    return p;
}
