/* What every file of unit tests shares. Each file ends with SUITE, and main.c lists the suites. */
#pragma once

#include "base/json.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, clean_up)
#define SUITE(name, ...)                                              \
    int suite_##name(void) {                                          \
        const struct CMUnitTest cases[] = {__VA_ARGS__};              \
        return cmocka_run_group_tests_name(#name, cases, NULL, NULL); \
    }

/* Both are emptied after each test. */
extern Arena arena;
extern Error err;
int clean_up(void **state);

/* A folder that is removed after the test, and a file written into it. */
const char *test_folder(void);
const char *test_file(const char *name, const char *text);

/* JSON, with ' in place of ". */
json_t *parsed(const char *text);

#define assert_ok(call)               \
    do {                              \
        if (!(call))                  \
            fail_msg("%s", err.text); \
    } while (0)

#define assert_says(text, part)                              \
    do {                                                     \
        if (!strstr(text, part))                             \
            fail_msg("\"%s\" is not in \"%s\"", part, text); \
    } while (0)

#define assert_refused(call, wanted_kind, part)  \
    do {                                         \
        err = (Error){0};                        \
        if (call)                                \
            fail_msg("accepted, not: %s", part); \
        assert_says(err.text, part);             \
        assert_int_equal(err.kind, wanted_kind); \
    } while (0)

#define assert_near(value, wanted, tolerance)                                     \
    do {                                                                          \
        if (!(fabs((double)(value) - (double)(wanted)) <= (tolerance)))           \
            fail_msg("%.9g is not near %.9g", (double)(value), (double)(wanted)); \
    } while (0)
