/* Times many plans of each case, for fitting the cost model.
 *
 *     defft-tune RESULTS.tsv < JOBS
 *
 * A job is a line `CASES WAYS FIRST LAST`: a selector of defft-bench, the gpu_steering.prefer mask,
 * and a range of variants. Each distinct plan is checked and timed, and written as one row. */
#include "device.h"

#include "api/plan.h"
#include "base/integer.h"
#include "gpu/cost.h"
#include "gpu/schedule.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TRIALS = 1 << 15, RUN_OF_TRIALS = 6, TIMINGS = 5 };

typedef struct {
    bench_case c;
    char name[CASE_NAME_BYTES];
    gpu_steering steering;
    text description; /* the explanation, then each launch's figures */
    defft_plan *plan;
    double microseconds, error;
} trial;

static trial trials[MAX_TRIALS];
static int trial_count;
static const gpu_device *device;
static void *in, *out;

static void describe_launch(const launch *l, int64_t count, text *to) {
    workload w = launch_workload(l, device, count);
    double figures[sizeof w / sizeof(double)];
    memcpy(figures, &w, sizeof w);
    for (int i = 0; i < COUNT_OF(figures); i++)
        text_add(to, "%g%c", figures[i], i + 1 < COUNT_OF(figures) ? ',' : ' ');
}

static void describe(trial *t) {
    defft_problem described = case_problem(&t->c);
    problem p;
    gpu_schedule *schedule = NULL;
    if (problem_canonical(&described, &p) ||
        gpu_schedule_create(&p, device, t->steering, &schedule))
        return;
    gpu_schedule_explain(schedule, &t->description);
    for (char *line = t->description.chars; (line = strchr(line, '\n'));)
        *line = '|';
    text_add(&t->description, "\t%ld\t", (long)schedule_portions(schedule));
    for (const launch *l = schedule->launches; l; l = l->next)
        describe_launch(l, schedule_longest_count(schedule), &t->description);
    gpu_schedule_destroy(schedule);
}

static bool same_case(const trial *a, const trial *b) { return strcmp(a->name, b->name) == 0; }

static bool repeats_earlier(const trial *t) {
    size_t length = strcspn(t->description.chars, "\t") + 1;
    for (const trial *before = trials; before < t; before++)
        if (same_case(before, t) && before->description.chars &&
            strncmp(before->description.chars, t->description.chars, length) == 0)
            return true;
    return false;
}

static void compile(trial *t) {
    defft_problem described = case_problem(&t->c);
    if (t->description.chars && !repeats_earlier(t) &&
        plan_create_steered(&described, t->steering, NULL, &t->plan))
        fprintf(stderr, "%s: %s\n", t->description.chars, defft_last_error());
}

static bool run(void *context) {
    const trial *t = context;
    return defft_execute(t->plan, in, out, device_stream()) == DEFFT_OK;
}

static bool measure(trial *t, double floor) {
    device_task task = {.run = run, .context = t};
    if (!device_poison(out, case_out_bytes(&t->c)) ||
        !device_time(&task, 1, device_calls_for(floor), TIMINGS))
        return false;
    t->microseconds = task.microseconds;
    t->error = device_spot_error(&t->c, in, out);
    return true;
}

static bool measure_all(FILE *results) {
    double bandwidth = 0.897e3 * device->memory_gbps;
    for (trial *t = trials; t < trials + trial_count; t++) {
        const char *name = t->name;
        double floor = (double)(case_in_bytes(&t->c) + case_out_bytes(&t->c)) / bandwidth;
        if ((t == trials || !same_case(t, t - 1)) && !device_fill(&t->c, in))
            return false;
        if (!t->plan)
            continue;
        if (!measure(t, floor))
            return device_fail("%s %s %s", name, t->description.chars, defft_last_error());
        fprintf(results, "%s\t%s\t%u\t%d\t%.2f\t%.2f\t%s\t%s\n", t->c.group, name,
                t->steering.prefer, t->steering.variant, floor, t->microseconds,
                t->error <= case_tolerance(&t->c) ? "ok" : "WRONG", t->description.chars);
        fflush(results);
    }
    return true;
}

static bool read_jobs(void) {
    static case_list list;
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        trial t = {0};
        char *rest = line + strcspn(line, " ");
        *rest++ = '\0';
        t.steering.prefer = (unsigned)strtol(rest, &rest, 10);
        long first = strtol(rest, &rest, 10), last = strtol(rest, &rest, 10);
        list.count = 0;
        if (!case_list_select(&list, line, (uint64_t)first + 100, 8))
            return device_fail("no cases match %s", line);
        for (int i = 0; i < list.count; i++) {
            t.c = list.cases[i];
            case_name(&t.c, t.name);
            for (t.steering.variant = (int)first;
                 t.steering.variant <= last && trial_count < MAX_TRIALS; t.steering.variant++)
                trials[trial_count++] = t;
        }
    }
    return true;
}

static bool allocate(void) {
    size_t bytes = 0;
    for (const trial *t = trials; t < trials + trial_count; t++)
        bytes = (size_t)fmax((double)bytes,
                             fmax((double)case_in_bytes(&t->c), (double)case_out_bytes(&t->c)));
    in = device_alloc(bytes);
    out = device_alloc(bytes);
    return in && out;
}

/* Every core gets a process, so that a kernel that faults loses only a share of the trials. They
 * take turns on the GPU once all have compiled. */
typedef struct {
    pthread_barrier_t compiled;
    pthread_mutex_t gpu;
} turns;

static turns *share_turns(int workers) {
    turns *t = mmap(NULL, sizeof *t, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (t == MAP_FAILED)
        return NULL;
    pthread_barrierattr_t barrier;
    pthread_barrierattr_init(&barrier);
    pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&t->compiled, &barrier, (unsigned)workers);
    pthread_mutexattr_t mutex;
    pthread_mutexattr_init(&mutex);
    pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&t->gpu, &mutex);
    return t;
}

/* Neighbouring trials stay together, so that most repeated plans are still noticed. */
static void keep_share(int worker, int workers) {
    int kept = 0;
    for (int i = 0; i < trial_count; i++)
        if (i / RUN_OF_TRIALS % workers == worker)
            trials[kept++] = trials[i];
    trial_count = kept;
}

static bool work(turns *shared, FILE *results) {
    char name[128];
    const cuda_context *context = NULL;
    bool good = device_start(name, sizeof name) && cuda_context_current(&context) == DEFFT_OK;
    device = good ? cuda_context_device(context) : NULL;
    for (int i = 0; good && i < trial_count; i++) {
        describe(&trials[i]);
        compile(&trials[i]);
    }
    good = good && allocate() && device_wait();
    pthread_barrier_wait(&shared->compiled);
    pthread_mutex_lock(&shared->gpu);
    good = good && measure_all(results);
    pthread_mutex_unlock(&shared->gpu);
    if (!good)
        fprintf(stderr, "defft-tune: %s\n", device_error());
    /* Freeing memory would disturb the others' timings. */
    pthread_barrier_wait(&shared->compiled);
    return good;
}

int main(int argc, char **argv) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    int workers = CPU_COUNT(&cores), failures = 0, status = 0;
    FILE *results = argc == 2 ? fopen(argv[1], "a") : NULL;
    turns *shared = share_turns(workers);
    if (!results || !shared || !read_jobs()) {
        fprintf(stderr, "usage: defft-tune RESULTS.tsv < JOBS\n%s\n", device_error());
        return 2;
    }
    for (int worker = 0; worker < workers; worker++) {
        if (fork() == 0) {
            keep_share(worker, workers);
            _exit(!work(shared, results));
        }
    }
    while (wait(&status) > 0)
        failures += status != 0;
    return failures > 0;
}
