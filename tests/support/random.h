/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef DEFFT_TEST_RANDOM_H
#define DEFFT_TEST_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} random_source;

static inline uint64_t random_bits(random_source *source) {
    uint64_t z = source->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Both ends included. */
static inline int64_t random_between(random_source *source, int64_t low, int64_t high) {
    return low + (int64_t)(random_bits(source) % (uint64_t)(high - low + 1));
}

static inline bool random_one_in(random_source *source, int odds) {
    return random_between(source, 1, odds) == 1;
}

/* In [0, 1). */
static inline double random_fraction(random_source *source) {
    return (double)(random_bits(source) >> 11) * 0x1p-53;
}

static inline void random_shuffle(random_source *source, int64_t *items, int64_t count) {
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t other = random_between(source, 0, i), kept = items[i];
        items[i] = items[other];
        items[other] = kept;
    }
}

#endif
