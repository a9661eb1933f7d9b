/* defft verify: runs each kind of plan on this machine, and compares sampled outputs with sums
 * taken straight from the definition, in long double. */
#include "array.h"
#include "commands.h"
#include "options.h"
#include "support.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] = "usage: defft verify [--device cpu|cuda]\n"
                            "\n"
                            "Checks transforms of each kind on the CPU, and on the GPU if there is "
                            "one.\n";

/* Packed arrays, with the slowest axis first. R2R is the DCT-II. */
static const char *const problems[] = {
    "c2c 100b,64",      "c2c 30b,1000 inverse", "c2c 7b,4096 f64", "c2c 9b,1009",
    "c2c 3b,10007 f64", "c2c 6b,50000 in=i16",  "c2c 2b,262144",   "c2c 8192,40b",
    "c2c 3b,96,100",    "c2c 24,25,27 f64",     "c2c 256,384",     "r2c 50b,400",
    "r2c 9b,1001",      "r2c 3b,48000 f64",     "r2c 20b,32,32",   "r2c 135,241",
    "c2r 11b,2048",     "c2r 5b,1021 f64",      "c2r 20,30,42",    "r2r 40b,1000",
    "r2r 45,64 f64",
};

enum { SAMPLES = 64 };

/* The library's bound is 3 u sqrt(log2 N) over all outputs. A sample's error scatters around that.
 */
#define ERROR_FACTOR 4

typedef long double complex exact;

typedef struct {
    defft_problem problem;
    workbench arrays;
    int64_t in_length[DEFFT_MAX_AXES];
    exact *roots[DEFFT_MAX_AXES];
} trial;

static bool real_in(const defft_problem *p) { return p->kind == DEFFT_R2C || p->kind == DEFFT_R2R; }
static bool real_out(const defft_problem *p) {
    return p->kind == DEFFT_C2R || p->kind == DEFFT_R2R;
}

static double get(const void *data, defft_type type, int64_t i) {
    return type == DEFFT_F64   ? ((const double *)data)[i]
           : type == DEFFT_F32 ? ((const float *)data)[i]
                               : ((const int16_t *)data)[i];
}

static exact get_element(const void *data, defft_type type, bool real, int64_t i) {
    return real ? get(data, type, i) : get(data, type, 2 * i) + I * get(data, type, 2 * i + 1);
}

static void fill(void *data, defft_type type, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const double value = 2 * drand48() - 1;
        if (type == DEFFT_F64)
            ((double *)data)[i] = value;
        else if (type == DEFFT_F32)
            ((float *)data)[i] = (float)value;
        else
            ((int16_t *)data)[i] = (int16_t)(value * INT16_MAX);
    }
}

/* The weight of point `j` in bin `k` along axis `a`. */
static exact weight(const trial *t, int a, int64_t j, int64_t k) {
    const int64_t n = t->problem.axes[a].length;
    if (t->problem.kind == DEFFT_R2R)
        return 2 * creall(t->roots[a][(2 * j + 1) * k % (4 * n)]);
    const bool stands_for_two = j > 0 && n - j >= t->in_length[a];
    return (stands_for_two ? 2 : 1) * t->roots[a][j * k % n];
}

/* The part of output `index` that comes from the input's axes from `a` on, at `offset`. */
static exact direct_sum(const trial *t, const int64_t *index, int a, int64_t offset) {
    const defft_problem *p = &t->problem;
    if (a == p->rank)
        return get_element(t->arrays.in, p->in_type, real_in(p), offset);
    const defft_axis *axis = &p->axes[a];
    if (!axis->transform)
        return direct_sum(t, index, a + 1, offset + index[a] * axis->in_stride);
    exact sum = 0;
    for (int64_t j = 0; j < t->in_length[a]; j++)
        sum +=
            weight(t, a, j, index[a]) * direct_sum(t, index, a + 1, offset + j * axis->in_stride);
    return sum;
}

static double sampled_error(const trial *t, int64_t out_elements) {
    const defft_problem *p = &t->problem;
    const bool real = real_out(p);
    long double error = 0, norm = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const int64_t at = i ? lrand48() % out_elements : out_elements - 1;
        int64_t index[DEFFT_MAX_AXES];
        for (int a = 0; a < p->rank; a++)
            index[a] = (a ? at % p->axes[a - 1].out_stride : at) / p->axes[a].out_stride;
        const exact sum = direct_sum(t, index, 0, 0), wanted = real ? creall(sum) : sum;
        error += powl(cabsl(get_element(t->arrays.out, p->out_type, real, at) - wanted), 2);
        norm += powl(cabsl(wanted), 2);
    }
    return (double)sqrtl(error / norm);
}

/* Returns the number of points in one transform. */
static int64_t tabulate_roots(trial *t) {
    const defft_problem *p = &t->problem;
    const long double turn = (p->direction == DEFFT_INVERSE ? 2 : -2) * M_PIl;
    int64_t points = 1;
    for (int a = 0; a < p->rank; a++) {
        const int64_t n = p->axes[a].length, period = p->kind == DEFFT_R2R ? 4 * n : n;
        t->in_length[a] = p->kind == DEFFT_C2R && a == p->rank - 1 ? n / 2 + 1 : n;
        t->roots[a] = allocate(period * (int64_t)sizeof(exact));
        for (int64_t j = 0; j < period; j++)
            t->roots[a][j] = cexpl(I * turn * j / period);
        points *= p->axes[a].transform ? n : 1;
    }
    return points;
}

static double run_trial(trial *t) {
    const defft_problem *p = &t->problem;
    const int64_t in_scalars = p->axes[0].length * p->axes[0].in_stride << !real_in(p);
    const int64_t out_elements = p->axes[0].length * p->axes[0].out_stride;
    const int64_t in_bytes = in_scalars * (int64_t)sizeof(double);
    const int64_t out_bytes =
        out_elements * element_bytes(element_float(p->out_type, !real_out(p)));
    t->arrays = workbench_create(p->memory, in_bytes, out_bytes);
    fill(t->arrays.in, p->in_type, in_scalars);
    workbench_run(&t->arrays, p, in_bytes, out_bytes);
    const double error = sampled_error(t, out_elements);
    workbench_destroy(&t->arrays);
    return error;
}

static bool passes(const char *text, defft_memory memory) {
    trial t = {.problem.size = sizeof t.problem};
    require(defft_problem_parse(text, &t.problem));
    t.problem.memory = memory;
    t.problem.norm = DEFFT_NORM_NONE;
    const double unit = t.problem.precision == DEFFT_F64 ? 0x1p-53 : 0x1p-24;
    const double bound = ERROR_FACTOR * unit * sqrt(log2((double)tabulate_roots(&t)));
    const double error = run_trial(&t);
    for (int a = 0; a < t.problem.rank; a++)
        free(t.roots[a]);
    printf("%-4s  %-22s error %.1e  limit %.1e  %s\n", memory == DEFFT_HOST ? "cpu" : "cuda", text,
           error, bound, error <= bound ? "ok" : "FAILED");
    return error <= bound;
}

int command_verify(int argc, char **argv) {
    const char *device = NULL;
    const option_spec specs[] = {{"device", &device, OPTION_VALUE}, {0}};
    int count, passed = 0, failed = 0;
    options_parse(argc, argv, specs, usage, &count);
    if (count)
        errx(2, "verify takes no arguments but --device");
    const defft_memory last = option_device(device);
    for (defft_memory memory = device ? last : DEFFT_HOST; memory <= last; memory++)
        for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
            ++*(passes(problems[i], memory) ? &passed : &failed);
    if (!device && last == DEFFT_HOST)
        puts("cuda  skipped: no GPU ('defft info' says why)");
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0;
}
