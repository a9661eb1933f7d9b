/* The public helpers for programs that do not link CUDA. */
#include "cuda/context.h"

#include <stdio.h>

defft_status defft_device_name(char *name, size_t capacity) {
    if (!name && capacity > 0)
        return fail(DEFFT_INVALID_ARGUMENT, "name is NULL");
    const cuda_context *context;
    TRY(cuda_context_current(&context));
    char whole[256];
    TRY(CU(cuDeviceGetName, whole, sizeof whole, context->ordinal));
    snprintf(name, capacity, "%s", whole);
    return DEFFT_OK;
}

defft_status defft_device_alloc(size_t bytes, void **pointer) {
    if (!pointer)
        return fail(DEFFT_INVALID_ARGUMENT, "pointer is NULL");
    *pointer = NULL;
    const cuda_context *context;
    TRY(cuda_context_current(&context));
    cu_address address;
    TRY(CU(cuMemAlloc_v2, &address, bytes ? bytes : 1));
    *pointer = (void *)address;
    return DEFFT_OK;
}

void defft_device_free(void *pointer) {
    const cuda_context *context;
    if (pointer && cuda_context_current(&context) == DEFFT_OK)
        driver.cuMemFree_v2((cu_address)pointer);
}

defft_status defft_device_copy(void *to, const void *from, size_t bytes) {
    const cuda_context *context;
    TRY(cuda_context_current(&context));
    if (bytes == 0)
        return DEFFT_OK;
    if (!to || !from)
        return fail(DEFFT_INVALID_ARGUMENT, "%s is NULL", to ? "from" : "to");
    TRY(CU(cuMemcpy, (cu_address)to, (cu_address)from, bytes));
    /* A copy to the device may return before its last bytes have landed. */
    return CU(cuStreamSynchronize, NULL);
}
