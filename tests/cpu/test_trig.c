/* The reductions of src/math/trig.h equal SciPy's definitions, as plain sums and on the CPU. */
#include "defft.h"
#include "math/trig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 20, ROOM = 2 * LARGEST + 2, LONGEST = 200, COLUMNS = 9 };

/* Entry (k, j) of the unscaled matrix, before orthogonal weights. */
static double plain_entry(trig_kind kind, int n, int k, int j) {
    switch (kind) {
    case TRIG_DCT1:
        return (j == 0 || j == n - 1 ? 1 : 2) * cos(M_PI * k * j / (n - 1));
    case TRIG_DCT2:
        return 2 * cos(M_PI * k * (2 * j + 1) / (2 * n));
    case TRIG_DCT3:
        return (j == 0 ? 1 : 2) * cos(M_PI * (2 * k + 1) * j / (2 * n));
    case TRIG_DCT4:
        return 2 * cos(M_PI * (2 * k + 1) * (2 * j + 1) / (4 * n));
    case TRIG_DST1:
        return 2 * sin(M_PI * (k + 1) * (j + 1) / (n + 1));
    case TRIG_DST2:
        return 2 * sin(M_PI * (k + 1) * (2 * j + 1) / (2 * n));
    case TRIG_DST3:
        return (j == n - 1 ? 1 : 2) * sin(M_PI * (2 * k + 1) * (j + 1) / (2 * n));
    default:
        return 2 * sin(M_PI * (2 * k + 1) * (2 * j + 1) / (4 * n));
    }
}

/* The weight of input i. The output of the inverse kind is divided by it. */
static double orthogonal_weight(trig_kind kind, int n, int i) {
    const bool first = i == 0 && (kind == TRIG_DCT1 || kind == TRIG_DCT3);
    const bool last = i == n - 1 && (kind == TRIG_DCT1 || kind == TRIG_DST3);
    return first || last ? M_SQRT2 : 1;
}

static void gather(trig_segment s, const double *array, double *places) {
    for (int64_t i = 0; i < trig_segment_count(s); i++)
        places[s.first + i * s.step] = s.sign * array[s.index + i * s.index_step];
}

/* Adds, so that an element that is written twice shows. */
static void scatter(trig_segment s, const double *places, double *array) {
    for (int64_t i = 0; i < trig_segment_count(s); i++)
        array[s.index + i * s.index_step] += s.sign * places[s.first + i * s.step];
}

static void run_usual(const trig_reduction *r, const double *x, double *y) {
    double time[ROOM] = {0}, re[ROOM] = {0}, im[ROOM] = {0};
    for (int i = 0; i < TRIG_TIME_SEGMENTS; i++)
        gather(r->time[i], x, time);
    time[r->time[0].first] *= r->edge_weight;
    time[r->time[0].end - 1] *= r->edge_weight;
    for (int64_t k = 0; k <= r->length / 2; k++)
        for (int64_t t = 0; t < r->length; t++) {
            const root f = trig_bin_factor(r, k), w = unit_root(k * t, r->length);
            re[k] += time[t] * (f.re * w.re - f.im * w.im);
            im[k] += time[t] * (f.re * w.im + f.im * w.re);
        }
    scatter(r->re, re, y);
    scatter(r->im, im, y);
}

static void run_reversed(const trig_reduction *r, const double *x, double *y) {
    double time[ROOM] = {0}, re[ROOM] = {0}, im[ROOM] = {0};
    gather(r->re, x, re);
    gather(r->im, x, im);
    for (int64_t k = 0; k <= r->length / 2; k++)
        for (int64_t t = 0; t < r->length; t++) {
            const root f = trig_bin_factor(r, k), w = unit_root(-k * t, r->length);
            const root bin = {re[k] * f.re - im[k] * f.im, re[k] * f.im + im[k] * f.re};
            time[t] += (2 * k % r->length ? 2 : 1) * (bin.re * w.re - bin.im * w.im);
        }
    for (int i = 0; i < TRIG_TIME_SEGMENTS; i++)
        scatter(r->time[i], time, y);
}

static double defined_output(trig_kind kind, int n, bool orthogonal, const double *x,
                             int64_t stride, int k) {
    double sum = 0;
    for (int j = 0; j < n; j++)
        sum += plain_entry(kind, n, k, j) * x[j * stride] *
               (orthogonal ? orthogonal_weight(kind, n, j) : 1);
    return orthogonal ? sum / orthogonal_weight(trig_inverse(kind), n, k) : sum;
}

static bool matches(trig_kind kind, int n, bool orthogonal) {
    double x[ROOM], y[ROOM] = {0}, back[ROOM] = {0}, error = 0;
    for (int j = 0; j < n; j++)
        x[j] = drand48() - 0.5;
    const trig_reduction r = trig_reduce(kind, n, orthogonal);
    const trig_reduction inverse = trig_reduce(trig_inverse(kind), n, orthogonal);
    (r.reversed ? run_reversed : run_usual)(&r, x, y);
    (inverse.reversed ? run_reversed : run_usual)(&inverse, y, back);
    for (int k = 0; k < n; k++) {
        const double sum = defined_output(kind, n, orthogonal, x, 1, k);
        error += fabs(y[k] - sum) + fabs(back[k] / (double)trig_period(kind, n) - x[k]);
    }
    return error < 1e-11;
}

/* Transforms the columns of a matrix. A single column is one contiguous line. */
static bool back_end_matches(trig_kind kind, int n, bool orthogonal, int columns) {
    static double x[LONGEST * COLUMNS], y[LONGEST * COLUMNS];
    for (int i = 0; i < n * columns; i++)
        x[i] = drand48() - 0.5;
    defft_problem problem = defft_array(DEFFT_R2R, 2, (int64_t[]){n, columns}, 1, DEFFT_HOST);
    problem.precision = problem.in_type = problem.out_type = DEFFT_F64;
    problem.axes[0].transform = DEFFT_DCT1 + kind;
    problem.orthogonalize = orthogonal ? DEFFT_ORTHOGONALIZE_YES : DEFFT_ORTHOGONALIZE_NO;
    defft_plan *plan;
    bool right = !defft_plan_create(&problem, &plan) && !defft_execute(plan, x, y, NULL);
    defft_plan_destroy(plan);
    for (int i = 0; i < n * columns; i++)
        right &= fabs(y[i] - defined_output(kind, n, orthogonal, x + i % columns, columns,
                                            i / columns)) < 1e-11;
    return right;
}

static int count_failures(trig_kind kind, bool orthogonal) {
    int failures = !back_end_matches(kind, LONGEST, orthogonal, 1) +
                   !back_end_matches(kind, LONGEST - 1, orthogonal, 1);
    for (int n = kind == TRIG_DCT1 ? 2 : 1; n <= LARGEST; n++)
        failures += !matches(kind, n, orthogonal) + !back_end_matches(kind, n, orthogonal, 1) +
                    !back_end_matches(kind, n, orthogonal, COLUMNS);
    if (failures)
        fprintf(stderr, "kind %d, orthogonal %d: %d failures\n", kind, orthogonal, failures);
    return failures;
}

int main(void) {
    int failures = 0;
    for (trig_kind kind = TRIG_DCT1; kind <= TRIG_DST4; kind++)
        failures += count_failures(kind, false) + count_failures(kind, true);
    defft_cache_clear();
    return failures != 0;
}
