#include "cpu/builder.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The header takes the first cache line of its block. */
struct arena_block {
    arena_block *previous;
    int64_t used, size;
};

struct memo_entry {
    memo_entry *next;
    memo_topic topic;
    int64_t x, y;
    const void *value;
};

void *allocate_aligned(int64_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    const int64_t alignment = bytes < 2 * HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    const size_t size = (size_t)round_up(max64(bytes, 1), alignment);
    void *memory = aligned_alloc((size_t)alignment, size);
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void *builder_alloc(plan_builder *b, int64_t bytes) {
    enum { SMALLEST_BLOCK = 4096 };
    bytes = round_up(bytes, CACHE_LINE);
    if (!b->arena || b->arena->used + bytes > b->arena->size) {
        int64_t size = max64(CACHE_LINE + bytes, SMALLEST_BLOCK);
        arena_block *block = allocate_aligned(size);
        if (!block)
            longjmp(b->out_of_memory, 1);
        *block = (arena_block){b->arena, CACHE_LINE, size};
        b->arena = block;
    }
    b->arena->used += bytes;
    return (char *)b->arena + b->arena->used - bytes;
}

void *builder_copy(plan_builder *b, const void *value, size_t bytes) {
    return memcpy(builder_alloc(b, (int64_t)bytes), value, bytes);
}

void arena_free(arena_block *arena) {
    while (arena) {
        arena_block *previous = arena->previous;
        free(arena);
        arena = previous;
    }
}

const void **builder_memo(plan_builder *b, memo_topic topic, int64_t x, int64_t y) {
    for (memo_entry *entry = b->memo; entry; entry = entry->next)
        if (entry->topic == topic && entry->x == x && entry->y == y)
            return &entry->value;
    memo_entry fresh = {b->memo, topic, x, y, NULL};
    b->memo = KEEP(b, fresh);
    return &b->memo->value;
}

const fast_roots *builder_roots(plan_builder *b, int64_t order) {
    if (!fast_roots_use(&b->roots, order))
        longjmp(b->out_of_memory, 1);
    return &b->roots;
}

void *builder_table(plan_builder *b, int64_t count) {
    const int spare = 2 * b->kernels.sets[0]->vector_bytes;
    char *table = builder_alloc(b, count * b->complex_bytes + spare);
    memset(table + count * b->complex_bytes, 0, (size_t)spare);
    return table;
}
