#include "suite/guarded_run.h"

#include "base/error.h"
#include "base/integer.h"
#include "suite/fenced.h"
#include "support/allocate.h"
#include "support/storage.h"

#include <math.h>
#include <string.h>

/* The first three are NaN in every floating-point type. */
enum { INPUT_FILLER = 0xffff, OUTPUT_FILLER = 0xfffe, DIRT = 0x7fff, OTHER_DIRT = 0x4001 };

static byte_range joined(byte_range a, byte_range b) {
    return (byte_range){min64(a.begin, b.begin), max64(a.end, b.end)};
}

/* In bytes: shuffled, on both sides of 0, at least `extent` apart, and multiples of `unit`. */
static int64_t *scatter(int64_t count, int64_t extent, int64_t unit, random_source *random) {
    enum { MOST_JITTER = 3 };
    int64_t *starts = allocate(count, sizeof *starts);
    int64_t pitch = ceil_div(extent, unit) + MOST_JITTER;
    for (int64_t i = 0; i < count; i++)
        starts[i] = ((i - count / 3) * pitch + random_between(random, 0, MOST_JITTER)) * unit;
    random_shuffle(random, starts, count);
    return starts;
}

static int64_t *in_elements(int64_t *starts, const side *s) {
    for (int64_t i = 0; i < s->lengths[0]; i++)
        starts[i] /= s->element_bytes;
    return starts;
}

static int64_t *scatter_side(const side *s, int crowding, random_source *random) {
    byte_range range = side_range(s);
    int64_t extent = (range.end - range.begin) / crowding;
    return in_elements(scatter(s->lengths[0], extent, s->element_bytes, random), s);
}

static void draw_offsets(arrangement *a, bool in_place, random_source *random) {
    if (in_place && a->in.listed) {
        byte_range both = joined(side_range(&a->in), side_range(&a->out));
        int64_t unit = max64(a->in.element_bytes, a->out.element_bytes), count = a->in.lengths[0];
        random_source same = *random;
        a->in_offsets = in_elements(scatter(count, both.end - both.begin, unit, &same), &a->in);
        a->out_offsets = in_elements(scatter(count, both.end - both.begin, unit, random), &a->out);
        return;
    }
    if (a->in.listed)
        a->in_offsets = scatter_side(&a->in, (int)random_between(random, 1, 2), random);
    if (a->out.listed)
        a->out_offsets = scatter_side(&a->out, 1, random);
}

void arrangement_create(arrangement *a, const defft_problem *p, random_source *random) {
    *a = (arrangement){.in = input_side(p), .out = output_side(p)};
    draw_offsets(a, p->in_place, random);
    a->in.offsets = a->in_offsets;
    a->out.offsets = a->out_offsets;
    a->in_places = side_places(&a->in);
    a->out_places = side_places(&a->out);
}

void arrangement_destroy(arrangement *a) {
    free(a->in_offsets);
    free(a->out_offsets);
    free(a->in_places);
    free(a->out_places);
}

/* In place, the output's role holds the input too. */
typedef struct {
    const subject *subject;
    const arrangement *arrangement;
    run_options options;
    random_source random;
    fenced arrays[ROLE_COUNT];
    fenced *in, *out;
} stage;

static const char *const role_names[ROLE_COUNT] = {"the input", "the output", "the workspace",
                                                   "the input offsets", "the output offsets"};

static void create_array(stage *g, int role, byte_range range, int scalar_bytes, uint16_t filler) {
    static const int choices[] = {PLACE_AT_END, PLACE_AT_END, PLACE_AT_START, 1, 1, 1, 2, 3};
    int placement = PLACE_ALIGNED;
    if (g->options.awkward && scalar_bytes)
        placement = choices[random_between(&g->random, 0, COUNT_OF(choices) - 1)];
    if (scalar_bytes)
        range = (byte_range){range.begin & -scalar_bytes,
                             (range.end + scalar_bytes - 1) & -scalar_bytes};
    fenced_create(&g->arrays[role], g->subject->target.kind, range,
                  placement > 0 ? placement * scalar_bytes : placement, filler);
}

static void create_data(stage *g) {
    const side *in = &g->arrangement->in, *out = &g->arrangement->out;
    g->in = g->out = &g->arrays[ROLE_OUTPUT];
    if (g->subject->problem.in_place && !(g->options.awkward && random_one_in(&g->random, 4))) {
        create_array(g, ROLE_OUTPUT, joined(side_range(in), side_range(out)),
                     (int)max64(in->scalar_bytes, out->scalar_bytes), OUTPUT_FILLER);
        return;
    }
    g->in = &g->arrays[ROLE_INPUT];
    create_array(g, ROLE_INPUT, side_range(in), in->scalar_bytes, INPUT_FILLER);
    create_array(g, ROLE_OUTPUT, side_range(out), out->scalar_bytes, OUTPUT_FILLER);
}

/* Below the public API, where the emulator runs, the workspace is given, and aligned. */
static void create_workspace(stage *g) {
    int64_t bytes = g->subject->info.workspace_bytes;
    bool public = g->subject->target.kind != ON_EMULATOR, awkward = g->options.awkward;
    if (bytes > 0 && !(public && awkward && random_one_in(&g->random, 2)))
        create_array(g, ROLE_WORKSPACE, (byte_range){0, bytes}, public,
                     awkward ? OTHER_DIRT : DIRT);
}

static void create_list(stage *g, int role, const side *s) {
    int64_t bytes = s->lengths[0] * (int64_t)sizeof(int64_t);
    if (!s->offsets)
        return;
    create_array(g, role, (byte_range){0, bytes}, sizeof(int64_t), DIRT);
    memcpy(fenced_at(&g->arrays[role], 0), s->offsets, bytes);
}

static void gather(const fenced *f, const side *s, const int64_t *places, double *values) {
    for (int64_t i = 0; i < s->elements; i++)
        for (int part = 0; part < s->parts; part++)
            *values++ = storage_read(s->type, fenced_at(f, places[i] + part * s->scalar_bytes));
}

static void store_element(stage *g, int64_t element, const double *parts) {
    const side *s = &g->arrangement->in;
    unsigned char *at = fenced_at(g->in, g->arrangement->in_places[element]);
    for (int part = 0; part < s->parts; part++)
        storage_write(s->type, at + part * s->scalar_bytes, parts[part]);
}

static void store_input(stage *g, double *input) {
    const side *s = &g->arrangement->in;
    for (int64_t i = 0; i < s->elements; i++)
        store_element(g, i, &input[i * s->parts]);
    for (int64_t i = 0; g->options.poisoned_member >= 0 && i < s->member_elements; i++)
        store_element(g, g->options.poisoned_member * s->member_elements + i, (double[]){NAN, NAN});
    gather(g->in, s, g->arrangement->in_places, input);
}

static void *origin_seen(const fenced *f) { return f->host ? f->seen + f->origin : NULL; }

static defft_status execute(stage *g) {
    execution x = {.seed = g->options.seed, .counts = g->options.counts};
    for (int role = 0; role < ROLE_COUNT; role++) {
        fenced *f = &g->arrays[role];
        if (!f->host)
            continue;
        TRY(fenced_send(f));
        buffer_state state = role == ROLE_WORKSPACE ? BUFFER_UNWRITTEN : BUFFER_READ_ONLY;
        if (role == ROLE_OUTPUT)
            state = g->in == g->out ? BUFFER_WRITTEN : BUFFER_UNWRITTEN;
        x.buffers[role] = (emulator_buffer){role_names[role], fenced_at(f, f->range.begin),
                                            f->range.end - f->range.begin, state};
    }
    x.run = (defft_run){.size = sizeof x.run,
                        .in = origin_seen(g->in),
                        .out = origin_seen(g->out),
                        .workspace = origin_seen(&g->arrays[ROLE_WORKSPACE]),
                        .workspace_bytes = g->arrays[ROLE_WORKSPACE].range.end,
                        .in_offsets = origin_seen(&g->arrays[ROLE_IN_OFFSETS]),
                        .out_offsets = origin_seen(&g->arrays[ROLE_OUT_OFFSETS])};
    TRY(subject_run(g->subject, &x));
    for (int role = 0; role < ROLE_COUNT; role++)
        if (g->arrays[role].host)
            TRY(fenced_fetch(&g->arrays[role]));
    return DEFFT_OK;
}

static defft_status check_writes(stage *g) {
    const arrangement *a = g->arrangement;
    fenced *workspace = &g->arrays[ROLE_WORKSPACE];
    for (int64_t i = 0; i < a->out.elements; i++)
        fenced_excuse(g->out, a->out_places[i], a->out.element_bytes);
    for (int64_t i = 0; g->in == g->out && i < a->in.elements; i++)
        fenced_excuse(g->out, a->in_places[i], a->in.element_bytes);
    if (workspace->host)
        fenced_excuse(workspace, 0, workspace->range.end);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (g->arrays[role].host)
            TRY(fenced_check(&g->arrays[role], role_names[role]));
    return DEFFT_OK;
}

defft_status guarded_run(const subject *s, const arrangement *a, run_options options, double *input,
                         double *output) {
    stage g = {.subject = s, .arrangement = a, .options = options, .random = {options.seed}};
    create_data(&g);
    create_workspace(&g);
    create_list(&g, ROLE_IN_OFFSETS, &a->in);
    create_list(&g, ROLE_OUT_OFFSETS, &a->out);
    store_input(&g, input);
    defft_status status = execute(&g);
    if (status == DEFFT_OK) {
        gather(g.out, &a->out, a->out_places, output);
        status = check_writes(&g);
    }
    for (int role = 0; role < ROLE_COUNT; role++)
        fenced_destroy(&g.arrays[role]);
    return status;
}
