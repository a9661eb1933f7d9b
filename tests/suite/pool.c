#include "suite/pool.h"

#include "base/integer.h"
#include "suite/reference.h"
#include "support/allocate.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_JOBS = 64, IDLE = -1, DEFAULT_TRIAL_SECONDS = 600 };

typedef struct {
    pid_t process;
    int64_t running; /* a trial's index, or IDLE */
    tally tally;
} worker;

/* Shared between the processes. */
typedef struct {
    const trial_list *list;
    const pool_options *options;
    time_t start;
    _Atomic int64_t next;
    worker workers[MOST_JOBS];
} pool;

void trial_list_add(trial_list *list, trial t) {
    if ((list->count & (list->count - 1)) == 0)
        list->trials = must_exist(reallocarray(list->trials, max64(1, 2 * list->count), sizeof t));
    list->trials[list->count++] = t;
}

/* In one write, so that the lines of different workers do not mix. */
static void report(const trial *t, const char *verdict, const char *detail, const char *notes) {
    text out = {0};
    text_add(&out, "%-7s ", verdict);
    trial_command(t, &out);
    text_add(&out, "\n        %s\n%s", detail, notes ? notes : "");
    if (write(STDOUT_FILENO, must_exist(out.chars), out.length) < 0)
        _exit(EXIT_FAILURE);
    free(out.chars);
}

static void record_pass(const trial *t, const trial_result *result, bool verbose, tally *sum) {
    char detail[64];
    (void)snprintf(detail, sizeof detail, "error factor %.2f of %.1f", result->factor,
                   error_bound(&t->problem));
    if (verbose || result->notes.chars)
        report(t, result->refused ? "refused" : "ok", result->refused ? defft_last_error() : detail,
               result->notes.chars);
    ++*(result->refused ? &sum->refused : &sum->passed);
    sum->clusters += (result->ways & GPU_CLUSTER) != 0;
    sum->rings += (result->ways & GPU_RING) != 0;
    if (result->factor / error_bound(&t->problem) > sum->worst_share)
        sum->worst_share = result->factor / error_bound(&t->problem);
}

/* False if the CUDA context may be dead. */
static bool run_one(const pool *p, worker *w) {
    const trial *t = &p->list->trials[w->running];
    trial_result result;
    alarm(p->options->trial_seconds ? p->options->trial_seconds : DEFAULT_TRIAL_SECONDS);
    defft_status status = trial_run(t, &p->options->extras, &result);
    if (status == DEFFT_OK) {
        record_pass(t, &result, p->options->extras.verbose, &w->tally);
    } else {
        report(t, "FAILED", defft_last_error(), result.notes.chars);
        w->tally.failed++;
    }
    free(result.notes.chars);
    w->running = IDLE;
    return status != DEFFT_DRIVER_ERROR && status != DEFFT_WRONG_CONTEXT;
}

static bool has_work(pool *p) {
    int limit = p->options->total_seconds;
    return p->next < p->list->count && (limit == 0 || time(NULL) - p->start < limit);
}

static _Noreturn void work(pool *p, worker *w) {
    /* cmocka's handlers would carry on with the parent's tests. */
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (int i = 0; i < COUNT_OF(crashes); i++)
        (void)signal(crashes[i], SIG_DFL);
    while (has_work(p)) {
        int64_t index = p->next++;
        if (index >= p->list->count)
            break;
        w->running = index;
        if (!run_one(p, w))
            _exit(EXIT_SUCCESS);
    }
    exit(EXIT_SUCCESS);
}

static pid_t fork_or_stop(void) {
    (void)fflush(NULL);
    pid_t process = fork();
    if (process < 0)
        must_exist(NULL);
    return process;
}

static void start_worker(pool *p, worker *w) {
    w->running = IDLE;
    pid_t process = fork_or_stop();
    if (process == 0)
        work(p, w);
    w->process = process;
}

static void record_end(const pool *p, worker *w, int status) {
    const char *cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        cause = "it ran out of time";
    if (w->running != IDLE)
        report(&p->list->trials[w->running], "CRASHED", cause, NULL);
    else if (status != 0)
        printf("CRASHED a worker, after its last trial: %s\n", cause);
    w->tally.failed += w->running != IDLE || status != 0;
    w->process = 0;
}

static int job_count(const pool *p) {
    cpu_set_t cores;
    int jobs = p->options->jobs;
    if (jobs == 0)
        jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)min64(min64(jobs, MOST_JOBS), p->list->count);
}

static tally total(const pool *p) {
    tally sum = {.not_run = max64(0, p->list->count - p->next)};
    for (const worker *w = p->workers; w < p->workers + MOST_JOBS; w++) {
        sum.passed += w->tally.passed;
        sum.failed += w->tally.failed;
        sum.refused += w->tally.refused;
        sum.clusters += w->tally.clusters;
        sum.rings += w->tally.rings;
        if (w->tally.worst_share > sum.worst_share)
            sum.worst_share = w->tally.worst_share;
    }
    return sum;
}

tally pool_run(const trial_list *list, const pool_options *options) {
    pool *p = mmap(NULL, sizeof *p, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must_exist(p == MAP_FAILED ? NULL : p);
    *p = (pool){.list = list, .options = options, .start = time(NULL)};
    int jobs = job_count(p), status;
    for (int i = 0; i < jobs; i++)
        start_worker(p, &p->workers[i]);
    for (pid_t ended; (ended = wait(&status)) > 0;)
        for (worker *w = p->workers; w < p->workers + jobs; w++)
            if (w->process == ended) {
                record_end(p, w, status);
                if (has_work(p))
                    start_worker(p, w);
            }
    tally sum = total(p);
    munmap(p, sizeof *p);
    return sum;
}

bool gpu_is_present(void) {
    pid_t process = fork_or_stop();
    if (process == 0) {
        char name[256];
        bool present = defft_device_name(name, sizeof name) == DEFFT_OK;
        dprintf(STDOUT_FILENO, "GPU: %s\n", present ? name : defft_last_error());
        _exit(!present);
    }
    int status;
    return waitpid(process, &status, 0) == process && status == 0;
}
