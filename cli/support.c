#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GIB (1024.0 * 1024 * 1024)

void require(defft_status status) {
    if (status != DEFFT_OK)
        errx(1, "%s", defft_last_error());
}

int64_t physical_memory(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

static void require_memory(int64_t bytes) {
    if (bytes > physical_memory())
        errx(1, "this needs %.1f GiB of memory at once, and the machine has %.1f GiB",
             (double)bytes / GIB, (double)physical_memory() / GIB);
}

void *allocate(int64_t bytes) {
    require_memory(bytes);
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        err(1, "%.1f GiB", (double)bytes / GIB);
    return memory;
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        errx(1, "out of memory");
    va_end(arguments);
    return text;
}

bool has_suffix(const char *path, const char *suffix) {
    const size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && !strcasecmp(path + length - tail, suffix);
}

workbench workbench_create(defft_memory memory, int64_t in_bytes, int64_t out_bytes) {
    require_memory(in_bytes + out_bytes);
    workbench w = {.in = allocate(in_bytes), .out = allocate(out_bytes)};
    if (memory == DEFFT_DEVICE) {
        require(defft_device_alloc(in_bytes, &w.device_in));
        require(defft_device_alloc(out_bytes, &w.device_out));
    }
    return w;
}

void workbench_destroy(const workbench *w) {
    free(w->in);
    free(w->out);
    if (w->device_in) {
        defft_device_free(w->device_in);
        defft_device_free(w->device_out);
    }
}

void workbench_run(const workbench *w, const defft_problem *problem, int64_t in_bytes,
                   int64_t out_bytes) {
    defft_plan *plan;
    require(defft_plan_create(problem, &plan));
    if (w->device_in) {
        require(defft_device_copy(w->device_in, w->in, in_bytes));
        require(defft_execute(plan, w->device_in, w->device_out, NULL));
        require(defft_device_copy(w->out, w->device_out, out_bytes));
    } else {
        require(defft_execute(plan, w->in, w->out, NULL));
    }
    defft_plan_destroy(plan);
}
