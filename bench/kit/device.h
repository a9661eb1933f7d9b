/* Filling, checking and timing on GPU 0, in its primary context and on one stream. A function that
 * returns false, NULL or a negative number leaves the reason in device_error(). */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include "cases.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Call it once, before anything else here. */
bool device_start(char *name, size_t capacity);

/* Makes the context current on one more thread. */
bool device_attach(void);

/* A cudaStream_t. All work here is queued on it. */
void *device_stream(void);

/* Waits for the whole device. It keeps failing once a kernel has faulted. */
bool device_wait(void);

/* This thread's latest failure. device_fail records one, like printf, and returns false. */
const char *device_error(void);
bool device_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether `status`, a cudaError_t, is a success. */
bool device_succeeded(int status);

void *device_alloc(size_t bytes);

/* Frees, then settles. */
void device_free(void *pointer);

/* Pauses while the driver wipes freed memory, which slows every kernel meanwhile. */
void device_settle(void);

/* ---- Data ---- */

/* The case's input: uniform noise, the same on every call, Hermitian where C2R needs that. */
bool device_fill(const bench_case *c, void *in);

/* Makes every number a NaN. */
bool device_poison(void *data, size_t bytes);

/* The relative L2 distance of two outputs of the case. NaN if either holds one. */
double device_difference(const bench_case *c, const void *out, const void *reference);

/* The relative L2 error of some random elements of `out`, against direct sums over `in` in f64.
 * NaN if any element of `out` is one. Needs no other FFT. */
double device_spot_error(const bench_case *c, const void *in, const void *out);

/* ---- Time ---- */

typedef struct {
    bool (*run)(void *context);     /* queues the work on device_stream() */
    bool (*prepare)(void *context); /* optional: queued before each sample, and not timed */
    void *context;
    double microseconds; /* the result: the median time of one call */
} device_task;

enum { DEVICE_MAX_TASKS = 64, DEVICE_MAX_SAMPLES = 63 };

/* Times the tasks in turn with events, after one round of warming up. A sample is `calls` calls.
 * Single calls are queued ahead, which hides the host's time. Several start on an idle stream and
 * run back to back, which counts it. */
bool device_time(device_task *tasks, int count, int calls, int samples);

/* The `calls` that suit work with this floor. */
int device_calls_for(double floor_microseconds);

/* Bytes read plus bytes written per microsecond, in a large copy. */
double device_copy_bandwidth(void);

/* A device_task that launches a kernel with nothing to do. */
bool device_launch_tiny(void *unused);

/* ---- Kernels that pipelines need between transforms ---- */

/* Converts `count` complex elements from int16 to f32. */
bool device_widen(const void *in, void *out, int64_t count);

/* From the f32 half spectrum of an image, that of the image upsampled by 2, scaled for C2R. */
bool device_pad_spectrum(const void *in, void *out, int64_t height, int64_t width);

#ifdef __cplusplus
}
#endif

#endif
