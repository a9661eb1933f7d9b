/* Checks every number of a result on random input, then that a second run under other conditions
 * gives the same bits. */
#include "base/error.h"
#include "base/integer.h"
#include "suite/guarded_run.h"
#include "suite/reference.h"
#include "suite/trial.h"
#include "support/allocate.h"

#include <math.h>
#include <string.h>

typedef struct {
    const trial *trial;
    const subject *subject;
    arrangement arrangement;
    random_source random;
    int64_t in_count, out_count;
    double *input, *output, *second_output;
    error_pool errors;
    char worst[160];
} checker;

static double random_number(defft_type type, random_source *random) {
    static const int64_t lows[] = {
        [DEFFT_I8] = INT8_MIN, [DEFFT_I16] = INT16_MIN, [DEFFT_I32] = INT32_MIN};
    if (type < DEFFT_I8)
        return 2 * random_fraction(random) - 1;
    int64_t values = INT64_C(1) << 8 * type_bytes(type);
    return (double)(lows[type] + random_between(random, 0, values - 1));
}

static void compare(checker *c, const long double *exact) {
    const side *out = &c->arrangement.out;
    int64_t worst = 0, unset = 0, per_member = out->member_elements * out->parts;
    long double largest = -1;
    for (int64_t i = 0; i < c->out_count; i++) {
        long double error = error_add(&c->errors, &c->trial->problem, c->output[i], exact[i]);
        unset += isnan(c->output[i]) != 0;
        if (!isnan(largest) && !(error <= largest)) {
            largest = error;
            worst = i;
        }
    }
    (void)snprintf(
        c->worst, sizeof c->worst,
        "%ld of %ld numbers are NaN; member %ld, element %ld, part %ld is %.9g, not %.9Lg",
        (long)unset, (long)c->out_count, (long)(worst / per_member),
        (long)(worst % per_member / out->parts), (long)(worst % out->parts), c->output[worst],
        exact[worst]);
}

static defft_status measure_round(checker *c, emulator_counts *counts) {
    const trial *t = c->trial;
    for (int64_t i = 0; i < c->in_count; i++)
        c->input[i] = random_number(t->problem.in_type, &c->random);
    if (t->shape_input)
        t->shape_input(&t->problem, c->input);
    run_options options = {random_bits(&c->random), false, -1, counts};
    TRY(guarded_run(c->subject, &c->arrangement, options, c->input, c->output));
    long double *exact = reference_transform(&t->problem, c->input);
    for (int64_t i = 0; t->expected && i < c->out_count; i++)
        exact[i] = t->expected(i);
    compare(c, exact);
    free(exact);
    return DEFFT_OK;
}

/* The bound is on an average. A result of few numbers, or one ruled by a few large ones, can pass
 * it by chance, so a near miss is pooled with further inputs. */
static defft_status check_accuracy(checker *c, emulator_counts *counts, double *factor) {
    enum { MOST_ROUNDS = 64, MOST_NUMBERS = 1 << 21, NEAR_MISS = 4 };
    const defft_problem *p = &c->trial->problem;
    int64_t rounds = 0, most = max64(1, min64(MOST_ROUNDS, MOST_NUMBERS / c->out_count));
    TRY(measure_round(c, counts));
    *factor = error_factor(&c->errors, p);
    bool near_miss = *factor > error_bound(p) && *factor < NEAR_MISS * error_bound(p);
    while (near_miss && ++rounds < most)
        TRY(measure_round(c, NULL));
    *factor = error_factor(&c->errors, p);
    if (*factor <= error_bound(p))
        return DEFFT_OK;
    return fail(DEFFT_INTERNAL_ERROR, "the error factor is %.3g, above %.1f: %s", *factor,
                error_bound(p), c->worst);
}

static bool has_nan(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return true;
    return false;
}

/* Runs again with one member poisoned, and reports the first clean member that changed, or -1. */
static defft_status find_change(checker *c, run_options options, int64_t *changed) {
    int64_t members = c->arrangement.in.members;
    int64_t in_size = c->in_count / members, out_size = c->out_count / members;
    double *input =
        memcpy(allocate(c->in_count, sizeof *input), c->input, c->in_count * sizeof *input);
    defft_status status =
        guarded_run(c->subject, &c->arrangement, options, input, c->second_output);
    *changed = -1;
    for (int64_t m = members - 1; m >= 0; m--)
        if (!has_nan(&input[m * in_size], in_size) &&
            memcmp(&c->output[m * out_size], &c->second_output[m * out_size],
                   out_size * sizeof(double)) != 0)
            *changed = m;
    free(input);
    return status;
}

static defft_status check_repeat(checker *c) {
    const side *in = &c->arrangement.in;
    run_options options = {random_bits(&c->random), true, -1, NULL};
    if (in->members > 1 && in->type < DEFFT_I8)
        options.poisoned_member = random_between(&c->random, 0, in->members - 1);
    int64_t changed, poisoned = options.poisoned_member, changed_anyway;
    TRY(find_change(c, options, &changed));
    if (changed < 0)
        return DEFFT_OK;
    options.poisoned_member = -1;
    TRY(find_change(c, options, &changed_anyway));
    if (changed_anyway < 0)
        return fail(DEFFT_INTERNAL_ERROR, "NaN in member %ld changes member %ld", (long)poisoned,
                    (long)changed);
    return fail(DEFFT_INTERNAL_ERROR, "member %ld has other bits%s on a second run, less aligned",
                (long)changed_anyway, has_nan(c->second_output, c->out_count) ? ", with NaN," : "");
}

defft_status check_dense(const trial *t, const subject *s, emulator_counts *counts,
                         double *factor) {
    checker c = {.trial = t, .subject = s, .random = {t->seed}};
    arrangement_create(&c.arrangement, &t->problem, &c.random);
    c.in_count = c.arrangement.in.elements * c.arrangement.in.parts;
    c.out_count = c.arrangement.out.elements * c.arrangement.out.parts;
    c.input = allocate(c.in_count, sizeof(double));
    c.output = allocate(c.out_count, sizeof(double));
    c.second_output = allocate(c.out_count, sizeof(double));
    defft_status status = check_accuracy(&c, counts, factor);
    if (status == DEFFT_OK)
        status = check_repeat(&c);
    free(c.input);
    free(c.output);
    free(c.second_output);
    arrangement_destroy(&c.arrangement);
    return status;
}
