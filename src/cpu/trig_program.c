#include "cpu/trig_program.h"

static void add_move(move_list *list, real_move move) {
    if (move.count > 0)
        list->moves[list->count++] = move;
}

static void add_zeros(move_list *list, int64_t first, int64_t end) {
    add_move(list, (real_move){.to = first, .to_step = 1, .count = end - first});
}

/* Place p of the segment is number `spacing` p + `offset` of the buffer. */
static real_move into_buffer(trig_segment s, int spacing, int offset) {
    return (real_move){.from = s.index,
                       .from_step = s.index_step,
                       .to = spacing * s.first + offset,
                       .to_step = spacing * s.step,
                       .count = trig_segment_count(s),
                       .factor = s.sign};
}

static real_move out_of_buffer(trig_segment s, int spacing, int offset) {
    const real_move m = into_buffer(s, spacing, offset);
    return (real_move){.from = m.to,
                       .from_step = m.to_step,
                       .to = m.from,
                       .to_step = m.from_step,
                       .count = m.count,
                       .factor = m.factor};
}

static void add_with_edges(move_list *list, real_move move, double weight) {
    if (weight == 1) {
        add_move(list, move);
        return;
    }
    add_move(list, part_of_move(move, 1, move.count - 1));
    move.factor *= weight;
    add_move(list, part_of_move(move, 0, 1));
    add_move(list, part_of_move(move, move.count - 1, move.count));
}

static void plan_usual_moves(const trig_reduction *r, trig_program *p) {
    add_with_edges(&p->in, into_buffer(r->time[0], 1, 0), (double)r->edge_weight);
    add_move(&p->in, into_buffer(r->time[1], 1, 0));
    add_zeros(&p->in, 0, r->time[0].first);
    add_zeros(&p->in, r->time[0].end, r->time[1].first);
    add_move(&p->out, out_of_buffer(r->re, 2, 0));
    add_move(&p->out, out_of_buffer(r->im, 2, 1));
}

/* The inverse C2R is a forward one of the conjugate bins. On each side two segments alternate, and
 * are moved together: the parts of bins from 1 on, and the even and odd samples. */
static void plan_reversed_moves(const trig_reduction *r, trig_program *p) {
    const real_move re = into_buffer(r->re, 2, 0), even = out_of_buffer(r->time[0], 1, 0);
    real_move bins = part_of_move(re, 1, re.count), samples = part_of_move(even, 0, r->n / 2);
    bins.partner = r->im.index;
    bins.partner_factor = -r->im.sign;
    samples.partner = r->time[1].end - 1;
    samples.partner_factor = r->time[1].sign;
    add_move(&p->in, part_of_move(re, 0, 1));
    add_zeros(&p->in, 1, 2);
    add_move(&p->in, bins);
    add_move(&p->out, samples);
    add_move(&p->out, part_of_move(even, r->n / 2, even.count));
}

static const void *bin_factors(plan_builder *b, const trig_reduction *r, int64_t bins) {
    void *table = builder_table(b, bins);
    const fast_roots *roots = builder_roots(b, r->phase_order ? r->phase_order : 1);
    for (int64_t k = 0; k < bins; k++) {
        const complex_number w = fast_root(roots, r->phase_order ? k : 0);
        const double gain = (double)trig_bin_gain(r, k);
        table_set(b, table, k, (complex_number){gain * w.re, gain * w.im});
    }
    return table;
}

const trig_program *plan_trig_program(plan_builder *b, trig_kind kind, int64_t n) {
    const void **known = builder_memo(b, MEMO_TRIG, n, kind);
    if (*known)
        return *known;
    const trig_reduction r = trig_reduce(kind, n, b->orthogonal);
    trig_program p = {.trig = kind,
                      .kind = r.reversed ? DEFFT_C2R : DEFFT_R2C,
                      .length = r.length,
                      .bins = r.phase_order || r.first_gain != 1 ? r.length / 2 + 1 : 0};
    (r.reversed ? plan_reversed_moves : plan_usual_moves)(&r, &p);
    if (p.bins && !b->measuring)
        p.factors = bin_factors(b, &r, p.bins);
    return *known = KEEP(b, p);
}

void trig_describe(const trig_program *program, text *out) {
    static const char *const names[] = {"DCT-I", "DCT-II", "DCT-III", "DCT-IV",
                                        "DST-I", "DST-II", "DST-III", "DST-IV"};
    text_add(out, "%s", names[program->trig]);
}
