#include "stream.h"

#include "support.h"

#include <unistd.h>

/* A piece that is contiguous in the file gains nothing from being larger. */
#define CONTIGUOUS_PIECE_BYTES ((int64_t)64 << 20)

/* A piece is never made of shorter runs, each of which costs a seek. */
enum { SHORTEST_RUN = 16, BAR_WIDTH = 40 };

enum { IN, OUT };

/* The axes in storage order, with neighbouring batch axes merged. Axis 0 is a batch axis. */
typedef struct {
    int rank;
    int64_t n[2][ARRAY_MAX_RANK + 1];
    bool transformed[ARRAY_MAX_RANK + 1];
    int real_axis;
    int bytes[2]; /* of an element in memory */
} storage;

/* Indices `first` to `first + count` of batch axis `axis`, and all of the other axes. */
typedef struct {
    int axis;
    int64_t first, count;
} piece;

static storage storage_of(const file_transform *t) {
    storage s = {.rank = 1,
                 .n = {{1}, {1}},
                 .bytes = {element_converted_bytes(t->in.type, t->settings.kind != DEFFT_R2C),
                           element_bytes(t->out.type)}};
    for (int k = 0; k < t->in.rank; k++) {
        const int i = t->in.fortran_order ? t->in.rank - 1 - k : k;
        if (t->transformed[i] || s.transformed[s.rank - 1]) {
            s.transformed[s.rank] = t->transformed[i];
            s.n[IN][s.rank] = s.n[OUT][s.rank] = 1;
            s.rank++;
        }
        s.n[IN][s.rank - 1] *= t->in.shape[i];
        s.n[OUT][s.rank - 1] *= t->out.shape[i];
        if (i == t->real_axis)
            s.real_axis = s.rank - 1;
    }
    return s;
}

static int64_t product(const storage *s, int side, int from, int to) {
    int64_t elements = 1;
    for (int i = from; i < to; i++)
        elements *= s->n[side][i];
    return elements;
}

static int64_t side_bytes(const storage *s, int side, piece p) {
    return product(s, side, 0, s->rank) / s->n[side][p.axis] * p.count * s->bytes[side];
}

static int64_t piece_bytes(const storage *s, piece p) {
    return side_bytes(s, IN, p) + side_bytes(s, OUT, p);
}

/* The longest piece along `axis` that keeps to the budget, or else the shortest that is sensible.
 */
static piece piece_along(const storage *s, int axis, int64_t budget) {
    if (axis == 0 && budget > CONTIGUOUS_PIECE_BYTES)
        budget = CONTIGUOUS_PIECE_BYTES;
    const int64_t fitting = budget / piece_bytes(s, (piece){axis, 0, 1});
    const int64_t least = 1 + (SHORTEST_RUN - 1) / product(s, IN, axis + 1, s->rank);
    const int64_t count = fitting > least ? fitting : least;
    return (piece){axis, 0, count < s->n[IN][axis] ? count : s->n[IN][axis]};
}

/* Along the outermost axis that keeps to the budget, or else the one that comes nearest. */
static piece first_piece(const storage *s, int64_t budget) {
    piece best = piece_along(s, 0, budget);
    for (int axis = 1; axis < s->rank && piece_bytes(s, best) > budget; axis++)
        if (!s->transformed[axis] &&
            piece_bytes(s, piece_along(s, axis, budget)) < piece_bytes(s, best))
            best = piece_along(s, axis, budget);
    return best;
}

static void add_axis(defft_problem *problem, const storage *s, int i) {
    if (!s->transformed[i] && s->n[IN][i] == 1)
        return;
    if (problem->rank == DEFFT_MAX_AXES)
        errx(1, "the transform needs more than %d axes, with neighbouring batch axes as one",
             DEFFT_MAX_AXES);
    problem->axes[problem->rank++] =
        (defft_axis){s->n[problem->kind == DEFFT_C2R ? OUT : IN][i], product(s, IN, i + 1, s->rank),
                     product(s, OUT, i + 1, s->rank), s->transformed[i]};
}

static defft_problem piece_problem(defft_problem problem, storage s, piece p) {
    s.n[IN][p.axis] = s.n[OUT][p.axis] = p.count;
    problem.rank = 0;
    for (int i = 0; i < s.rank; i++)
        if (i != s.real_axis)
            add_axis(&problem, &s, i);
    add_axis(&problem, &s, s.real_axis);
    return problem;
}

/* Where a piece lies in a file: `runs` runs of `length` elements, `step` apart. */
typedef struct {
    int64_t first, length, step, runs;
} footprint;

static footprint footprint_of(const storage *s, int side, piece p) {
    const int64_t inner = product(s, side, p.axis + 1, s->rank);
    return (footprint){p.first * inner, p.count * inner, s->n[side][p.axis] * inner,
                       product(s, side, 0, p.axis)};
}

static void read_piece(const file_transform *t, source *from, footprint f, char *data) {
    const int64_t run_bytes = f.length * element_bytes(t->in.type);
    for (int64_t i = 0; i < f.runs; i++)
        from->read(from, f.first + i * f.step, f.length, data + i * run_bytes);
    element_convert(t->in.type, t->settings.kind != DEFFT_R2C, data, f.runs * f.length);
}

static void write_piece(const sink *to, footprint f, const char *data) {
    for (int64_t i = 0; i < f.runs; i++)
        sink_write(to, f.first + i * f.step, f.length, data + i * f.length * to->element_bytes);
}

/* Leaves the cursor at the start of the line, so that a message overwrites the bar. */
static void show_progress(int64_t done, int64_t total) {
    static const char bar[BAR_WIDTH + 1] = "========================================";
    if (!isatty(STDERR_FILENO))
        return;
    if (done < total)
        fprintf(stderr, "[%-*.*s] %2d%%\r", BAR_WIDTH, (int)(BAR_WIDTH * done / total), bar,
                (int)(100 * done / total));
    else
        fputs("\033[K", stderr);
}

void stream_transform(const file_transform *t, source *from, const sink *to) {
    const storage s = storage_of(t);
    piece p = first_piece(&s, t->memory_budget);
    const int64_t total = s.n[IN][p.axis];
    const workbench w =
        workbench_create(t->settings.memory, side_bytes(&s, IN, p), side_bytes(&s, OUT, p));
    for (; p.first < total; p.first += p.count) {
        if (p.count > total - p.first)
            p.count = total - p.first;
        const defft_problem problem = piece_problem(t->settings, s, p);
        read_piece(t, from, footprint_of(&s, IN, p), w.in);
        workbench_run(&w, &problem, side_bytes(&s, IN, p), side_bytes(&s, OUT, p));
        write_piece(to, footprint_of(&s, OUT, p), w.out);
        if (p.count < total)
            show_progress(p.first + p.count, total);
    }
    workbench_destroy(&w);
}
