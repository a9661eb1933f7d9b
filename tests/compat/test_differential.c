/* The drop-in against NVIDIA's cuFFT, on a GPU: the same calls must give the same results and
 * statuses. Each run of a seed takes a few seconds, and runs of several can share a GPU.
 *
 *     test_cufft_differential OURS NVIDIAS [SEED]      seed 0 tries the odd calls */
#include "sequence.h"
#include "support/allocate.h"
#include "support/unit.h"

#include <cuda_runtime_api.h>
#include <err.h>
#include <string.h>

enum { SCENARIOS = 20, SEQUENCES = 16, LONGEST = 20000, ARRAY_BYTES = 64 << 20 };

/* cuFFT rounds between the passes of a half-precision transform, and is loose at large primes. */
static const double most_roundings[] = {64, 256, 8, 8};

static void *device_in, *device_out, *work_area;
static cudaStream_t stream;
static int failures;

static void must(cudaError_t error) {
    if (error != cudaSuccess)
        errx(1, "%s", cudaGetErrorString(error));
}

static cufftResult run_on(const cufft_library *cufft, const scenario *s, const sequence *q,
                          const void *in, void *result) {
    size_t bytes = scenario_bytes(s);
    must(cudaMemcpy(device_in, in, bytes, cudaMemcpyDefault));
    must(cudaMemset(device_out, 0xff, bytes));
    cufftResult status = sequence_run(cufft, s, q, device_in, device_out);
    must(cudaMemcpy(result, s->in_place ? device_in : device_out, bytes, cudaMemcpyDefault));
    return status;
}

static bool agree(const cufft_library *libraries, const scenario *s, const void *in,
                  random_source *random) {
    sequence q = sequence_random(s, random);
    q.stream = random_one_in(random, 2) ? stream : NULL;
    q.work_area = random_one_in(random, 2) ? work_area : NULL;
    q.work_bytes = ARRAY_BYTES;
    void *ours = allocate(1, scenario_bytes(s)), *theirs = allocate(1, scenario_bytes(s));
    cufftResult our_status = run_on(&libraries[0], s, &q, in, ours);
    cufftResult their_status = run_on(&libraries[1], s, &q, in, theirs);
    double distance = scenario_distance(s, theirs, ours);
    free(ours);
    free(theirs);
    if (!our_status && !their_status && distance < most_roundings[s->stored])
        return true;
    printf("status %d, cuFFT's %d, %g roundings apart: spelling %d, create %d, size %d, area %d, "
           "misnamed %d: ",
           our_status, their_status, distance, q.spelling, q.creates_first, q.asks_size,
           q.work_area != NULL, q.misnames_precision);
    scenario_print(s);
    return false;
}

static void compare_sequences(const cufft_library *libraries, uint64_t seed) {
    random_source random = {seed};
    for (int i = 0; i < SCENARIOS; i++) {
        scenario s = scenario_random(&random, LONGEST);
        void *in = allocate(1, scenario_bytes(&s));
        scenario_fill(&s, &random, in);
        int done = 0;
        while (done < SEQUENCES && agree(libraries, &s, in, &random))
            done++;
        failures += done < SEQUENCES;
        free(in);
    }
    printf("seed %lu: %d of %d problems differ, at %d sequences each\n", seed, failures, SCENARIOS,
           SEQUENCES);
}

static void report(const probe *result) {
    failures += result->actual != result->expected;
    if (result->actual != result->expected)
        printf("status %d, not %d: %s\n", result->actual, result->expected, result->call);
}

static void compare_odd_calls(const cufft_library *libraries) {
    for (int is_nvidias = 0; is_nvidias < 2; is_nvidias++) {
        int earlier = failures;
        probes_run(&libraries[is_nvidias], is_nvidias, device_in, device_out, report);
        printf("odd calls on %s: %d unexpected statuses\n", is_nvidias ? "cuFFT" : "defft",
               failures - earlier);
    }
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(2, "usage: %s OURS NVIDIAS [SEED]", argv[0]);
    if (cudaMalloc(&device_in, ARRAY_BYTES) != cudaSuccess) {
        puts("skipped: no GPU");
        return EXIT_SKIPPED;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    must(cudaMalloc(&device_out, ARRAY_BYTES));
    must(cudaMalloc(&work_area, ARRAY_BYTES));
    must(cudaStreamCreate(&stream));
    const cufft_library libraries[] = {library_open(argv[1]), library_open(argv[2])};
    uint64_t seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
    if (seed > 0)
        compare_sequences(libraries, seed);
    else
        compare_odd_calls(libraries);
    return failures > 0;
}
