#include "cuda/module.h"

#include "cuda/device.h"

#include <stdlib.h>
#include <string.h>

static cache modules_by_source = {.weight_limit = 64 << 20};

void module_cache_clear(void) { cache_clear(&modules_by_source); }

/* ---- Launching ---- */

typedef struct {
    cu_launch_config config;
    cu_launch_attribute attributes[2];
} launch;

static void configure(launch *l, const cuda_module *module, unsigned blocks, bool dependent) {
    unsigned count = 0;
    if (module->cluster > 1)
        l->attributes[count++] = (cu_launch_attribute){LAUNCH_CLUSTER, {module->cluster, 1, 1}};
    if (dependent)
        l->attributes[count++] = (cu_launch_attribute){LAUNCH_DEPENDENT, {1}};
    l->config = (cu_launch_config){.grid = {blocks, 1, 1},
                                   .block = {module->threads, 1, 1},
                                   .shared_bytes = module->shared_bytes,
                                   .attributes = l->attributes,
                                   .attribute_count = count};
}

defft_status module_launch(const cuda_module *module, unsigned blocks, uint64_t *params,
                           cu_stream stream, bool may_overlap_previous) {
    void *arguments[GPU_PARAMS];
    for (int i = 0; i < GPU_PARAMS; i++)
        arguments[i] = &params[i];
    launch l;
    configure(&l, module, blocks, module->dependent_launch && may_overlap_previous);
    l.config.stream = stream;
    if (l.config.attribute_count > 0)
        return CU(cuLaunchKernelEx, &l.config, module->function, arguments, NULL);
    return CU(cuLaunchKernel, module->function, blocks, 1, 1, module->threads, 1, 1,
              module->shared_bytes, stream, arguments, NULL);
}

/* ---- Compiling ---- */

static void destroy_module(cache_entry *entry) {
    cuda_module *module = (cuda_module *)entry;
    context_visit visit;
    if (module->handle && context_enter(module->context, &visit)) {
        driver.cuModuleUnload(module->handle);
        context_leave(&visit);
    }
    free(module->source.chars);
    free(module);
}

static bool cluster_fits(const cuda_module *module) {
    if (module->cluster > PORTABLE_CLUSTER &&
        driver.cuFuncSetAttribute(module->function, FUNCTION_LARGE_CLUSTER, 1))
        return false;
    launch l;
    configure(&l, module, module->cluster, false);
    int resident = 0;
    return driver.cuOccupancyMaxActiveClusters &&
           driver.cuOccupancyMaxActiveClusters(&resident, module->function, &l.config) == 0 &&
           resident > 0;
}

static const char *ptx_of(const cuda_module *module) {
    return strchr(module->source.chars, '\n') + 1;
}

static defft_status compile(cuda_module *module, const char *name) {
    char log[320] = "";
    unsigned options[] = {JIT_LOG, JIT_LOG_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    cu_module handle;
    defft_status status = CU(cuModuleLoadDataEx, &handle, ptx_of(module), 2, options, values);
    if (status != DEFFT_OK)
        return log[0] ? fail(status, "the driver cannot compile %s: %s", name, log) : status;
    module->handle = handle;
    TRY(CU(cuModuleGetFunction, &module->function, handle, name));
    TRY(CU(cuFuncSetAttribute, module->function, FUNCTION_SHARED_BYTES, (int)module->shared_bytes));
    module->fits = module->cluster <= 1 || cluster_fits(module);
    return DEFFT_OK;
}

/* The key is one line of all else that shapes a module, then the PTX. Only the PTX goes to the
 * driver, whose disk cache must find it again in another process. */
static cuda_module *describe(const cuda_context *context, const gpu_kernel *kernel) {
    cuda_module *module = malloc(sizeof *module);
    if (!module)
        return NULL;
    *module = (cuda_module){.context = context,
                            .threads = kernel->entry.threads,
                            .shared_bytes = kernel->shared_bytes,
                            .cluster = kernel->cluster,
                            .dependent_launch =
                                kernel->dependent_launch && context->device.dependent_launch};
    text *source = &module->source;
    text_add(source, "%p %u %u %u %d\n", (const void *)context, module->threads,
             module->shared_bytes, module->cluster, module->dependent_launch);
    ptx_print(&kernel->code, &kernel->entry, source);
    module->entry =
        (cache_entry){source->chars, source->length, source->capacity, destroy_module, 1};
    return module;
}

defft_status module_load(const cuda_context *context, const gpu_kernel *kernel,
                         cuda_module **module) {
    cuda_module *fresh = *module = describe(context, kernel);
    if (!fresh || fresh->source.failed)
        return fail_host_memory();
    cache_entry *known = cache_find(&modules_by_source, fresh->entry.key, fresh->entry.key_bytes);
    if (known) {
        cache_release(&fresh->entry);
        *module = (cuda_module *)known;
        return DEFFT_OK;
    }
    TRY(compile(fresh, kernel->entry.name));
    cache_add(&modules_by_source, &fresh->entry);
    return DEFFT_OK;
}
