/* The FFT libraries under test, behind one interface. Failures go to device_error(). */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include "device.h"

typedef struct {
    const char *name;
    bool takes_int16;
    /* Plans case_problem(c). With `lean`, the plan may borrow its workspace when it runs, so that
     * many plans fit in memory. Without, it is the library's default plan. */
    void *(*plan)(const bench_case *c, bool lean);
    bool (*run)(void *plan, void *in, void *out);
    void (*destroy)(void *plan);
    size_t (*workspace_bytes)(const void *plan);
} library;

/* vkfft_library.plan is NULL in a build without VkFFT. */
extern const library defft_library, cufft_library, vkfft_library;

#endif
