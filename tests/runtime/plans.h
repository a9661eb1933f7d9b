/* Problems and plans from the one-line notation. */
#ifndef DEFFT_TEST_PLANS_H
#define DEFFT_TEST_PLANS_H

#include "defft.h"
#include "support/unit.h"

#include <stdbool.h>
#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != DEFFT_OK)                                                                    \
            fail_msg("%s: %s", #call, defft_last_error());                                         \
    } while (0)

/* The call fails with this status, and its message has these words. */
#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (!strstr(defft_last_error(), words))                                                    \
            fail_msg("no '%s' in: %s", words, defft_last_error());                                 \
    } while (0)

static inline defft_problem parsed(const char *line) {
    defft_problem described = {.size = sizeof described};
    assert_ok(defft_problem_parse(line, &described));
    return described;
}

static inline defft_status try_plan(const char *line, defft_plan **plan) {
    defft_problem described = parsed(line);
    return defft_plan_create(&described, plan);
}

static inline defft_plan *planned(const char *line) {
    defft_plan *plan;
    assert_ok(try_plan(line, &plan));
    return plan;
}

static inline defft_plan_info info_of(const defft_plan *plan) {
    defft_plan_info info = {.size = sizeof info};
    assert_ok(defft_plan_get_info(plan, &info));
    return info;
}

#endif
