#include "cpu/instruction_set.h"

#include "base/error.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const kernel_set *f32, *f64;
    bool supported;
} instruction_set;

static defft_status choose(const instruction_set *all, int count, defft_type precision,
                           kernel_choice *choice) {
    const char *widest = getenv("DEFFT_CPU_ISA");
    bool allowed = !widest || !*widest;
    choice->count = 0;
    for (int i = 0; i < count; i++) {
        allowed = allowed || strcmp(widest, all[i].f32->name) == 0;
        if (allowed && all[i].supported)
            choice->sets[choice->count++] = precision == DEFFT_F32 ? all[i].f32 : all[i].f64;
    }
    if (!allowed)
        return fail(DEFFT_INVALID_ARGUMENT,
                    "DEFFT_CPU_ISA: '%s' is not an instruction set of this build, such as '%s'",
                    widest, all[0].f32->name);
    return DEFFT_OK;
}

extern const kernel_set kernels_avx512_f32, kernels_avx512_f64, kernels_avx2_f32, kernels_avx2_f64,
    kernels_neon_f32, kernels_neon_f64, kernels_baseline_f32, kernels_baseline_f64;

defft_status usable_kernel_sets(defft_type precision, kernel_choice *choice) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512vl");
    const instruction_set all[] = {{&kernels_avx512_f32, &kernels_avx512_f64, avx2 && avx512},
                                   {&kernels_avx2_f32, &kernels_avx2_f64, avx2},
                                   {&kernels_baseline_f32, &kernels_baseline_f64, true}};
#elif defined(__aarch64__)
    const instruction_set all[] = {{&kernels_neon_f32, &kernels_neon_f64, true}};
#else
    const instruction_set all[] = {{&kernels_baseline_f32, &kernels_baseline_f64, true}};
#endif
    return choose(all, COUNT_OF(all), precision, choice);
}
