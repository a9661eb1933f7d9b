/* Workspace for host executions. One spare is kept, since faulting in fresh pages on every call can
 * take as long as the transform. */
#ifndef DEFFT_HOST_SCRATCH_H
#define DEFFT_HOST_SCRATCH_H

#include <stddef.h>

/* Aligned to WORKSPACE_ALIGNMENT, or NULL without memory. */
void *host_scratch_take(size_t bytes);
void host_scratch_return(void *scratch);
void host_scratch_clear(void);

#endif
