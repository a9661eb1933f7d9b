/* What the story programs share. They know nothing of defft: compare.sh times each on both
 * libraries. A line of output is a name, the first call in ms, a digest of its result, and a later
 * call in us. */
#ifndef STORY_H
#define STORY_H

#include <cuda_runtime_api.h>
#include <cufftXt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(call) check((int)(call), #call)

static inline void check(int status, const char *call) {
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

/* When all queued work has finished. */
static inline double seconds(void) {
    struct timespec now;
    CHECK(cudaDeviceSynchronize());
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void *device_array(size_t bytes) {
    void *array;
    CHECK(cudaMalloc(&array, bytes));
    return array;
}

enum { SAMPLE_BYTES = 4 * 65537 };

/* Repeats one block of noise whose every 16 bits read, as f16, from 1/64 to 1/4 with either sign.
 * So it is finite as f32 too, and any story can take it. */
static inline void *noise_array(size_t bytes) {
    static unsigned short block[SAMPLE_BYTES / 2];
    unsigned state = 1;
    for (size_t i = 0; i < SAMPLE_BYTES / 2; i++) {
        state = state * 1664525 + 1013904223;
        block[i] = (unsigned short)((state >> 16 & 0x8000) | (0x2400 + (state >> 16 & 0xfff)));
    }
    char *array = (char *)device_array(bytes);
    CHECK(cudaMemcpy(array, block, SAMPLE_BYTES, cudaMemcpyDefault));
    for (size_t done = SAMPLE_BYTES; done < bytes; done *= 2)
        CHECK(cudaMemcpy(array + done, array, done < bytes - done ? done : bytes - done,
                         cudaMemcpyDefault));
    return array;
}

typedef struct {
    const void *array;
    size_t bytes;
    int is_half; /* else it holds floats */
} story_result;

static inline double half_value(unsigned bits) {
    int exponent = bits >> 10 & 31;
    double size = exponent ? ldexp(1024 + (bits & 1023), exponent - 25) : ldexp(bits & 1023, -24);
    return bits >> 15 ? -size : size;
}

/* Prints the norm of the result's last numbers, and their sum under scrambled signs. */
static inline void print_digest(story_result result) {
    static union {
        float floats[SAMPLE_BYTES / 4];
        unsigned short halves[SAMPLE_BYTES / 2];
    } tail;
    CHECK(cudaMemcpy(&tail, (const char *)result.array + result.bytes - SAMPLE_BYTES, SAMPLE_BYTES,
                     cudaMemcpyDefault));
    double squares = 0, sum = 0;
    for (unsigned i = 0; i < SAMPLE_BYTES / 4; i++) {
        double value = result.is_half ? half_value(tail.halves[i]) : tail.floats[i];
        squares += value * value;
        sum += i * i * 2654435761U >> 31 ? -value : value;
    }
    printf("%.9g\t%.9g\t", sqrt(squares), sum);
}

/* `step` plans on its first call, and then runs `rounds` more times. */
static inline void time_story(const char *name, void (*step)(void), int rounds,
                              story_result result) {
    double start = seconds();
    step();
    printf("%s\t%.1f\t", name, 1e3 * (seconds() - start));
    print_digest(result);
    start = seconds();
    for (int i = 0; i < rounds; i++)
        step();
    printf("%.2f\n", 1e6 * (seconds() - start) / rounds);
}

static inline story_result floats(const void *array, size_t bytes) {
    story_result result = {array, bytes, 0};
    return result;
}

#endif
