/* What we keep for each CUDA context, and how we tell that it has died. */
#ifndef DEFFT_CONTEXT_H
#define DEFFT_CONTEXT_H

#include "cuda/driver.h"
#include "cuda/program.h"

/* Immutable, and kept until the process ends. */
struct cuda_context {
    cu_context handle; /* a later context may have the same one */
    cu_id id;          /* unique; 0 before CUDA 12 */
    /* An allocation that dies with the context. Asking after it touches no dangling handle. */
    cu_address witness;
    cu_id witness_id;
    int ordinal;
    gpu_device device;
    bool reads_pageable_memory;
    cu_stream upload_stream;
    cu_pool pool; /* belongs to the device and outlives its contexts; NULL if it has no pools */
    const cuda_context *next;
};

/* False once the context is reset or destroyed, while the process exits, and in a forked child. */
bool context_is_alive(const cuda_context *context);

/* Refuses a dead context, and a thread that is in another one. The thread may be in none. */
defft_status context_check_caller(const cuda_context *context, bool *is_current);

/* While a graph is being captured, on any thread, the driver refuses calls such as allocation
 * unless the caller relaxes that rule. Returns the mode to restore. */
unsigned capture_relax(void);
void capture_restore(unsigned mode);

typedef struct {
    cu_context previous;
    unsigned capture_mode;
} context_visit;

/* Makes a context current, with capture relaxed. False, and nothing to leave, if it is dead. */
bool context_enter(const cuda_context *context, context_visit *visit);
void context_leave(const context_visit *visit);

/* Returns every pool's idle memory to its device. */
void context_trim_pools(void);

#endif
