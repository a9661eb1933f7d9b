/* Allocation for tests, which have nothing better to do without memory than to stop. */
#ifndef DEFFT_TEST_ALLOCATE_H
#define DEFFT_TEST_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

static inline void *must_exist(void *memory) {
    if (!memory) {
        perror("the test ran out of memory");
        abort();
    }
    return memory;
}

/* Zeroed. */
static inline void *allocate(size_t count, size_t size) {
    return must_exist(calloc(count ? count : 1, size));
}

/* Not zeroed. Aligned like device memory. */
static inline void *allocate_aligned(size_t bytes) {
    return must_exist(aligned_alloc(256, (bytes / 256 + 1) * 256));
}

#endif
