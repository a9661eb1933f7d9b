/* Compiled kernels, cached by context and PTX text. */
#ifndef DEFFT_MODULE_H
#define DEFFT_MODULE_H

#include "base/cache.h"
#include "cuda/context.h"

/* The last release unloads it, so no queued work may need it by then. */
typedef struct {
    cache_entry entry;
    const cuda_context *context;
    cu_module handle;
    cu_function function;
    unsigned threads, shared_bytes, cluster;
    bool dependent_launch;
    bool fits; /* false if the device cannot place a cluster of this shape */
    text source;
} cuda_module;

/* Finds or compiles a kernel. `context` is current and capture is relaxed. The driver compiles one
 * kernel at a time in a process, so threads would gain nothing. Unless *module is NULL the caller
 * releases it, also after a failure. */
defft_status module_load(const cuda_context *context, const gpu_kernel *kernel,
                         cuda_module **module);

defft_status module_launch(const cuda_module *module, unsigned blocks, uint64_t *params,
                           cu_stream stream, bool may_overlap_previous);

void module_cache_clear(void);

#endif
