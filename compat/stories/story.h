/* What the story programs share. They know nothing of defft: compare.sh times each on both
 * libraries. A line of output is a name, the first call in ms, a later call in us, and a checksum.
 */
#ifndef STORY_H
#define STORY_H

#include <cuda_runtime_api.h>
#include <cufftXt.h>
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

/* A weighted sum of the sizes of an array's last floats. Of f16 pairs, it weighs the second. */
static inline double checksum(const void *array, size_t bytes) {
    static float tail[SAMPLE_BYTES / 4];
    CHECK(cudaMemcpy(tail, (const char *)array + bytes - sizeof tail, sizeof tail,
                     cudaMemcpyDefault));
    double sum = 0;
    for (size_t i = 0; i < SAMPLE_BYTES / 4; i++)
        sum += (tail[i] < 0 ? -tail[i] : tail[i]) * (double)(1 + i % 7);
    return sum;
}

/* `step` plans on its first call. Prints once it has run `rounds` more times. */
static inline void time_story(const char *name, void (*step)(void), int rounds, const void *result,
                              size_t result_bytes) {
    double start = seconds();
    step();
    double first = seconds() - start, sum = checksum(result, result_bytes);
    start = seconds();
    for (int i = 0; i < rounds; i++)
        step();
    printf("%s\t%.1f\t%.2f\t%.9g\n", name, 1e3 * first, 1e6 * (seconds() - start) / rounds, sum);
}

#endif
