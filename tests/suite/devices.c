#include "base/integer.h"
#include "suite/target.h"

#include <string.h>

enum { KIB = 1024, MIB = 1024 * KIB };

/* sm, SMs, threads an SM, shared memory a block and an SM, cluster, f64 slowdown, dependent
 * launch, L2, GHz, GB/s. */
const test_device test_devices[] = {
    {"h100", {90, 132, 2048, 227 * KIB, 228 * KIB, 16, 2, true, 50 * MIB, 1.98, 3352}},
    {"a100", {80, 108, 2048, 163 * KIB, 164 * KIB, 1, 2, false, 40 * MIB, 1.41, 1555}},
    {"orin", {87, 16, 1536, 163 * KIB, 164 * KIB, 1, 64, false, 4 * MIB, 1.3, 205}},
    {"a4000", {86, 48, 1536, 99 * KIB, 100 * KIB, 1, 64, false, 4 * MIB, 1.56, 448}},
    {"t4", {75, 40, 1024, 64 * KIB, 64 * KIB, 1, 32, false, 4 * MIB, 1.59, 320}},
    {"tiny-cluster", {90, 8, 2048, 8 * KIB, 32 * KIB, 8, 2, true, 1 * MIB, 1.98, 200}},
    {"tiny-ring", {80, 2, 2048, 8 * KIB, 32 * KIB, 1, 2, false, 1 * MIB, 1.41, 30}},
    {"tiny", {75, 2, 1024, 4 * KIB, 16 * KIB, 1, 32, false, 16 * KIB, 1.59, 16}},
};

const int test_device_count = COUNT_OF(test_devices);

const test_device *test_device_named(const char *name) {
    for (int i = 0; i < test_device_count; i++)
        if (strcmp(test_devices[i].name, name) == 0)
            return &test_devices[i];
    return NULL;
}
