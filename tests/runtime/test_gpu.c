/* The lifetime rules, on a real GPU. Every input is an impulse at index 1, so bin k of every result
 * is exp(-2 pi i k / n). */
#include "plans.h"
#include "support/allocate.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_cuda(call) assert_int_equal(call, 0)

enum { SHORT = 131, LONG = 1 << 22, LONG_PRIME = 100003, MEGABYTE = 1 << 20 };

typedef struct {
    int64_t n;
    float *in, *out;
    cudaStream_t stream;
    defft_plan *plan;
} job;

static size_t bytes_of(const job *j) { return j->n * sizeof(float[2]); }

static defft_plan *plan_length(int64_t n) {
    defft_problem described = defft_batch_1d(DEFFT_C2C, n, 1, DEFFT_DEVICE);
    defft_plan *plan;
    assert_ok(defft_plan_create(&described, &plan));
    return plan;
}

/* Works in any context, so it leaves the runtime out. */
static job start_job(int64_t n) {
    job j = {.n = n};
    float *impulse = allocate(1, bytes_of(&j));
    assert_ok(defft_device_alloc(bytes_of(&j), (void **)&j.in));
    assert_ok(defft_device_alloc(bytes_of(&j), (void **)&j.out));
    assert_ok(defft_device_copy(j.out, impulse, bytes_of(&j)));
    impulse[2] = 1;
    assert_ok(defft_device_copy(j.in, impulse, bytes_of(&j)));
    free(impulse);
    return j;
}

static job start_on_stream(int64_t n) {
    job j = start_job(n);
    assert_cuda(cudaStreamCreate(&j.stream));
    return j;
}

static void run_once(const job *j) {
    defft_plan *plan = plan_length(j->n);
    assert_ok(defft_execute(plan, j->in, j->out, j->stream));
    defft_plan_destroy(plan);
}

static void finish_job(job *j) {
    float *result = allocate(1, bytes_of(j));
    assert_ok(defft_device_copy(result, j->out, bytes_of(j)));
    for (int64_t k = 0; k < j->n; k += 1 + j->n / 5003) {
        double angle = -2 * M_PI * (double)k / (double)j->n;
        if (!(hypot(result[2 * k] - cos(angle), result[2 * k + 1] - sin(angle)) < 1e-5))
            fail_msg("bin %ld of %ld is %g, %g", k, j->n, result[2 * k], result[2 * k + 1]);
    }
    free(result);
    defft_device_free(j->in);
    defft_device_free(j->out);
    if (j->stream)
        assert_cuda(cudaStreamDestroy(j->stream));
}

static size_t free_memory(void) {
    size_t available, total;
    assert_cuda(cudaMemGetInfo(&available, &total));
    return available;
}

static size_t free_after_clearing(void) {
    assert_cuda(cudaDeviceSynchronize());
    defft_cache_clear();
    return free_memory();
}

/* Overwrites whatever small allocations were freed too early. */
static void scribble(void) {
    void *blocks[64];
    for (int i = 0; i < 64; i++) {
        size_t bytes = (size_t)256 << (i % 16);
        assert_cuda(cudaMalloc(&blocks[i], bytes));
        assert_cuda(cudaMemset(blocks[i], 0xff, bytes));
    }
    for (int i = 0; i < 64; i++)
        assert_cuda(cudaFree(blocks[i]));
}

static void replay_after_destroying(int64_t n) {
    job j = start_on_stream(n);
    cudaGraph_t graph, clone;
    cudaGraphExec_t executable;
    assert_cuda(cudaStreamBeginCapture(j.stream, cudaStreamCaptureModeGlobal));
    run_once(&j);
    run_once(&j);
    defft_plan_destroy(plan_length(64));
    defft_cache_clear();
    assert_cuda(cudaStreamEndCapture(j.stream, &graph));
    assert_cuda(cudaGraphClone(&clone, graph));
    assert_cuda(cudaGraphInstantiateWithFlags(&executable, clone, 0));
    assert_cuda(cudaGraphDestroy(graph));
    assert_cuda(cudaGraphDestroy(clone));
    defft_cache_clear();
    scribble();
    for (int i = 0; i < 3; i++)
        assert_cuda(cudaGraphLaunch(executable, j.stream));
    finish_job(&j);
    assert_cuda(cudaGraphExecDestroy(executable));
}

TEST(a_graph_outlives_a_plan_made_during_its_capture) {
    replay_after_destroying(SHORT);
    replay_after_destroying(LONG);
}

typedef struct {
    atomic_bool is_open, timed_out;
} gate;

static void hold_stream(void *argument) {
    gate *g = argument;
    for (int waited = 0; !g->is_open && !g->timed_out; waited++) {
        g->timed_out = waited > 2000;
        usleep(1000);
    }
}

TEST(running_and_destroying_do_not_wait) {
    job j = start_on_stream(LONG);
    defft_plan *plan = plan_length(LONG);
    defft_cache_clear();
    gate g = {0};
    assert_cuda(cudaLaunchHostFunc(j.stream, hold_stream, &g));
    assert_ok(defft_execute(plan, j.in, j.out, j.stream));
    defft_plan_destroy(plan);
    g.is_open = true;
    finish_job(&j);
    assert_false(g.timed_out);
}

static void pause_stream(void *unused) {
    (void)unused;
    usleep(100000);
}

TEST(clearing_waits_for_queued_work) {
    job j = start_job(SHORT);
    assert_cuda(cudaStreamCreateWithFlags(&j.stream, cudaStreamNonBlocking));
    defft_plan_destroy(plan_length(SHORT));
    assert_cuda(cudaLaunchHostFunc(j.stream, pause_stream, NULL));
    run_once(&j);
    defft_cache_clear();
    assert_cuda(cudaStreamQuery(j.stream));
    finish_job(&j);
}

TEST(two_streams_share_a_plan) {
    job jobs[] = {start_on_stream(LONG), start_on_stream(LONG)};
    /* With other data on the second stream, shared scratch would spoil the first result. */
    assert_cuda(cudaMemset(jobs[1].in, 0xff, bytes_of(&jobs[1])));
    for (int i = 0; i < 200; i++)
        run_once(&jobs[i % 2]);
    assert_cuda(cudaMemcpy(jobs[1].in, jobs[0].in, bytes_of(&jobs[0]), cudaMemcpyDefault));
    run_once(&jobs[1]);
    finish_job(&jobs[0]);
    finish_job(&jobs[1]);
}

static void *run_many_times(void *argument) {
    job *j = argument;
    for (int i = 0; i < 20; i++)
        if (defft_execute(j->plan, j->in, j->out, j->stream)) {
            print_error("%s\n", defft_last_error());
            return NULL;
        }
    return j;
}

TEST(threads_with_no_context_run_a_plan) {
    defft_plan *plan = plan_length(LONG_PRIME);
    job jobs[8];
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) {
        jobs[i] = start_on_stream(LONG_PRIME);
        jobs[i].plan = plan;
    }
    for (int i = 0; i < 8; i++)
        pthread_create(&threads[i], NULL, run_many_times, &jobs[i]);
    for (int i = 0; i < 8; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
        finish_job(&jobs[i]);
    }
    defft_plan_destroy(plan);
}

TEST(every_kind_of_device_memory_works) {
    job j = start_job(SHORT);
    void *managed, *pinned, *pooled;
    assert_cuda(cudaMallocManaged(&managed, bytes_of(&j), cudaMemAttachGlobal));
    assert_ok(defft_pinned_alloc(bytes_of(&j), &pinned));
    assert_cuda(cudaMallocAsync(&pooled, bytes_of(&j), NULL));
    defft_plan *forward = plan_length(SHORT), *inverse = planned("c2c 131 inverse");
    assert_ok(defft_execute(forward, j.in, managed, NULL));
    assert_ok(defft_execute(inverse, managed, pinned, NULL));
    assert_ok(defft_execute(forward, pinned, pooled, NULL));
    assert_ok(defft_device_copy(j.out, pooled, bytes_of(&j)));
    finish_job(&j);
    defft_plan_destroy(forward);
    defft_plan_destroy(inverse);
    defft_pinned_free(pinned);
    assert_cuda(cudaFree(managed) || cudaFree(pooled));
}

TEST(memory_returns_to_its_start) {
    job j = start_job(LONG);
    size_t before = free_after_clearing();
    for (int batch = 1; batch <= 400; batch++) {
        defft_problem described = defft_batch_1d(DEFFT_C2C, 1024, batch, DEFFT_DEVICE);
        defft_plan *plan;
        assert_ok(defft_plan_create(&described, &plan));
        assert_ok(defft_execute(plan, j.in, j.out, NULL));
        defft_plan_destroy(plan);
    }
    run_once(&j);
    assert_in_range(free_after_clearing(), before - 4 * MEGABYTE, SIZE_MAX);
    finish_job(&j);
}

TEST(a_full_device_is_reported_and_recovered_from) {
    job j = start_job(LONG + 1);
    void *fillers[256];
    int count = 0;
    for (size_t bytes = free_after_clearing(); bytes >= MEGABYTE && count < 256;)
        if (cudaMalloc(&fillers[count], bytes) == cudaSuccess)
            count++;
        else
            bytes /= 2;
    cudaGetLastError();
    defft_plan *plan;
    defft_status status = try_plan("c2c 4194305", &plan);
    if (status == DEFFT_OK)
        status = defft_execute(plan, j.in, j.out, NULL);
    while (count > 0)
        assert_cuda(cudaFree(fillers[--count]));
    assert_refused(status, DEFFT_OUT_OF_MEMORY, "memory");
    defft_plan_destroy(plan);
    run_once(&j);
    finish_job(&j);
}

TEST(a_forked_child_gets_an_error) {
    job j = start_job(SHORT);
    defft_plan *plan = plan_length(SHORT);
    pid_t child = fork();
    if (child == 0)
        _exit(defft_execute(plan, j.in, j.out, NULL) != DEFFT_NO_GPU);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    defft_plan_destroy(plan);
    run_once(&j);
    finish_job(&j);
}

static void *driver_function(const char *name, unsigned version) {
    void *function;
    assert_cuda(
        cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, NULL));
    return function;
}

TEST(a_plan_belongs_to_its_context) {
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = driver_function("cuCtxCreate", 11000);
    CUresult (*destroy)(CUcontext) = driver_function("cuCtxDestroy", 11000);
    job first = start_job(SHORT);
    first.plan = plan_length(SHORT);
    CUcontext context;
    assert_cuda(create(&context, 0, 0));
    job second = start_job(LONG);
    defft_status status = defft_execute(first.plan, first.in, first.out, NULL);
    defft_plan_destroy(plan_length(SHORT));
    run_once(&second);
    finish_job(&second);
    assert_cuda(destroy(context));
    assert_int_equal(status, DEFFT_WRONG_CONTEXT);
    defft_cache_clear();
    assert_ok(defft_execute(first.plan, first.in, first.out, NULL));
    defft_plan_destroy(first.plan);
    finish_job(&first);
}

TEST(plans_work_after_a_reset) {
    job old = start_job(LONG);
    run_once(&old);
    old.plan = plan_length(LONG);
    assert_cuda(cudaDeviceReset());
    assert_int_equal(defft_execute(old.plan, old.in, old.out, NULL), DEFFT_WRONG_CONTEXT);
    job fresh = start_job(LONG);
    assert_int_equal(defft_execute(old.plan, fresh.in, fresh.out, NULL), DEFFT_WRONG_CONTEXT);
    defft_plan_destroy(old.plan);
    defft_cache_clear();
    run_once(&fresh);
    finish_job(&fresh);
    scribble();
}

static defft_plan *last_plan;

static void destroy_during_exit(void) {
    defft_plan_destroy(last_plan);
    defft_cache_clear();
}

int main(void) {
    atexit(destroy_during_exit); /* first, so that it runs after CUDA's own teardown */
    if (defft_device_name(NULL, 0) != DEFFT_OK) {
        printf("skipped: %s\n", defft_last_error());
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_outlives_a_plan_made_during_its_capture),
        cmocka_unit_test(running_and_destroying_do_not_wait),
        cmocka_unit_test(clearing_waits_for_queued_work),
        cmocka_unit_test(two_streams_share_a_plan),
        cmocka_unit_test(threads_with_no_context_run_a_plan),
        cmocka_unit_test(every_kind_of_device_memory_works),
        cmocka_unit_test(memory_returns_to_its_start),
        cmocka_unit_test(a_full_device_is_reported_and_recovered_from),
        cmocka_unit_test(a_forked_child_gets_an_error),
        cmocka_unit_test(a_plan_belongs_to_its_context),
        cmocka_unit_test(plans_work_after_a_reset),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    last_plan = plan_length(SHORT);
    return failures;
}
