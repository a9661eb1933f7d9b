/* defft fft: turns the options and the input's shape into a file_transform. */
#include "commands.h"
#include "options.h"
#include "stream.h"
#include "support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: defft fft IN OUT [OPTION...]\n"
    "\n"
    "IN is .npy, SigMF, WAV, FLAC, PNG or raw samples. OUT is .npy, or .raw for bare samples.\n"
    "\n"
    "  --axes A,B         the axes to transform; negative ones count from the end\n"
    "                     (default: the last; time for a recording; both of a picture)\n"
    "  --inverse          the inverse transform\n"
    "  --real             real input to half a spectrum; with --inverse, the way back\n"
    "  --real-length N    the length of that real output (default: the even one)\n"
    "  --format TYPE      IN is raw samples: ci8, cu8, ci16, cf32, rf32, ci16_be, ...\n"
    "  --length N         cut a recording into rows of N samples, and transform each\n"
    "  --drop-rest        with --length, leave out a last incomplete row\n"
    "  --norm NAME        backward (default), ortho, forward or none\n"
    "  --precision NAME   f32 or f64 (default: the narrower one that holds the input exactly)\n"
    "  --device NAME      cpu or cuda (default: cuda if there is a GPU)\n"
    "  --memory MIB       the most data to hold at a time, where the batch can be split\n";

enum { MIB = 1 << 20, DEFAULT_BUDGET_MIB = 2048 };

typedef struct {
    const char *axes, *inverse, *real, *real_length, *format, *length, *drop_rest;
    const char *norm, *precision, *device, *memory;
} fft_options;

static char **parse(int argc, char **argv, fft_options *o) {
    const option_spec specs[] = {{"axes", &o->axes, OPTION_VALUE},
                                 {"inverse", &o->inverse, OPTION_FLAG},
                                 {"real", &o->real, OPTION_FLAG},
                                 {"real-length", &o->real_length, OPTION_VALUE},
                                 {"format", &o->format, OPTION_VALUE},
                                 {"length", &o->length, OPTION_VALUE},
                                 {"drop-rest", &o->drop_rest, OPTION_FLAG},
                                 {"norm", &o->norm, OPTION_VALUE},
                                 {"precision", &o->precision, OPTION_VALUE},
                                 {"device", &o->device, OPTION_VALUE},
                                 {"memory", &o->memory, OPTION_VALUE},
                                 {0}};
    int count;
    char **paths = options_parse(argc, argv, specs, usage, &count);
    if (count != 2)
        errx(2, "fft takes an input file and an output file; see 'defft fft --help'");
    if (o->real_length && !(o->real && o->inverse))
        errx(2, "--real-length goes with --real --inverse");
    if (o->drop_rest && !o->length)
        errx(2, "--drop-rest goes with --length");
    sink_check_name(paths[1]);
    return paths;
}

static defft_problem choose_settings(const fft_options *o, const source *from) {
    const element_type type = from->array.type;
    if (o->real && !o->inverse && type.is_complex)
        errx(1, "%s: holds complex numbers, and --real takes real ones unless with --inverse",
             from->path);
    const defft_kind kind = !o->real ? DEFFT_C2C : o->inverse ? DEFFT_C2R : DEFFT_R2C;
    defft_problem p = defft_batch_1d(kind, 1, 1, option_device(o->device));
    const bool wide = o->precision ? option_choice("precision", o->precision, "f32|f64")
                                   : type.bytes > (type.kind == 'f' ? 4 : 2);
    p.precision = p.out_type = wide ? DEFFT_F64 : DEFFT_F32;
    p.in_type = element_library_type(type);
    p.direction = o->inverse ? DEFFT_INVERSE : DEFFT_FORWARD;
    if (o->norm)
        p.norm = option_choice("norm", o->norm, "backward|ortho|forward|none");
    return p;
}

/* From (samples[, channels]) to (rows, length[, channels]). */
static void cut_into_rows(const fft_options *o, const source *from, array *a) {
    const int64_t length = option_positive("length", o->length), samples = a->shape[0];
    if (a->rank != 1 && from->signal_axes != 1)
        errx(1, "%s: has %d axes, and --length cuts a recording or an array of one axis",
             from->path, a->rank);
    if (samples < length)
        errx(1, "%s: has %" PRId64 " samples, fewer than --length", from->path, samples);
    if (samples % length && !o->drop_rest)
        errx(1,
             "%s: %" PRId64 " of %" PRId64 " samples are left after the last row of %" PRId64
             "; --drop-rest leaves them out",
             from->path, samples % length, samples, length);
    *a = (array){a->type, a->rank + 1, {samples / length, length, a->shape[1]}, false};
}

/* As in NumPy, the axis named last is the real one. */
static void add_axis(file_transform *t, long axis) {
    if (axis < -t->in.rank || axis >= t->in.rank)
        errx(2, "--axes: there is no axis %ld in an array of %d", axis, t->in.rank);
    t->real_axis = (int)(axis < 0 ? axis + t->in.rank : axis);
    if (t->transformed[t->real_axis])
        errx(2, "--axes: axis %d is named twice", t->real_axis);
    t->transformed[t->real_axis] = true;
}

static void add_listed_axes(file_transform *t, const char *list) {
    for (const char *item = list;;) {
        char *end;
        const long axis = strtol(item, &end, 10);
        if (end == item || (*end && *end != ','))
            errx(2, "--axes takes numbers with commas between them, not '%s'", list);
        add_axis(t, axis);
        if (!*end)
            return;
        item = end + 1;
    }
}

static void choose_axes(const fft_options *o, const source *from, file_transform *t) {
    if (o->axes)
        add_listed_axes(t, o->axes);
    else if (o->length || !from->signal_axes)
        add_axis(t, o->length ? 1 : -1);
    else
        for (int i = 0; i < from->signal_axes; i++)
            add_axis(t, i);
}

static int64_t real_length(const fft_options *o, int64_t bins) {
    if (!o->real_length)
        return bins > 1 ? 2 * (bins - 1) : 1;
    const int64_t length = option_positive("real-length", o->real_length);
    if (length / 2 + 1 != bins)
        errx(1, "--real-length %" PRId64 " needs %" PRId64 " bins, and the input has %" PRId64,
             length, length / 2 + 1, bins);
    return length;
}

static void shape_output(const fft_options *o, file_transform *t) {
    t->out = t->in;
    t->out.type = element_float(t->settings.out_type, t->settings.kind != DEFFT_C2R);
    int64_t *length = &t->out.shape[t->real_axis];
    if (t->settings.kind == DEFFT_R2C)
        *length = *length / 2 + 1;
    if (t->settings.kind == DEFFT_C2R)
        *length = real_length(o, *length);
}

static int64_t memory_budget(const fft_options *o) {
    const int64_t machine = physical_memory() / MIB;
    const int64_t wanted = o->memory ? option_positive("memory", o->memory) : DEFAULT_BUDGET_MIB;
    const int64_t limit = o->memory ? machine : machine / 4;
    return (wanted < limit ? wanted : limit) * MIB;
}

int command_fft(int argc, char **argv) {
    fft_options o = {0};
    char **paths = parse(argc, argv, &o);
    source from = source_open(paths[0], o.format);
    if (from.array.rank == 0 || array_elements(&from.array, from.path) == 0)
        errx(1, "%s: holds %s", from.path, from.array.rank ? "no samples" : "one number, no axis");
    file_transform t = {.settings = choose_settings(&o, &from),
                        .in = from.array,
                        .memory_budget = memory_budget(&o)};
    if (o.length)
        cut_into_rows(&o, &from, &t.in);
    choose_axes(&o, &from, &t);
    shape_output(&o, &t);
    if (t.out.fortran_order && t.out.rank > 1 && has_suffix(paths[1], ".raw"))
        errx(1, "%s: is in Fortran order, which a .raw file cannot record; write .npy", from.path);
    const sink to = sink_open(paths[1], &t.out);
    stream_transform(&t, &from, &to);
    sink_commit(&to);
    source_close(&from);
    return 0;
}
