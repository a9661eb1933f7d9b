/* Runs trials in worker processes, so that a crash, a hang or a dead CUDA context costs only the
 * trial that caused it. Each failure is printed as a command that repeats it. */
#ifndef DEFFT_SUITE_POOL_H
#define DEFFT_SUITE_POOL_H

#include "suite/trial.h"

/* Start from {0}. The owner frees `trials`. */
typedef struct {
    trial *trials;
    int64_t count;
} trial_list;

void trial_list_add(trial_list *list, trial t);

typedef struct {
    int jobs;          /* 0: one for each core */
    int trial_seconds; /* after which a trial counts as hung; 0: ten minutes */
    int total_seconds; /* after which no trial starts; 0: no limit */
    trial_extras extras;
} pool_options;

typedef struct {
    int64_t passed, failed, refused, not_run;
    int64_t clusters, rings; /* plans on the emulator that passed with one */
    double worst_share;      /* the largest passing error, over its bound */
} tally;

/* The calling process must not have used the GPU: a forked worker could not. */
tally pool_run(const trial_list *list, const pool_options *options);

/* Asks in a child process, and prints the GPU's name or why there is none. */
bool gpu_is_present(void);

#endif
