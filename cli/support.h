/* Calls that succeed, or end the program with one line. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include "defft.h"

#include <err.h>
#include <stdbool.h>

enum { DEVICE_NAME_BYTES = 256 };

void require(defft_status status);

int64_t physical_memory(void);

/* Zeroed. Refuses more than the machine has, which the system would grant and then punish. */
void *allocate(int64_t bytes);

/* Like asprintf. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* In any case. */
bool has_suffix(const char *path, const char *suffix);

/* Host arrays, and their twins on the GPU if that is what runs the plans. */
typedef struct {
    void *in, *out;
    void *device_in, *device_out;
} workbench;

workbench workbench_create(defft_memory memory, int64_t in_bytes, int64_t out_bytes);
void workbench_destroy(const workbench *w);

/* Transforms the start of w->in into the start of w->out. */
void workbench_run(const workbench *w, const defft_problem *problem, int64_t in_bytes,
                   int64_t out_bytes);

#endif
