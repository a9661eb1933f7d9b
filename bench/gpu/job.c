#include "job.h"

#include <string.h>

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* Fills in the transforms that `l` plans for the case, and returns their number. */
static int list_transforms(const library *l, const bench_case *c, bench_case transforms[2]) {
    bench_case t = *c;
    t.flags &= CASE_COLUMNS | CASE_IN_PLACE;
    if (c->flags & CASE_EACH)
        t.batch = 1;
    if (c->in_type == DEFFT_I16 && !l->takes_int16)
        t.in_type = DEFFT_F32;
    transforms[0] = t;
    if (!(c->flags & CASE_UPSAMPLE))
        return 1;
    t.kind = DEFFT_C2R;
    t.shape[0] *= 2;
    t.shape[1] *= 2;
    transforms[1] = t;
    return 2;
}

bool job_buffers_allocate(const case_list *list, job_buffers *b) {
    size_t in = 0, out = 0, spectrum = 0, staged = 0;
    for (const bench_case *c = list->cases; c < list->cases + list->count; c++) {
        bench_case transforms[2];
        const int count = list_transforms(&cufft_library, c, transforms);
        in = larger(in, case_in_bytes(c));
        out = larger(out, case_out_bytes(c));
        if (count > 1)
            spectrum = larger(spectrum, case_out_bytes(&transforms[0]));
        if (count > 1 || c->in_type == DEFFT_I16)
            staged = larger(staged, case_in_bytes(&transforms[count - 1]));
    }
    *b = (job_buffers){device_alloc(in), device_alloc(out), device_alloc(out),
                       device_alloc(spectrum), device_alloc(staged)};
    return b->in && b->out && b->reference && b->spectrum && b->staged;
}

/* Cosine transforms race defft's own real ones. VkFFT compiles for every plan, and its f16 is
 * another computation: f16 arithmetic. */
bool job_applies(const library *l, const bench_case *c) {
    if (c->kind == DEFFT_R2R || !strcmp(c->group, "dct"))
        return l == &defft_library;
    return l != &vkfft_library || (c->in_type != DEFFT_F16 && !(c->flags & CASE_REPLAN));
}

static bool create_plans(job *j, bool lean) {
    for (int i = 0; i < j->count; i++) {
        j->plans[i] = j->library->plan(&j->transforms[i], lean);
        if (!j->plans[i])
            return false;
    }
    return true;
}

bool job_plan(job *j, const library *l, const bench_case *c, const job_buffers *buffers,
              bool lean) {
    *j = (job){.library = l, .c = c, .buffers = buffers, .out = buffers->out};
    j->count = list_transforms(l, c, j->transforms);
    if (c->flags & CASE_EACH) {
        j->in_step = case_in_bytes(c) / c->batch;
        j->out_step = case_out_bytes(c) / c->batch;
    }
    return create_plans(j, lean);
}

void job_destroy(job *j) {
    for (int i = 0; i < j->count; i++) {
        if (j->plans[i])
            j->library->destroy(j->plans[i]);
        j->plans[i] = NULL;
    }
}

int job_calls(const bench_case *c) { return c->flags & CASE_EACH ? (int)c->batch : 1; }

static void *input(const job *j) { return j->c->flags & CASE_IN_PLACE ? j->out : j->buffers->in; }

static bool run_steps(const job *j, void *in, void *out) {
    const job_buffers *b = j->buffers;
    const bench_case *first = &j->transforms[0];
    if (j->c->flags & CASE_UPSAMPLE)
        return j->library->run(j->plans[0], in, b->spectrum) &&
               device_pad_spectrum(b->spectrum, b->staged, first->shape[0], first->shape[1]) &&
               j->library->run(j->plans[1], b->staged, out);
    if (first->in_type != j->c->in_type)
        return device_widen(in, b->staged, case_in_scalars(first) / 2) &&
               j->library->run(j->plans[0], b->staged, out);
    return j->library->run(j->plans[0], in, out);
}

static bool run_call(void *context) {
    job *j = context;
    if (j->c->flags & CASE_REPLAN) {
        job_destroy(j);
        if (!create_plans(j, false))
            return false;
    }
    const int64_t call = j->call;
    j->call = (call + 1) % job_calls(j->c);
    return run_steps(j, (char *)input(j) + call * j->in_step, (char *)j->out + call * j->out_step);
}

static bool refill(void *context) {
    const job *j = context;
    return device_fill(j->c, input(j));
}

/* The other libraries overwrite the input of C2R. */
device_task job_task(job *j) {
    const bool destroys_input = j->c->flags & CASE_IN_PLACE || j->c->kind == DEFFT_C2R;
    return (device_task){.run = run_call, .prepare = destroys_input ? refill : NULL, .context = j};
}

bool job_run_clean(job *j) {
    bool ok = device_poison(j->out, case_out_bytes(j->c)) && refill(j);
    for (int i = 0; ok && i < job_calls(j->c); i++)
        ok = run_call(j);
    return ok;
}

double job_spot_error(const job *j) {
    const job_buffers *b = j->buffers;
    if (!device_fill(j->c, b->in))
        return -1;
    if (!(j->c->flags & CASE_UPSAMPLE))
        return device_spot_error(j->c, b->in, j->out);
    if (!device_pad_spectrum(b->spectrum, b->staged, j->c->shape[0], j->c->shape[1]))
        return -1;
    return device_spot_error(&j->transforms[1], b->staged, j->out);
}

size_t job_workspace_bytes(const job *j) {
    size_t bytes = 0;
    for (int i = 0; i < j->count; i++)
        bytes = larger(bytes, j->library->workspace_bytes(j->plans[i]));
    return bytes;
}
