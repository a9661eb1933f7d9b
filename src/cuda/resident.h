/* Device memory and modules that outlive their users.
 *
 * Nothing tracks queued work, since an event would double the cost of a launch. The last release
 * only puts a resident on a list. A later sweep frees its memory, which makes the driver wait for
 * the device, and only then lets its modules go. */
#ifndef DEFFT_RESIDENT_H
#define DEFFT_RESIDENT_H

#include "cuda/module.h"

typedef struct resident {
    const cuda_context *context;
    cu_address memory;
    size_t bytes;
    atomic_long users;
    struct resident *next_retired;
    int module_count;
    cuda_module *modules[]; /* NULL at first */
} resident;

/* With one user. `context` is current and capture is relaxed. Sweeps if much has piled up. */
defft_status resident_create(const cuda_context *context, size_t bytes, int module_count,
                             resident **created);

/* Makes no driver call and takes no lock. */
void resident_release(resident *r);

/* Adds a user that stands for the graph, its clones and their executable forms. */
defft_status resident_attach(resident *r, cu_graph graph);

void resident_sweep(void);

#endif
