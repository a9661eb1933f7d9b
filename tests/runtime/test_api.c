/* The arguments of the public functions, on host plans. */
#include "plans.h"

#include <math.h>
#include <pthread.h>

TEST(direction_and_scale_belong_to_each_handle) {
    const char *lines[] = {"c2c 4 host", "c2c 4 host inverse", "c2c 4 host norm=ortho scale=3",
                           "c2c 4 host norm=forward", "c2c 4 host inverse norm=none"};
    const double imaginary_part_of_bin_1[] = {-1, 0.25, -1.5, -0.25, 1};
    defft_plan *plans[5];
    for (int i = 0; i < 5; i++)
        plans[i] = planned(lines[i]);
    defft_cache_clear();
    for (int i = 0; i < 5; i++) {
        float in[8] = {0, 0, 1}, out[8];
        assert_ok(defft_execute(plans[i], in, out, NULL));
        assert_float_equal(out[3], imaginary_part_of_bin_1[i], 1e-6);
        defft_plan_destroy(plans[i]);
    }
}

TEST(bad_arguments_are_named) {
    defft_plan *plan = planned("c2c 4 host"), *none = plan;
    float in[9] = {0}, out[8];
    assert_refused(defft_plan_create(NULL, &none), DEFFT_INVALID_ARGUMENT, "problem");
    assert_null(none);
    assert_refused(try_plan("c2c 4 host", NULL), DEFFT_INVALID_ARGUMENT, "plan");
    assert_refused(defft_execute(NULL, in, out, NULL), DEFFT_INVALID_ARGUMENT, "plan");
    assert_refused(defft_execute(plan, NULL, out, NULL), DEFFT_INVALID_ARGUMENT, "in is NULL");
    assert_refused(defft_execute(plan, in, NULL, NULL), DEFFT_INVALID_ARGUMENT, "out is NULL");
    assert_refused(defft_execute(plan, (char *)in + 2, out, NULL), DEFFT_INVALID_ARGUMENT,
                   "aligned");
    assert_refused(defft_execute_run(plan, &(defft_run){0}), DEFFT_INVALID_ARGUMENT, "run.size");
    defft_run run = {sizeof run, in, out, .in_offsets = &(int64_t){0}};
    assert_refused(defft_execute_run(plan, &run), DEFFT_INVALID_ARGUMENT, "in_offsets");
    assert_refused(defft_plan_get_info(plan, &(defft_plan_info){0}), DEFFT_INVALID_ARGUMENT,
                   "info.size");
    defft_plan_destroy(plan);
    defft_plan_destroy(NULL);
}

TEST(arrays_may_interleave_but_not_overlap) {
    defft_plan *plan = planned("c2c 2:2:2 host");
    float data[12] = {1, 0, 9, 9, 2, 0, 9, 9};
    assert_refused(defft_execute(plan, data, data, NULL), DEFFT_OVERLAP, "in_place");
    assert_refused(defft_execute(plan, data, data + 1, NULL), DEFFT_OVERLAP, "overlap");
    assert_refused(defft_execute(plan, data + 4, data, NULL), DEFFT_OVERLAP, "overlap");
    assert_ok(defft_execute(plan, data, data + 2, NULL));
    const float expected[] = {1, 0, 3, 0, 2, 0, -1, 0};
    for (int i = 0; i < 8; i++)
        assert_float_equal(data[i], expected[i], 0);
    defft_plan_destroy(plan);
}

TEST(an_empty_batch_needs_no_arrays) {
    defft_plan *plan = planned("r2c 0b,1000003 host");
    assert_int_equal(info_of(plan).trips, 0);
    assert_ok(defft_execute(plan, NULL, NULL, NULL));
    defft_plan_destroy(plan);
}

TEST(the_reported_workspace_is_an_acceptable_limit) {
    defft_problem described = parsed("c2c 10007 host threads=1");
    defft_plan *unlimited, *limited;
    assert_ok(defft_plan_create(&described, &unlimited));
    described.workspace_limit = info_of(unlimited).workspace_bytes;
    assert_ok(defft_plan_create(&described, &limited));
    assert_true(info_of(limited).workspace_bytes <= described.workspace_limit);
    defft_plan_destroy(unlimited);
    defft_plan_destroy(limited);
}

enum { LONGEST = 16 };

static void *churn(void *succeeded) {
    for (int round = 0; round < 2000; round++) {
        defft_problem described = defft_batch_1d(DEFFT_C2C, 1 + round % LONGEST, 1, DEFFT_HOST);
        float in[2 * LONGEST] = {1}, out[2 * LONGEST];
        defft_plan *plan;
        if (defft_plan_create(&described, &plan))
            return NULL;
        if (round % 97 == 0)
            defft_cache_clear();
        bool right = !defft_execute(plan, in, out, NULL) && fabsf(out[0] - 1) < 1e-6;
        defft_plan_destroy(plan);
        if (!right)
            return NULL;
    }
    return succeeded;
}

TEST(threads_plan_and_clear_at_once) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, threads);
    for (int i = 0; i < 4; i++) {
        void *succeeded;
        pthread_join(threads[i], &succeeded);
        assert_non_null(succeeded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(direction_and_scale_belong_to_each_handle),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(arrays_may_interleave_but_not_overlap),
        cmocka_unit_test(an_empty_batch_needs_no_arrays),
        cmocka_unit_test(the_reported_workspace_is_an_acceptable_limit),
        cmocka_unit_test(threads_plan_and_clear_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
