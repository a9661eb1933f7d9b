/* Execution times. Cases go in waves: all cores plan one, then one thread checks and times it. */
#include "session.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The size of a wave bounds the device memory that plans hold. */
enum { WAVE_CASES = 48, MAX_THREADS = 64, REPLAN_CALLS = 50 };

typedef struct {
    session *s;
    const job_buffers *buffers;
    int first, count;
    atomic_int next;
    job jobs[WAVE_CASES][LIBRARIES];
} wave;

static bool is_live(const job *j, const outcome *o) { return j->library && !o->failure[0]; }

static void *plan_jobs(void *context) {
    wave *w = context;
    const bool attached = device_attach();
    for (int ticket = w->next++; ticket < w->count * LIBRARIES; ticket = w->next++) {
        const int i = ticket / LIBRARIES, l = ticket % LIBRARIES;
        const library *lib = w->s->libraries[l];
        const bench_case *c = &w->s->list.cases[w->first + i];
        outcome *o = &w->s->results[w->first + i].of[l];
        if (!lib || o->failure[0] || !job_applies(lib, c))
            continue;
        session_blame(o);
        if (!attached || !job_plan(&w->jobs[i][l], lib, c, w->buffers, true))
            session_fail(o);
    }
    session_blame(NULL);
    return NULL;
}

static void plan_wave(wave *w) {
    pthread_t threads[MAX_THREADS];
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    int started = 0;
    while (started < cores - 1 && started < MAX_THREADS &&
           !pthread_create(&threads[started], NULL, plan_jobs, w))
        started++;
    plan_jobs(w);
    while (started)
        pthread_join(threads[--started], NULL);
    device_wait();
    device_settle();
}

/* Runs the job once. The result must match `reference`, or without one the definition. */
static void check(job *j, outcome *o, const void *reference) {
    session_blame(o);
    double error = -1;
    if (job_run_clean(j))
        error = reference ? device_difference(j->c, j->out, reference) : job_spot_error(j);
    if (error < 0) {
        session_fail(o);
        return;
    }
    o->error = error;
    o->workspace_bytes = job_workspace_bytes(j);
    if (!(error <= case_tolerance(j->c)))
        snprintf(o->failure, sizeof o->failure, "wrong result: relative error %.2g against %s",
                 error, reference ? "cuFFT" : "direct sums");
}

/* Returns cuFFT's output, if it is there and right. */
static const void *make_reference(job *cufft, outcome *o) {
    if (!is_live(cufft, o))
        return NULL;
    cufft->out = cufft->buffers->reference;
    check(cufft, o, NULL);
    cufft->out = cufft->buffers->out;
    return o->failure[0] ? NULL : cufft->buffers->reference;
}

static int calls_in_sample(const bench_case *c, double floor_microseconds) {
    if (c->flags & CASE_EACH)
        return job_calls(c);
    return c->flags & CASE_REPLAN ? REPLAN_CALLS : device_calls_for(floor_microseconds);
}

/* The floor of work that is timed back to back is at least the launch of a tiny kernel. */
static void time_jobs(const session *s, const bench_case *c, job *jobs, case_result *r) {
    const double moving = (double)(case_in_bytes(c) + case_out_bytes(c)) / s->bandwidth;
    const int calls = calls_in_sample(c, moving);
    device_task tasks[LIBRARIES + 1] = {0};
    int count = 0;
    for (int l = 0; l < LIBRARIES; l++)
        if (is_live(&jobs[l], &r->of[l]))
            tasks[count++] = job_task(&jobs[l]);
    tasks[count].run = device_launch_tiny;
    session_blame(&r->of[LIB_DEFFT]);
    if (!device_time(tasks, count + (calls > 1), calls, s->samples)) {
        session_fail(&r->of[LIB_DEFFT]);
        return;
    }
    r->floor_microseconds = fmax(moving / job_calls(c), tasks[count].microseconds);
    for (int l = 0, task = 0; l < LIBRARIES; l++)
        if (is_live(&jobs[l], &r->of[l]))
            r->of[l].microseconds = tasks[task++].microseconds;
}

static void explain(const job *j, case_result *r) {
    r->explanation[0] = '\0';
    for (int i = 0; i < j->count && j->plans[i]; i++) {
        const size_t used = strlen(r->explanation);
        defft_plan_explain(j->plans[i], r->explanation + used, sizeof r->explanation - used);
    }
}

/* defft is checked again after the timing, for state that a run leaves in its plan. */
static void measure_case(const session *s, const bench_case *c, job *jobs, case_result *r) {
    explain(&jobs[LIB_DEFFT], r);
    const void *reference = make_reference(&jobs[LIB_CUFFT], &r->of[LIB_CUFFT]);
    for (int l = 0; l < LIBRARIES; l++)
        if (l != LIB_CUFFT && is_live(&jobs[l], &r->of[l]))
            check(&jobs[l], &r->of[l], reference);
    r->done = true;
    time_jobs(s, c, jobs, r);
    if (is_live(&jobs[LIB_DEFFT], &r->of[LIB_DEFFT]))
        check(&jobs[LIB_DEFFT], &r->of[LIB_DEFFT], reference);
}

static void measure_wave(wave *w) {
    session *s = w->s;
    plan_wave(w);
    for (int i = 0; i < w->count; i++)
        measure_case(s, &s->list.cases[w->first + i], w->jobs[i], &s->results[w->first + i]);
    session_blame(NULL);
    for (int i = 0; i < w->count; i++) /* only now, since freeing disturbs timings */
        for (int l = 0; l < LIBRARIES; l++)
            job_destroy(&w->jobs[i][l]);
    defft_cache_clear();
}

static void measure_waves(session *s, const job_buffers *buffers, const void *unused) {
    (void)unused;
    int first = 0;
    while (first < s->list.count && s->results[first].done)
        first++;
    for (; first < s->list.count && seconds_now() < s->deadline; first += WAVE_CASES) {
        const int left = s->list.count - first;
        wave w = {.s = s,
                  .buffers = buffers,
                  .first = first,
                  .count = left < WAVE_CASES ? left : WAVE_CASES};
        measure_wave(&w);
    }
}

bool measure_speed(session *s) { return session_supervise(s, measure_waves, NULL); }
